"""Excel workbooks. A sheet is read as its CSV would be, with a title or a total left out."""

import copy
import csv
import io
import re
from typing import Any, BinaryIO

import attrs

from scopestore.errors import CutShort, InvalidInput, missing_extra, quoted
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft
from scopestore.importers.table import drafts_in
from scopestore.importers.table.delimited import table_from_text
from scopestore.importers.table.table import MAX_CELL_LENGTH, check_size, too_long

_SUFFIXES = (".xlsx", ".xlsm")
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d{1,18})["'][^>]*(?<!/)>""")


def _detect(file: ResultFile) -> bool:
    return file.head.startswith(b"PK") and (file.suffix in _SUFFIXES or b"xl/workbook" in file.head)


def _read(file: ResultFile) -> list[RunDraft]:
    """Read the one sheet that has anything, or the one that `FILE#SHEET` names."""
    with file.open() as stream:
        sheets = _sheets(stream)
    if file.label in sheets:
        whole = copy.copy(file)
        whole.label = None
        drafts = _drafts(whole, sheets[file.label])
        return [attrs.evolve(draft, system=[file.label]) for draft in drafts]
    if len(sheets) > 1:
        first = next(iter(sheets))
        raise InvalidInput(
            f"there are {len(sheets)} sheets: {', '.join(map(quoted, sheets))}",
            hint=f"Pick one, as in {quoted(f'{file.name}#{first}')}.",
        )
    return _drafts(file, next(iter(sheets.values()), []))


def _drafts(file: ResultFile, rows: list[list[Any]]) -> list[RunDraft]:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return drafts_in(file, table_from_text(text.getvalue(), cases=file.hints.cases))


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # A sheet has no integers.
        return str(int(value))
    if len(text := str(value)) > MAX_CELL_LENGTH:
        raise too_long("a cell")
    return text


def _sheets(stream: BinaryIO) -> dict[str, list[list[Any]]]:
    """Return the rows of each visible sheet that is not empty."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ModuleNotFoundError as error:
        raise missing_extra("workbook", error) from None
    _refuse_oversize(stream)
    stream.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {}
        for name in shown:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        problem = f"the workbook cannot be read ({error})"
        raise CutShort(problem, hint="Save it again, or export it as CSV.") from None
    return {name: rows for name, rows in sheets.items() if rows}


def _refuse_oversize(stream: BinaryIO) -> None:
    """The library makes room for every cell up to the last, however few there are between."""
    from scopestore.io.archives import Archive
    from scopestore.io.workbook_limits import refuse_large_sheet, refuse_repeated_text

    archive = Archive(stream)
    for name in archive.names:
        if name.endswith(".xml"):
            rows, letters = 0, set()
            for cell in _CELL.finditer(archive.read(name)):
                letters.add(cell[1].upper())
                rows = max(rows, int(cell[2]))
            check_size(rows, columns := max(map(_column_number, letters), default=0))
            refuse_large_sheet(rows, columns)
    refuse_repeated_text(stream)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:10]:
        number = 26 * number + letter - ord("A") + 1
    return number


IMPORTER = Importer(
    name="xlsx",
    description="an Excel workbook",
    detect=_detect,
    read=_read,
    nested_files=["[!~]*.xlsx"],  # Excel's lock files start with a tilde.
    is_table=True,
)

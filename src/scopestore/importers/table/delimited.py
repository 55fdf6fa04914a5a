"""CSV and TSV text -> a table: finds the separator and the header, and skips what is not data."""

import csv
import io
import math
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from scopestore.errors import CutShort, InvalidInput, UnknownFormat
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.plain_text import plain_columns, shared
from scopestore.importers.table.table import (
    MAX_CELL_LENGTH,
    MAX_CELLS,
    Column,
    Table,
    check_size,
    too_long,
)

_DELIMITERS = "\t;,|"
_SAMPLE_CHARACTERS = 2**18
_SAMPLE_ROWS = 60
_ROWS_AT_A_TIME = 2_000
_BLOCK_CHARACTERS = 2**18
_LINE_END = re.compile(r"\r\n?|\n")
_SUMMARY_LABELS = ("total", "totals", "grandtotal", "overall", "average", "avg")


class _Header(NamedTuple):
    """A guess at the header. Of two guesses, the greater is the better."""

    known_names: int
    rows_as_wide: int
    width: int
    line: int
    delimiter: str


def table_from_text(text: str, *, tabs: bool = False, cases: Collection[str] = ()) -> Table:
    # The limit is process-wide, and too low for a model's output. It is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    sample = text[:_SAMPLE_CHARACTERS]
    delimiters = "\t" if tabs else _DELIMITERS
    guesses = [_find_header(sample, delimiter) for delimiter in delimiters]
    header = max(filter(None, guesses), default=None)
    if header is None:
        if not text.strip():
            raise CutShort("the file is empty", hint="Check the step that wrote it.")
        raise UnknownFormat("this is not a table with two or more columns")
    try:
        return _read(text, header, cases, quoted=True)
    except InvalidInput as error:
        if header.delimiter != "\t" or not isinstance(error.__cause__, csv.Error):
            raise
    return _read(text, header, cases, quoted=False)  # Many writers of TSV give quotes no meaning.


def _blocks(text: str) -> Iterator[str]:
    """Yield the text in blocks of whole lines, so that it is never copied all at once."""
    start = 0
    while start < len(text):
        least = start + _BLOCK_CHARACTERS
        line_end = _LINE_END.search(text, least, least + MAX_CELL_LENGTH + 2)
        end = line_end.end() if line_end else len(text)
        if end - least > MAX_CELL_LENGTH:
            raise too_long("the line", f"line {len(_LINE_END.findall(text, 0, least)) + 1}")
        yield text[start:end]
        start = end


def _rows(
    text: str, delimiter: str, *, from_line: int = 1, strict: bool = True, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with the line that it starts on."""
    lines = chain.from_iterable(io.StringIO(block, newline="") for block in _blocks(text))
    reader = csv.reader(
        islice(lines, from_line - 1, None),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = from_line
    try:
        for row in reader:
            if row and (row[0].strip() or any(map(str.strip, row))):
                yield line, row
            line = from_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long("a cell", f"line {line}") from None
        raise InvalidInput(
            "a quoted cell is not closed properly",
            where=f"line {line}",
            hint='Close the quote, and double any quote inside it: "say ""yes""".',
        ) from error


def _find_header(sample: str, delimiter: str) -> _Header | None:
    rows = islice(_rows(sample, delimiter, strict=False), _SAMPLE_ROWS)
    wide = {line: row for line, row in rows if len(_filled(row)) > 1}
    if not wide:
        return None
    widths = Counter(map(len, wide.values()))
    known = {
        line: sum(map(names.is_known, _filled(row)))
        for line, row in wide.items()
        if not any(map(cells.is_figure, _filled(row)))
    }
    with_id = [line for line in known if any(map(_names_an_id, wide[line]))]
    if with_id:
        line = max(with_id, key=lambda line: (known[line], widths[len(wide[line])]))
    else:  # The first row that is about as full as most.
        width = widths.most_common(1)[0][0]
        usual = Counter(len(_filled(row)) for row in wide.values()).most_common(1)[0][0]
        full = (
            n for n, row in wide.items() if len(row) == width and len(_filled(row)) >= usual - 1
        )
        line = next(full, min(wide))
    width = len(wide[line])
    return _Header(known.get(line, 0), widths[width], width, line, delimiter)


def _names_an_id(cell: str) -> bool:
    return names.key(cell) in names.STRONG_IDS + names.WEAK_IDS


def _filled(row: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def _read(text: str, header: _Header, cases: Collection[str], *, quoted: bool) -> Table:
    source = _rows(text, header.delimiter, from_line=header.line, quoted=quoted)
    headers = [cell.strip() for cell in next(source)[1]]
    while not headers[-1]:
        headers.pop()
    if any(map(cells.is_figure, _filled(headers))) and not any(map(names.is_known, headers)):
        raise InvalidInput(
            "the first row holds results, not column names",
            where=f"line {header.line}",
            hint="Add a header row, such as: id,correct",
        )
    width = len(headers)
    _refuse_oversize(text, header, width, quoted)
    lines: Sequence[int]
    if header.line == 1 and (plain := plain_columns(_blocks(text), header.delimiter, width)):
        lines, columns = range(2, 2 + len(plain[0])), plain
    else:
        lines, columns = _columns(source, width, is_long=len(text) > MAX_CELL_LENGTH)
    totals = []
    while len(lines) > 2 and _ends_in_summary(columns) and _last_label(columns) not in cases:
        totals.append(_last_label(columns))
        lines = lines[:-1]
        for column in columns:
            column.pop()
    skipped = lines and (header.line > 1 or totals)
    return Table(
        [column for column in map(Column, headers, columns) if column.header or column.values],
        lines,
        header.delimiter,
        f"lines {header.line}-{lines[-1]}" if skipped else None,
        totals,
    )


def _columns(
    source: Iterator[tuple[int, list[str]]], width: int, *, is_long: bool
) -> tuple[Sequence[int], list[list[str]]]:
    """Return the line of each row, and the cells of each column."""
    lines = array("q")
    columns: list[list[str]] = [[] for _ in range(width)]
    while True:
        batch: list[str] = []
        for line, row in islice(source, _ROWS_AT_A_TIME):
            # The csv module's own limit may have been raised by the program around us.
            if is_long and max(map(len, row)) > MAX_CELL_LENGTH:
                raise too_long("a cell", f"line {line}")
            lines.append(line)
            batch += row if len(row) == width else _fitted(row, width, line)
        if not batch:
            return lines, columns
        for position, column in enumerate(columns):
            column += shared(batch[position::width])


def _refuse_oversize(text: str, header: _Header, width: int, quoted: bool) -> None:
    """Raise if the table is too large, before any row is held."""
    check_size(1, width)
    # Lines may be blank or inside a cell, so where there are too many, rows have to be counted.
    most = MAX_CELLS // width
    if len(text) > most and text.count("\n") + text.count("\r") > most:
        rows = _rows(text, header.delimiter, from_line=header.line, quoted=quoted)
        check_size(sum(1 for _ in islice(rows, 1, most + 2)), width)


def _fitted(row: list[str], width: int, line: int) -> list[str]:
    """Return a row of another width without its empty extra cells, or raise if it cannot fit."""
    if len(row) > width and not _filled(row[width:]):
        return row[:width]
    noun = "cell" if len(row) == 1 else "cells"
    message = f"the row has {len(row)} {noun}, and the header has {width}"
    if len(row) < width:
        hint = "Give every row all its cells, or remove the line. The file may be cut short."
        raise CutShort(message, where=f"line {line}", hint=hint)
    hint = "Quote a cell that holds the separator, as with a decimal comma."
    raise InvalidInput(message, where=f"line {line}", hint=hint)


def may_label_a_total(label: str) -> bool:
    return names.key(label) in (*_SUMMARY_LABELS, "sum", "mean", *names.CERTAIN_SCORES)


def _last_label(columns: list[list[str]]) -> str:
    return _filled([column[-1] for column in columns])[0]


def _ends_in_summary(columns: list[list[str]]) -> bool:
    """Whether the last row is labelled as a total or mean, and its figures bear that out."""
    label = _last_label(columns)
    is_plain = names.key(label) in _SUMMARY_LABELS
    # A case may well be called `mean` or `accuracy`, and then scores as other cases do.
    if not may_label_a_total(label):
        return False
    for *above, last in columns:
        stated = cells.rough_value(last)
        values = [value for value in map(cells.rough_value, above) if value is not None]
        if stated is not None and values and (is_plain or stated not in values):
            summaries = (sum(values), sum(values) / len(values))
            if any(math.isclose(stated, s, rel_tol=0.02, abs_tol=0.005) for s in summaries):
                return True
    return False

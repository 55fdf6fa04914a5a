"""Formats that are a `FormatEntry` and not code. docs/shapes.md describes the entry."""

from scopestore.config import FormatEntry
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft


def importer_from(name: str, entry: FormatEntry) -> Importer:
    """Return the importer of an entry. It loads the code that reads only once it meets JSON."""

    def detect(file: ResultFile) -> bool:
        if file.options.rows is not None or not file.first_row:
            return False
        from scopestore.importers.declared.detection import detects, whole_value

        return detects(entry, whole_value(file))

    def read(file: ResultFile) -> list[RunDraft]:
        from scopestore.importers.declared.reading import read_file

        return read_file(name, entry, file)

    return Importer(name=name, description=entry.description or name, detect=detect, read=read)

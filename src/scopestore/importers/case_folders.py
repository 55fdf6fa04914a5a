"""A folder or a glob with one JSON file for each case -> its runs."""

from scopestore.errors import located
from scopestore.importers import registry, table
from scopestore.importers.declared import importer_from
from scopestore.importers.declared.reading import read_folder
from scopestore.importers.imported import ImportedRun
from scopestore.importers.reader import Reader
from scopestore.importers.samples import TABLE_FORMAT
from scopestore.importers.shapes import totals
from scopestore.importers.shapes.folders import find_case_files
from scopestore.records.runs import Source


def read_case_folder(path: str, label: str | None, reader: Reader) -> list[ImportedRun]:
    """Return the runs of every system in the files; none unless each file is one case."""
    folder = find_case_files(path, reader)
    if folder is None:
        return []
    whole = reader.open(path, label)  # For its name and its options. It is never read.
    with located(whole.name):
        if folder.format is None:
            importer = table.JSON
            source = Source(format=TABLE_FORMAT, digest=folder.digest)
            beside = totals.beside(folder.summary, [])
            drafts = table.drafts_from_json(
                whole, folder.rows(), list(folder.values), beside, source
            )
        else:
            entry = registry.entries_for(reader.options, reader.hints)[folder.format]
            importer = importer_from(folder.format, entry)
            drafts = read_folder(folder.format, entry, folder, whole)
    return reader.runs_of(drafts, importer, whole)

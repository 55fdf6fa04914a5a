"""rustev's host runs, each with its views and scores beside it."""

from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft


def _detect(file: ResultFile) -> bool:
    return str(file.first_row.get("schema")).startswith("rustev.host-run/")


def _read(file: ResultFile) -> list[RunDraft]:
    from scopestore.importers.hosts.rustev.reading import read

    return [read(file)]


IMPORTER = Importer(
    name="rustev",
    description="a rustev host run",
    detect=_detect,
    read=_read,
    # A run's own folder, a folder of those, or what rustev's import wrote.
    main_files=["host-run.json", "*/host-run.json", "*.host-run.json"],
    reads_other_files=True,
)

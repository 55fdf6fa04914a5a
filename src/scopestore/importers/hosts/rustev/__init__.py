"""rustev's host runs, each with its views and scores beside it."""

from scopestore.errors import InvalidInput
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft

_PARTS = {"cases": {"case_view", "proposal_view"}, "entries": {"subject", "judge_run", "outcome"}}


def _detect(file: ResultFile) -> bool:
    return str(file.first_row.get("schema")).startswith("rustev.host-run/") or _is_part(file)


def _is_part(file: ResultFile) -> bool:
    """Whether a file is a run's views or one scorer's grades, which would pass for a table."""
    for key, marks in _PARTS.items():
        rows = file.first_row.get(key)
        if isinstance(rows, list) and rows and isinstance(rows[0], dict) and marks <= set(rows[0]):
            return True
    return False


def _read(file: ResultFile) -> list[RunDraft]:
    if _is_part(file):
        raise InvalidInput(
            "this is only a part of a rustev host run",
            where=file.name,
            hint="Name the run's folder, which has host-run.json.",
        )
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

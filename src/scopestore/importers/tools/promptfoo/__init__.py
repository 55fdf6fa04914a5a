"""promptfoo's output, as JSON or JSON Lines."""

from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft


def _detect(file: ResultFile) -> bool:
    """Whether the file is the whole output, its `results`, or its rows."""
    value = file.first_row
    inner = value["results"] if isinstance(value.get("results"), dict) else value
    is_whole = isinstance(inner.get("results"), list) and {"stats", "version"} <= inner.keys()
    return is_whole or {"success", "provider", "prompt", "namedScores"} <= value.keys()


def _read(file: ResultFile) -> list[RunDraft]:
    from scopestore.importers.tools.promptfoo.reading import read

    return read(file.rows, file.digest) if file.rows else []


IMPORTER = Importer(
    name="promptfoo",
    description="promptfoo output",
    detect=_detect,
    read=_read,
    suffixes=[".json", ".jsonl"],
    joins_parts=True,
)

"""Inspect AI's logs, as `.eval` archives or as JSON."""

import re
from collections.abc import Sequence
from pathlib import Path

from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft

_ARCHIVE_START = b"PK\x03\x04"

_JSON_START = re.compile(r'\s*\{[^{}]*"eval"\s*:\s*\{.*"(task_id|run_id)"', re.DOTALL)
_MANIFESTS = ("logs.json", "listing.json", "eval-set.json")  # Kept beside an eval set's logs.
_LOG_NAME = re.compile(r"(?P<time>\d{4}-\d\d-\d\dT[-+:\d]+)_(?P<task>.+_\w{22})\.(eval|json)")


def _detect(file: ResultFile) -> bool:
    """Look at the start alone, since a log can be too large to hold."""
    if file.head.startswith(_ARCHIVE_START):
        return True
    return bool(_JSON_START.match(file.start)) and '"created"' in file.start


def _without_companions(paths: Sequence[str]) -> list[str]:
    """Drop manifests, and the logs that a retry replaced. A retry's name has the same task id."""
    logs = {path: log for path in paths if (log := _LOG_NAME.fullmatch(Path(path).name))}
    latest = dict(sorted((log["task"], log["time"]) for log in logs.values()))
    replaced = {path for path, log in logs.items() if log["time"] != latest[log["task"]]}
    return [path for path in paths if Path(path).name not in _MANIFESTS and path not in replaced]


def _read(file: ResultFile) -> list[RunDraft]:
    from scopestore.importers.tools.inspect_ai import log, reading

    parse = log.read_archive if file.head.startswith(_ARCHIVE_START) else log.read_json
    with file.open() as stream:
        return [
            reading.read(parse(stream, lambda done: file.progress(f"Reading {file.name}", done)))
        ]


IMPORTER = Importer(
    name="inspect",
    description="an Inspect AI log",
    detect=_detect,
    read=_read,
    suffixes=[".eval", ".json"],
    without_companions=_without_companions,
    joins_parts=True,
    file_per_task=True,
)

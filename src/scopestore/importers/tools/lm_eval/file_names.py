"""Which of lm-evaluation-harness's files belong to one run. Only the time in their names says."""

import re
from collections.abc import Sequence
from pathlib import Path

_FILE_NAME = re.compile(r"(?P<stem>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d-]{8}(\.\d+)?)\.jsonl?")


def run_of(path: str) -> tuple[Path, str] | None:
    """Return the folder and the time of the run that a file belongs to, if it is named as one."""
    found = _FILE_NAME.fullmatch(Path(path).name)
    if found and (path.endswith(".json") or found["stem"].startswith("samples_")):
        return Path(path).parent, found["time"]
    return None


def without_samples(paths: Sequence[str]) -> list[str]:
    """Return the files, without the samples that a results file among them brings along."""
    runs = {path: run_of(path) for path in paths}
    results = {run for path, run in runs.items() if run and path.endswith(".json")}
    return [path for path, run in runs.items() if run not in results or path.endswith(".json")]

"""A baseline file of misterspec -> the files of the runs that it names."""

from pathlib import Path
from typing import Any

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.values import shaped
from scopestore.records.base import Part


@attrs.frozen(kw_only=True)
class Baseline(Part):
    name: str
    run_ids: list[str]


def is_baseline(value: Any) -> bool:
    return isinstance(value, dict) and {"name", "run_ids", "recorded_at"} <= value.keys()


def run_files(value: Any, path: str) -> list[Path]:
    """Return each run's file, which misterspec keeps in `runs`, beside the folder of baselines."""
    folder = Path(path).resolve().parent.parent / "runs"
    found = []
    for run_id in shaped(value, Baseline).run_ids:
        file = folder / f"{run_id}.json"
        if file.parent != folder or not file.is_file():
            raise InvalidInput(
                f"this baseline names the run {quoted(run_id)}, which is not in {folder}",
                hint="Put the run's file there, or give that file in place of this one.",
            )
        found.append(file)
    return found

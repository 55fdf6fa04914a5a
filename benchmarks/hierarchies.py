"""How well renamed and moved nodes are found in real taxonomies. Exits 1 if a target is missed.

Run as: SCOPESTORE_CORPUS=... python -m benchmarks.hierarchies
"""

import json
import os
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from scopestore import compare

LEAST_F1, LEAST_MEAN_F1 = 0.87, 0.90


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return statistics.harmonic_mean(self)


def entries(changes: Iterable[dict[str, Any]]) -> set[tuple[object, ...]]:
    return {
        (change["change"], tuple(change["old_path"]), tuple(change["new_path"]))
        for change in changes
        if change["change"] in ("renamed", "moved")
    }


def score(folder: Path) -> Score:
    """An entry is right when its kind, old path and new path all equal a true one."""
    result = compare(folder / "old.json", folder / "new.json", allow_unbound=True)
    found = entries(result.to_json()["changes"])
    true = entries(json.loads((folder / "truth.json").read_text(encoding="utf-8"))["changes"])
    return Score(len(found & true) / len(found), len(found & true) / len(true))


def scores(corpus: Path) -> dict[str, Score]:
    folders = sorted(path.parent for path in corpus.glob("hierarchies/*/truth.json"))
    return {folder.name: score(folder) for folder in folders}


def main() -> None:
    results = scores(Path(os.environ.get("SCOPESTORE_CORPUS", "")))
    if not results:
        print("Skipped: SCOPESTORE_CORPUS does not name the test data's folder.")
        return
    print("| taxonomy | precision | recall | F1 |\n|---|---|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result.precision:.3f} | {result.recall:.3f} | {result.f1:.3f} |")
    f1s = [result.f1 for result in results.values()]
    print(f"| mean | | | {statistics.mean(f1s):.3f} |")
    if min(f1s) < LEAST_F1 or statistics.mean(f1s) < LEAST_MEAN_F1:
        sys.exit("Target missed.")


if __name__ == "__main__":
    main()

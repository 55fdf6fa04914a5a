"""How well renamed and moved nodes are found in real taxonomies."""

import json
import statistics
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
    """Score the renames and moves found between two versions of a taxonomy.

    An entry is right when its kind, old path and new path all equal a true one.
    """
    result = compare(folder / "old.json", folder / "new.json", allow_unbound=True)
    found = entries(result.to_json()["changes"])
    true = entries(json.loads((folder / "truth.json").read_text(encoding="utf-8"))["changes"])
    return Score(len(found & true) / len(found), len(found & true) / len(true))


def scores(corpus: Path) -> dict[str, Score]:
    folders = sorted(path.parent for path in corpus.glob("hierarchies/*/truth.json"))
    return {folder.name: score(folder) for folder in folders}

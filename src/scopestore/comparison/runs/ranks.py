"""Compares the single items of retrieval cases, since a case's scores can hide their changes."""

import math
from collections.abc import Iterator
from typing import Any

from scopestore.records.comparison import RankChange
from scopestore.records.run_sets import RunSet


def rank_changes(baseline: RunSet, challenger: RunSet) -> list[RankChange] | None:
    if baseline.runs[0].kind != "retrieval":
        return None
    old, new = _worst_ranks(baseline), _worst_ranks(challenger)
    return [
        RankChange(case=key[0], item=key[1], baseline=_rank(old[key]), challenger=_rank(new[key]))
        for key in sorted(old.keys() & new.keys())
    ] or None


def new_faults(baseline: RunSet, challenger: RunSet) -> dict[str, list[str]]:
    """Return, by case, the faults that every challenger repeat has and no baseline repeat has.

    Scores miss these: a case that already fails can get worse, and one required item can be traded
    for another.
    """
    if baseline.runs[0].kind != "retrieval":
        return {}
    old, new = _faults_by_repeat(baseline), _faults_by_repeat(challenger)
    found = {
        case: set.intersection(*new[case]) - set.union(*old[case])
        for case in sorted(old.keys() & new.keys())
    }
    return {case: sorted(faults) for case, faults in found.items() if faults}


def _faults_by_repeat(side: RunSet) -> dict[str, list[set[str]]]:
    found: dict[str, list[set[str]]] = {}
    for run in side.runs:
        for case in run.cases.json:
            if case.get("retrieval"):
                found.setdefault(case["id"], []).append(set(_faults(case["retrieval"])))
    return found


def _faults(retrieval: dict[str, Any]) -> Iterator[str]:
    phrases = {"missing": "lacks", "forbidden": "returns", "wrong_tiers": "misplaces"}
    for key, verb in phrases.items():
        if isinstance(items := retrieval.get(key), list | dict):
            yield from (f"{verb} {item}" for item in items)
    if retrieval.get("over_budget"):
        yield "is over its budget"


def _worst_ranks(side: RunSet) -> dict[tuple[str, str], float]:
    worst: dict[tuple[str, str], float] = {}
    for run in side.runs:
        for case in run.cases.json:
            for item, rank in _positions(case.get("retrieval") or {}).items():
                worst[case["id"], item] = max(rank, worst.get((case["id"], item), 0))
    return worst


def _positions(retrieval: dict[str, Any]) -> dict[str, float]:
    """Return each item's rank, which is infinite for a missing item.

    A host may have written anything here, so only what has the documented shape counts.
    """
    ranks: dict[str, float] = {}
    if isinstance(missing := retrieval.get("missing"), list):
        ranks |= {item: math.inf for item in missing if isinstance(item, str)}
    if isinstance(positions := retrieval.get("positions"), dict):
        ranks |= {item: rank for item, rank in positions.items() if type(rank) is int}
    return ranks


def _rank(position: float) -> int | None:
    return None if position == math.inf else int(position)

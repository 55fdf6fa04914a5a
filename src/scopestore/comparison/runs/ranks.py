"""Where each required item of a retrieval case stood, before and after."""

import math
from typing import Any

from scopestore.records.comparison import RankChange
from scopestore.records.evidence import Evidence


def rank_changes(baseline: Evidence, challenger: Evidence) -> list[RankChange] | None:
    if baseline.runs[0].kind != "retrieval":
        return None
    old, new = _worst_ranks(baseline), _worst_ranks(challenger)
    return [
        RankChange(case=key[0], item=key[1], baseline=_rank(old[key]), challenger=_rank(new[key]))
        for key in sorted(old.keys() & new.keys())
    ] or None


def _worst_ranks(side: Evidence) -> dict[tuple[str, str], float]:
    worst: dict[tuple[str, str], float] = {}
    for run in side.runs:
        for case in run.cases.json:
            for item, rank in _positions(case.get("retrieval") or {}).items():
                worst[case["id"], item] = max(rank, worst.get((case["id"], item), 0))
    return worst


def _positions(said: dict[str, Any]) -> dict[str, float]:
    """A host may have written anything here, so only what has the documented shape counts."""
    found, missing = said.get("positions"), said.get("missing")
    positions = found.items() if isinstance(found, dict) else ()
    absent = missing if isinstance(missing, list) else ()
    return {item: math.inf for item in absent if isinstance(item, str)} | {
        item: rank for item, rank in positions if type(rank) is int
    }


def _rank(position: float) -> int | None:
    return None if position == math.inf else int(position)

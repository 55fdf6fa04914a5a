"""Finds a grouping in which cases move together, though the tests took them as independent."""

from collections.abc import Mapping

import numpy as np

from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.pairing import pair
from scopestore.comparison.runs.rules import judging_rules
from scopestore.measures import grid
from scopestore.measures.design_effect import GroupedValues, grouped
from scopestore.measures.grid import Counts
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet

_LEVEL = 0.01  # For all columns and scores together.
_LEAST_EFFECT = 1.5  # Below this, the noise is understated by less than a fifth.


def hidden_cluster(
    baseline: RunSet,
    challenger: RunSet,
    settings: Settings,
    columns: Mapping[str, Mapping[str, str]],
) -> tuple[str, GroupedValues] | None:
    """Return the column whose groups matter most to a primary score, if any do.

    `columns` has each one's values by case id. Of two that group alike, the first is returned.
    """
    aligned = align(baseline, challenger, settings)
    rules = judging_rules(aligned.baseline, aligned.challenger, settings.metrics or {})
    pairing = pair(aligned.baseline, aligned.challenger, rules, settings)
    groupings: dict[bytes, tuple[str, Counts]] = {}
    for name, labels in columns.items():
        group_of = _numbered(labels, pairing.row_of)
        groupings.setdefault(group_of.tobytes(), (name, group_of))
    found = []
    for score in pairing.primary:
        differences = grid.means(score.challenger) - grid.means(score.baseline)
        differences[np.abs(differences) <= score.tolerance] = 0.0
        known = ~np.isnan(differences)
        for name, group_of in groupings.values():
            if values := grouped(differences[known], group_of[known]):
                found.append((name, values))
    for name, values in sorted(found, key=lambda one: -one[1].design_effect):
        if values.design_effect >= _LEAST_EFFECT and values.is_beyond_chance(_LEVEL / len(found)):
            return name, values
    return None


def _numbered(labels: Mapping[str, str], row_of: grid.CaseIndex) -> Counts:
    """Return each row's group. A case with no label is a group of its own."""
    first_row: dict[str, int] = {}
    return np.array(
        [
            first_row.setdefault(labels[case], row) if case in labels else row
            for case, row in row_of.items()
        ],
        dtype=np.intp,
    )

"""Which cases make up each slice."""

from collections import defaultdict

import attrs
import numpy as np
from numpy.typing import NDArray

from scopestore.comparison.runs.pairing import Pairing

Labels = dict[str, str | list[str]]


@attrs.frozen(eq=False)
class Slice:
    name: str
    value: str
    rows: NDArray[np.intp]


@attrs.frozen
class Slicing:
    slices: list[Slice]
    disputed: dict[str, int]  # By slice name, the number of cases that runs label differently.


def slice_cases(pairing: Pairing) -> Slicing:
    """Put each paired case under the values that all runs which label it agree on.

    A label that differs between runs may be a result. Grouping by one side's results would show
    that side's luck wearing off as a real change.
    """
    agreed: dict[str, Labels] = {}
    disputed: dict[str, set[str]] = defaultdict(set)
    for run in (*pairing.baseline.runs, *pairing.challenger.runs):
        for case, labels in zip(run.cases.column("id"), run.cases.column("slices"), strict=True):
            if labels and (earlier := agreed.setdefault(case, labels)) != labels:
                merged = agreed[case] = labels | earlier
                for name, label in labels.items():
                    if _values(merged[name]) != _values(label):
                        merged[name] = sorted(_values(merged[name]) & _values(label))
                        disputed[name].add(case)

    members = defaultdict(list)
    for case_id, row in pairing.row_of.items():
        for name, label in agreed[case_id].items() if case_id in agreed else ():
            for value in (label,) if isinstance(label, str) else set(label):
                members[name, value].append(row)
    paired = pairing.baseline.present & pairing.challenger.present
    total = paired.sum()
    slices = (Slice(*key, np.array(rows)[paired[rows]]) for key, rows in sorted(members.items()))
    return Slicing(
        [part for part in slices if 0 < len(part.rows) < total],
        {name: len(cases) for name, cases in sorted(disputed.items())},
    )


def _values(label: str | list[str]) -> set[str]:
    return {label} if isinstance(label, str) else set(label)

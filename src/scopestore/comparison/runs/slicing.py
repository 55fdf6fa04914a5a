"""Which cases make up each slice."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import attrs
import numpy as np
from numpy.typing import NDArray

from scopestore.comparison.runs.pairing import Pairing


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
    labels: dict[str, dict[str, str | list[str]]] = defaultdict(dict)
    disputed: set[tuple[str, str]] = set()
    for run in (*pairing.baseline.runs, *pairing.challenger.runs):
        for case in run.cases:
            for name, label in case.slices.items() if case.slices else ():
                earlier = labels[name].setdefault(case.id, label)
                if earlier != label and set(_values(earlier)) != set(_values(label)):
                    labels[name][case.id] = sorted(set(_values(earlier)) & set(_values(label)))
                    disputed.add((name, case.id))

    paired = pairing.baseline.present & pairing.challenger.present
    total = paired.sum()
    slices = []
    for name, label_of in sorted(labels.items()):
        members = defaultdict(list)
        for case_id, label in label_of.items():
            for value in _values(label):
                members[value].append(pairing.row_of[case_id])
        for value, listed in sorted(members.items()):
            rows = np.sort(listed)
            rows = rows[paired[rows]]
            if 0 < len(rows) < total:
                slices.append(Slice(name, value, rows))
    return Slicing(slices, dict(sorted(Counter(name for name, _ in disputed).items())))


def _values(label: str | list[str]) -> Iterable[str]:
    return (label,) if isinstance(label, str) else set(label)

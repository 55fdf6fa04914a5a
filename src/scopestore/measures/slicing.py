"""Which cases make up each slice."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import attrs
import numpy as np

from scopestore.measures.grid import Counts, Mask
from scopestore.records.runs import Run

Labels = dict[str, str | list[str]]


@attrs.frozen(eq=False)
class Slice:
    name: str
    value: str
    rows: Counts

    @property
    def label(self) -> str:
        return f"{self.name}={self.value}"


@attrs.frozen
class Slicing:
    slices: list[Slice]
    disputed: dict[str, int]  # By slice name, the number of cases that runs label differently.
    cases: int

    @property
    def proper(self) -> list[Slice]:
        """A slice that holds every case only repeats the whole."""
        return [part for part in self.slices if 0 < len(part.rows) < self.cases]


def slice_cases(runs: Iterable[Run], row_of: Mapping[str, int], among: Mask) -> Slicing:
    """Put each case under the values that all runs which label it agree on.

    A label that differs between runs may be a result. Grouping by one side's results would show
    that side's luck wearing off as a real change.
    """
    agreed: dict[str, Labels] = {}
    disputed: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        for case, labels in zip(run.cases.column("id"), run.cases.column("slices"), strict=True):
            if labels and (earlier := agreed.setdefault(case, labels)) != labels:
                merged = agreed[case] = labels | earlier
                for name, label in labels.items():
                    if _values(merged[name]) != _values(label):
                        merged[name] = sorted(_values(merged[name]) & _values(label))
                        disputed[name].add(case)

    members = defaultdict(list)
    for case_id, row in row_of.items():
        for name, label in agreed[case_id].items() if case_id in agreed else ():
            for value in (label,) if isinstance(label, str) else set(label):
                members[name, value].append(row)
    return Slicing(
        [Slice(*key, np.array(rows)[among[rows]]) for key, rows in sorted(members.items())],
        {name: len(cases) for name, cases in sorted(disputed.items())},
        int(among.sum()),
    )


def _values(label: str | list[str]) -> set[str]:
    return {label} if isinstance(label, str) else set(label)

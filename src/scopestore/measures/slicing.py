"""Which cases make up each slice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import attrs
import numpy as np
import orjson

from scopestore.measures.grid import CaseIndex, Counts, Mask
from scopestore.measures.spellings import Spellings, folded
from scopestore.records.cases import label_values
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

    def has_label(self, label: str) -> bool:
        """Whether this is the slice `name=value`, however the value is spelt."""
        prefix = f"{self.name}="
        return label.startswith(prefix) and folded(label.removeprefix(prefix)) == folded(self.value)


@attrs.frozen
class Slicing:
    slices: list[Slice]
    disputed: dict[str, int]  # By slice name, the number of cases that runs label differently.
    cases: int

    @property
    def proper(self) -> list[Slice]:
        """The slices with some cases but not all. One with every case only repeats the whole."""
        return [part for part in self.slices if 0 < len(part.rows) < self.cases]


def slice_cases(runs: Iterable[Run], row_of: CaseIndex, among: Mask) -> Slicing:
    """Put each case under the values that all runs which label it agree on.

    A label that differs between runs may be a result. Grouping by one side's results would show
    that side's luck wearing off as a real change.
    """
    members, disputed = defaultdict(list), Counter[str]()
    for labellings, rows in _labelled_alike(runs, row_of):
        for name in set().union(*labellings):
            given = [label_values(labels[name]) for labels in labellings if name in labels]
            agreed = set.intersection(*given)
            if any(values != agreed for values in given):
                disputed[name] += len(rows)
            for value in agreed:
                members[name, value].append(rows)
    joined = ((key, np.sort(np.concatenate(members[key]))) for key in sorted(members))
    slices = [Slice(*key, rows[among[rows]]) for key, rows in joined]
    return Slicing(slices, dict(sorted(disputed.items())), int(among.sum()))


def _labelled_alike(
    runs: Iterable[Run], row_of: CaseIndex
) -> Iterator[tuple[list[Labels], Counts]]:
    """Yield groups of rows that each run labels in one way, with those labellings.

    Most suites have few such groups, so this saves going case by case.
    """
    numbers: dict[bytes, int] = defaultdict(count(1).__next__, {b"null": 0})
    group_of, columns = np.zeros(len(row_of), dtype=np.intp), []
    for run in runs:
        if "slices" in run.cases.fields:
            distinct, of_case = run.cases.labellings()
            own_numbers = np.array([numbers[orjson.dumps(labels)] for labels in distinct])
            columns.append(column := np.zeros_like(group_of))
            column[row_of.rows(run)] = own_numbers[of_case]
            group_of = group_of * len(numbers) + column
            if group_of.max(initial=0) > len(group_of):  # Number them anew, lest they overflow.
                group_of = np.unique(group_of, return_inverse=True)[1]
    if not columns:
        return
    spellings = Spellings()
    labellings: list[Labels] = [
        {name: spellings.of(name, label) for name, label in (orjson.loads(text) or {}).items()}
        for text in numbers
    ]
    order = np.argsort(group_of, kind="stable")
    group_starts = np.flatnonzero(np.diff(group_of[order])) + 1
    for rows in np.split(order, group_starts):
        yield [labellings[number] for number in {column[rows[0]] for column in columns}], rows

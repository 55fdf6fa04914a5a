"""A run or a repeat set with its runs at hand: what is imported, shown and compared."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import NotComparable, quoted
from scopestore.records.codec import Sealed, seal
from scopestore.records.runs import ColumnReading, Metric, RepeatSet, Run


@attrs.frozen
class Evidence:
    """One or more repeats of one configuration."""

    id: str
    runs: Sequence[Run]
    unstored: Sequence[Sealed] = ()  # What a store needs in order to hold it.

    def __attrs_post_init__(self) -> None:
        first, *others = ({**run.traits(), **run.dimensions()} for run in self.runs)
        for number, other in enumerate(others, start=2):
            for name in differing_keys(first, other):
                raise NotComparable(
                    f"repeats 1 and {number} are not of one configuration: {name} is "
                    f"{quoted(first.get(name))} in one and {quoted(other.get(name))} in the other",
                    hint="Give each configuration's files on their own.",
                )

    @classmethod
    def of(cls, runs: Sequence[Run], linked: Sequence[Sealed] = ()) -> Self:
        """Seal new runs, and a repeat set if there are several. `linked` is what they link to."""
        sealed = [seal(run) for run in runs]
        if len(sealed) > 1:
            repeat_set = RepeatSet(links={"run": [run.id for run in sealed]})
            repeat_set.check()
            sealed.append(seal(repeat_set))
        return cls(sealed[-1].id, runs, [*linked, *sealed])

    @property
    def metrics(self) -> dict[str, Metric]:
        """What the runs declare about their scores."""
        return {name: metric for run in self.runs for name, metric in (run.metrics or {}).items()}

    @property
    def columns(self) -> dict[str, ColumnReading]:
        """How the columns were read, if the runs came from tables."""
        sources = (run.source.columns or {} for run in self.runs if run.source)
        return {name: reading for columns in sources for name, reading in columns.items()}


def differing_keys(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """Keys whose values differ as JSON, where 1 equals 1.0 but not true."""
    return [
        key
        for key in sorted(first.keys() | second.keys())
        if canonical_bytes(first.get(key)) != canonical_bytes(second.get(key))
    ]

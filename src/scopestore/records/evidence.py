"""A run or a repeat set with its runs at hand: what is imported, shown and compared."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import NotComparable, quoted
from scopestore.records.codec import Sealed
from scopestore.records.runs import ColumnReading, Metric, Rule, Run, resolve_rules


@attrs.frozen
class Evidence:
    """One or more repeats of one configuration."""

    id: str
    runs: Sequence[Run]
    unstored: Sequence[Sealed] = ()  # What a store needs in order to hold it.

    def __attrs_post_init__(self) -> None:
        for run in self.runs[1:]:
            first, other = _shared_terms(self.runs[0], run), _shared_terms(run, self.runs[0])
            for name in differing_keys(first, other):
                raise NotComparable(
                    f"the repeats are not of one configuration: {name} is "
                    f"{quoted(first.get(name))} in one and {quoted(other.get(name))} in another",
                    hint="Give each configuration's files on their own.",
                )

    @property
    def metrics(self) -> dict[str, Metric]:
        """What the runs declare about their scores."""
        return {name: metric for run in self.runs for name, metric in (run.metrics or {}).items()}

    @cached_property
    def score_names(self) -> set[str]:
        return {name for run in self.runs for name in run.score_names()}

    def rules(self) -> dict[str, Rule]:
        return resolve_rules(self.score_names, self.metrics)

    @property
    def columns(self) -> dict[str, ColumnReading]:
        """How the columns were read, if the runs came from tables."""
        sources = (run.source.columns or {} for run in self.runs if run.source)
        return {name: reading for columns in sources for name, reading in columns.items()}


def _shared_terms(run: Run, other: Run) -> dict[str, Any]:
    """What two repeats must agree on. A score's rule counts only if both state it."""
    stated = {
        name: rule for name, rule in (run.metrics or {}).items() if name in (other.metrics or {})
    }
    rules = {f"metrics.{name}": attrs.asdict(rule) for name, rule in stated.items()}
    return run.traits() | run.dimensions() | rules


def differing_keys(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """Keys whose values differ as JSON, where 1 equals 1.0 but not true."""
    return [
        key
        for key in sorted(first.keys() | second.keys())
        if canonical_bytes(first.get(key)) != canonical_bytes(second.get(key))
    ]

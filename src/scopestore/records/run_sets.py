"""A run or a repeat set with its runs at hand: what is imported, shown and compared."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import NotComparable, quoted
from scopestore.records.base import set_fields
from scopestore.records.runs import (
    ColumnReading,
    Metric,
    Predictions,
    Run,
    ScoreRule,
    resolve_rules,
)


@attrs.frozen
class RunSet:
    """One or more repeats of one configuration. `added` are formulas that a reader asks for."""

    id: str
    runs: Sequence[Run]
    added: Mapping[str, Metric] = attrs.field(factory=dict, repr=False)

    def __attrs_post_init__(self) -> None:
        refuse_mixed(self.runs, [f"repeat {number + 1}" for number in range(len(self.runs))])

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What the runs declare about each score."""
        own = {name: metric for run in self.runs for name, metric in (run.metrics or {}).items()}
        return {**self.added, **own}

    @cached_property
    def score_names(self) -> set[str]:
        return {name for run in self.runs for name in run.score_names()}.union(self.added)

    def rules(self) -> dict[str, ScoreRule]:
        return resolve_rules(self.score_names, self.metrics)

    @property
    def predictions(self) -> Predictions | None:
        return next((run.predictions for run in self.runs if run.predictions), None)

    @property
    def case_fields(self) -> set[str]:
        """The names of the fields that any case has."""
        return {field for run in self.runs for field in run.cases.fields}

    @property
    def columns(self) -> dict[str, ColumnReading]:
        """How the columns were read, if the runs came from tables."""
        sources = (run.source.columns or {} for run in self.runs if run.source)
        return {name: reading for columns in sources for name, reading in columns.items()}


def refuse_mixed(runs: Sequence[Run], names: Sequence[str]) -> None:
    """Raise NotComparable unless the runs are of one configuration. `names` say where each is."""
    priced = next((number for number, run in enumerate(runs) if run.cost_unit), 0)
    for number, run in enumerate(runs[1:], 1):
        for other in dict.fromkeys([0, priced]):
            first, second = _shared_terms(runs[other], run), _shared_terms(run, runs[other])
            if differing := differing_keys(first, second):
                term = differing[0]
                raise NotComparable(
                    f"the repeats are not of one configuration: {term} is "
                    f"{quoted(first.get(term))} in {names[other]} and "
                    f"{quoted(second.get(term))} in {names[number]}",
                    hint="Give each configuration's files on their own.",
                )


def cost_units(runs: Iterable[Run]) -> list[str]:
    """Return the runs' cost units, each once whatever its letter case."""
    return sorted({run.cost_unit.upper(): run.cost_unit for run in runs if run.cost_unit}.values())


def _shared_terms(run: Run, other: Run) -> dict[str, Any]:
    """What two repeats must agree on. A score's rule or a unit counts only if both need it."""
    terms: dict[str, Any] = run.traits() | run.dimensions()
    for group in ("host", "dataset"):
        terms |= {f"{group}.{field}": value for field, value in terms.pop(group, {}).items()}
    for name in (run.metrics or {}).keys() & (other.metrics or {}).keys():
        terms[f"metrics.{name}"] = set_fields((run.metrics or {})[name])
    is_priced = (one.cost_unit or any(one.cases.column("cost")) for one in (run, other))
    if (run.cost_unit or "").upper() != (other.cost_unit or "").upper() and all(is_priced):
        terms["cost_unit"] = run.cost_unit
    return terms


def differing_keys(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """Keys whose values differ as JSON, where 1 equals 1.0 but not true."""
    return [
        key
        for key in sorted(first.keys() | second.keys())
        if canonical_bytes(first.get(key)) != canonical_bytes(second.get(key))
    ]

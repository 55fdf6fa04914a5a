"""Acceptance rules, written before the candidates are seen."""

from collections.abc import Iterator
from typing import Literal

import attrs

from scopestore.errors import InvalidValue
from scopestore.records.base import Part, Record

Split = Literal["training", "model-selection", "calibration", "final-test"]
GateSection = Literal["integrity", "require", "any"]
Allowance = Literal["noise", "sd", "interval"] | float
MayDiffer = Literal["dataset", "scorer"]
Excludable = Literal["abstained", "failed", "unscored"]

# The rules that limit how many results there are of each kind, the most direct one first.
RATE_BOUNDS: dict[Excludable, list[tuple[str, str]]] = {
    "abstained": [("abstained_rate", "at_most"), ("answered_rate", "at_least")],
    "failed": [
        ("failure_rate", "at_most"),
        ("failed_rate", "at_most"),
        ("answered_rate", "at_least"),
    ],
    "unscored": [("scored_rate", "at_least")],
}

DEFAULT_MIN_CASES = 20
DEFAULT_K = 2

_TESTS = "not_worse, better, at_most, at_least or max_regressed"
_NEVER_NEGATIVE = (
    "not_worse",
    "better",
    "max_regressed",
    "by",
    "max_noise",
    "k",
    "floor",
    "min_cases",
)


@attrs.frozen(kw_only=True)
class GateRule(Part):
    """One test of one metric."""

    metric: str
    not_worse: Allowance | None = None
    better: Allowance | None = None
    at_most: float | None = None
    at_least: float | None = None
    max_regressed: int | None = None
    by: float | None = None
    max_noise: float | None = None
    k: float | None = None
    floor: float | None = None
    slices: str | list[str] | None = None
    min_cases: int | None = None

    @property
    def allowance(self) -> Allowance | None:
        """How large a difference from the baseline must be to count; None for other rules."""
        return self.better if self.not_worse is None else self.not_worse

    @property
    def slice_names(self) -> list[str]:
        return [self.slices] if isinstance(self.slices, str) else self.slices or []

    @property
    def is_bound(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    def check(self) -> None:
        given = (self.not_worse, self.better, self.max_regressed)
        tests = self.is_bound + sum(test is not None for test in given)
        if tests != 1:
            raise InvalidValue(
                "the rule has several tests" if tests else "the rule tests nothing",
                hint=f"Give each rule one of {_TESTS}.",
            )
        for key in _NEVER_NEGATIVE:
            if isinstance(value := getattr(self, key), int | float) and value < 0:
                raise InvalidValue(f"{value} is negative", hint="Give its size.").inside(key)
        for key, applies, needs in (
            ("by", self.max_regressed is not None, "max_regressed"),
            ("max_noise", self.allowance == "noise", '"noise"'),
            ("k", self.allowance == "sd", '"sd"'),
            ("floor", self.allowance in ("sd", "interval"), '"sd" or "interval"'),
        ):
            if getattr(self, key) is not None and not applies:
                raise InvalidValue(f"this goes with {needs}", hint="Remove it.").inside(key)
        if self.slices == []:
            hint = 'Name one, or write "all".'
            raise InvalidValue("no slice is named", hint=hint).inside("slices")


@attrs.frozen(kw_only=True)
class Gate(Record):
    """A candidate qualifies if all of `require` hold, and one of `any`, on sound evidence."""

    SCHEMA = "scopestore.gate/1"
    RELATIONS = ()

    require: list[GateRule] | None = None
    any: list[GateRule] | None = None
    integrity: list[GateRule] | None = None
    rank_by: str | list[str] | None = None
    split: Split | None = None
    min_coverage: float | None = None
    max_evaluations: int | None = None
    may_differ: list[MayDiffer] | None = None
    exclude: list[Excludable] | None = None  # Results that need not also count as the worst.

    @property
    def ranking(self) -> list[str]:
        return [self.rank_by] if isinstance(self.rank_by, str) else self.rank_by or []

    @property
    def metric_names(self) -> set[str]:
        """The metrics that any rule or the ranking reads."""
        return {*self.ranking, *(rule.metric for _, _, rule in self.rules())}

    def rules(self) -> Iterator[tuple[GateSection, int, GateRule]]:
        sections: dict[GateSection, list[GateRule] | None] = {
            "integrity": self.integrity,
            "require": self.require,
            "any": self.any,
        }
        for section, rules in sections.items():
            for position, rule in enumerate(rules or ()):
                yield section, position, rule

    def check(self) -> None:
        super().check()
        if not (self.require or self.any):
            raise InvalidValue("the gate has no rule", hint="Add a [[require]] or an [[any]].")
        if not 0 <= (self.min_coverage or 0) <= 1:
            hint = "Write 95% as 0.95."
            raise InvalidValue("expected a share from 0 to 1", hint=hint).inside("min_coverage")
        if self.max_evaluations is not None and self.max_evaluations < 1:
            raise InvalidValue("expected 1 or more").inside("max_evaluations")
        for position, rule in enumerate(self.integrity or ()):
            if not rule.is_bound:
                hint = "Move it to [[require]]."
                problem = InvalidValue("an integrity rule takes at_most or at_least", hint=hint)
                raise problem.inside("integrity", position)
        for kind in self.exclude or ():
            if not self._bounds_rate_of(kind):
                metric, test = RATE_BOUNDS[kind][0]
                raise InvalidValue(
                    f"{kind} results are excluded, and nothing bounds their rate",
                    hint=f'Add a [[require]] with metric = "{metric}" and {test}, on all cases.',
                ).inside("exclude")

    def _bounds_rate_of(self, kind: Excludable) -> bool:
        return any(
            rule.metric == metric and getattr(rule, test) is not None
            for section, _, rule in self.rules()
            if section != "any" and (not rule.slices or "all" in rule.slice_names)
            for metric, test in RATE_BOUNDS[kind]
        )

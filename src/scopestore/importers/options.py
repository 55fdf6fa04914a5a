"""What a user can say about how results are read and judged."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, get_args

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import formats
from scopestore.importers.names import matching
from scopestore.option_names import option
from scopestore.records.runs import Direction, Metric

ColumnRole = Literal[
    "id",
    "repeat",
    "score",
    "slice",
    "latency",
    "latency_ms",
    "latency_s",
    "cost",
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "total_tokens",
    "count",
    "estimated",
    "outcome",
    "error",
    "identity",
    "detail",
    "ignore",
]


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return (names,) if isinstance(names, str) else names


@attrs.frozen(kw_only=True)
class Options:
    """Overrides for what is otherwise worked out from the results themselves.

    `columns` gives columns their roles. `better`, `primary` and `tolerance` say how scores are
    judged. `identity` sets fields of a run by path, such as `config.model`. `shards` joins
    files into one run, and `split_by` names a table's column of systems. `qrels` and
    `relevance_level` score a TREC run. With `details` false, the text of cases is not kept.
    """

    format: str | None = None
    decimal: Literal[".", ","] | None = None
    columns: Mapping[str, ColumnRole] = attrs.field(factory=dict)
    better: Mapping[str, Direction] = attrs.field(factory=dict)
    primary: Sequence[str] = attrs.field(default=(), converter=_several)
    tolerance: Mapping[str, float] = attrs.field(factory=dict)
    identity: Mapping[str, Any] = attrs.field(factory=dict)
    shards: bool = False
    split_by: str | None = None
    qrels: str | os.PathLike[str] | None = None
    relevance_level: int = 1
    details: bool = True

    def __attrs_post_init__(self) -> None:
        if self.format is not None and not formats.is_format(self.format):
            hint = suggestion(self.format, formats.format_names())
            raise InvalidInput(f"{quoted(self.format)} is not a format", hint=hint)
        for what, given, allowed in (
            ("decimal mark", filter(None, [self.decimal]), (".", ",")),
            ("column role", self.columns.values(), get_args(ColumnRole)),
            ("direction", self.better.values(), get_args(Direction)),
        ):
            for word in given:
                if word not in allowed:
                    raise InvalidInput(
                        f"{quoted(word)} is not a {what}", hint=suggestion(word, allowed)
                    )
        for name, tolerance in self.tolerance.items():
            if not 0 <= tolerance < math.inf:
                raise InvalidInput(
                    f"the tolerance of {quoted(name)} is {tolerance}",
                    hint="Give a number from 0 up.",
                )

    @property
    def judged(self) -> list[str]:
        """The scores that `better`, `primary` or `tolerance` name."""
        return [*self.better, *self.primary, *self.tolerance]

    def refuse_for_stored(self) -> None:
        if self != Options():
            raise InvalidInput(
                f"{option('Options.columns')}, {option('Options.details', False)} and the like "
                "are for results that have yet to be read",
                hint="Name the results file itself, or leave them out.",
            )

    def applied_to(self, rules: Mapping[str, Metric], scores: Collection[str]) -> dict[str, Metric]:
        """`rules` with `better`, `primary` and `tolerance` laid over them."""
        result = dict(rules)
        if self.primary:
            result = {name: attrs.evolve(rule, primary=None) for name, rule in result.items()}
        changes: list[tuple[str, dict[str, Any]]] = [
            *((name, {"better": better}) for name, better in self.better.items()),
            *((name, {"primary": True}) for name in self.primary),
            *((name, {"tolerance": value}) for name, value in self.tolerance.items()),
        ]
        for given, change in changes:
            name = matching(given, scores)
            if name is None:
                raise InvalidInput(
                    f"there is no score {quoted(given)}",
                    hint=f"{suggestion(given, scores)} "
                    f"{option('Options.columns', {'NAME': 'score'})} makes a column one.",
                )
            result[name] = attrs.evolve(result.get(name, Metric()), **change)
        return result

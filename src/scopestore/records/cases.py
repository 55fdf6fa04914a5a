"""The per-case results of a run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain, count
from typing import Any, Literal, Self, TypeVar

import attrs
import orjson

from scopestore.errors import InvalidValue, quoted
from scopestore.records.base import Part, refuse_negative
from scopestore.records.columns import Columns
from scopestore.records.converter import Rows

T = TypeVar("T")

CaseOutcome = Literal["answered", "abstained", "failed"]
Tokens = float | dict[str, float | None] | None

CLASS_SLICE = "class"  # Groups predictions by their label, so that accuracy on it is recall.

_PARTS = {
    "latency_ms": {"latency", "latency_ms"},
    "tokens": {"tokens"}
    | {
        spelling
        for part in ("input", "output", "total")
        for spelling in (part, f"{part}_tokens", f"tokens.{part}")
    },
}


@attrs.frozen(kw_only=True)
class Case(Part):
    """One case's result. `failed` means an error, not a wrong answer."""

    id: str
    slices: dict[str, str | list[str]] | None = None
    outcome: CaseOutcome | None = None
    scores: dict[str, float | bool | None] | None = None
    latency_ms: float | None = None
    cost: float | None = None
    tokens: Tokens = None
    counts: dict[str, float | None] | None = None
    estimated: list[str] | None = None
    input_digest: str | None = None
    cached: bool | None = None  # Replayed from the tool's cache, so no new evidence.
    retrieval: dict[str, Any] | None = None
    label: str | float | None = None  # The true class or number, or a digest of the true text.
    prediction: str | float | None = None
    probability: float | None = None  # Of the run's positive class.
    parts: dict[str, list[float]] | None = None  # By metric: the amounts that it sums over cases.
    weight: float | None = None
    cluster: str | None = None

    def check(self) -> None:
        if not self.id:
            raise InvalidValue("a case id cannot be empty").inside("id")
        refuse_negative("latency_ms", self.latency_ms)
        refuse_negative("cost", self.cost)
        refuse_negative("weight", self.weight)


class Cases(Rows[Case]):
    """A sequence of `Case`, which can also be read a column at a time."""

    ROW = Case

    def score_names(self) -> set[str]:
        return set(self._score_names)

    @cached_property
    def _score_names(self) -> set[str]:
        return self.member_names("scores")

    def are_sound(self) -> bool:
        amounts = chain.from_iterable(map(self.column, ("latency_ms", "cost", "weight")))
        return (
            super().are_sound()
            and all(self.column("id"))
            and min(filter(None, amounts), default=0) >= 0
        )

    def scores(self, name: str) -> list[float | None]:
        return list(self.values("scores", name))

    def where(self, is_kept: Callable[[str], bool]) -> Self:
        """Return the cases whose id is kept."""
        return self.take([row for row, id in enumerate(self.column("id")) if is_kept(id)])

    def labellings(self) -> tuple[list[dict[str, Any] | None], list[int]]:
        """Return the distinct `slices` in order of appearance, and which of them each case has."""
        slices = self.values("slices")
        if isinstance(slices, Columns):
            with suppress(TypeError):  # A list of labels cannot be hashed.
                distinct, numbers = _numbered(zip(*slices.by_name.values(), strict=True))
                by_name = dict(zip(slices.by_name, zip(*distinct, strict=True), strict=True))
                return list(Columns(by_name)), numbers
        texts, numbers = _numbered(map(orjson.dumps, slices))
        return list(map(orjson.loads, texts)), numbers

    def total_tokens(self) -> list[float | None]:
        tokens = self.column("tokens")
        return list(map(total_of, tokens)) if "tokens" in self.fields else tokens

    def estimates(self, name: str) -> list[bool]:
        return [is_estimate(name, marked) for marked in self.column("estimated")]

    def check(self) -> None:
        ids, seen = self.column("id"), set()
        if len(set(ids)) == len(ids):
            return
        for position, case_id in enumerate(ids):
            if case_id in seen:
                raise InvalidValue(
                    f"case {quoted(case_id)} appears twice",
                    hint="Give each case its own id, and each repeat its own run.",
                ).inside(position, "id")
            seen.add(case_id)


def _numbered(values: Iterable[T]) -> tuple[list[T], list[int]]:
    number_of: dict[T, int] = defaultdict(count().__next__)
    numbers = list(map(number_of.__getitem__, values))
    return list(number_of), numbers


def label_values(label: str | list[str]) -> set[str]:
    """Return the slices that a label puts a case in: several, if it is a list."""
    return {label} if isinstance(label, str) else set(label)


def is_estimate(name: str, marked: list[str] | None) -> bool:
    """Whether a figure, or one of its parts, is among a case's `estimated`."""
    return marked is not None and not _PARTS.get(name, {name}).isdisjoint(marked)


def total_of(tokens: Tokens) -> float | None:
    """Return the stated total, else input plus output. Input includes cached tokens."""
    if not isinstance(tokens, dict):
        return tokens
    if "total" in tokens:
        return tokens["total"]
    parts = [tokens[part] for part in ("input", "output") if part in tokens]
    return None if not parts or None in parts else sum(filter(None, parts))

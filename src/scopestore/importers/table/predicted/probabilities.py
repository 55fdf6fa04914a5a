"""A column of probabilities as those of the positive class, whichever class it was written for."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Literal

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.table.table import Column
from scopestore.option_names import option

_ENOUGH_ROWS = 10
_CLEAR_ORDER = 0.9

Subject = Literal["positive", "negative", "predicted"]


@attrs.frozen
class Probabilities:
    column: Column
    values: Sequence[float | None]

    @property
    def known(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def are_fractions(self) -> bool:
        """False for scores that only rank the cases, such as logits."""
        known = self.known
        return min(known, default=0) >= 0 and max(known, default=0) <= 1

    def subject(
        self, predictions: Sequence[str | None], pair: tuple[str, str], otherwise: Subject | None
    ) -> Subject:
        """Return which class the values are of, as the predictions show it.

        `pair` is the negative class and the positive one. `otherwise` is the answer where the
        predictions show nothing; with none, that is refused.
        """
        rows = list(zip(self.values, predictions, strict=True))
        low, high = (
            sorted(value for value, got in rows if got == name and value is not None)
            for name in pair
        )
        middle = 0.5 if self.are_fractions else 0
        if not low or not high:
            is_opposite = (low and low[0] > middle) or (high and high[-1] < middle)
            return "negative" if is_opposite else "positive"
        order = share_above(high, low)
        is_parted = order in (0, 1) and min(len(low), len(high)) >= _ENOUGH_ROWS
        is_over_half = self.are_fractions and min(low[0], high[0]) >= 0.5
        if is_over_half and ("conf" in self.column.key or not is_parted):
            return "predicted"
        if order >= _CLEAR_ORDER:
            return "positive"
        if order <= 1 - _CLEAR_ORDER:
            return "negative"
        if "conf" in self.column.key:
            return "predicted"
        if otherwise:
            return otherwise
        name = self.column.name
        raise InvalidInput(
            f"{quoted(self.column.header)} does not follow the predictions, so it is unclear which "
            "class it is the probability of",
            hint=f"If that is {quoted(pair[1])}, add "
            f"{option('Options.columns', {name: 'probability'})}. To leave it out, add "
            f"{option('Options.columns', {name: 'detail'})}.",
        )

    def of_positive(
        self, subject: Subject, predictions: Sequence[str | None], pair: tuple[str, str]
    ) -> list[float | None]:
        if subject == "positive":
            return list(self.values)
        if self.are_fractions:  # Rounded, so that 1 - 0.9 ties with a 0.1 that was written.
            opposites = [None if v is None else round(1 - v, 15) for v in self.values]
        else:
            opposites = [None if v is None else 0 - v for v in self.values]
        if subject == "negative":
            return opposites
        rows = zip(self.values, opposites, predictions, strict=True)
        return [{pair[0]: opposite, pair[1]: own}.get(got or "") for own, opposite, got in rows]


def share_above(first: Sequence[float], second: Sequence[float]) -> float:
    """Return how often one of `first` is above one of `second`, which is sorted. Ties are half."""
    twice = sum(bisect_left(second, value) + bisect_right(second, value) for value in first)
    return twice / (2 * len(first) * len(second))

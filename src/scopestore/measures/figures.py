"""Figures as records keep them, and as people read them."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Self, overload

import attrs

_STORED_DIGITS = 12
_MOST_PLACES = 6


@overload
def rounded(value: float) -> float: ...
@overload
def rounded(value: float | None) -> float | None: ...
def rounded(value: float | None) -> float | None:
    """Round to 12 significant digits.

    Machines that differ in the last bits then agree on an id.
    """
    return None if value is None else float(f"{value:.{_STORED_DIGITS}g}") + 0.0


def roughly(value: float) -> float:
    """Round to 6 significant digits, for a figure whose last bits depend on the order of sums."""
    return float(f"{value:.6g}") + 0.0


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def about(number: float) -> str:
    """Write a number rounded up to two significant digits."""
    step = 10 ** max(0, math.floor(math.log10(number)) - 1)
    return f"{math.ceil(round(number / step, 6)) * step:,}"


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


@attrs.frozen
class Notation:
    """How the figures of one metric are written: rates as percentages, all to the same places."""

    percent: bool
    places: int

    @classmethod
    def fitting(cls, *values: float | None, percent: bool, visible: float | None = None) -> Self:
        """Return a notation with three digits of the largest value, or more to show `visible`."""
        places = 1 if percent else _places(max((abs(v) for v in values if v), default=1.0), 3)
        if visible:
            places = max(places, _places(abs(visible) * (100 if percent else 1), 1))
        return cls(percent, places)

    @property
    def points(self) -> str:
        return " points" if self.percent else ""

    def value(self, value: float | None) -> str:
        if value is None:
            return "unknown"
        text = self._text(value, "")
        return f"{text}%" if self.percent else text

    def change(self, difference: float) -> str:
        return self._text(difference, "+" if difference else "")

    def noise(self, noise: float) -> str:
        return "±" + self._text(noise, "")

    def _text(self, value: float, sign: str) -> str:
        value = rounded(value * (100 if self.percent else 1))
        if value and (self.places > _MOST_PLACES or abs(value) >= 1e9):
            return f"{value:{sign}.3g}"
        # As people round: 58.75 is 58.8 and 56.25 is 56.3, whatever their binary forms are.
        step = Decimal(1).scaleb(-min(self.places, _MOST_PLACES))
        return f"{Decimal(repr(value)).quantize(step, ROUND_HALF_UP):{sign},f}"


def _places(magnitude: float, digits: int) -> int:
    return max(0, digits - 1 - math.floor(math.log10(rounded(magnitude))))

"""A bound on a figure, written as `correct>=0.9`."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import attrs

from scopestore.errors import WrongUsage, quoted
from scopestore.measures.figures import rounded

_TESTS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_BOUND = re.compile(r"(.+?)([<>=!]=|[<>=])([^<>=%]+)(%?)")


@attrs.frozen
class FigureBound:
    name: str
    sign: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if found := _BOUND.fullmatch(str(text).strip()):
            name, sign, number, percent = found.groups()
            with suppress(ValueError):
                if math.isfinite(bound := float(number) / (100 if percent else 1)):
                    return cls(name.strip(), sign, rounded(bound))
        raise WrongUsage(
            f"{quoted(text)} is not a bound on a figure",
            hint="Write it like 'correct>=90%' or 'latency_p95<800'. A shell needs the quotes.",
        )

    def holds(self, value: float | None) -> bool:
        """Return whether a figure is within the bound. An unknown one never is."""
        return value is not None and _TESTS[self.sign](value, self.bound)

"""A figure's place among others, drawn in one line of text."""

from collections.abc import Sequence

_WIDTH = 11


def dots_on_a_line(values: Sequence[float | None]) -> list[str]:
    """Draw each value as a dot between the lowest and the highest.

    A bar from zero would draw 94% and 97% alike.
    """
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)

    def line(value: float | None) -> str:
        if value is None or low == high:
            return ""
        place = round((_WIDTH - 1) * (value - low) / (high - low))
        return "·" * place + "●" + "·" * (_WIDTH - 1 - place)

    return list(map(line, values))


HEADING = "low".ljust(_WIDTH - len("high")) + "high"

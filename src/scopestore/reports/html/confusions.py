"""The change in a confusion matrix, on the classes that changed most."""

import math
from collections import Counter
from collections.abc import Sequence

import attrs

from scopestore.io.files import natural_order
from scopestore.records.comparison import Confusion

_MOST_CLASSES = 12


@attrs.frozen
class MatrixCell:
    """`word` is `better`, `worse` or empty, and `strength` from 1 to 3 by the change's size."""

    old: str
    new: str
    change: str
    word: str
    strength: int


@attrs.frozen
class ConfusionChange:
    """`rows` are by true class, and their cells by prediction. An empty cell is None."""

    classes: list[str]
    rows: list[list[MatrixCell | None]]
    left_out: int


def confusion_change(cells: Sequence[Confusion]) -> ConfusionChange | None:
    if not cells:
        return None
    moved = Counter[str]()
    for one in cells:
        for name in (one.label, one.predicted):
            moved[name] += math.ceil(abs(one.challenger - one.baseline))
    by_change = sorted(moved, key=lambda name: (-moved[name], natural_order(name)))
    classes = sorted(by_change[:_MOST_CLASSES], key=natural_order)
    largest = max(abs(one.challenger - one.baseline) for one in cells)
    places = 0 if all(one.baseline % 1 == one.challenger % 1 == 0 for one in cells) else 1
    shown = {(one.label, one.predicted): _cell(one, largest, places) for one in cells}
    rows = [[shown.get((label, predicted)) for predicted in classes] for label in classes]
    return ConfusionChange(classes, rows, len(moved) - len(classes))


def _cell(one: Confusion, largest: float, places: int) -> MatrixCell:
    old, new = (f"{count:,.{places}f}" for count in (one.baseline, one.challenger))
    change = one.challenger - one.baseline
    if not change:
        return MatrixCell(old, new, "", "", 0)
    word = "better" if (change > 0) == (one.label == one.predicted) else "worse"
    return MatrixCell(
        old, new, f"{change:+,.{places}f}", word, math.ceil(3 * abs(change) / largest)
    )

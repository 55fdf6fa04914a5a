"""What cases predicted and counted, as matrices by case and repeat."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from blake3 import blake3

from scopestore.errors import InvalidInput, quoted
from scopestore.measures import grid
from scopestore.measures.grid import Grid, Matrix
from scopestore.records.cases import Cases

_RESOURCES = ("cost", "latency_ms", "tokens")


def class_name(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


@lru_cache(maxsize=65_536)
def class_code(value: str | float | None) -> float | None:
    """Return a number for a class. It is a hash, so that any two runs agree on it."""
    if value is None:
        return None
    return float(int.from_bytes(blake3(class_name(value).encode()).digest(length=6)))


def classes(runs: Grid, metric: str) -> tuple[Matrix, Matrix]:
    """Return the codes of labels and predictions. A task among several has them in its `parts`."""
    if _part_count(runs, metric):
        labels, predictions = (_part(runs, metric, place, as_class=True) for place in (0, 1))
        return labels, predictions
    return class_codes(runs, "label"), class_codes(runs, "prediction")


def class_codes(runs: Grid, field: str) -> Matrix:
    return runs.results(
        f"{field} as a class", lambda cases: list(map(class_code, cases.column(field)))
    )


def numbers(runs: Grid, field: str) -> Matrix:
    def read(cases: Cases) -> Sequence[float | None]:
        values = cases.column(field)
        if str in map(type, values):  # They are classes, so there is no number.
            return [None] * len(values)
        return values

    return runs.results(field, read)


def parts(runs: Grid, metric: str) -> list[Matrix]:
    """Return each amount that the cases list for a metric, or none if no case lists any."""
    return [_part(runs, metric, place) for place in range(_part_count(runs, metric))]


def figure_named(runs: Grid, name: str) -> Matrix:
    """Return a score of the cases, else their cost, latency or tokens, else a count."""
    values = runs.score(name)
    if grid.known(values).any():
        return values
    if name in _RESOURCES:
        return runs.resource(name)
    return np.where(runs.failed == 1, np.nan, runs.count(name))


def _part_count(runs: Grid, metric: str) -> int:
    listing = (run.cases for run in runs.runs if "parts" in run.cases.fields)
    sizes = {len(own) for cases in listing for own in _listed(metric, cases) if own is not None}
    if len(sizes) > 1:
        raise InvalidInput(
            f"the cases list from {min(sizes)} to {max(sizes)} parts of {quoted(metric)}",
            hint="Give every case the same parts, in the same order.",
        )
    return sizes.pop() if sizes else 0


def _listed(metric: str, cases: Cases) -> list[list[float] | None]:
    return [own.get(metric) if own else None for own in cases.column("parts")]


def _part(runs: Grid, metric: str, place: int, *, as_class: bool = False) -> Matrix:
    return runs.results(f"{metric}, part {place + 1}", partial(_amounts, metric, place, as_class))


def _amounts(metric: str, place: int, as_class: bool, cases: Cases) -> list[float | None]:
    amounts = [own[place] if own and place < len(own) else None for own in _listed(metric, cases)]
    return list(map(class_code, amounts)) if as_class else amounts

"""Runs as matrices: a row per case, a column per repeat, and NaN for unknown."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from scopestore.errors import InvalidInput, quoted
from scopestore.records.runs import Case, Run

Matrix = NDArray[np.float64]
Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]
Counts = NDArray[np.intp]

MAX_MAGNITUDE = 1e50  # Variances of variances must stay finite.
MAX_CELLS = 50_000_000

# What a case used up, as opposed to how well it did.
RESOURCES: dict[str, Callable[[Case], float | None]] = {
    "latency_ms": lambda case: None if case.outcome == "failed" else case.latency_ms,
    "cost": lambda case: case.cost,
    "tokens": lambda case: case.total_tokens,
}


class Grid:
    """The repeats of one configuration, laid out on rows that another grid may share."""

    def __init__(self, runs: Sequence[Run], row_of: Mapping[str, int]) -> None:
        self.runs = runs
        self._shape = (len(row_of), len(runs))
        self.score_names = names = sorted({name for run in runs for name in run.score_names()})
        if len(row_of) * len(runs) * max(len(names), 1) > MAX_CELLS:
            raise InvalidInput(
                f"{len(row_of):,} cases by {len(runs):,} repeats by {len(names):,} scores is past "
                f"the limit of {MAX_CELLS:,} values",
                hint="Check that the repeats hold the same cases, or ignore some columns.",
            )
        self._rows = [
            np.array([row_of[case.id] for case in run.cases], dtype=np.intp) for run in runs
        ]
        self.failed = self._matrix("outcome", lambda case: case.outcome == "failed")

    @property
    def present(self) -> Mask:
        """The cases that any repeat lists."""
        return known(self.failed)

    def score(self, name: str) -> Matrix:
        return self._matrix(name, lambda case: case.scores.get(name) if case.scores else None)

    def resource(self, name: str) -> Matrix:
        return self._matrix(name, RESOURCES[name])

    def _matrix(self, name: str, value_of: Callable[[Case], float | None]) -> Matrix:
        matrix = np.full(self._shape, np.nan)
        for column, (run, rows) in enumerate(zip(self.runs, self._rows, strict=True)):
            values = list(map(value_of, run.cases))
            if values.count(None) < len(values):
                matrix[rows, column] = np.array(values, dtype=np.float64)
        if largest_magnitude(matrix) > MAX_MAGNITUDE:
            raise InvalidInput(
                f"{quoted(name)} has a value beyond {MAX_MAGNITUDE:g}",
                hint="Rescale it, or take its logarithm.",
            )
        return matrix


def rows_for(runs: Iterable[Run]) -> dict[str, int]:
    """A row for each case, by sorted id, so that no figure depends on the order of a file."""
    ids = sorted({case.id: None for run in runs for case in run.cases})
    return {case_id: row for row, case_id in enumerate(ids)}


def counts(matrix: Matrix) -> Counts:
    """How many values each case has."""
    result: Counts = (~np.isnan(matrix)).sum(axis=1)
    return result


def known(matrix: Matrix) -> Mask:
    return counts(matrix) > 0


def means(matrix: Matrix) -> Vector:
    """Each case's mean over its repeats."""
    total = np.nansum(matrix, axis=1)
    return np.where(known(matrix), total / np.maximum(counts(matrix), 1), np.nan)


def lowest(matrix: Matrix) -> Vector:
    result: Vector = np.fmin.reduce(matrix, axis=1)
    return result


def highest(matrix: Matrix) -> Vector:
    result: Vector = np.fmax.reduce(matrix, axis=1)
    return result


def spread(matrix: Matrix) -> Vector:
    return highest(matrix) - lowest(matrix)


def largest_magnitude(*matrices: Matrix) -> float:
    return max(float(np.fmax.reduce(np.abs(m), axis=None, initial=0.0)) for m in matrices)


def is_pass_fail(*matrices: Matrix) -> bool:
    return all(((m == 0) | (m == 1) | np.isnan(m)).all() for m in matrices)

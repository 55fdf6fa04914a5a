"""Runs as matrices: a row per case, a column per repeat, and NaN for unknown."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, count, groupby

import numpy as np
from numpy.typing import NDArray

from scopestore.errors import InvalidInput, quoted
from scopestore.records.cases import Cases
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Direction, Run

Matrix = NDArray[np.float64]
Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]
Counts = NDArray[np.intp]

MAX_MAGNITUDE = 1e50  # Variances of variances must stay finite.
MAX_CELLS = 50_000_000

_DEFAULT_TOLERANCE = 1e-6


class CaseIndex(dict[str, int]):
    """A row for each case, by sorted id, so that no figure depends on the order of a file."""

    def __init__(self, runs: Iterable[Run]) -> None:
        # Most runs list the same cases in the same order, and are then looked up only once.
        orders = [ids for ids, _ in groupby(run.cases.values("id") for run in runs)]
        listed = orders[0] if len(orders) == 1 else list(dict.fromkeys(chain(*orders)))
        super().__init__(zip(sorted(listed), count()))
        self._last: tuple[Sequence[str], Counts] = [], np.zeros(0, np.intp)

    def rows(self, run: Run) -> Counts:
        ids, last = run.cases.values("id"), self._last
        if ids is not last[0] and ids != last[0]:
            last = self._last = ids, np.fromiter(map(self.__getitem__, ids), np.intp, len(ids))
        return last[1]


class Grid:
    """The repeats of one configuration, laid out on rows that another grid may share."""

    def __init__(self, run_set: RunSet, row_of: CaseIndex) -> None:
        self.run_set = run_set
        self.row_of = row_of
        self.runs = runs = run_set.runs
        self._shape = (len(row_of), len(runs))
        self.score_names = names = sorted(run_set.score_names)
        if len(row_of) * len(runs) * max(len(names), 1) > MAX_CELLS:
            raise InvalidInput(
                f"{len(row_of):,} cases by {len(runs):,} repeats by {len(names):,} scores is past "
                f"the limit of {MAX_CELLS:,} values",
                hint="Check that the repeats hold the same cases, or ignore some columns.",
            )
        self._rows = list(map(row_of.rows, runs))
        self._results: dict[str, Matrix] = {}
        self.replayed: Mask = np.zeros(self._shape, dtype=bool)
        if len(runs) > 1 and any(any(run.cases.column("cached")) for run in runs):
            self.replayed = self._replayed()
        self.failed = self.outcome("failed")

    @cached_property
    def listed(self) -> Mask:
        """Where a repeat has a result of its own for a case."""
        result: Mask = ~np.isnan(self.failed)
        return result

    @property
    def present(self) -> Mask:
        """The cases that any repeat lists."""
        return known(self.failed)

    def score(self, name: str) -> Matrix:
        """Return a score's values. Whatever was logged for a case that errored is left out."""
        return self._answered(self._matrix(name, lambda cases: cases.values("scores", name)))

    def results(self, name: str, read: Callable[[Cases], Sequence[float | None]]) -> Matrix:
        """Return what `read` gives for each case that did not error. It is kept under `name`."""
        if name not in self._results:
            self._results[name] = self._answered(self._matrix(name, read))
        return self._results[name]

    def resource(self, name: str) -> Matrix:
        """Return a resource's values. A failed case has no latency, but what it cost counts."""
        read = Cases.total_tokens if name == "tokens" else lambda cases: cases.values(name)
        matrix = self._matrix(name, read)
        return self._answered(matrix) if name == "latency_ms" else matrix

    def count(self, name: str) -> Matrix:
        return self._matrix(name, lambda cases: cases.values("counts", name))

    def outcome(self, name: str) -> Matrix:
        """1 where a case had this outcome, and 0 where it had another."""

        def read(cases: Cases) -> Sequence[float]:
            if "outcome" not in cases.fields:
                return array("d", [name == "answered"]) * len(cases)
            return [(own or "answered") == name for own in cases.column("outcome")]

        return self._matrix("outcome", read)

    def estimated(self, name: str) -> Mask:
        """Where a score, count or resource is an estimate, or is built on one."""
        if not self._has_estimates:
            return np.zeros(self._shape, dtype=bool)
        result: Mask = self._matrix("estimated", lambda cases: cases.estimates(name)) == 1
        return result

    @cached_property
    def _has_estimates(self) -> bool:
        return any("estimated" in run.cases.fields for run in self.runs)

    def _replayed(self) -> Mask:
        """Return where a result came from a cache, and so counts as unknown.

        A case with no fresh result keeps its first cached one.
        """
        cached = self._matrix("cached", lambda cases: list(map(bool, cases.column("cached"))))
        has_fresh = (cached == 0).any(axis=1, keepdims=True)
        result: Mask = (cached == 1) & (has_fresh | ((cached == 1).cumsum(axis=1) > 1))
        return result

    def _answered(self, matrix: Matrix) -> Matrix:
        return np.where(self.failed == 1, np.nan, matrix)

    def _matrix(self, name: str, read: Callable[[Cases], Sequence[float | None]]) -> Matrix:
        matrix = np.full(self._shape, np.nan)
        for column, (run, rows) in enumerate(zip(self.runs, self._rows, strict=True)):
            values = read(run.cases)
            if values and (values[0] is not None or values.count(None) < len(values)):
                matrix[rows, column] = np.array(values, dtype=np.float64)
        matrix[self.replayed] = np.nan
        if largest_magnitude(matrix) > MAX_MAGNITUDE:
            raise InvalidInput(
                f"{quoted(name)} has a value beyond {MAX_MAGNITUDE:g}",
                hint="Rescale it, or take its logarithm.",
            )
        return matrix


def counts(matrix: Matrix) -> Counts:
    """How many values each case has."""
    if matrix.shape[1] == 1:  # A sum along so short an axis is slow.
        return (~np.isnan(matrix[:, 0])).astype(np.intp)
    result: Counts = (~np.isnan(matrix)).sum(axis=1)
    return result


def known(matrix: Matrix) -> Mask:
    return counts(matrix) > 0


def means(matrix: Matrix) -> Vector:
    """Each case's mean over its repeats."""
    if matrix.shape[1] == 1:
        return matrix[:, 0] + 0.0  # As a sum would, this turns -0.0 into 0.0.
    with np.errstate(invalid="ignore"):  # A case with no value gives NaN.
        result: Vector = np.nansum(matrix, axis=1) / counts(matrix)
    return result


def lowest(matrix: Matrix) -> Vector:
    result: Vector = reduce(np.fmin, matrix.T)  # Far quicker than along a short axis.
    return result


def highest(matrix: Matrix) -> Vector:
    return -lowest(-matrix)


def spread(matrix: Matrix) -> Vector:
    return highest(matrix) - lowest(matrix)


def largest_magnitude(*matrices: Matrix) -> float:
    return max(float(np.fmax.reduce(np.abs(m), axis=None, initial=0.0)) for m in matrices)


def float_noise(*matrices: Matrix) -> float:
    """Return the distance within which values are equal, unless the user sets a tolerance."""
    return _DEFAULT_TOLERANCE * largest_magnitude(*matrices)


def is_pass_fail(*matrices: Matrix) -> bool:
    return all(((m == 0) | (m == 1) | np.isnan(m)).all() for m in matrices)


def merits(values: Matrix, better: Direction, *, pass_fail: bool) -> Matrix:
    """Turn values so that higher is better; pass/fail stays 1 for a pass."""
    return float(pass_fail) - values if better == "lower" else values

"""Figures of predicted classes, as scikit-learn defines them. Nothing over nothing is zero.

Their inputs are the codes of the labels and of the predictions.
"""

import math
from collections.abc import Callable

import attrs
import numpy as np

from scopestore.measures.grid import Counts, Vector


@attrs.frozen(eq=False)
class Tallies:
    """For each class that is a label or a prediction: the weight that is right, predicted, true."""

    codes: Vector
    hits: Vector
    predicted: Vector
    true: Vector


@attrs.frozen(eq=False)
class Tallied:
    """A figure, and its slope along each class's hits, predictions and labels."""

    figure: float
    by_hit: Vector
    by_prediction: Vector
    by_label: Vector


@attrs.frozen
class ClassFormula:
    of_tallies: Callable[[Tallies], Tallied | None]

    def figure(self, weights: Vector, *inputs: Vector) -> float | None:
        tallied = self.of_tallies(_tally(weights, *inputs)[0])
        return tallied.figure if tallied else None

    def slopes(self, weights: Vector, *inputs: Vector) -> Vector:
        tallies, labels, predictions = _tally(weights, *inputs)
        tallied = self.of_tallies(tallies)
        assert tallied
        hits = np.where(labels == predictions, tallied.by_hit[labels], 0.0)
        return hits + tallied.by_prediction[predictions] + tallied.by_label[labels]


def macro_f1(tallies: Tallies) -> Tallied:
    return _mix_of_f1(tallies, np.full(len(tallies.codes), 1 / len(tallies.codes)))


def weighted_f1(tallies: Tallies) -> Tallied:
    total = tallies.true.sum()
    mix = _mix_of_f1(tallies, tallies.true / total)
    own = 2 * tallies.hits / (tallies.predicted + tallies.true)
    return attrs.evolve(mix, by_label=mix.by_label + (own - mix.figure) / total)


def f1(code: float, tallies: Tallies) -> Tallied | None:
    is_class = tallies.codes == code
    return _mix_of_f1(tallies, is_class.astype(float)) if is_class.any() else None


def precision(code: float, tallies: Tallies) -> Tallied | None:
    is_class = tallies.codes == code
    if not is_class.any():
        return None
    by_hit = is_class / (tallies.predicted[is_class].sum() or math.inf)
    figure = float((by_hit * tallies.hits).sum())
    return Tallied(figure, by_hit, -figure * by_hit, np.zeros_like(by_hit))


def recall(code: float, tallies: Tallies) -> Tallied | None:
    is_class = tallies.codes == code
    if not tallies.true[is_class].any():
        return None
    by_hit = is_class / tallies.true[is_class].sum()
    figure = float((by_hit * tallies.hits).sum())
    return Tallied(figure, by_hit, np.zeros_like(by_hit), -figure * by_hit)


def mcc(tallies: Tallies) -> Tallied:
    """Matthews' correlation, in Gorodkin's form for any number of classes."""
    total = tallies.true.sum()
    predicted, true = tallies.predicted / total, tallies.true / total
    right = tallies.hits.sum() / total
    if min(np.count_nonzero(predicted), np.count_nonzero(true)) < 2:
        nothing = np.zeros_like(true)
        return Tallied(0.0, nothing, nothing, nothing)
    of_predictions, of_labels = 1 - (predicted**2).sum(), 1 - (true**2).sum()
    scale = math.sqrt(of_predictions * of_labels)
    figure = float(right - (predicted * true).sum()) / scale
    # Each label also adds to the total.
    by_total = right / scale - figure * (1 / of_predictions + 1 / of_labels)
    return Tallied(
        figure,
        by_hit=np.full(len(true), 1 / scale / total),
        by_prediction=(figure * predicted / of_predictions - true / scale) / total,
        by_label=(figure * true / of_labels - predicted / scale + by_total) / total,
    )


def _mix_of_f1(tallies: Tallies, shares: Vector) -> Tallied:
    sizes = tallies.predicted + tallies.true
    parts = shares * 2 * tallies.hits / sizes
    return Tallied(math.fsum(parts), shares * 2 / sizes, -parts / sizes, -parts / sizes)


def _tally(weights: Vector, labels: Vector, predictions: Vector) -> tuple[Tallies, Counts, Counts]:
    """Return the tallies, with the place in them of each label and of each prediction."""
    codes = np.union1d(labels, predictions)
    true, predicted = np.searchsorted(codes, labels), np.searchsorted(codes, predictions)

    def total(places: Counts, amounts: Vector) -> Vector:
        return np.bincount(places, amounts, len(codes)).astype(float)

    hits = total(true, weights * (true == predicted))
    return Tallies(codes, hits, total(predicted, weights), total(true, weights)), true, predicted

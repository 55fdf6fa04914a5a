"""Figures of how well a score puts the positive cases first, over all of its thresholds.

Their inputs are 1 for a positive label and 0 for another, and the scores.
"""

import numpy as np

from scopestore.measures.grid import Counts, Vector


class Auroc:
    """The chance that a positive case scores above a negative one. A tie counts as half."""

    def figure(self, weights: Vector, *inputs: Vector) -> float | None:
        positive, negative, _ = _by_threshold(weights, *inputs)
        if not (positive.any() and negative.any()):
            return None
        return float((negative * _share_above(positive)).sum() / negative.sum())

    def slopes(self, weights: Vector, *inputs: Vector) -> Vector:
        """These are DeLong's placement values, less the figure, over the size of their class."""
        positive, negative, place = _by_threshold(weights, *inputs)
        figure = (negative * _share_above(positive)).sum() / negative.sum()
        of_positive = (1 - _share_above(negative) - figure) / positive.sum()
        of_negative = (_share_above(positive) - figure) / negative.sum()
        result: Vector = np.where(inputs[0] == 1, of_positive[place], of_negative[place])
        return result


class AveragePrecision:
    """The mean, over positive cases, of the precision at that case's score."""

    def figure(self, weights: Vector, *inputs: Vector) -> float | None:
        positive, negative, _ = _by_threshold(weights, *inputs)
        if not positive.any():
            return None
        precision = positive.cumsum() / (positive + negative).cumsum()
        return float((positive * precision).sum() / positive.sum())

    def slopes(self, weights: Vector, *inputs: Vector) -> Vector:
        positive, negative, place = _by_threshold(weights, *inputs)
        taken = (positive + negative).cumsum()
        precision = positive.cumsum() / taken
        figure = (positive * precision).sum() / positive.sum()
        # A case changes the precision at its own threshold, and at each lower one.
        of_negative = -_from_here_on(positive * precision / taken)
        of_positive = precision - figure + _from_here_on(positive / taken) + of_negative
        slopes = np.where(inputs[0] == 1, of_positive[place], of_negative[place])
        result: Vector = slopes / positive.sum()
        return result


def _by_threshold(
    weights: Vector, is_positive: Vector, scores: Vector
) -> tuple[Vector, Vector, Counts]:
    """Return the positive and negative weight at each score, highest first, and cases' places."""
    place = np.unique(-scores, return_inverse=True)[1]
    positive = np.bincount(place, weights * is_positive).astype(float)
    negative = np.bincount(place, weights * (1 - is_positive)).astype(float)
    return positive, negative, place


def _share_above(weights: Vector) -> Vector:
    result: Vector = (weights.cumsum() - weights / 2) / weights.sum()
    return result


def _from_here_on(amounts: Vector) -> Vector:
    return amounts[::-1].cumsum()[::-1]

"""Figures that are functions of a few sums over cases: RMSE, R², WER, BLEU and their like."""

import cmath
import math
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from scopestore.measures.grid import Vector

Sums = Sequence[complex]

_STEP = 1e-20
_CHRF_BETA = 2


@attrs.frozen
class SumFormula:
    """Each input is summed over the results, and `of_sums` makes the figure of those sums.

    It takes complex sums, so that a tiny imaginary step gives its exact slope.
    """

    of_sums: Callable[[Sums], complex | None]

    def figure(self, weights: Vector, *inputs: Vector) -> float | None:
        figure = self.of_sums(_sums(weights, inputs))
        return None if figure is None else figure.real

    def slopes(self, weights: Vector, *inputs: Vector) -> Vector:
        sums, slopes = _sums(weights, inputs), np.zeros(len(weights))
        for place, amounts in enumerate(inputs):
            step = _STEP * (abs(sums[place]) or 1.0)
            stepped = [*sums[:place], sums[place] + step * 1j, *sums[place + 1 :]]
            slopes += (self.of_sums(stepped) or 0.0).imag / step * amounts
        return slopes


def _sums(weights: Vector, inputs: Sequence[Vector]) -> list[complex]:
    return [math.fsum((weights * amounts).tolist()) for amounts in inputs]


def ratio(sums: Sums) -> complex | None:
    above, below = sums
    return above / below if below.real else None


def percent(sums: Sums) -> complex | None:
    share = ratio(sums)
    return None if share is None else 100 * share


def root_of_mean(sums: Sums) -> complex:
    squares, results = sums
    return cmath.sqrt(squares / results) if squares.real else 0.0


def r2(sums: Sums) -> complex | None:
    """The sums are of squared errors, of 1, and of the labels and their squares."""
    errors, results, labels, squares = sums
    variation = squares - labels**2 / results
    return 1 - errors / variation if variation.real > 1e-12 * squares.real else None


def perplexity(sums: Sums) -> complex | None:
    """The sums are of log-likelihoods, and of words or bytes."""
    mean = ratio(sums)
    return None if mean is None or mean.real < -100 else cmath.exp(-mean)


def bits_per_byte(sums: Sums) -> complex | None:
    mean = ratio(sums)
    return None if mean is None else -mean / math.log(2)


def bleu(sums: Sums) -> complex:
    """The sums are of both lengths, then by order the n-grams matched, then those produced.

    An order with no match is smoothed as in mteval, which is sacrebleu's default.
    """
    length, reference_length, *counts = sums
    matched, produced = counts[: len(counts) // 2], counts[len(counts) // 2 :]
    if not matched[0].real or not all(total.real for total in produced):
        return 0.0
    logarithm: complex = 0.0
    smoothed = 1.0
    for matches, total in zip(matched, produced, strict=True):
        if not matches.real:
            smoothed /= 2
        logarithm += cmath.log((matches if matches.real else smoothed) / total) / len(matched)
    if length.real < reference_length.real:
        logarithm += 1 - reference_length / length
    return 100 * cmath.exp(logarithm)


def chrf(sums: Sums) -> complex:
    """The sums are, for each order, the n-grams produced, in the reference, and matched."""
    orders = zip(sums[0::3], sums[1::3], sums[2::3], strict=True)
    shares = [(hit / own, hit / true) for own, true, hit in orders if own.real and true.real]
    precision, recall = sum(own for own, _ in shares), sum(true for _, true in shares)
    if not precision.real:
        return 0.0
    harmonic = precision * recall / (_CHRF_BETA**2 * precision + recall)
    return 100 * (1 + _CHRF_BETA**2) * harmonic / len(shares)

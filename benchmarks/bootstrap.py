"""The paired bootstrap that people write for figures of predictions, as a peer for our tests."""

from collections.abc import Callable

import jiwer
import numpy as np

from scopestore.measures.grid import Matrix, Vector
from tests.support.predictions import Columns

DRAWS = 2000


def bootstrap_p(metric: str, old: Columns, new: Columns, seed: int) -> float:
    """Return the two-sided percentile p-value of a difference. Clusters are drawn whole."""
    cases = len(next(iter(old.values())))
    unit_of = np.unique(old.get("cluster", np.arange(cases)), return_inverse=True)[1]
    units = unit_of.max() + 1
    picks = np.random.default_rng([seed, 3]).integers(units, size=(DRAWS, units))
    times = np.array([np.bincount(draw, minlength=units) for draw in picks], float)[:, unit_of]
    times *= old.get("sample_weight", 1.0)
    differences = _FIGURES[metric](times, new) - _FIGURES[metric](times, old)
    return 2 * float(min((differences <= 0).mean(), (differences >= 0).mean()))


def _mean(times: Matrix, values: Vector) -> Vector:
    return times @ values / times.sum(axis=1)


def _macro_f1(times: Matrix, side: Columns) -> Vector:
    classes = np.unique(side["y_true"])
    true, predicted = (side[name][:, None] == classes for name in ("y_true", "y_pred"))
    return (2 * times @ (true & predicted) / (times @ true + times @ predicted)).mean(axis=1)


def _auroc(times: Matrix, side: Columns) -> Vector:
    order = np.argsort(side["probability"])
    positive = times[:, order] * side["y_true"][order]
    negative = times[:, order] - positive
    wins = (positive * negative.cumsum(axis=1)).sum(axis=1)
    return wins / (positive.sum(axis=1) * negative.sum(axis=1))


def _corpus_wer(times: Matrix, side: Columns) -> Vector:
    words = np.array([len(text.split()) for text in side["reference"]])
    rates = np.array(list(map(jiwer.wer, side["reference"], side["hypothesis"])))
    return times @ (rates * words) / (times @ words)


_FIGURES: dict[str, Callable[[Matrix, Columns], Vector]] = {
    "correct": lambda times, side: _mean(times, side["correct"]),
    "macro_f1": _macro_f1,
    "auroc": _auroc,
    "rmse": lambda times, side: _mean(times, (side["y_true"] - side["y_pred"]) ** 2) ** 0.5,
    "corpus_wer": _corpus_wer,
}

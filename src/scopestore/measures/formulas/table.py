"""The table of formulas: how each is read from runs. `names` says what they are called."""

from collections.abc import Callable, Sequence
from functools import partial

import attrs
import numpy as np

from scopestore.errors import InvalidInput, quoted
from scopestore.measures.formulas import classes, inputs, sums
from scopestore.measures.formulas.classes import ClassFormula, Tallied, Tallies
from scopestore.measures.formulas.pooled import Formula, PooledFigure
from scopestore.measures.formulas.sums import SumFormula, Sums
from scopestore.measures.formulas.thresholds import Auroc, AveragePrecision
from scopestore.measures.grid import Grid, Matrix

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)  # As in scikit-learn.


@attrs.frozen(eq=False)
class Worked:
    """A formula's values by case and repeat. Without `pooled`, its figure is their mean."""

    values: Matrix
    pooled: PooledFigure | None = None
    beside: tuple[Matrix, ...] = ()


@attrs.frozen
class Asked:
    """The runs to read, the metric's name in them, and the class or figures that it is `of`."""

    runs: Grid
    name: str
    of: Sequence[str]

    @property
    def nothing(self) -> Matrix:
        return np.full(self.runs.failed.shape, np.nan)


def worked_out(formula: str, asked: Asked) -> Worked:
    """Return a formula's values. They are unknown if it is one that only a later release has."""
    return _FORMULAS[formula](asked) if formula in _FORMULAS else Worked(asked.nothing)


def _where_known(values: Matrix, *needed: Matrix) -> Matrix:
    return np.where(np.isnan(needed).any(axis=0), np.nan, values)


def _accuracy(asked: Asked) -> Worked:
    labels, predictions = inputs.classes(asked.runs, asked.name)
    return Worked(_where_known(labels == predictions, labels, predictions))


def _of_classes(
    of_tallies: Callable[[Tallies], Tallied | None],
    asked: Asked,
    *,
    is_share: bool = True,
    of_class: tuple[float, int] | None = None,
) -> Worked:
    pooled = PooledFigure(ClassFormula(of_tallies), is_share, of_class)
    return Worked(_accuracy(asked).values, pooled, inputs.classes(asked.runs, asked.name))


def _of_one_class(of_tallies: Callable[[float, Tallies], Tallied | None], asked: Asked) -> Worked:
    if not asked.of:
        return Worked(asked.nothing)
    code = inputs.class_code(asked.of[0]) or 0.0
    counted_in = 1 if of_tallies is classes.precision else 0  # The predictions, or the labels.
    return _of_classes(partial(of_tallies, code), asked, of_class=(code, counted_in))


def _positives(asked: Asked) -> tuple[Matrix, Matrix]:
    """Return 1 where the label is the class asked about, and the score for that class."""
    predictions = asked.runs.run_set.predictions
    if predictions is None or predictions.positive is None:
        return asked.nothing, asked.nothing
    wanted = asked.of[0] if asked.of else predictions.positive
    labels = inputs.class_codes(asked.runs, "label")
    scores = inputs.numbers(asked.runs, "probability")
    is_positive = _where_known(labels == inputs.class_code(wanted), labels, scores)
    scores = _where_known(scores, labels)
    return is_positive, scores if wanted == predictions.positive else 1 - scores


def _chances_of_labels(asked: Asked) -> Matrix:
    """Return the probability that each case gave its own label. Other scores are unknown."""
    is_positive, scores = _positives(asked)
    if ((scores < 0) | (scores > 1)).any():
        return asked.nothing
    return np.where(is_positive == 1, scores, 1 - scores)


def _log_loss(asked: Asked) -> Worked:
    chances = _chances_of_labels(asked).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return Worked(-np.log(chances))


def _brier(asked: Asked) -> Worked:
    return Worked((1 - _chances_of_labels(asked)) ** 2)


def _of_thresholds(formula: Formula, asked: Asked) -> Worked:
    """Scores count by their rank in their own run, since two models' scales may differ."""
    is_positive, scores = _positives(asked)
    ranks = np.column_stack([_ranks(run) for run in scores.T])
    values = np.where(is_positive == 1, ranks, 1 - ranks)
    return Worked(values, PooledFigure(formula, is_share=True), (is_positive, ranks))


def _ranks(scores: Matrix) -> Matrix:
    """Return the share of scores below each, with ties as half."""
    ordered = np.sort(scores[~np.isnan(scores)])
    below, up_to = (np.searchsorted(ordered, scores, side) for side in ("left", "right"))
    return _where_known((below + up_to) / max(2 * len(ordered), 1), scores)


def _errors(asked: Asked) -> Matrix:
    return inputs.numbers(asked.runs, "prediction") - inputs.numbers(asked.runs, "label")


def _mae(asked: Asked) -> Worked:
    return Worked(np.abs(_errors(asked)))


def _rmse(asked: Asked) -> Worked:
    errors = _errors(asked)
    pooled = PooledFigure(SumFormula(sums.root_of_mean))
    return Worked(np.abs(errors), pooled, (errors**2, np.ones_like(errors)))


def _r2(asked: Asked) -> Worked:
    squares, labels = _errors(asked) ** 2, inputs.numbers(asked.runs, "label")
    known = labels[~np.isnan(labels)]
    if not len(known):
        return Worked(asked.nothing)
    labels = labels - np.median(known)  # Large labels that lie close together would lose digits.
    beside = (squares, np.ones_like(squares), labels, labels**2)
    return Worked(1 - squares / (known.var() or 1.0), PooledFigure(SumFormula(sums.r2)), beside)


def _of_ratio(of_sums: Callable[[Sums], complex | None], above: Matrix, below: Matrix) -> Worked:
    own = _where_known(above / np.where(below == 0, 1.0, below), above, below)
    return Worked(own, PooledFigure(SumFormula(of_sums)), (above, below))


def _ratio(asked: Asked) -> Worked:
    if len(asked.of) != 2:
        return Worked(asked.nothing)
    figures = [inputs.figure_named(asked.runs, name) for name in asked.of]
    # What an errored case cost still counts, and it has solved nothing.
    was_paid_for = (asked.runs.failed == 1) & ~np.isnan(figures).all(axis=0)
    above, below = (np.where(was_paid_for & np.isnan(one), 0.0, one) for one in figures)
    return _of_ratio(sums.ratio, above, below)


def _of_two_parts(of_sums: Callable[[Sums], complex | None], scale: float, asked: Asked) -> Worked:
    """A case's own value is the ratio of its parts, times `scale`."""
    parts = _parts(asked, lambda count: count == 2) or [asked.nothing] * 2
    worked = _of_ratio(of_sums, *parts)
    return attrs.evolve(worked, values=scale * worked.values)


def _of_n_grams(
    of_sums: Callable[[Sums], complex], fits: Callable[[int], bool], asked: Asked
) -> Worked:
    parts = _parts(asked, fits)
    values = asked.nothing
    if parts:
        is_known = ~np.isnan(parts[0])
        own = np.column_stack([part[is_known] for part in parts]).tolist()
        values[is_known] = [of_sums(amounts).real for amounts in own]
    return Worked(values, PooledFigure(SumFormula(of_sums)), tuple(parts))


def _parts(asked: Asked, fits: Callable[[int], bool]) -> list[Matrix]:
    parts = inputs.parts(asked.runs, asked.name)
    if parts and not fits(len(parts)):
        raise InvalidInput(
            f"the formula of {quoted(asked.name)} cannot use {len(parts)} parts",
            hint="docs/measures.md says which parts each formula takes.",
        )
    return parts


_FORMULAS: dict[str, Callable[[Asked], Worked]] = {
    "accuracy": _accuracy,
    "macro_f1": partial(_of_classes, classes.macro_f1),
    "weighted_f1": partial(_of_classes, classes.weighted_f1),
    "mcc": partial(_of_classes, classes.mcc, is_share=False),
    "precision": partial(_of_one_class, classes.precision),
    "recall": partial(_of_one_class, classes.recall),
    "f1": partial(_of_one_class, classes.f1),
    "auroc": partial(_of_thresholds, Auroc()),
    "average_precision": partial(_of_thresholds, AveragePrecision()),
    "log_loss": _log_loss,
    "brier": _brier,
    "rmse": _rmse,
    "mae": _mae,
    "r2": _r2,
    "corpus_wer": partial(_of_two_parts, sums.ratio, 1),
    "corpus_cer": partial(_of_two_parts, sums.ratio, 1),
    "corpus_ter": partial(_of_two_parts, sums.percent, 100),
    "corpus_bleu": partial(_of_n_grams, sums.bleu, lambda count: count > 2 and count % 2 == 0),
    "corpus_chrf": partial(_of_n_grams, sums.chrf, lambda count: count % 3 == 0),
    "perplexity": partial(_of_two_parts, sums.perplexity, -1),
    "bits_per_byte": partial(_of_two_parts, sums.bits_per_byte, -1 / np.log(2)),
    "ratio": _ratio,
}

"""Columns that look like scores, and are a probability, a residual, an input or the label.

Judging by the mean of one of them would pass a model that got worse.
"""

from collections.abc import Collection, Sequence
from statistics import correlation, fmean

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import cells, kinds, roles
from scopestore.importers.table.predicted.classes import read_classes
from scopestore.importers.table.predicted.columns import PredictedColumns, named_as_predictions
from scopestore.importers.table.predicted.probabilities import share_above
from scopestore.importers.table.table import Column
from scopestore.option_names import option

_SAMPLE = 2_000
_MOST_CLASSES = 1_000
_ENOUGH_ROWS = 20
_FOLLOWS_THE_LABEL = 0.8
_LEAST_CORRELATION = 0.4
_FEWEST_INPUTS = 2

Values = Sequence[float | None]


@attrs.frozen
class _ScoredPrediction:
    label: str
    prediction: str
    score: float


def true_scores(found: PredictedColumns, others: Collection[Column]) -> list[Column]:
    """Return the columns whose names say that they are scores, unless their cells deny it.

    Among a model's inputs, `capital-loss` is one more if it has nothing to do with the mistakes.
    """
    named = [c for c in others if roles.is_named_score(c) and not is_residual(c)]
    is_certain = any(c.key in (*names.CERTAIN_SCORES, *names.LIKELY_SCORES) for c in named)
    if not named or is_certain or found.is_written or found.prediction is None:
        return named
    if sum(map(_may_be_an_input, others)) < _FEWEST_INPUTS:
        return named
    misses = _misses(found.label, found.prediction)
    if len(misses) < _ENOUGH_ROWS:
        return named
    follows = (abs(_correlation(_both_known(_values(c), misses))) for c in named)
    return named if max(follows) >= _LEAST_CORRELATION else []


def _may_be_an_input(column: Column) -> bool:
    header = column.header
    if names.is_known(header) or names.is_reference(header) or names.is_count(header):
        return False
    is_numbers = bool(column.values) and all(map(cells.is_number, column.values[:20]))
    if not is_numbers or names.resource(header) or roles.is_named_score(column):
        return False
    return kinds.is_feature(column) or not kinds.is_no_score(column)


def _misses(label: Column, prediction: Column) -> list[float | None]:
    """Return how far off each prediction is, or 1 for another word."""
    rows = zip(
        _values(label),
        _values(prediction),
        _sample(label.cells),
        _sample(prediction.cells),
        strict=True,
    )
    return [
        float(wanted != got) if one is None or other is None else abs(one - other)
        for one, other, wanted, got in rows
    ]


def is_residual(column: Column) -> bool:
    """Whether a column such as `error` has signs, which cancel in its mean."""
    is_error = names.words(column.header)[-1] in ("error", "errors", "err")
    values = [cells.rough_value(cell) or 0 for cell in column.values[:100]] if is_error else []
    return sum(value < 0 for value in values) > 1  # A lone -1 stands for unknown.


def with_score_as_probability(found: PredictedColumns, free: Sequence[Column]) -> PredictedColumns:
    """Take a column `score` for the probability, if it is what the predictions were cut from.

    Raises:
        InvalidInput: It may as well be the model's confidence as a grade.
    """
    score = _fractional_score([column for column in free if column not in found.all])
    if score is None or found.prediction is None or found.probability or found.of_classes:
        return found
    if found.is_written or len(found.label.values) > _MOST_CLASSES:
        return found
    read = read_classes(found.label, found.prediction, ())
    rows = [
        _ScoredPrediction(label, prediction, value)
        for label, prediction, value in zip(
            _sample(read.labels), _sample(read.predictions), _values(score), strict=True
        )
        if label and prediction and value is not None
    ]
    if _parts_the_predictions(rows):
        return attrs.evolve(found, probability=score)
    if _may_be_confidence(rows):
        raise _grade_or_probability(score, f"the confidence in {quoted(found.prediction.header)}")
    return found


def _parts_the_predictions(rows: Sequence[_ScoredPrediction]) -> bool:
    """Whether one threshold gives the predictions, and so scores some right ones poorly."""
    by_class: dict[str, list[float]] = {}
    for row in rows:
        by_class.setdefault(row.prediction, []).append(row.score)
    right = [row for row in rows if row.label == row.prediction]
    if len(by_class) != 2 or len({row.label for row in right}) != 2:
        return False
    low, high = sorted(by_class.values(), key=fmean)
    return max(low) <= min(high) and min(row.score for row in right) < 0.5


def _may_be_confidence(rows: Sequence[_ScoredPrediction]) -> bool:
    """Whether a wrong prediction beats a right one, and none is under the least top probability."""
    right = [row.score for row in rows if row.label == row.prediction]
    wrong = [row.score for row in rows if row.label != row.prediction]
    classes = len({row.label for row in rows})
    if not (right and wrong) or classes > len(rows) / 2:
        return False
    return max(wrong) > min(right) and all(1 / classes <= row.score <= 1 for row in rows)


def refuse_half_of_a_pair(columns: Sequence[Column]) -> None:
    """Raise if a table with no known pair of label and prediction would be judged by one half."""
    named = list(filter(roles.is_named_score, columns))
    if any(column.key in names.CERTAIN_SCORES and column.key != "score" for column in named):
        return
    score = _fractional_score(named) if len(named) == 1 else None
    if score and (label := next((c for c in columns if _is_ranked_by(c, score)), None)):
        raise _grade_or_probability(score, f"the model's probability of {quoted(label.header)}")
    for prediction in named_as_predictions(columns):
        label = next((c for c in columns if c is not prediction and _tracks(c, prediction)), None)
        if label and all(column is label and not kinds.is_flag(label) for column in named):
            raise InvalidInput(
                f"{quoted(label.header)} may be what {quoted(prediction.header)} predicts",
                hint=f"If so, add {option('Options.columns', {label.name: 'label'})}. If it "
                f"grades each case, add {option('Options.columns', {label.name: 'score'})}.",
            )


def _is_ranked_by(label: Column, score: Column) -> bool:
    """Whether a column holds two true classes, and not a pass mark that was cut from the score."""
    if label.key in ("ytrue", "ytest"):
        return len(label.values) == 2
    if label.key not in ("label", "target", "truelabel", "groundtruth") or not kinds.is_flag(label):
        return False
    rows = _both_known(_values(label), _values(score))
    low, high = (sorted(value for bit, value in rows if bit == wanted) for wanted in (0, 1))
    if not (low and high) or len(rows) < _ENOUGH_ROWS:
        return False
    return low[-1] > high[0] and share_above(high, low) >= _FOLLOWS_THE_LABEL


def _tracks(column: Column, prediction: Column) -> bool:
    """Whether two columns of numbers rise together, and on one scale."""
    rows = _both_known(_values(column), _values(prediction))
    if len(rows) < _ENOUGH_ROWS or _correlation(rows) < _LEAST_CORRELATION:
        return False
    own, predicted = zip(*rows, strict=True)
    return own != predicted and min(own) <= fmean(predicted) <= max(own)


def _correlation(rows: Sequence[tuple[float, float]]) -> float:
    try:
        return correlation([one for one, _ in rows], [other for _, other in rows])
    except (ValueError, OverflowError):  # A side is constant, or vast.
        return 0.0


def _grade_or_probability(score: Column, meaning: str) -> InvalidInput:
    return InvalidInput(
        f"{quoted(score.header)} may be {meaning}, and not how good each result is",
        hint=f"If so, add {option('Options.columns', {score.name: 'probability'})}. If it grades "
        f"each case, add {option('Options.columns', {score.name: 'score'})}.",
    )


def _fractional_score(columns: Sequence[Column]) -> Column | None:
    score = next((column for column in columns if column.key == "score"), None)
    return score if score and any(value and value % 1 for value in _values(score)) else None


def _both_known(first: Values, second: Values) -> list[tuple[float, float]]:
    rows = zip(first, second, strict=True)
    return [(one, other) for one, other in rows if one is not None and other is not None]


def _values(column: Column) -> list[float | None]:
    return [cells.rough_value(cell or "") for cell in _sample(column.cells)]


def _sample(values: Sequence[str | None]) -> Sequence[str | None]:
    return values[:: len(values) // _SAMPLE + 1]

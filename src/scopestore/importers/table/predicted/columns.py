"""Which columns hold a table's labels, predictions and probabilities."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column
from scopestore.option_names import option

ROLES = ("label", "prediction", "probability")

_SAMPLE = 200
_MOST_WORDS_IN_A_CLASS = 4
_MOST_CLASSES = 100

_THING = r"(labels?|class|category|value|y|target|answer|text|output|response|intent)"
_TRUE = r"(true|actual|gold|golden|groundtruth|gt|expected|reference|target|observed)"
_PREDICTED = r"(pred|predicted|prediction)"
_CHANCE = r"(prob|proba|probs|probability|probabilities)"
# These match a name's letters and digits. Of each role's patterns, the first that matches counts.
_LABELS = (
    rf"y(true|test|actual|obs)|groundtruths?|gold|truth|true|gt|(?!actual(output|response|answer))"
    rf"{_TRUE}{_THING}|{_THING}(true|gold)|correctanswer",
    r"labels?|targets?|expected|references?|ref|observed|obs",
    r"actuals?",
    r"class|y|answer",
)
_PREDICTIONS = (
    rf"y(preds?|hat|predicted)|(model)?predictions?|preds?|predict(ed)?|{_PREDICTED}{_THING}"
    rf"|{_THING}{_PREDICTED}|hypothesis|hyp|forecast",
    r"(model|actual|generated)?(output|response|completion|generation)s?"
    r"|(model|actual|generated)(answer|text)",
    r"actual|answer",
)
_PROBABILITIES = (
    rf"y?{_PREDICTED}?{_CHANCE}|predictproba|(y|{_PREDICTED}|decision)score|decisionfunction"
    rf"|logits?|(pos|positive){_CHANCE}|{_CHANCE}(pos|positive)",
    rf"{_PREDICTED}?(confidence|conf)(score)?",
)
_OF_THE_TARGET = rf".+(?<!log){_CHANCE}"  # Such as `fraud_probability`.
_OF_A_CLASS = (
    re.compile(r"pred (?!prob|p\d|p )(?P<name>.+)"),  # As tidymodels writes them.
    re.compile(rf"(?:y |pred |predicted )?(?:{_CHANCE}|p) ?(?:of )?(?:class ?)?(?P<name>.+)"),
    re.compile(rf"(?:class ?)?(?P<name>.+) {_CHANCE}"),
)
_MARKS_TRUE = frozenset({"true", "actual", "gold", "observed", "expected"})
_MARKS_PREDICTED = frozenset({"pred", "predicted", "prediction", "forecast"})


@attrs.frozen
class PredictedColumns:
    """`of_classes` are the columns such as `prob_cat`, each with the class as its name has it."""

    label: Column
    prediction: Column | None
    probability: Column | None
    of_classes: Mapping[Column, str]
    rivals: Mapping[str, Sequence[Column]]  # By role, where several columns have as good a name.

    @property
    def all(self) -> list[Column]:
        return list(filter(None, [self.label, self.prediction, self.probability, *self.of_classes]))

    @property
    def is_output(self) -> bool:
        """Whether the prediction is named as what a language model writes."""
        if self.prediction is None:
            return False
        return bool(re.fullmatch("|".join(_PREDICTIONS[1:]), self.prediction.key))

    @property
    def has_prose(self) -> bool:
        """Whether most labels are too long to be the names of classes."""
        sample = self.label.values[:_SAMPLE]
        return 2 * sum(len(cell.split()) > _MOST_WORDS_IN_A_CLASS for cell in sample) > len(sample)

    @property
    def is_written(self) -> bool:
        return self.is_output or self.has_prose

    def replaced(self, change: Callable[[Column], Column]) -> Self:
        return attrs.evolve(
            self,
            label=change(self.label),
            prediction=self.prediction and change(self.prediction),
            probability=self.probability and change(self.probability),
            of_classes={change(column): name for column, name in self.of_classes.items()},
        )

    def refuse_rivals(self) -> None:
        if self.rivals:
            role, (first, second, *_) = next(iter(self.rivals.items()))
            raise InvalidInput(
                f"either {quoted(first.header)} or {quoted(second.header)} may be the {role}",
                hint=f"Name it, as in {option('Options.columns', {first.name: role})}.",
            )


def find_columns(free: Sequence[Column], given: Mapping[Column, str]) -> PredictedColumns | None:
    """Return the columns by their given roles, else by name; None if there is no such pair."""
    found = {role: [c for c in given if given[c] == role] for role in ROLES}
    free = sorted((column for column in free if column not in given), key=lambda c: c.name)
    found["prediction"] = found["prediction"] or _best(free, _PREDICTIONS[:2])
    if not (found["prediction"] or _best(free, _PREDICTIONS[2:])):
        found["prediction"] = _predicted_label(free, found["label"])
    free = [column for column in free if column not in found["prediction"]]
    found["label"] = found["label"] or _best([c for c in free if any(c.cells)], _LABELS)
    free = [column for column in free if column not in found["label"]]
    if found["label"]:  # `actual` is the prediction beside `expected`, and else the label.
        found["prediction"] = found["prediction"] or _best(free, _PREDICTIONS[2:])
    if not (found["label"] and found["prediction"]) and (pair := _named_alike(free, found)):
        found["label"], found["prediction"] = [pair[0]], [pair[1]]
    if not found["label"]:
        return None
    label, prediction = found["label"][0], next(iter(found["prediction"]), None)
    numeric = [c for c in free if c not in (label, prediction) and _holds_numbers(c)]
    # With no prediction, there is nothing for a confidence to be in.
    patterns: Sequence[str] = _PROBABILITIES if prediction else _PROBABILITIES[:1]
    if prediction and len(label.values) == 2:
        patterns = (*patterns, _OF_THE_TARGET)
    of_classes = _of_classes(found["probability"] or numeric, label)
    if of_classes:
        found["probability"] = []
    else:
        found["probability"] = found["probability"] or _best(numeric, patterns)
    probability = next(iter(found["probability"]), None)
    if not (prediction or probability or of_classes):
        return None
    rivals = {
        role: columns
        for role, columns in found.items()
        if any(other.cells != columns[0].cells for other in columns[1:])
    }
    return PredictedColumns(label, prediction, probability, of_classes, rivals)


def lone_half(columns: Sequence[Column]) -> tuple[Column, str] | None:
    """Return a column that only a table of predictions has, and the role that is missing."""
    for column in columns:
        if column.key in ("ytrue", "ytest"):
            return column, "prediction"
        if column.key in ("ypred", "yhat"):
            return column, "label"
    return None


def named_as_predictions(columns: Sequence[Column]) -> list[Column]:
    return _best(columns, _PREDICTIONS[:1])


def _predicted_label(free: Sequence[Column], given_labels: Sequence[Column]) -> list[Column]:
    """Return a column `label` that stands beside the true classes, as a pipeline's output does."""
    own = next((column for column in free if column.key == "label"), None)
    truths = given_labels or _best([column for column in free if column is not own], _LABELS[:2])
    if own is None or len(truths) != 1 or len(truths[0].values) > _MOST_CLASSES:
        return []
    has_its_classes = 2 * len(set(own.values) & set(truths[0].values)) > len(own.values)
    is_copy = own.cells == truths[0].cells and "label" not in truths[0].key
    return [own] if has_its_classes and not is_copy else []


def _best(columns: Sequence[Column], patterns: Sequence[str]) -> list[Column]:
    for pattern in patterns:
        if found := [column for column in columns if re.fullmatch(pattern, column.key)]:
            return found
    return []


def _named_alike(
    free: Sequence[Column], found: Mapping[str, list[Column]]
) -> tuple[Column, Column] | None:
    """Return the only pair such as `price` and `predicted_price`, or `age_true` and `age_pred`."""
    pairs = []
    for prediction in found["prediction"] or free:
        words = names.words(prediction.header)
        subject = [word for word in words if word not in _MARKS_PREDICTED]
        if subject == words or not subject:
            continue
        for label in [*found["label"], *free]:
            if [word for word in names.words(label.header) if word not in _MARKS_TRUE] == subject:
                pairs.append((label, prediction))
    return pairs[0] if len(pairs) == 1 else None


def _holds_numbers(column: Column) -> bool:
    return any(map(cells.is_number, column.cells[:_SAMPLE]))


def _of_classes(columns: Sequence[Column], label: Column) -> dict[Column, str]:
    """Return the columns that are named as the probability of a class, such as `prob_cat`."""
    found = {}
    for column in columns:
        words = " ".join(names.words(column.header))
        if match := next(filter(None, (pattern.fullmatch(words) for pattern in _OF_A_CLASS)), None):
            found[column] = names.key(match["name"])
    if not found:
        return {}
    known = {names.key(value.removesuffix(".0")) for value in label.values}
    if known <= {"0", "1", "true", "false"}:
        known = {"0", "1", "true", "false"}
    # A bare `p1` may be one of the inputs `p1`, `p2`, `p3`.
    if any(name.isdecimal() and name not in known for name in found.values()):
        found = {c: name for c, name in found.items() if not re.fullmatch(r"p\d+", c.key)}
    return {column: name for column, name in found.items() if name in known}

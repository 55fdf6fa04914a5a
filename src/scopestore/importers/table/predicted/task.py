"""Whether a table predicts classes, numbers or text, judged by its cells."""

import re
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.predicted.columns import PredictedColumns
from scopestore.importers.table.table import Column, Table
from scopestore.measures.spellings import folded
from scopestore.option_names import option
from scopestore.records.runs import PredictionKind

_SAMPLE = 2_000
_FEW_CLASSES = 20
_LIST = re.compile(r"""\[.*,.*\]|\[(["'].*["']|[\d. ]+)\]|[({]["'\d].*,.*[)}]""", re.DOTALL)
_SEPARATOR = re.compile(r"\s*[|;,]\s*")
_CLASS_WORDS = frozenset({"y", "label", "labels", "class", "category", "intent"})

Guess = tuple[PredictionKind, list[str]]  # With the notes on it.


def guess_kind(table: Table, columns: PredictedColumns, cases: int) -> Guess:
    """Return what the table predicts.

    Raises:
        InvalidInput: It could as well be one kind as another, or a case has several labels.
    """
    label, prediction = columns.label, columns.prediction
    _refuse_lists(table, label)
    if prediction is None:
        return "classes", []
    step = len(label.cells) // _SAMPLE + 1
    rows = zip(label.cells[::step], prediction.cells[::step], strict=True)
    pairs = [pair for pair in rows if not any(map(cells.is_unknown, pair))]
    numbers = [
        (cells.rough_value(wanted) or 0.0, cells.rough_value(got) or 0.0)
        for wanted, got in pairs
        if cells.is_number(wanted) and cells.is_number(got)
    ]
    if numbers and len(numbers) >= 0.9 * len(pairs):
        return _of_numbers(columns, prediction, numbers)
    return _of_words(columns, prediction, pairs, cases), []


def holds_probabilities(label: Column, prediction: Column) -> bool:
    """Whether there are two classes, and the predictions are fractions from 0 to 1."""
    labels = list(islice((cell for cell in label.values if not cells.is_unknown(cell)), 5))
    if len({cell.removesuffix(".0").casefold() for cell in labels}) > 2:
        return False
    if any((cells.rough_value(cell) or 0) % 1 for cell in labels):
        return False
    known = [cell for cell in prediction.values[:_SAMPLE] if not cells.is_unknown(cell)]
    if not all(map(cells.is_number, known)):
        return False
    values = [cells.rough_value(cell) or 0.0 for cell in known]
    return all(0 <= value <= 1 for value in values) and any(value % 1 for value in values)


def _of_numbers(
    columns: PredictedColumns, prediction: Column, pairs: Sequence[tuple[float, float]]
) -> Guess:
    label = columns.label
    labels, predictions = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    if any(value % 1 for value in labels):
        return "numbers", []
    if any(value % 1 for value in predictions):
        if not (labels <= {0, 1} or labels == {-1, 1}):
            return "numbers", []
        if holds_probabilities(label, prediction):
            return "classes", []
        raise InvalidInput(
            f"{quoted(label.header)} has two classes, and {quoted(prediction.header)} holds "
            "neither classes nor probabilities",
            hint="If it ranks the cases, add "
            f"{option('Options.columns', {prediction.name: 'probability'})}. If both are amounts, "
            f"add {option('Options.task', 'numbers')}.",
        )
    both = labels | predictions
    if len(both) <= 2 or columns.probability or columns.of_classes:
        return "classes", []
    hits = fmean(wanted == got for wanted, got in pairs)
    are_labels = fmean(got in labels for _, got in pairs) >= 0.9
    recur = are_labels and len(labels) <= len(pairs) / 2
    near = _misses_are_near(pairs)
    whole = f"{quoted(label.header)} and {quoted(prediction.header)} are whole numbers"
    if len(both) <= _FEW_CLASSES and (recur or max(both) - min(both) < _FEW_CLASSES):
        note = (
            f"{whole}, and were read as classes, so a near miss is as wrong as a far one. If they "
            f"are amounts, add {option('Options.task', 'numbers')}."
        )
        return "classes", [note] if near else []
    if near and hits < 0.25:
        return "numbers", []
    if recur and not near and hits >= 0.25:
        return "classes", []
    raise InvalidInput(
        f"{whole}, which may be classes or amounts",
        hint=f"Add {option('Options.task', 'classes')} if a prediction is right or wrong, or "
        f"{option('Options.task', 'numbers')} if its distance counts.",
    )


def _misses_are_near(pairs: Sequence[tuple[float, float]]) -> bool:
    """Whether wrong predictions are closer to their labels than labels are to each other."""
    misses = [abs(wanted - got) for wanted, got in pairs if wanted != got]
    labels = sorted(wanted for wanted, _ in pairs)
    spaced = labels[:: len(labels) // 100 + 1]
    gaps = [high - low for low in spaced for high in spaced if high > low]
    return bool(misses and gaps) and fmean(misses) < 0.7 * fmean(gaps)


def _of_words(
    columns: PredictedColumns, prediction: Column, pairs: Sequence[tuple[str, str]], cases: int
) -> PredictionKind:
    label = columns.label
    if len(label.values) > cases / 2 and columns.has_prose:
        return "text"
    labels = {folded(cell).removesuffix(".0") for cell in label.values}
    guesses = [folded(got).removesuffix(".0") for _, got in pairs]
    inside = fmean(guess in labels for guess in guesses) if guesses else 1.0
    recur = len(labels) <= max(cases / 2, 2)
    # As few words as there are classes are classes too, if spelt in another way.
    is_other_spelling = len(set(guesses)) <= len(labels) and not inside
    if columns.is_output:
        is_few = recur and len(labels) <= _FEW_CLASSES
        return "classes" if is_few and (inside >= 0.8 or is_other_spelling) else "text"
    if holds_probabilities(label, prediction):
        return "classes"
    says_class = not _CLASS_WORDS.isdisjoint(names.words(label.header))
    is_closed = inside >= 0.5 or is_other_spelling or len(set(guesses)) <= len(guesses) / 10
    return "classes" if (recur or says_class) and is_closed else "text"


def _refuse_lists(table: Table, label: Column) -> None:
    sample = label.values[:_SAMPLE]
    known = set(sample)
    for cell in sample:
        parts = _SEPARATOR.split(cell)
        joins_labels = len(parts) > 1 and known.issuperset(parts) and not cells.is_number(cell)
        if _LIST.fullmatch(cell) or joins_labels:
            raise table.problem(
                label,
                cell,
                f"{quoted(cell)} is a list, and a case can have only one label",
                "Write a row for each case and label, with 0 or 1, or give each case a score. "
                f"To take each cell as it is written, add {option('Options.task', 'classes')} "
                f"or {option('Options.task', 'text')}.",
            )

"""Labels and predictions as classes: one spelling for each, and which one is positive."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.secrets import hide_keys_in_column
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column
from scopestore.measures.figures import listed
from scopestore.measures.spellings import folded, near_twins
from scopestore.option_names import option

_WHOLE = re.compile(r"\+?(-?[0-9]+)(?:[.,]0{1,2}|\.0+)?")
_NEVER_CLASSES = frozenset({"", "nan", "null", "#n/a", "<na>"})
_BITS = {"true": "1", "false": "0"}
# Each is the negative class and then the positive one.
_USUAL_PAIRS = (
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("label_0", "label_1"),
)
_NAMED = 4


@attrs.frozen
class ClassNames:
    """The classes that are known, by what their spellings have in common."""

    spellings: dict[str, list[str]] = attrs.field(factory=dict)

    def add(self, classes: Iterable[str]) -> None:
        """Add the classes that are new. Those given together stay apart, as `a` and `A` may be."""
        known = set(self.spellings)
        for name in sorted(set(classes)):
            if _alike(name) not in known:
                self.spellings.setdefault(_alike(name), []).append(name)

    def find(self, cell: str) -> str | None:
        name = _plain(cell)
        spellings = self.spellings.get(_alike(name), [])
        return name if name in spellings else next(iter(spellings), None)

    def named(self, given: str) -> str:
        """Return the class that an option names."""
        if found := self.find(given.strip()):
            return found
        known = [name for spellings in self.spellings.values() for name in spellings]
        raise InvalidInput(f"there is no class {quoted(given)}", hint=suggestion(given, known))


def class_among(given: str, classes: Iterable[str]) -> str:
    """Return the class that an option names, however it is spelt there."""
    known = ClassNames()
    known.add(classes)
    return known.named(given)


@attrs.frozen
class ClassColumns:
    labels: list[str | None]
    predictions: list[str | None]  # Empty if the table has none.
    names: ClassNames


def read_classes(
    label: Column, prediction: Column | None, earlier: Collection[str]
) -> ClassColumns:
    """Spell each class as in `earlier`, which are the baseline's, or else as the labels do."""
    known = ClassNames()
    known.add(earlier)
    # `None` and `NA` may be classes among words, but not among numbers.
    among_words = not all(cells.is_figure(v) or cells.is_unknown(v) for v in label.values)
    blanks = _NEVER_CLASSES if among_words else cells.UNKNOWN
    labels = _spelt(label, known, blanks)
    predictions = _spelt(prediction, known, cells.UNKNOWN) if prediction else []
    return ClassColumns(labels, predictions, known)


def _spelt(column: Column, known: ClassNames, blanks: Collection[str]) -> list[str | None]:
    hidden = dict(zip(column.values, hide_keys_in_column(column.values), strict=True))
    known.add(_plain(name) for name in hidden.values() if name.casefold() not in blanks)
    spelling = {cell: known.find(name) for cell, name in hidden.items()}
    return list(map(spelling.get, column.cells))


def _plain(cell: str) -> str:
    if whole := _WHOLE.fullmatch(cell):
        return whole[1]
    return cell.casefold() if cell.casefold() in _BITS else unicodedata.normalize("NFC", cell)


def _alike(name: str) -> str:
    return _BITS.get(name) or folded(name)


def is_written_as(name: str, key: str) -> bool:
    """Whether a class is the one in a column's name, of which `key` has the letters and digits."""
    return not name.startswith("-") and names.key(_alike(name)) == _alike(key)


def usual_pair(classes: Collection[str]) -> tuple[str, str] | None:
    """Return the negative and the positive class, if these are one or both of a usual pair."""
    spelling = {_alike(name): name for name in classes}
    if len(spelling) != len(classes) or not classes:
        return None
    for negative, positive in _USUAL_PAIRS:
        if spelling.keys() <= {negative, positive}:
            if _BITS.keys() & set(classes):
                spelling = {"0": "false", "1": "true"} | spelling
            return spelling.get(negative, negative), spelling.get(positive, positive)
    return None


def refuse_other_vocabulary(
    label: Column, prediction: Column, labels: set[str], predicted: set[str], *, insists: bool
) -> None:
    """Raise if the predictions seem to name the labels' classes in another way.

    `insists` lets through those that only share too few classes.
    """
    if not labels or not predicted or usual_pair(labels | predicted):
        return
    are_numbers = [all(map(_WHOLE.fullmatch, side)) for side in (labels, predicted)]
    fractions = [name for name in predicted if cells.is_number(name) and not _WHOLE.fullmatch(name)]
    if are_numbers[0] and 2 * len(fractions) > len(predicted):
        way_out = f"If they are amounts, read every table with {option('Options.task', 'numbers')}."
    elif labels.isdisjoint(predicted):
        # With one class on each side, every prediction may simply be wrong.
        if len(labels) == len(predicted) == 1 and are_numbers[0] == are_numbers[1]:
            return
        way_out = f"If they are free text, add {option('Options.task', 'text')}."
    elif all(are_numbers) and not insists and _is_renumbered(labels, predicted):
        way_out = f"If they are meant so, add {option('Options.task', 'classes')}."
    else:
        return
    raise InvalidInput(
        f"{quoted(label.header)} has the classes {_some(labels)}, and {quoted(prediction.header)} "
        f"has {_some(predicted)}",
        hint=f"Write each class the same way in both columns. {way_out}",
    )


def _is_renumbered(labels: set[str], predicted: set[str]) -> bool:
    """Whether one side counts from 0 and the other from 1, or one has -1 for the other's 0."""
    first, second = sorted([sorted(map(float, labels)), sorted(map(float, predicted))])
    return [number + 1 for number in first] == second or (first, second) == ([-1, 1], [0, 1])


def class_notes(label: Column, found: ClassColumns) -> Iterator[str]:
    labels = set(filter(None, found.labels))
    if twins := _twins(sorted(labels)):
        yield (
            f"{quoted(label.header)} has both {quoted(twins[0])} and {quoted(twins[1])}, which "
            "are two classes. If they are one, spell them alike."
        )
    if len(labels) > 1 and (others := set(filter(None, found.predictions)) - labels):
        yield f"No case has the label {_some(others)}, so each such prediction is wrong."


def _twins(classes: Sequence[str]) -> tuple[str, str] | None:
    """Return two classes that may be meant as one, such as `Cat` and `cat.`."""
    first: dict[str, str] = {}
    for name in classes:
        if (twin := first.setdefault(_alike(name).rstrip("."), name)) != name:
            return twin, name
    return near_twins(classes)


def _some(classes: Collection[str]) -> str:
    return listed([quoted(name) for name in sorted(classes)], _NAMED)

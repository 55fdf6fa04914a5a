"""Which two systems a table of preferences is about, and which of them won each row."""

from collections.abc import Iterable, Mapping, Sequence

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.preferences import words
from scopestore.importers.table.preferences.words import PLACES, ROLES, Pair
from scopestore.importers.table.table import Column, Table
from scopestore.io.files import natural_order
from scopestore.measures.figures import listed
from scopestore.option_names import option

_SYSTEM_STEMS = ("model", "model_name", "system", "generator", "variant", "version", "method")
_SWAP_WORDS = {"swap", "swapped", "flip", "flipped", "reversed", "switched", "shuffled"}
_SPELLINGS = "Write A, B or tie, and leave it empty where there is no judgement."


@attrs.frozen
class PreferenceSides:
    """The baseline and the challenger, with each row put straight.

    Attributes:
        labels: For each side, its label and then the other names that it answers to.
        votes: By row: -1 for the baseline, 1 for the challenger, 0 for a tie, or None.
        own: For each side, the columns that the table has twice, with that side's cells.
        paired: The table's columns that `own` was made from.
    """

    labels: tuple[Sequence[str], Sequence[str]]
    votes: Sequence[int | None]
    own: tuple[list[Column], list[Column]]
    paired: Mapping[Column, str]  # With the name that each has in `own`.


def read_sides(table: Table, column: Column, roles: Mapping[Column, str]) -> PreferenceSides:
    """Read the preferences in a column. `roles` are those that the user gave."""
    others = [c for c in table.columns if c is not column and roles.get(c) != "ignore"]
    choices = [cell for cell in column.values if not (words.is_blank(cell) or words.is_tie(cell))]
    if systems := system_columns(others):
        return _by_system(table, column, choices, others, systems)
    pair, word_of = _named_by_columns(choices, others) or _in_words(table, column, choices, others)
    if pair in PLACES:
        _refuse_swap_flags(column, [c for c in others if c not in roles])
    vote_of = {cell: -1 if word == pair[0] else 1 for cell, word in word_of.items()}
    votes = [vote_of.get(cell) for cell in column.cells]
    labels = (["A", "a", pair[0]], ["B", "b", pair[1]])
    if pair not in PLACES:
        labels = ([pair[0], "A"], [pair[1], "B"])
    paired = _paired(others, PLACES if pair in PLACES else [pair])
    return _sides(labels, column, votes, paired, [False] * len(votes))


def system_columns(columns: Iterable[Column]) -> tuple[Column, Column] | None:
    """Return the two columns that name the system in each place, such as `model_a`."""
    paired = _paired(list(columns), PLACES)
    return next((paired[stem] for stem in _SYSTEM_STEMS if stem in paired), None)


def _paired(columns: list[Column], pairs: Sequence[Pair]) -> dict[str, tuple[Column, Column]]:
    found: dict[str, tuple[Column, Column]] = {}
    for pair in reversed(pairs):
        found |= words.paired_columns(columns, pair)
    # `pass@1` and `pass@2`, or `turn_1` and `turn_2`, are not two sides beside `output_a`.
    by_letter = words.paired_columns(columns, PLACES[0]) if PLACES[0] in pairs else {}
    return by_letter or found


def _by_system(
    table: Table,
    column: Column,
    choices: list[str],
    others: list[Column],
    systems: tuple[Column, Column],
) -> PreferenceSides:
    """Read a table whose rows name the system in each place, which may differ from row to row."""
    old, new = _two_systems(table, systems)
    swapped = [name == new for name in systems[0].cells]
    by_name = {name.casefold(): vote for name, vote in ((old, -1), (new, 1))}
    named = {cell: by_name[cell.casefold()] for cell in choices if cell.casefold() in by_name}
    for cell, vote in named.items():
        place = next((p.index(w) for p in PLACES if (w := words.side_word(cell)) in p), None)
        if place is not None and (any(swapped) or vote != (-1, 1)[place]):
            raise table.problem(
                column,
                cell,
                f"{quoted(cell)} may be the system of that name, or the place in the row",
                f"Give the systems other names in {_both(systems)}.",
            )
    placed = [cell for cell in choices if cell not in named]
    pair, word_of = _in_words(table, column, placed, others, f"{quoted(old)}, {quoted(new)}")
    if pair not in PLACES:
        problem = f"{quoted(placed[0])} is neither {quoted(old)} nor {quoted(new)}"
        raise table.problem(column, placed[0], problem, f"Name the system. Or: {_SPELLINGS}")
    votes: list[int | None] = []
    for cell, is_swapped in zip(column.cells, swapped, strict=True):
        if cell in word_of:
            votes.append(1 if (word_of[cell] == pair[1]) != is_swapped else -1)
        else:
            votes.append(named.get(cell))
    labels = ([old], [new]) if any(swapped) else ([old, "A"], [new, "B"])
    return _sides(labels, column, votes, _paired(others, PLACES), swapped)


def _two_systems(table: Table, systems: tuple[Column, Column]) -> Pair:
    """Return the baseline's name and the challenger's. The order of the rows plays no part."""
    first, second = systems
    for column in systems:
        if "" in column.cells:
            hint = "Fill it in, or remove the row."
            raise table.problem(column, "", "the row names no system", hint)
    found = sorted({*first.values, *second.values}, key=natural_order)
    if len(found) > 2:
        raise InvalidInput(
            f"{_both(systems)} name {len(found):,} systems: {listed(list(map(quoted, found)), 6)}",
            hint="A comparison is of two. Give it only the rows that set those two against each "
            "other.",
        )
    for row, (one, other) in enumerate(zip(first.cells, second.cells, strict=True)):
        if one == other:
            ignoring = option("Options.columns", {column.name: "ignore" for column in systems})
            raise InvalidInput(
                f"{quoted(one)} is on both sides",
                where=table.place(row),
                hint=f"Remove the row. If A and B are the same two in every row, add {ignoring}.",
            )
    if len(first.values) == 1:
        return first.values[0], second.values[0]
    return _in_order(found[0], found[1])


def _in_order(one: str, other: str) -> Pair:
    """Put the baseline first, where the names say which it is."""
    firsts, seconds = zip(*ROLES, strict=True)
    if other.casefold() in firsts or one.casefold() in seconds:
        return other, one
    return one, other


def _named_by_columns(
    choices: list[str], others: list[Column]
) -> tuple[Pair, dict[str, str]] | None:
    """Take two names as the sides if each has a column, as `gpt` has in `gpt_output`."""
    if len(choices) != 2 or all(map(words.side_word, choices)):
        return None
    pair = _in_order(*sorted(choices, key=natural_order))
    return (pair, {name: name for name in pair}) if words.paired_columns(others, pair) else None


def _in_words(
    table: Table, column: Column, choices: list[str], others: list[Column], systems: str = ""
) -> tuple[Pair, dict[str, str]]:
    """Return the pair of words that the cells use for the sides, and each cell's word."""
    word_of: dict[str, str] = {}
    pairs = [*PLACES, *ROLES]
    for cell in choices:
        word = words.side_word(cell)
        if word is None:
            problem = f"{quoted(cell)} does not say which side won"
            if cells.is_figure(cell):
                problem += ": a number or a yes may stand for either side, or for a tie"
            hint = f"{_SPELLINGS} The systems are {systems}." if systems else _SPELLINGS
            raise table.problem(column, cell, problem, hint)
        pairs = [pair for pair in pairs if word in pair]
        if not pairs:
            problem = f"{quoted(cell)} and {quoted(choices[0])} name the sides in two ways"
            raise table.problem(column, cell, problem, _SPELLINGS)
        word_of[cell] = word
    pair = next((pair for pair in pairs if words.paired_columns(others, pair)), None)
    if set(word_of.values()) == {"1"} and pair is None:
        problem = "1 may be the first side, or the second of 0 and 1"
        raise table.problem(column, choices[0], problem, _SPELLINGS)
    return pair if choices and pair else pairs[0], word_of


def _refuse_swap_flags(column: Column, others: list[Column]) -> None:
    """Refuse rows that say they were swapped, where nothing shows if that was undone."""
    for other in others:
        is_flag = not _SWAP_WORDS.isdisjoint(names.words(other.header))
        is_on = is_flag and any(map(cells.rough_value, other.values[:100]))
        if is_on or {names.key(value) for value in other.values[:3]} == {"ab", "ba"}:
            raise InvalidInput(
                f"{quoted(other.header)} says that some rows were swapped, so A in "
                f"{quoted(column.header)} may be either system",
                hint="Name each row's systems in columns model_a and model_b. If A is the same "
                f"system in every row, add {option('Options.columns', {other.name: 'detail'})}.",
            )


def _sides(
    labels: tuple[Sequence[str], Sequence[str]],
    column: Column,
    votes: list[int | None],
    paired: Mapping[str, tuple[Column, Column]],
    swapped: list[bool],
) -> PreferenceSides:
    ties = {cell for cell in column.values if words.is_tie(cell)}
    votes = [0 if cell in ties else vote for cell, vote in zip(column.cells, votes, strict=True)]
    own: tuple[list[Column], list[Column]] = ([], [])
    for stem, both in paired.items():
        for side, columns in enumerate(own):
            texts = [both[side != is_swapped].raw[row] for row, is_swapped in enumerate(swapped)]
            columns.append(Column(stem, texts))
    stems = {one: stem for stem, both in paired.items() for one in both}
    return PreferenceSides(labels, votes, own, stems)


def _both(columns: tuple[Column, Column]) -> str:
    return " and ".join(quoted(column.header) for column in columns)

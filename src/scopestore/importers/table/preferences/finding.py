"""Whether a table holds preferences, and in which column."""

import re
from collections.abc import Mapping
from contextlib import suppress

from scopestore.errors import InvalidInput, WrongUsage, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells, kinds
from scopestore.importers.table.predicted.columns import find_columns
from scopestore.importers.table.preferences import words
from scopestore.importers.table.preferences.grouping import is_rater
from scopestore.importers.table.preferences.sides import system_columns
from scopestore.importers.table.splitting import system_column
from scopestore.importers.table.table import Column, Table
from scopestore.measures.figures import listed
from scopestore.option_names import option
from scopestore.records.preferences import PREFERENCE

_SURE_NAME = re.compile(
    r"(.* )?(preference|pref|preferred|winner|winning)( (model|system|side|output|response))?"
)
# These may as well hold the answer to a question with several choices.
_POSSIBLE_NAME = re.compile(
    r"(.* )?(choice|chosen|selected|vote|better|best|verdict|judge?ment|decision|label|result)"
)
_JUDGED_ROLES = ("score", "label", "prediction")


def preference_column(
    table: Table, options: Options, precedent: Precedent, label: str | None, *, required: bool
) -> Column | None:
    """Return the column that says which side won; None if the table is to be read as any other.

    Unless the caller asks for preferences, a table with a score of its own has none.
    """
    roles = given_roles(table, options)
    if named := [column for column, role in roles.items() if role == PREFERENCE]:
        return _only(named)
    free = [column for column in table.columns if column not in roles]
    for column in free:
        if column.name in precedent.columns and precedent.columns[column.name].role == PREFERENCE:
            return column
    sure = [column for column in free if _is_called(column, _SURE_NAME)]
    possible = [c for c in free if _is_called(c, _POSSIBLE_NAME) and _names_a_side(table, c)]
    if required:
        if not sure and not possible:
            raise no_preferences()
        return _only(sure or possible)
    if options.split_by or not (sure or possible):
        return None
    if label is not None:
        is_side = not _labels_rows(table, label, [*sure, *possible])
        return _only(sure or possible) if is_side else None
    if not _paired(table):
        possible = []
    found = [c for c in sure or possible if _names_a_side(table, c) and not _holds_figures(c)]
    if not found or any(role in _JUDGED_ROLES for role in roles.values()):
        return None
    # Such a column may also be the label that a judge's prediction is scored against.
    has_predictions = options.metrics or precedent.predictions or find_columns(free, {})
    if has_predictions or _has_a_score(table, free, options, precedent):
        return None
    return _only(found)


def no_preferences() -> WrongUsage:
    return WrongUsage(
        "there is no challenger, and this is no table of preferences",
        hint="Give a baseline and a challenger. If a column says which of two sides won, name it "
        f"with {option('Options.columns', {'NAME': PREFERENCE})}.",
    )


def given_roles(table: Table, options: Options) -> Mapping[Column, str]:
    """Return the roles that the user gave to this table's columns."""
    by_name = {column.name: column for column in table.columns}
    roles = {}
    for name, role in options.columns.items():
        if found := names.matching(name, by_name):
            roles[by_name[found]] = role
        elif role == PREFERENCE:
            raise InvalidInput(f"there is no column {quoted(name)}", hint=suggestion(name, by_name))
    return roles


def _only(columns: list[Column]) -> Column:
    if len(columns) > 1:
        naming = option("Options.columns", {columns[0].name: PREFERENCE})
        headers = listed([quoted(column.header) for column in columns])
        raise InvalidInput(
            f"several columns may hold the preference: {headers}",
            hint=f"Name just one, as in {naming}.",
        )
    return columns[0]


def _is_called(column: Column, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(names.words(column.header))) is not None


def _names_a_side(table: Table, column: Column) -> bool:
    systems = {name for own in system_columns(table.columns) or () for name in own.values}
    return any(value in systems or words.side_word(value) for value in column.values[:100])


def _holds_figures(column: Column) -> bool:
    return all(words.is_blank(value) or cells.is_figure(value) for value in column.values[:100])


def _paired(table: Table) -> set[Column]:
    pairs = (words.paired_columns(table.columns, pair) for pair in (*words.PLACES, *words.ROLES))
    return {column for found in pairs for both in found.values() for column in both}


def _labels_rows(table: Table, label: str, preferences: list[Column]) -> bool:
    """Whether `FILE#LABEL` picks one system's rows, as it does in any other table."""
    about_sides = {*preferences, *_paired(table)}
    others = [column for column in table.columns if column not in about_sides]
    with suppress(InvalidInput):
        column = system_column(Table(others, table.places), None, label)
        # A `1` or a `B` may be anywhere, and picks rows only where the column names systems.
        is_system = column is not None and names.is_system(column.header)
        return is_system or not (words.side_word(label) or _paired(table))
    return not (words.side_word(label) or _paired(table) or _is_a_value(label, preferences))


def _is_a_value(label: str, columns: list[Column]) -> bool:
    return any(label in column.values for column in columns)


def _may_be_a_score(column: Column) -> bool:
    header = column.header
    if names.is_known(header) or names.is_reference(header) or names.is_text(header):
        return False
    return not (is_rater(column) or kinds.is_no_score(column) or "confidence" in column.key)


def _has_a_score(table: Table, free: list[Column], options: Options, precedent: Precedent) -> bool:
    """Whether another column would be judged. Beside two outputs, it must be named as a score."""
    paired = _paired(table)
    for column in free:
        if column in paired:
            continue
        if names.matching(column.name, [*options.judged, *precedent.metrics]):
            return True
        is_named = column.key in names.CERTAIN_SCORES or names.direction(column.header) != "unknown"
        is_plain = not paired and _may_be_a_score(column)
        values = [value.casefold() for value in column.values[:100]]
        if (is_named or is_plain) and any(v in cells.WORDS or cells.is_number(v) for v in values):
            return True
    return False

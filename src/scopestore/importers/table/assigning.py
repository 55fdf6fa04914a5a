"""The role of each column: as the user says, else as the baseline's had, else by a guess."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import islice

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells, kinds, roles, stand_ins, weights
from scopestore.importers.table.keys import Keys, find_keys
from scopestore.importers.table.predicted import choosing, read_predicted
from scopestore.importers.table.predicted.columns import ROLES, PredictedColumns
from scopestore.importers.table.predicted.declaring import is_figure_name
from scopestore.importers.table.predicted.fields import Predicted
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option
from scopestore.records.runs import ColumnReading

AMOUNTS = ("latency", "cost", "input_tokens", "output_tokens", "cached_tokens", "total_tokens")

_SCORE = ColumnReading(role="score")
_DETAIL = ColumnReading(role="detail")


@attrs.frozen
class _Given:
    """A table, with the readings that the user chose and those that the baseline had."""

    table: Table
    options: Options
    precedent: Precedent
    names: dict[Column, str]
    chosen: dict[Column, ColumnReading]
    inherited: dict[Column, ColumnReading]


@attrs.frozen
class Assignment:
    names: dict[Column, str]  # A column that the precedent has keeps the precedent's spelling.
    chosen: dict[Column, ColumnReading]  # Those that the user gave.
    keys: Keys
    readings: dict[Column, ColumnReading]
    settled: Collection[Column]  # Those whose role is no guess.
    predicted: Predicted | None = None
    features: Collection[Column] = ()  # The model's inputs, in a table of predictions.


def assign_roles(table: Table, options: Options, precedent: Precedent) -> Assignment:
    by_name = {column.name: column for column in table.columns}
    named = {column: column.name for column in table.columns}
    inherited = {}
    for name, reading in precedent.columns.items():
        own = names.matching(name, by_name)
        if own and (own == name or own not in precedent.columns):
            named[by_name[own]], inherited[by_name[own]] = name, reading
    chosen = _chosen(by_name, options, precedent)
    given = _Given(table, options, precedent, named, chosen, inherited)
    columns = choosing.candidates(table, roles_of(chosen), roles_of(inherited), options, precedent)
    return (columns and _with_predictions(given, columns)) or _with_scores(given)


def _with_scores(
    given: _Given, aside: Collection[Column] = (), no_ids: Collection[Column] = ()
) -> Assignment:
    """Give each column a role. Those set `aside` are kept as text, and `no_ids` name no case."""
    table, options = given.table, given.options
    keys = _keys(given, no_ids)
    inherited = {
        column: reading
        for column, reading in given.inherited.items()
        if reading.role not in ("id", "repeat") and not _would_keep_keys(column, reading)
    }
    by_name = {column.name: column for column in table.columns}
    settled = _with_stand_ins(inherited, given.chosen, by_name, options, given.precedent)
    cluster = weights.cluster_column(given.chosen) or weights.cluster_column(given.inherited)
    for column in aside:
        settled[column] = ColumnReading(role="detail", missing=settled.get(column, _DETAIL).missing)
    for column in keys.id_columns:
        settled[column] = ColumnReading(role="id", cluster=column is cluster or None)
    if keys.repeat_column:
        settled[keys.repeat_column] = ColumnReading(role="repeat")
    of_tasks = options.identity.get("kind") == "task" or any(map(roles.says_task, table.columns))
    return Assignment(
        given.names, given.chosen, keys, _with_guesses(table, keys, settled, of_tasks), settled
    )


def _would_keep_keys(column: Column, inherited: ColumnReading) -> bool:
    """Whether a baseline's role would store keys. For the surest names, only a user gives one."""
    is_guess = inherited.role in ("slice", "detail") and not column.key.endswith(names.SECRETS)
    return is_guess and roles.holds_keys(column)


def _keys(given: _Given, no_ids: Collection[Column]) -> Keys:
    chosen, inherited = roles_of(given.chosen), roles_of(given.inherited)
    chosen = {c: "detail" for c in no_ids if inherited.get(c) not in ("id", "repeat")} | chosen
    # A cluster may be a part of the id, as a conversation is of a turn's.
    if "cluster" in chosen.values():
        others = {column: role for column, role in chosen.items() if role != "cluster"}
        with suppress(InvalidInput):
            return find_keys(given.table, others, inherited, given.precedent)
    return find_keys(given.table, chosen, inherited, given.precedent)


def _with_predictions(given: _Given, columns: PredictedColumns) -> Assignment | None:
    """Read the table as one of predictions; None if it has a score, and nothing asks for them."""
    table, options, precedent = given.table, given.options, given.precedent
    found = _with_scores(given, columns.all, choosing.never_ids(table, columns))
    guessed = {c: role for c, role in roles_of(found.readings).items() if c not in found.settled}
    scores = choosing.own_scores(columns, guessed)
    is_asked = choosing.is_asked(roles_of(given.chosen), options, precedent)
    if not is_asked and (scores or choosing.has_unread_score(columns, guessed)):
        return None
    cases = len(set(found.keys.ids))
    missing = {column: found.readings[column].missing for column in columns.all}
    known = columns.replaced(lambda c: stand_ins.without(c, missing[c] or ()) if missing[c] else c)
    original = dict(zip(known.all, columns.all, strict=True))
    chosen = [column for column in original if original[column] in given.chosen]
    predicted = read_predicted(table, known, cases, chosen, options, precedent)
    features = choosing.features_among(guessed, scores)
    unused = [column for column, role in roles_of(found.readings).items() if role in ROLES]
    unused += choosing.marks_of_misses(guessed, predicted)
    readings = found.readings | dict.fromkeys(features + unused, _DETAIL)
    for column, role in predicted.roles.items():
        readings[original[column]] = ColumnReading(
            role=role,
            missing=missing[original[column]],
            turned_from=predicted.turned_from if role == "probability" else None,
        )
    return attrs.evolve(found, readings=readings, predicted=predicted, features=features)


def _with_stand_ins(
    inherited: dict[Column, ColumnReading],
    chosen: dict[Column, ColumnReading],
    by_name: dict[str, Column],
    options: Options,
    precedent: Precedent,
) -> dict[Column, ColumnReading]:
    """Return the inherited and chosen readings, each with the values that stand for unknown."""
    readings = inherited | chosen
    for column, reading in inherited.items():
        readings[column] = attrs.evolve(readings[column], missing=reading.missing)
    for name, values in options.stand_ins.items():
        if found := _column_named(name, by_name, precedent):
            role, unit = names.resource(found.header) or ("score", None)
            reading = readings.get(found, ColumnReading(role=role, unit=unit))
            missing = sorted({*values, *(reading.missing or ())})
            readings[found] = attrs.evolve(reading, missing=missing or None)
    return readings


def _column_named(name: str, by_name: dict[str, Column], precedent: Precedent) -> Column | None:
    """Return the column that an option names; None if only the precedent has it."""
    if found := names.matching(name, by_name):
        return by_name[found]
    if not names.matching(name, precedent.columns):
        raise InvalidInput(f"there is no column {quoted(name)}", hint=suggestion(name, by_name))
    return None


def _chosen(
    by_name: dict[str, Column], options: Options, precedent: Precedent
) -> dict[Column, ColumnReading]:
    """Return the readings that the user's options ask for."""
    chosen = {}
    # A column named in `better`, `primary` or `tolerance` is a score, unless it is a resource.
    judged = {name: "score" for name in options.judged if not names.resource(name)}
    for name in list(judged):
        is_figure = is_figure_name(name) or name in precedent.metrics
        if is_figure and not names.matching(name, by_name):
            del judged[name]
    for name, role in {**judged, **options.columns}.items():
        if column := _column_named(name, by_name, precedent):
            chosen[column] = _reading(column, role)
    for role in ("label", "prediction", "weight", "cluster"):
        if list(roles_of(chosen).values()).count(role) > 1:
            raise InvalidInput(f"two columns are read as the {role}", hint="Name only one.")
    return chosen


def _reading(column: Column, role: str) -> ColumnReading:
    if role in ("latency_ms", "latency_s"):
        return ColumnReading(role="latency", unit=role.removeprefix("latency_"))
    usual_role, unit = names.resource(column.header) or (None, None)
    default_unit = "ms" if role == "latency" else None
    return ColumnReading(role=role, unit=unit if role == usual_role else default_unit)


def _with_guesses(
    table: Table, keys: Keys, settled: dict[Column, ColumnReading], of_tasks: bool
) -> dict[Column, ColumnReading]:
    taken = [role for role in roles_of(settled).values() if role in AMOUNTS]
    for role in taken:
        if taken.count(role) > 1:
            ignoring = option("Options.columns", {"NAME": "ignore"})
            hint = f"Give one of them another role, such as {ignoring}."
            raise InvalidInput(f"two columns are read as {role}", hint=hint)
    readings = dict(settled)
    for column in sorted(table.columns, key=_precedence):
        if column not in settled and (reading := roles.guess(column, keys, of_tasks)):
            is_amount = reading.role in AMOUNTS
            if is_amount and (reading.role in taken or _is_one_part(column, table)):
                reading = _DETAIL
            readings[column] = reading
            if reading.role in AMOUNTS:
                taken.append(reading.role)
    readings |= dict.fromkeys(_texts_among_scores(readings, settled), _DETAIL)

    # One of several timings is only a part of the latency.
    timings = [column for column in readings if kinds.is_duration(column)]
    if len(timings) == 1 and "latency" not in taken and timings[0] not in settled:
        unit = kinds.latency_unit(timings[0])
        if unit and all(map(cells.is_number, timings[0].values[:100])):
            readings[timings[0]] = ColumnReading(role="latency", unit=unit)

    # With nothing else to judge by, a status of success or failure is the score.
    if all(names.is_count(c.header) for c, role in roles_of(readings).items() if role == "score"):
        for column, role in roles_of(readings).items():
            if role == "outcome" and column not in settled and has_verdicts(column):
                readings[column] = _SCORE
    return {column: readings[column] for column in table.columns if column in readings}


def _precedence(column: Column) -> tuple[bool, bool, str]:
    """Sort the row's own fields before nested ones, and then by name and never by position."""
    return "latency" not in column.key, "." in column.name, column.name


def _is_one_part(column: Column, table: Table) -> bool:
    """Whether another group has its own such amount, as `search.cost` and `rerank.cost` do.

    A judge's amount does not count, since it is no part of the system's.
    """
    group, dot, leaf = column.name.rpartition(".")
    if not group:
        return False
    namesakes = [other for other in table.columns if other.name.endswith(dot + leaf)]
    return any(other.cells != column.cells and not kinds.is_graders(other) for other in namesakes)


def _texts_among_scores(
    readings: Mapping[Column, ColumnReading], settled: Collection[Column]
) -> list[Column]:
    """Return the guessed scores that are rather text, where a named score can do without them."""
    scores = [column for column, role in roles_of(readings).items() if role == "score"]
    if all(names.direction(column.header) == "unknown" for column in scores):
        return []
    return [c for c in scores if c not in settled and kinds.is_text_with_verdicts(c)]


def has_verdicts(column: Column) -> bool:
    verdicts = cells.SCORE_WORDS if column.key in names.LIKELY_SCORES else cells.VERDICTS
    return any(cell.casefold() in verdicts for cell in islice(filter(None, column.cells), 100))


def roles_of(readings: Mapping[Column, ColumnReading]) -> dict[Column, str]:
    return {column: reading.role for column, reading in readings.items()}

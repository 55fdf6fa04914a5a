"""How each column is read: as the user says, else as the baseline's was, else by a guess."""

from collections.abc import Collection, Mapping
from itertools import islice

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells, kinds, roles
from scopestore.importers.table.keys import Keys, find_keys
from scopestore.importers.table.table import Column, Table
from scopestore.importers.table.unread import unread_score
from scopestore.option_names import option
from scopestore.records.runs import ColumnReading, Direction, Metric

AMOUNTS = ("latency", "cost", "input_tokens", "output_tokens", "cached_tokens", "total_tokens")

_SCORE = ColumnReading(role="score")


@attrs.frozen
class Layout:
    keys: Keys
    readings: dict[Column, ColumnReading]
    names: dict[Column, str]  # A column that the precedent has keeps the precedent's spelling.
    metrics: dict[str, Metric]
    chosen: Collection[Column]  # Those whose role the user gave.
    unread_score: str | None  # Where a score was not read, beside one that the precedent guessed.

    def columns(self, *wanted: str) -> list[Column]:
        return [column for column, reading in self.readings.items() if reading.role in wanted]


def lay_out(table: Table, options: Options, precedent: Precedent) -> Layout:
    by_name = {column.name: column for column in table.columns}
    named = {column: column.name for column in table.columns}
    inherited = {}
    for name, reading in precedent.columns.items():
        found = names.matching(name, by_name)
        if found and (found == name or found not in precedent.columns):
            named[by_name[found]], inherited[by_name[found]] = name, reading
    chosen = _chosen(by_name, options, precedent)
    keys = find_keys(table, _roles(chosen), _roles(inherited), precedent)

    inherited = {
        c: reading for c, reading in inherited.items() if reading.role not in ("id", "repeat")
    }
    settled = _with_stand_ins(inherited, chosen, by_name, options, precedent)
    settled |= dict.fromkeys(keys.id_columns, ColumnReading(role="id"))
    if keys.repeat_column:
        settled[keys.repeat_column] = ColumnReading(role="repeat")
    of_tasks = options.identity.get("kind") == "task" or any(map(roles.says_task, table.columns))
    readings = _with_guesses(table, keys, settled, of_tasks)
    scores = {named[column]: column for column, role in _roles(readings).items() if role == "score"}
    # A challenger whose every case errored may have no score column at all.
    has_outcomes = {"error", "outcome"} & set(_roles(readings).values())
    if not scores and not (precedent.metrics and has_outcomes):
        raise _no_score(readings, settled)
    rules = {
        name: precedent.metrics.get(name) or Metric(better=_direction(column))
        for name, column in scores.items()
    }
    unread = None
    if len(scores) > 1:
        for name, column in scores.items():
            if name not in precedent.metrics and rules[name].better == "unknown":
                rules[name] = Metric(better=names.likely_direction(column.header))
    elif scores:
        ((name, column),) = scores.items()
        is_open = name not in precedent.metrics and not names.matching(name, options.better)
        if is_open and rules[name].better == "unknown" and not names.is_count(column.header):
            rules[name] = Metric(better="higher")
            readings[column] = attrs.evolve(readings[column], assumed=True)
        if readings[column].assumed and column not in chosen:
            unread = unread_score(c for c in _texts(readings) if c not in chosen)
        if unread and is_open:
            raise InvalidInput(
                f"{quoted(column.header)} would be the only score, and {unread} looks more like "
                "one but cannot be read as one",
                hint="Give the real score a column of numbers or pass/fail. If it is "
                f"{quoted(column.header)}, add {option('Options.better', {name: 'higher'})}, or "
                "lower.",
            )
    metrics = options.applied_to(rules, {*scores, *precedent.metrics})
    return Layout(keys, readings, named, {name: metrics[name] for name in scores}, chosen, unread)


def _texts(readings: Mapping[Column, ColumnReading]) -> list[Column]:
    return [column for column, role in _roles(readings).items() if role in ("detail", "slice")]


def _no_score(
    readings: Mapping[Column, ColumnReading], settled: Collection[Column]
) -> InvalidInput:
    if unread := unread_score(column for column in _texts(readings) if column not in settled):
        hint = f"It seems to be {unread}. Give it a column of numbers, true/false or pass/fail."
    else:
        naming = option("Options.columns", {"NAME": "score"})
        hint = f"A score is a number, true/false or pass/fail. Name it with {naming}."
    return InvalidInput("no column holds a score", hint=hint)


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
    for name, role in {**judged, **options.columns}.items():
        if column := _column_named(name, by_name, precedent):
            chosen[column] = _reading(column, role)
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
    taken = [role for role in _roles(settled).values() if role in AMOUNTS]
    for role in taken:
        if taken.count(role) > 1:
            ignoring = option("Options.columns", {"NAME": "ignore"})
            hint = f"Give one of them another role, such as {ignoring}."
            raise InvalidInput(f"two columns are read as {role}", hint=hint)
    readings = dict(settled)
    # By name, so that the order of the columns decides nothing.
    for column in sorted(table.columns, key=lambda c: ("latency" not in c.key, c.name)):
        if column not in settled and (reading := roles.guess(column, keys, of_tasks)):
            readings[column] = ColumnReading(role="detail") if reading.role in taken else reading
            if reading.role in AMOUNTS:
                taken.append(reading.role)

    # One of several timings is only a part of the latency.
    timings = [column for column in readings if kinds.is_duration(column)]
    if len(timings) == 1 and "latency" not in taken and timings[0] not in settled:
        unit = kinds.latency_unit(timings[0])
        if unit and all(map(cells.is_number, timings[0].values[:100])):
            readings[timings[0]] = ColumnReading(role="latency", unit=unit)

    # With nothing else to judge by, a status of success or failure is the score.
    if all(names.is_count(c.header) for c, role in _roles(readings).items() if role == "score"):
        for column, role in _roles(readings).items():
            if role == "outcome" and column not in settled and _has_verdicts(column):
                readings[column] = _SCORE
    return {column: readings[column] for column in table.columns if column in readings}


def _direction(column: Column) -> Direction:
    by_name = names.direction(names.judged_text(column.header) or column.header)
    # A pass is good, whatever is being checked.
    return "higher" if _has_verdicts(column) else by_name


def _has_verdicts(column: Column) -> bool:
    verdicts = cells.SCORE_WORDS if column.key in names.LIKELY_SCORES else cells.VERDICTS
    return any(cell.casefold() in verdicts for cell in islice(filter(None, column.cells), 100))


def _roles(readings: Mapping[Column, ColumnReading]) -> dict[Column, str]:
    return {column: reading.role for column, reading in readings.items()}

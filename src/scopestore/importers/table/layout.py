"""How each column is read: as the user says, else as the baseline's was, else by a guess."""

from collections.abc import Mapping
from itertools import islice

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import cells, roles
from scopestore.importers.table.keys import Keys, find_keys
from scopestore.importers.table.table import Column, Table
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
    keys = find_keys(table, _roles(chosen), _roles(inherited))

    inherited = {
        c: reading for c, reading in inherited.items() if reading.role not in ("id", "repeat")
    }
    settled = inherited | chosen | dict.fromkeys(keys.id_columns, ColumnReading(role="id"))
    if keys.repeat_column:
        settled[keys.repeat_column] = ColumnReading(role="repeat")
    of_tasks = options.identity.get("kind") == "task" or any(map(roles.says_task, table.columns))
    readings = _with_guesses(table, keys, settled, of_tasks)
    scores = {named[column]: column for column, role in _roles(readings).items() if role == "score"}
    # A challenger whose every case errored may have no score column at all.
    has_outcomes = {"error", "outcome"} & set(_roles(readings).values())
    if not scores and not (precedent.metrics and has_outcomes):
        raise InvalidInput(
            "no column holds a score",
            hint="A score is a number, true/false or pass/fail. Name it with "
            f"{option('Options.columns', {'NAME': 'score'})}.",
        )
    rules = {
        name: precedent.metrics.get(name) or Metric(better=_direction(column))
        for name, column in scores.items()
    }
    if len(scores) == 1:
        ((name, column),) = scores.items()
        is_open = name not in precedent.metrics and not names.matching(name, options.better)
        if is_open and rules[name].better == "unknown" and not names.is_count(column.header):
            rules[name] = Metric(better="higher")
            readings[column] = attrs.evolve(readings[column], assumed=True)
    metrics = options.applied_to(rules, {*scores, *precedent.metrics})
    return Layout(keys, readings, named, {name: metrics[name] for name in scores})


def _chosen(
    by_name: dict[str, Column], options: Options, precedent: Precedent
) -> dict[Column, ColumnReading]:
    """Return the readings that the user's options ask for."""
    chosen = {}
    # A column named in `better`, `primary` or `tolerance` is a score, unless it is a resource.
    judged = {name: "score" for name in options.judged if not names.resource(name)}
    for name, role in {**judged, **options.columns}.items():
        if found := names.matching(name, by_name):
            chosen[by_name[found]] = _reading(by_name[found], role)
        elif not names.matching(name, precedent.columns):
            raise InvalidInput(f"there is no column {quoted(name)}", hint=suggestion(name, by_name))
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

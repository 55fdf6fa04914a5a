"""A table of preferences -> a draft for each of its two sides."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers import names
from scopestore.importers.imported import Precedent
from scopestore.importers.options import Options
from scopestore.importers.samples import RunDraft
from scopestore.importers.table import cells
from scopestore.importers.table.drafting import draft_of
from scopestore.importers.table.layout import Layout, lay_out
from scopestore.importers.table.preferences import words
from scopestore.importers.table.preferences.finding import given_roles
from scopestore.importers.table.preferences.grouping import group_rows, is_rater
from scopestore.importers.table.preferences.sides import PreferenceSides, read_sides
from scopestore.importers.table.table import Column, Table
from scopestore.measures.figures import counted
from scopestore.option_names import option
from scopestore.records.preferences import PREFERENCE, WIN_RATE, part_for
from scopestore.records.runs import ColumnReading, Source

Groups = Sequence[Sequence[int]]


def preference_drafts(
    table: Table, column: Column, options: Options, source: Source
) -> list[RunDraft]:
    """Return the baseline's draft and the challenger's, each with one row for each case."""
    roles = given_roles(table, options)
    _refuse_other_scores(table, roles, options)
    sides = read_sides(table, column, roles)
    shared = [c for c in table.columns if c is not column and c not in sides.paired]
    id_columns, groups = group_rows(table, shared, sides, roles)
    votes = [_majority([sides.votes[row] for row in rows]) for rows in groups]
    if all(vote is None for vote in votes):
        hint = "Check the step that wrote it."
        raise InvalidInput(f"{quoted(column.header)} holds no preference", hint=hint)

    # Of several rows' ids the least names the case, so that their order plays no part.
    ids = [Column(c.header, [min(c.cells[row] for row in g) for g in groups]) for c in id_columns]
    ids = ids or [Column("(row)", [f"row {rows[0] + 1}" for rows in groups])]
    shared = [other for other in shared if other not in id_columns]
    chosen: dict[str, Any] = {c.name: "detail" for c in shared if _is_text(c, sides, groups)}
    for other, role in roles.items():
        if other is not column and role != "repeat":
            chosen[sides.paired.get(other, other.name)] = role
    chosen |= {other.name: "id" for other in ids} | {WIN_RATE: "score"}

    drafts = []
    for labels, own, sign in zip(sides.labels, sides.own, (-1, 1), strict=True):
        wins = Column(WIN_RATE, ["" if v is None else str((1 + sign * v) / 2) for v in votes])
        own = _unlike(own, [*shared, *ids, wins])
        columns = [*ids, wins, *(_merged(c, groups) for c in (*own, *_unlike(shared, [wins])))]
        rows = attrs.evolve(table, columns=columns, places=[table.places[g[0]] for g in groups])
        reading = attrs.evolve(options, columns=chosen)
        layout = _with_one_score(lay_out(rows, reading, Precedent()), {c.name for c in own})
        draft = draft_of(rows, layout, options, attrs.evolve(source, part=part_for(labels[0])))
        notes = [*draft.notes, *_notes(id_columns, groups)]
        drafts.append(attrs.evolve(_marked(draft, column), system=labels, notes=notes))
    return drafts


def _refuse_other_scores(table: Table, roles: Mapping[Column, str], options: Options) -> None:
    known = [column.name for column in table.columns]
    for name in options.columns:
        if not names.matching(name, known):
            raise InvalidInput(f"there is no column {quoted(name)}", hint=suggestion(name, known))
    scores = [column.name for column, role in roles.items() if role == "score"]
    scores += [name for name in options.judged if not names.matching(name, [WIN_RATE])]
    if scores:
        raise InvalidInput(
            f"a table of preferences has one score, {WIN_RATE}, and {quoted(scores[0])} is another",
            hint="Leave out that option, or give each system's scores a table of their own.",
        )


def _majority(votes: Sequence[int | None]) -> int | None:
    cast = [vote for vote in votes if vote is not None]
    return max(-1, min(1, sum(cast))) if cast else None


def _is_text(column: Column, sides: PreferenceSides, groups: Groups) -> bool:
    """Whether a column is about a judgement. As a slice, it would group the cases by who won."""
    if is_rater(column) and (len(column.values) > 1 or column.key in names.REPEATS):
        return True
    if len(groups) < len(column.cells) and any(len(_texts(column, g)) > 1 for g in groups):
        return True
    labels = {label for own in sides.labels for label in own}
    values = [v for v in column.values[:100] if not (words.is_blank(v) or words.is_tie(v))]
    # Weights may be 1 and 2, and a category A and B.
    if all(map(cells.is_number, values)) or (column.key in names.SLICES and column.key != "label"):
        return False
    return all(value in labels or words.side_word(value) for value in values)


def _texts(column: Column, rows: Sequence[int]) -> list[str]:
    return sorted({column.cells[row] for row in rows} - {""})


def _merged(column: Column, groups: Groups) -> Column:
    if len(groups) == len(column.raw):
        return column
    # Of several outputs' amounts, such as their latencies, the first stands for the case.
    if names.resource(column.header):
        return Column(column.header, [column.raw[rows[0]] for rows in groups])
    return Column(column.header, ["\n".join(_texts(column, rows)) for rows in groups])


def _unlike(columns: list[Column], others: list[Column]) -> list[Column]:
    """Rename the columns whose names the others have."""
    taken = {other.name for other in others}
    return [Column(f"own {c.header}", c.raw) if c.name in taken else c for c in columns]


def _with_one_score(layout: Layout, own: set[str]) -> Layout:
    """Keep as text the other figures, and a side's own labels, which are results."""
    readings = dict(layout.readings)
    for column, reading in layout.readings.items():
        is_result = reading.role == "score" or (reading.role == "slice" and column.name in own)
        if is_result and column not in layout.chosen:
            readings[column] = ColumnReading(role="detail")
    return attrs.evolve(layout, readings=readings, metrics={WIN_RATE: layout.metrics[WIN_RATE]})


def _marked(draft: RunDraft, column: Column) -> RunDraft:
    """Record the table's own column in place of the wins that were made from it."""
    source = draft.header.source
    assert source is not None
    readings = {name: one for name, one in (source.columns or {}).items() if name != WIN_RATE}
    readings[column.name] = ColumnReading(role=PREFERENCE)
    header = attrs.evolve(draft.header, source=attrs.evolve(source, columns=readings))
    return attrs.evolve(draft, header=header)


def _notes(id_columns: list[Column], groups: Groups) -> Iterator[str]:
    if (rows := sum(map(len, groups))) > len(groups):
        by = " and ".join(quoted(column.header) for column in id_columns) or "their text"
        yield (
            f"The {rows:,} rows judge {counted(len(groups), 'case')}, named by {by}. Each counts "
            "once, for the side with more of its votes. If other columns tell cases apart, name "
            f"each with {option('Options.columns', {'NAME': 'id'})}."
        )

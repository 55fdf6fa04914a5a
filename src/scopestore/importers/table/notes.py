"""What a user should know of how a table was read."""

from collections.abc import Iterator, Mapping
from statistics import median

from scopestore.errors import quoted
from scopestore.importers import names
from scopestore.importers.table import cells, kinds, stand_ins
from scopestore.importers.table.figures import Figures
from scopestore.importers.table.layout import Layout
from scopestore.importers.table.table import Column
from scopestore.measures.figures import counted
from scopestore.measures.spellings import near_twins
from scopestore.option_names import option

_SAMPLE = 1_000
_FEW_MILLISECONDS = 100
_AVERAGES = frozenset({"accuracy", "acc", "hit", "rate", "mean", "avg", "average"})
_SIGNED_SCORES = frozenset({"reward", "win", "preference", "sentiment", "delta", "diff"})


def notes_on(layout: Layout, figures: Mapping[Column, Figures]) -> list[str]:
    return [
        *_pairing(layout),
        *layout.notes,
        *_totals_as_cases(layout, figures),
        *_guessed_score(layout),
        *_stand_ins(layout, figures),
        *_flagged_scores(layout, figures),
        *_bare_latency(layout, figures),
        *_twin_slices(layout),
    ]


def _pairing(layout: Layout) -> Iterator[str]:
    keys, naming = layout.keys, option("Options.columns", {"NAME": "id"})
    if not keys.id_columns:
        yield (
            "No column names the cases, so they are paired by row number. If one does, "
            f"add {naming}."
        )
    elif keys.has_numbered_inputs:
        yield (
            f"Cases are paired by {quoted(keys.id_columns[0].header)}. Where it repeats, each row "
            "is a case of its own, numbered in order."
        )


def _totals_as_cases(layout: Layout, figures: Mapping[Column, Figures]) -> Iterator[str]:
    """Warn where the id has no name of a case, and a score is a share, as one case's is not."""
    ids = layout.keys.id_columns
    if len(ids) != 1 or ids[0] in layout.chosen or names.is_index(ids[0].header):
        return
    if names.names_a_case(ids[0].header) or kinds.input_rank(ids[0]) is not None:
        return
    for column in layout.columns("score"):
        is_average = not _AVERAGES.isdisjoint(names.words(column.header))
        if is_average and any(value % 1 for value in figures[column].values[:_SAMPLE] if value):
            yield (
                f"Each {quoted(ids[0].header)} was read as one case, though "
                f"{quoted(column.header)} looks like a mean of many. If these rows are totals, "
                "name the file that has each case's result."
            )
            return


def _guessed_score(layout: Layout) -> Iterator[str]:
    if layout.unread_score:
        yield (
            f"The only score was a guess in the baseline, and {layout.unread_score} was not read. "
            "If that is the score, give it a column of numbers and import the baseline again."
        )


def _stand_ins(layout: Layout, figures: Mapping[Column, Figures]) -> Iterator[str]:
    for column in layout.columns("score"):
        values = figures[column].values
        value = stand_ins.suspect(values)
        if value is None or figures[column].unit:
            continue
        if _SIGNED_SCORES.intersection(names.words(column.header)) and {*values} <= {
            -1,
            0,
            1,
            None,
        }:
            continue
        advice = option("Options.missing", {layout.names[column]: int(value)})
        yield (
            f"{quoted(column.header)} is {int(value)} in {counted(values.count(value), 'row')}, "
            "far from its other values, and that is in its mean. If it means no score, add "
            f"{advice}."
        )


def _flagged_scores(layout: Layout, figures: Mapping[Column, Figures]) -> Iterator[str]:
    """Warn of a flag such as `failed` where every row that it marks has one and the same score."""
    scores = layout.columns("score")
    for flag in scores:
        if flag in layout.chosen or not kinds.names_a_failure(flag) or not kinds.is_flag(flag):
            continue
        for column in scores:
            values = figures[column].values
            beside = {v for v, on in zip(values, figures[flag].values, strict=True) if on} - {None}
            # Beside a pass/fail score, `failed` is just its opposite.
            is_plain = kinds.is_flag(column) and not kinds.is_failure_flag(flag)
            if column is not flag and len(beside) == 1 and not is_plain:
                yield (
                    f"{quoted(column.header)} is always {beside.pop():g} where "
                    f"{quoted(flag.header)} is true, and that is in its mean. If those rows have "
                    f"no score, add {option('Options.columns', {flag.name: 'error'})}."
                )
                break


def _bare_latency(layout: Layout, figures: Mapping[Column, Figures]) -> Iterator[str]:
    for column in layout.columns("latency"):
        if column in layout.chosen or layout.readings[column].unit != "ms":
            continue
        if names.words(column.header)[-1] != "latency":
            continue
        numbers = (cells.number(cell, ".") or cells.number(cell, ",") for cell in column.cells[:20])
        if any(number.unit for number in numbers if number):
            continue
        values = list(filter(None, figures[column].values[:_SAMPLE]))
        if values and median(values) < _FEW_MILLISECONDS:
            yield (
                f"{quoted(column.header)} has no unit, and was read as milliseconds, though it is "
                f"typically {median(values):.3g}. If it is in seconds, add "
                f"{option('Options.columns', {column.name: 'latency_s'})}."
            )


def _twin_slices(layout: Layout) -> Iterator[str]:
    for column in layout.columns("slice"):
        if twins := near_twins(column.values[:_SAMPLE]):
            yield (
                f"{quoted(column.header)} has both {quoted(twins[0])} and {quoted(twins[1])}, "
                "which are two slices. If they are one, spell them alike."
            )

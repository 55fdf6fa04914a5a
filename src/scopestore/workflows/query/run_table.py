"""The table of runs: searched, filtered and sorted on any of its columns."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, time

import attrs

from scopestore.errors import WrongUsage, quoted
from scopestore.io.files import natural_order
from scopestore.measures.figures import rounded
from scopestore.workflows.query.figure_bounds import FigureBound
from scopestore.workflows.query.levels import MetricLevel
from scopestore.workflows.query.listing import moment
from scopestore.workflows.query.run_index import RunIndex, RunRow, as_text

FIGURE = "figure."  # In front of a figure's name, which may be any other column's too.
TESTS = ("has", "is", "is not", "at least", "at most")

_OWN_COLUMNS: Mapping[str, Callable[[RunRow], object]] = {
    "run": lambda row: row.label or None,
    "time": lambda row: row.time,
    "commit": lambda row: " ".join(row.commits) or None,
    "branch": lambda row: " ".join(row.branches) or None,
    "cases": lambda row: row.cases,
}
_THOUSANDS = re.compile(r"(?<=[1-9]),(?=\d{3}\b)|(?<=\d0),(?=\d{3}\b)")
_SIGNS = {"is": "=", "at least": ">=", "at most": "<="}


@attrs.frozen
class ColumnFilter:
    column: str
    test: str
    value: str


@attrs.frozen(kw_only=True)
class RunQuery:
    """A `-` in front of `sort` puts the largest first."""

    words: str = ""
    filters: Sequence[ColumnFilter] = ()
    sort: str = ""


@attrs.frozen
class RunTable:
    """The rows that a query kept, and the columns of `every_row`. `unread` runs are in neither."""

    rows: Sequence[RunRow]
    every_row: Sequence[RunRow]
    unread: int

    @property
    def all_columns(self) -> list[str]:
        settings = {key for row in self.every_row for key in row.configuration}
        figures = dict.fromkeys(name for row in self.every_row for name in row.figures)
        return [*_OWN_COLUMNS, *sorted(settings), *(FIGURE + name for name in figures)]

    def columns_for(self, shown: Sequence[RunRow], query: RunQuery) -> list[str]:
        """Return what tells these rows apart: scores, the settings that differ, and other figures.

        A rate that is the same in every run, such as no errors at all, is left out.
        """
        named = {query.sort.removeprefix("-"), *(one.column for one in query.filters)}
        described = [row for row in self.every_row if row.configuration]
        settings = [
            key
            for key in sorted({key for row in shown for key in row.configuration})
            if key in named or _differs(described, key)
        ]
        levels = {FIGURE + name: level for row in shown for name, level in row.figures.items()}
        others = [
            name
            for name, level in levels.items()
            if not level.is_score
            and (name in named or not level.percent or _differs(self.every_row, name))
        ]
        code = [name for name in ("commit", "branch") if any(cell(row, name) for row in shown)]
        scores = [name for name, level in levels.items() if level.is_score]
        return ["run", "time", *code, *scores, *settings, "cases", *others]


def cell(row: RunRow, column: str) -> object:
    """Return a row's text, number, time or `MetricLevel` in a column, or None if it has none."""
    if column in _OWN_COLUMNS:
        return _OWN_COLUMNS[column](row)
    if column.startswith(FIGURE):
        return row.figures.get(column.removeprefix(FIGURE))
    return row.configuration.get(column)


def run_table(
    index: RunIndex, query: RunQuery, names: Mapping[str, Sequence[str]], needed: int
) -> RunTable:
    """Return the runs that a query keeps. With no query, only the `needed` newest must be read.

    `names` are the baselines at each id, which a search finds too.
    """
    every_row, unread = index.rows(needed if query == RunQuery() else None)
    rows = every_row
    for word in query.words.casefold().split():
        rows = [row for row in rows if _has_word(row, word, names.get(row.id, ()))]
    for one in query.filters:
        rows = _filtered(rows, one)
    if query.sort:
        rows = _sorted(rows, query.sort.removeprefix("-"), query.sort.startswith("-"))
    return RunTable(rows, every_row, unread)


def _differs(rows: Iterable[RunRow], column: str) -> bool:
    values = (cell(row, column) for row in rows)
    first = next(values, None)
    return any(value != first for value in values)


def _has_word(row: RunRow, word: str, names: Sequence[str]) -> bool:
    if word in row.text or any(word in name.casefold() for name in names):
        return True
    return word.lstrip("-")[:1].isdigit() and word in row.figures_text


def _filtered(rows: Sequence[RunRow], wanted: ColumnFilter) -> list[RunRow]:
    if wanted.test not in TESTS:
        raise WrongUsage(f"{quoted(wanted.test)} is no test", hint="Choose one from the list.")
    if wanted.test == "is not":
        alike = {row.id for row in _filtered(rows, attrs.evolve(wanted, test="is"))}
        return [row for row in rows if row.id not in alike]
    cells = ((row, cell(row, wanted.column)) for row in rows)
    return [row for row, value in cells if value is not None and _passes(value, wanted)]


def _passes(value: object, wanted: ColumnFilter) -> bool:
    given = wanted.value.strip().casefold()
    if wanted.test == "has":
        return given in as_text(value).casefold()
    if isinstance(value, datetime):
        first, last = moment(given, time.min), moment(given, time.max)
        shown = value.replace(second=0, microsecond=0)
        is_early, is_late = bool(first and shown < first), bool(last and shown > last)
    elif (number := _number(value)) is not None:
        bound = _bound(value, wanted)
        return bound.holds(number) or bound.holds(_as_shown(value))
    elif wanted.column in ("commit", "branch") and wanted.test == "is":
        words = as_text(value).casefold().split()
        return any(w.startswith(given) if wanted.column == "commit" else w == given for w in words)
    else:
        own, other = natural_order(as_text(value).casefold()), natural_order(given)
        is_early, is_late = own < other, own > other
    return not ((is_early and wanted.test != "at most") or (is_late and wanted.test != "at least"))


def _as_shown(value: object) -> float:
    """Return a number as it reads in the table, where it is rounded."""
    text = as_text(value).replace(",", "")
    return rounded(float(text[:-1]) / 100) if text.endswith("%") else float(text)


def _bound(value: object, wanted: ColumnFilter) -> FigureBound:
    """Read a filter's number. A rate is shown in percent, so there 90 means 90%."""
    try:
        bound = FigureBound.parse(f"figure{_SIGNS[wanted.test]}{_THOUSANDS.sub('', wanted.value)}")
    except WrongUsage:
        hint = "Write it like 0.9 or 90%, or choose the test “has”."
        raise WrongUsage(f"{quoted(wanted.value)} is not a number", hint=hint) from None
    if isinstance(value, MetricLevel) and value.percent and bound.bound > 1:
        return attrs.evolve(bound, bound=rounded(bound.bound / 100))
    return bound


def _number(value: object) -> float | None:
    if isinstance(value, MetricLevel):
        return value.value
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _sorted(rows: Sequence[RunRow], column: str, largest_first: bool) -> list[RunRow]:
    """Sort by a column. Rows that lack it come last, whichever the direction."""

    def key(row: RunRow) -> tuple[int, float, object]:
        value = cell(row, column)
        number = value.timestamp() if isinstance(value, datetime) else _number(value)
        if number is None:
            return 1, 0, natural_order(as_text(value).casefold())
        return 0, number, ()

    known = [row for row in rows if cell(row, column) is not None]
    unknown = [row for row in rows if cell(row, column) is None]
    return sorted(known, key=key, reverse=largest_first) + unknown

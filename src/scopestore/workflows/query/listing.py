"""`list`: records by schema, field, date, code and figure, newest first or best first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from itertools import groupby, islice
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import NotFound, WrongUsage, quoted, suggestion
from scopestore.measures.figures import rounded
from scopestore.measures.metrics.table import METRICS
from scopestore.option_names import option
from scopestore.records.history import BaselineMove, Receipt
from scopestore.records.result_tables import ResultTable
from scopestore.records.retrieval import CaseSet
from scopestore.records.runs import CaseDetails, Run
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.catalogue import Entry
from scopestore.workflows.baselines.description import names_by_target
from scopestore.workflows.query.field_paths import has_fields, refuse_unknown_path
from scopestore.workflows.query.figure_bounds import FigureBound
from scopestore.workflows.query.listed_records import RUN_SCHEMAS, ListedRecord, RecordList

_BOOKKEEPING = (Receipt.SCHEMA, BaselineMove.SCHEMA, CaseDetails.SCHEMA, CaseSet.SCHEMA)


def _bounds(texts: Iterable[str]) -> Sequence[FigureBound]:
    return [FigureBound.parse(text) for text in texts]


@attrs.frozen(kw_only=True)
class Query:
    """Bookkeeping and the runs of repeat sets are listed only by schema, or with `everything`."""

    schemas: Sequence[str] = ()
    where: Sequence[tuple[str, str]] = ()
    since: datetime | None = None
    until: datetime | None = None
    everything: bool = False
    branch: str | None = None
    commit: str | None = None
    bounds: Sequence[FigureBound] = attrs.field(default=(), converter=_bounds)
    sort: str | None = None
    metric: str | None = None
    reverse: bool = False

    def __attrs_post_init__(self) -> None:
        if self.metric and (self.sort or self.reverse):
            other = option("sort" if self.sort else "reverse")
            raise WrongUsage("a trend is in order of time", hint=f"Leave out {other}.")
        for name in ("branch", "commit", "sort", "metric"):
            if getattr(self, name) == "":  # As from a variable that CI did not set.
                raise WrongUsage(f"{option(name)} is empty", hint="Give a value, or leave it out.")

    @property
    def is_narrowed(self) -> bool:
        """Whether it asks for some records only, and not just for an order."""
        filters = (self.schemas, self.where, self.since, self.until, self.branch, self.commit)
        return any(filters) or bool(self.bounds)

    @property
    def figure_names(self) -> list[str]:
        names = [self.metric, self.sort, *(bound.name for bound in self.bounds)]
        return list(dict.fromkeys(filter(None, names)))


def list_records(
    *,
    store: StoreLike,
    schema: str | Sequence[str] = (),
    where: Mapping[str, Any] | None = None,
    since: datetime | date | str | None = None,
    until: datetime | date | str | None = None,
    branch: str | None = None,
    commit: str | None = None,
    figure: str | Sequence[str] = (),
    sort: str | None = None,
    reverse: bool = False,
    metric: str | None = None,
    all: bool = False,
    limit: int | None = None,
) -> ResultTable:
    """Return a row for each record, newest first. Runs have their configuration and figures.

    Args:
        store: A store, or the path of its folder.
        schema: Keep records of this type, such as `run`, or of these.
        where: Keep records with these values at these paths, as in `{"config.model": "small"}`.
        since: Keep what was stored on or after this date or time, local unless it has a zone.
        until: Keep what was stored on or before it.
        branch: Keep what was recorded on this git branch.
        commit: Keep what was recorded on the commit that starts with this.
        figure: Keep runs within this bound, such as `correct>=0.9`, or within all of these.
        sort: List runs by this figure, best first.
        reverse: List oldest first, or worst first.
        metric: List runs by when they were recorded, with this figure's `change` from the last.
        all: Also list receipts, moves, case text and the runs of repeat sets.
        limit: Return at most so many rows. 0 is no limit.

    Raises:
        NotFound: There is no such schema, or no record has such a field or figure.
        InvalidInput: A date, a bound or the limit is malformed.
    """
    if not isinstance(where, Mapping | None):
        hint = 'Write it like where={"config.model": "small"}.'
        raise WrongUsage(f"{quoted(where)} is not a dict of paths and values", hint=hint)
    if limit is not None and limit < 0:
        raise WrongUsage(f"the limit {limit} is negative", hint="Give 0 or None for no limit.")
    query = Query(
        schemas=[schema] if isinstance(schema, str) else schema,
        where=[(path, _as_text(value)) for path, value in (where or {}).items()],
        since=moment(since, time.min),
        until=moment(until, time.max),
        everything=all,
        branch=branch,
        commit=commit,
        bounds=[figure] if isinstance(figure, str) else figure,
        sort=sort,
        metric=metric,
        reverse=reverse,
    )
    return select(as_store(store), query, limit).table()


def moment(given: datetime | date | str | None, edge: time) -> datetime | None:
    """Return an ISO date or time, local unless it has a zone. A date gets `edge` as its time."""
    if given is None:
        return None
    text = given.isoformat() if isinstance(given, date) else str(given)
    try:
        if len(text) > len("2026-03-01"):
            return datetime.fromisoformat(text).astimezone()
        return datetime.combine(date.fromisoformat(text), edge).astimezone()
    except (ValueError, OverflowError):
        hint = "Write it like 2026-03-01 or 2026-03-01T09:30."
        raise WrongUsage(f"{quoted(given)} is not a date", hint=hint) from None


def select(store: Store, query: Query, limit: int | None = None) -> RecordList:
    """Return the records that a query keeps, in its order. Unsorted, it stops at the limit."""
    for path, _ in query.where:
        refuse_unknown_path(store, query.schemas, path)
    for name in query.figure_names:
        _refuse_unknown_figure(store, name)
    found: Iterable[ListedRecord] = _kept(store, query)
    changes = None
    if query.metric:
        found = _as_trend(found)
        changes = _changes(found, query.metric)[: limit or None]
    elif query.sort:
        found = _by_figure(list(found), query.sort, worst_first=query.reverse)
    elif query.reverse:
        found = reversed(list(found))
    rest = iter(found)
    records = list(islice(rest, limit or None))
    return RecordList(records, next(rest, None) is not None, query.figure_names, changes)


def is_main(store: Store, entry: Entry) -> bool:
    if entry.schema == Run.SCHEMA and store.backlinks(entry.id, "run", "repeat-set"):
        return bool(store.backlinks(entry.id, "subject", "receipt"))  # It was also imported alone.
    return entry.schema not in _BOOKKEEPING


def _kept(store: Store, query: Query) -> Iterator[ListedRecord]:
    names, figures = names_by_target(store), query.figure_names
    for entry in store.entries(*query.schemas):
        if figures and entry.schema not in RUN_SCHEMAS:
            continue
        stored = entry.stored_at
        in_time = (query.since or stored) <= stored <= (query.until or stored)
        wanted = query.everything or query.schemas or entry.id in names or is_main(store, entry)
        if in_time and wanted and has_fields(store, entry, query.where):
            listed = ListedRecord(store, entry, names.get(entry.id, ()), figures)
            for one in listed.by_occasion() if query.metric else [listed]:
                if _fits(one, query):
                    yield one


def _as_trend(found: Iterable[ListedRecord]) -> list[ListedRecord]:
    """Order newest first. The same results twice in a row on one commit were only read again."""
    in_time = sorted(found, key=lambda listed: listed.facts.origin.time)
    alike = groupby(in_time, key=lambda listed: (listed.entry.id, listed.facts.origin.commits))
    return [next(group) for _, group in alike][::-1]


def _fits(listed: ListedRecord, query: Query) -> bool:
    if query.branch and query.branch not in listed.facts.origin.branches:
        return False
    if query.commit and not any(_is_same(query.commit, c) for c in listed.facts.origin.commits):
        return False
    return all(bound.holds(listed.figure(bound.name)) for bound in query.bounds)


def _is_same(commit: str, other: str) -> bool:
    """Either may be cut short, since some tools write only the start of a commit."""
    return all(a == b for a, b in zip(commit.lower(), other.lower(), strict=False))


def _by_figure(found: Sequence[ListedRecord], name: str, worst_first: bool) -> list[ListedRecord]:
    """Sort by the direction that the newest run gives. Those without the figure come last."""
    known = [listed for listed in found if listed.figure(name) is not None]
    lower_is_better = bool(known) and known[0].facts.figures[name].better == "lower"
    known.sort(key=lambda listed: listed.figure(name) or 0, reverse=lower_is_better == worst_first)
    return known + [listed for listed in found if listed.figure(name) is None]


def _changes(found: Sequence[ListedRecord], metric: str) -> list[float | None]:
    """Return, for runs newest first, each one's change from the last that has the figure."""
    changes: list[float | None] = []
    before = None
    for listed in reversed(found):
        value = listed.figure(metric)
        changes.append(None if value is None or before is None else rounded(value - before))
        if value is not None:
            before = value
    return changes[::-1]


def _refuse_unknown_figure(store: Store, name: str) -> None:
    """Raise unless the figure is built in, or any run has it, whichever runs a query keeps."""
    if name in METRICS:
        return
    known: set[str] = set()
    for entry in store.entries(*RUN_SCHEMAS):
        known.update(ListedRecord(store, entry, asked=[name]).facts.figures)
        if name in known:
            return
    if known:
        raise NotFound(f"no run has a figure {quoted(name)}", hint=suggestion(name, known))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else canonical_bytes(value).decode()

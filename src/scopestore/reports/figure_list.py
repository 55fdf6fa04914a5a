"""A list with the figures that it was sorted or filtered by, or with one figure's trend."""

from collections.abc import Sequence
from typing import Any

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation
from scopestore.reports import bars
from scopestore.reports.listing import listing_json, listing_text
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import brief, clipped, local_time
from scopestore.workflows.query.listed_records import ListedRecord, RecordList


def list_json(listing: RecordList) -> list[dict[str, Any]]:
    """Describe each record, with the `figures` that the query named and a trend's `change`."""
    rows = listing_json(listed.description() for listed in listing.records)
    if listing.figure_names:
        for row, listed in zip(rows, listing.records, strict=True):
            row["figures"] = {name: listed.figure(name) for name in listing.figure_names}
    if listing.changes is not None:
        for row, change in zip(rows, listing.changes, strict=True):
            row |= {"value": row["figures"][listing.figure_names[0]], "change": change}
    return rows


def list_text(listing: RecordList, page: Page) -> str:
    found, names = listing.records, listing.figure_names
    if not names:
        return listing_text((listed.description() for listed in found), page)
    if listing.changes is not None:
        return _trend_text(found, names[0], listing.changes, page)
    columns = [[clipped(name, 30), *_values(found, name)] for name in names]
    return _table(found, columns, ">" * len(columns), page)


def _trend_text(
    found: Sequence[ListedRecord], metric: str, changes: Sequence[float | None], page: Page
) -> str:
    """Tabulate a figure run by run, with its change and its place among the others."""
    notation = _notation(found, metric)
    columns = [
        [clipped(metric, 30), *_values(found, metric)],
        ["change", *("" if change is None else notation.change(change) for change in changes)],
        [bars.HEADING, *bars.dots_on_a_line([listed.figure(metric) for listed in found])],
    ]
    return _table(found, columns, ">><", page)


def _table(
    found: Sequence[ListedRecord], figures: Sequence[Sequence[str]], align: str, page: Page
) -> str:
    columns = [
        ["", *(short_id(listed.entry.id) for listed in found)],
        ["recorded", *(local_time(listed.facts.origin.time) for listed in found)],
        *figures,
        ["", *map(_about, found)],
    ]
    header, *rows = zip(*columns, strict=True)
    lines = [TableRow(header, "dim"), *map(TableRow, rows)]
    page.table(lines, f"<<{align}<", flexible=len(columns) - 1)
    return str(page)


def _values(found: Sequence[ListedRecord], name: str) -> list[str]:
    notation = _notation(found, name)
    return [notation.value(listed.figure(name)) for listed in found]


def _notation(found: Sequence[ListedRecord], name: str) -> Notation:
    levels = [listed.facts.figures[name] for listed in found if name in listed.facts.figures]
    percent = all(level.percent for level in levels)
    return Notation.fitting(*(level.value for level in levels), percent=percent)


def _about(listed: ListedRecord) -> str:
    facts = listed.facts
    settings = {name.removeprefix("config."): value for name, value in facts.configuration.items()}
    parts = [f"[{name}]" for name in listed.baselines]
    if listed.entry.state in ("redacted", "pruned"):
        parts.append(listed.entry.state)
    if facts.partial:
        parts.append("partial")
    parts += [brief(settings), *facts.origin.branches]
    parts += [commit[:7] for commit in facts.origin.commits[:1]]
    return " ".join(filter(None, parts))

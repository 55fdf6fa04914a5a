"""A comparison as HTML: the variables of its review page, or one self-contained file."""

from functools import cached_property
from typing import Any

import attrs

from scopestore.records.comparison import Comparison
from scopestore.reports.assessment import maker, subject
from scopestore.reports.comparison import frame, waivers
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.comparison.view import RunView
from scopestore.reports.comparison.view_choice import view_of
from scopestore.reports.formats import ReportSettings
from scopestore.reports.html.assessments import Fold, TreesPage
from scopestore.reports.html.cases import ALL, CaseList, CaseRow
from scopestore.reports.html.confusions import confusion_change
from scopestore.reports.html.paging import Pagination, paginate
from scopestore.reports.html.runs import RunsPage
from scopestore.reports.html.templating import asset, standalone
from scopestore.reports.html.tree_rows import TreeRow
from scopestore.reports.text import printable
from scopestore.workflows.compare.reviewing import ReviewedComparison

CASES_ON_A_PAGE, LINES_ON_A_PAGE = 25, 150
FOLDED_ON_A_PAGE = 25  # A longer fold is a link to its rows.
CASES_WITH_TEXT, TEXT_IN_A_FILE = 1_000, 5_000_000


@attrs.frozen(kw_only=True)
class Filter:
    """Which cases or nodes to show. `at` asks for the page that has that row of the trees."""

    show: str = ""
    slice: str = ""
    q: str = ""
    page: int = 1
    at: int | None = None


@attrs.frozen
class ComparisonPage:
    """A comparison's page. It keeps what is costly, so that paging and filtering are quick."""

    review: ReviewedComparison

    @cached_property
    def body(self) -> RunsPage | TreesPage:
        review, view = self.review, view_of(self.review.comparison)
        if isinstance(view, RunView):
            matrix = confusion_change(review.confusion_matrix)
            return RunsPage(view, CaseList(view, review.cases), matrix)
        return TreesPage(view, review.matching)

    def variables(self, wanted: Filter) -> dict[str, Any]:
        if isinstance(self.body, RunsPage):
            return self._shared() | _page_of_cases(self.body.cases, wanted)
        return self._shared() | _page_of_nodes(self.body, wanted)

    def as_file(self) -> str:
        body = self.body
        listed = _every_case(body.cases) if isinstance(body, RunsPage) else _every_node(body)
        script = asset("page.js") + asset("file.js")
        return standalone("comparison.html", self._shared() | listed, script=script)

    def _shared(self) -> dict[str, Any]:
        review, result, view = self.review, self.review.comparison, self.body.view
        of_runs = isinstance(view, RunView)
        return {
            "id": review.id,
            "result": result,
            "labels": dict(zip(("baseline", "challenger"), review.labels, strict=True)),
            "attachments": review.attachments,
            "headline": frame.headline(result, alone=isinstance(view, TreeView) and view.alone),
            "warnings": frame.warnings(result),
            "waived": waivers.waived_lines(result),
            "suggestion_title": waivers.suggestion_title(result),
            "suggestion": waivers.suggestion_lines(result),
            "changed": list(frame.changed_dimensions(result)) if of_runs else [],
            "background": list(view.background()),
            "view": view,
            "body": self.body,
            "of_runs": of_runs,
            "maker": maker,
            "subject": subject,
        }


def html_report(comparison: Comparison, settings: ReportSettings) -> str:
    return ComparisonPage(ReviewedComparison(comparison, settings.store)).as_file()


def _page_of_cases(cases: CaseList, wanted: Filter) -> dict[str, Any]:
    groups = cases.matching(wanted.slice, wanted.q)
    if wanted.show not in groups:
        show = next((title for title, ids in groups.items() if ids), ALL)
        wanted = attrs.evolve(wanted, show=show)
    found: Pagination[Any] = paginate(groups[wanted.show], wanted.page, CASES_ON_A_PAGE)
    return {
        "filter": wanted,
        "tabs": {title: len(ids) for title, ids in groups.items()},
        "pagination": attrs.evolve(found, items=list(map(cases.case, found.items))),
    }


def _page_of_nodes(body: TreesPage, wanted: Filter) -> dict[str, Any]:
    tabs = body.tabs(wanted.q)
    if wanted.show not in tabs:
        wanted = attrs.evolve(wanted, show=body.usual_filter)
    lines = body.lines(wanted.show, wanted.q)
    found = paginate(lines, _page_with_row(lines, wanted.at) or wanted.page, LINES_ON_A_PAGE)
    return {
        "filter": wanted,
        "tabs": tabs,
        "pagination": found,
        "ancestors": body.ancestors(found.items[0]) if found.number > 1 else [],
        "longest_fold": FOLDED_ON_A_PAGE,
    }


def _page_with_row(lines: list[TreeRow | Fold], row: int | None) -> int | None:
    """Return the number of the page that shows a row outside a fold, if there is one."""
    for position, line in enumerate(lines):
        if isinstance(line, TreeRow) and line.number == row:
            return position // LINES_ON_A_PAGE + 1
    return None


def _every_node(body: TreesPage) -> dict[str, Any]:
    lines = body.lines(body.usual_filter, "")
    return {
        "filter": Filter(show=body.usual_filter),
        "tabs": body.tabs(""),
        "pagination": paginate(lines, 1, len(lines) or 1),
        "ancestors": [],
        "longest_fold": len(body.rows),
    }


def _every_case(cases: CaseList) -> dict[str, Any]:
    """Return the first cases whole, up to a file's limits, and the rest as data without text."""
    ids = cases.groups[ALL]
    whole, room = [], TEXT_IN_A_FILE
    for case in map(cases.case, ids[:CASES_WITH_TEXT]):
        whole.append(case)
        room -= sum(row.length for row in case.texts)
        if room < 0:
            break
    # Many cases have the same results, so each distinct set of them is written once.
    places: dict[tuple[Any, ...], int] = {}
    rest = []
    for case_id in ids[len(whole) :]:
        results = _results(cases, cases.case(case_id, with_text=False))
        rest.append((printable(case_id), places.setdefault(results, len(places))))
    return {
        "filter": Filter(show=ALL),
        "tabs": {title: len(ids) for title, ids in cases.groups.items()},
        "pagination": paginate(whole, 1, len(whole) or 1),
        "rest": {"cases": rest, "results": list(places)} if rest else None,
    }


def _results(cases: CaseList, case: CaseRow) -> tuple[Any, ...]:
    """Return what file.js shows of a case: its groups, slices, track record, brief and figures."""
    track = cases.view.tracks.get(case.id)
    ranks = ((f"rank of {item}", old, new) for item, old, new, _ in case.ranks)
    brief, figures = (
        tuple(tuple(map(printable, row)) for row in rows)
        for rows in (case.brief, [*case.figures, *ranks])
    )
    words = printable(f"{track.strip} {track.words}") if track else ""
    return tuple(case.groups), tuple(case.slices), words, brief, figures

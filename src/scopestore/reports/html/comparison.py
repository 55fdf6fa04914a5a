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
from scopestore.reports.html import assessments, runs
from scopestore.reports.html.paging import Pagination, paginate
from scopestore.reports.html.templating import asset, standalone
from scopestore.workflows.compare.reviewing import ReviewedComparison

CASES_ON_A_PAGE, LINES_ON_A_PAGE = 25, 150
FOLDED_ON_A_PAGE = 25  # A longer fold is a link to its rows.
CASES_IN_A_FILE, TEXT_IN_A_FILE, LINES_IN_A_FILE = 1_000, 5_000_000, 20_000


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
    def body(self) -> runs.RunsPage | assessments.TreesPage:
        view = view_of(self.review.comparison)
        if isinstance(view, RunView):
            return runs.RunsPage(view, self.review.cases)
        return assessments.TreesPage(view, self.review.matching)

    def variables(self, wanted: Filter) -> dict[str, Any]:
        body = self.body
        if isinstance(body, runs.RunsPage):
            wanted = attrs.evolve(wanted, show=wanted.show or next(iter(body.groups)))
            ids = body.case_ids(wanted.show, wanted.slice, wanted.q)
            found: Pagination[Any] = paginate(ids, wanted.page, CASES_ON_A_PAGE)
            found = attrs.evolve(found, items=list(map(body.case, found.items)))
        else:
            wanted = attrs.evolve(wanted, show=wanted.show or body.usual_filter)
            lines = body.lines(wanted.show, wanted.q)
            page = _page_with_row(lines, wanted.at) or wanted.page
            found = paginate(lines, page, LINES_ON_A_PAGE)
        return self._variables(wanted, found, FOLDED_ON_A_PAGE)

    def as_file(self) -> str:
        body = self.body
        if isinstance(body, runs.RunsPage):
            show = runs.ALL
            found: Pagination[Any] = _cases_in_a_file(body)
        else:
            show = body.usual_filter
            found = paginate(body.lines(show, ""), 1, LINES_IN_A_FILE)
        variables = self._variables(Filter(show=show), found, LINES_IN_A_FILE)
        return standalone("comparison.html", variables, script=asset("page.js"))

    def _variables(
        self, wanted: Filter, found: Pagination[Any], longest_fold: int
    ) -> dict[str, Any]:
        result, view = self.review.comparison, self.body.view
        of_runs = isinstance(view, RunView)
        return {
            "id": self.review.id,
            "result": result,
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
            "filter": wanted,
            "pagination": found,
            "longest_fold": longest_fold,
            "maker": maker,
            "subject": subject,
        }


def html_report(comparison: Comparison, settings: ReportSettings) -> str:
    return ComparisonPage(ReviewedComparison(comparison, settings.store)).as_file()


def _page_with_row(
    lines: list[assessments.TreeRow | assessments.Fold], row: int | None
) -> int | None:
    """Return the number of the page that shows a row outside a fold, if there is one."""
    for position, line in enumerate(lines):
        if isinstance(line, assessments.TreeRow) and line.number == row:
            return position // LINES_ON_A_PAGE + 1
    return None


def _cases_in_a_file(body: runs.RunsPage) -> Pagination[runs.CaseRow]:
    """Return the first cases, up to a file's limits on their number and on their text."""
    ids = body.groups[runs.ALL]
    cases, room = [], TEXT_IN_A_FILE
    for case in map(body.case, ids[:CASES_IN_A_FILE]):
        cases.append(case)
        room -= sum(len(text) for row in case.texts for text, _ in (*row.old, *(row.new or ())))
        if room < 0:
            break
    return Pagination(cases, number=1, first=1, has_next=len(cases) < len(ids), total=len(ids))

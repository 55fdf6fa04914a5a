"""A comparison as terminal text, Markdown, HTML, JSON or JUnit XML."""

from typing import TYPE_CHECKING, Literal, get_args

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports.comparison.markdown import markdown_report
from scopestore.reports.comparison.terminal import terminal_report
from scopestore.reports.comparison.tree_layouts import tree_markdown, tree_text
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.comparison.view import RunView
from scopestore.reports.page import Page
from scopestore.reports.selection import selection_markdown, selection_text
from scopestore.reports.text import json_text

if TYPE_CHECKING:
    from scopestore.store import Store

ReportFormat = Literal["text", "markdown", "json", "html", "junit"]


def render(
    comparison: Comparison | Selection,
    format: ReportFormat = "text",
    *,
    width: int = 80,
    color: bool = False,
    full: bool = False,
    store: "Store | None" = None,
) -> str:
    """Report a comparison or a selection. `width`, `color` and `full` apply to text.

    HTML shows cases and trees too. It reads from `store` what the comparison lacks of those.
    """
    if format == "json":
        return json_text({"id": comparison.id, **comparison.to_json()})
    if format not in get_args(ReportFormat):
        hint = suggestion(format, get_args(ReportFormat))
        raise InvalidInput(f"{quoted(format)} is not a report format", hint=hint)
    page = Page(width, color)
    if isinstance(comparison, Selection):
        if format not in ("text", "markdown"):
            raise InvalidInput(f"a selection has no {format} form", hint="Use markdown or json.")
        is_text = format == "text"
        return selection_text(comparison, page, full) if is_text else selection_markdown(comparison)
    if format == "html":
        from scopestore.reports.html.comparison import ComparisonPage
        from scopestore.workflows.compare.reviewing import ReviewedComparison

        return ComparisonPage(ReviewedComparison(comparison, store)).as_file()
    view = view_of(comparison)
    if format == "junit":
        from scopestore.reports.comparison.junit import junit_report

        return junit_report(view)
    if isinstance(view, RunView):
        return terminal_report(view, page, full) if format == "text" else markdown_report(view)
    return tree_text(view, page, full) if format == "text" else tree_markdown(view)


def view_of(comparison: Comparison) -> RunView | TreeView:
    if isinstance(comparison, RunComparison):
        return RunView(comparison)
    if isinstance(comparison, AssessmentComparison):
        return TreeView(comparison)
    raise InvalidInput(
        f"the method {quoted(comparison.method)} is unknown here",
        hint="Upgrade scopestore, or use --format json.",
    )

"""A comparison as terminal text, Markdown or JSON."""

from typing import Literal

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports.comparison.markdown import markdown_report
from scopestore.reports.comparison.terminal import terminal_report
from scopestore.reports.comparison.tree_layouts import tree_markdown, tree_text
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.comparison.view import View
from scopestore.reports.page import Page
from scopestore.reports.text import json_text


def render(
    comparison: Comparison,
    format: Literal["text", "markdown", "json"] = "text",
    *,
    width: int = 80,
    color: bool = False,
    full: bool = False,
) -> str:
    """Report a comparison. `width`, `color` and `full` (every slice and case) apply to text."""
    page = Page(width, color)
    if isinstance(comparison, RunComparison) and format in ("text", "markdown"):
        runs = View(comparison)
        return terminal_report(runs, page, full) if format == "text" else markdown_report(runs)
    if isinstance(comparison, AssessmentComparison) and format in ("text", "markdown"):
        trees = TreeView(comparison)
        return tree_text(trees, page, full) if format == "text" else tree_markdown(trees)
    if format == "json":
        return json_text({"id": comparison.id, **comparison.to_json()})
    hint = suggestion(format, ("text", "markdown", "json"))
    raise InvalidInput(f"{quoted(format)} is not a report format", hint=hint)

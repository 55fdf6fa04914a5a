"""A comparison as terminal text, Markdown or JSON."""

from typing import Literal

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.comparison import Comparison
from scopestore.reports.comparison.markdown import markdown_report
from scopestore.reports.comparison.terminal import terminal_report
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
    if format == "text":
        return terminal_report(View(comparison), Page(width, color), full)
    if format == "markdown":
        return markdown_report(View(comparison))
    if format == "json":
        return json_text({"id": comparison.id, **comparison.to_json()})
    hint = suggestion(format, ("text", "markdown", "json"))
    raise InvalidInput(f"{quoted(format)} is not a report format", hint=hint)

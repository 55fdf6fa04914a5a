"""Report a comparison or a selection in the format that is asked for."""

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.comparison import Comparison
from scopestore.records.rankings import Ranking
from scopestore.records.selections import Selection
from scopestore.reports.comparison.json_form import json_report
from scopestore.reports.formats import WRITERS, ReportSettings, load_writer
from scopestore.reports.page import Page
from scopestore.reports.selection import selection_markdown, selection_text
from scopestore.store import StoreLike, as_optional_store


def render(
    comparison: Comparison | Selection | Ranking,
    format: str = "text",
    *,
    width: int = 80,
    color: bool = False,
    full: bool = False,
    store: StoreLike | None = None,
) -> str:
    """Return the report of a comparison or a selection.

    Args:
        comparison: What `compare` or `gate` returned, or such a record from a store.
        format: "text", "json", "markdown", "html" or "junit". A selection has the first three.
        width: The number of columns that text is fitted to.
        color: Whether text has terminal colours.
        full: Whether text lists everything. By default long lists are cut short.
        store: A store or its path, from which HTML reads the cases and trees that it shows.

    Raises:
        InvalidInput: The format is unknown, or is not one that a selection has. Also when this
            version does not know the comparison's method, unless the format is "json".
    """
    if format not in WRITERS:
        hint = suggestion(format, WRITERS)
        raise InvalidInput(f"{quoted(format)} is not a report format", hint=hint)
    settings = ReportSettings(width, color, full, as_optional_store(store))
    if isinstance(comparison, Ranking):
        return _ranking_report(comparison, format, settings)
    if isinstance(comparison, Selection):
        return _selection_report(comparison, format, settings)
    return load_writer(format)(comparison, settings)


def _selection_report(selection: Selection, format: str, settings: ReportSettings) -> str:
    if format == "text":
        return selection_text(selection, Page(settings.width, settings.color), settings.full)
    if format == "markdown":
        return selection_markdown(selection)
    if format == "json":
        return json_report(selection, settings)
    raise InvalidInput(f"a selection has no {format} form", hint="Use markdown or json.")


def _ranking_report(ranking: Ranking, format: str, settings: ReportSettings) -> str:
    from scopestore.reports.html.ranking import ranking_html
    from scopestore.reports.ranking import ranking_markdown, ranking_text
    from scopestore.reports.text import json_text

    if format == "text":
        return ranking_text(ranking, Page(settings.width, settings.color))
    if format == "markdown":
        return ranking_markdown(ranking)
    if format == "html":
        return ranking_html(ranking)
    return json_text(ranking.to_json())

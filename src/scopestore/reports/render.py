"""Report any result in the format that is asked for."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.records.base import Record
from scopestore.records.results import Result, identified_json
from scopestore.reports.formats import WRITERS, ReportSettings, load_writer
from scopestore.reports.page import Page
from scopestore.reports.text import json_text
from scopestore.store import StoreLike, as_optional_store

# Each class of result, by name so that none is imported, with its writers in this package.
# JSON needs none: it is the result's own `to_json`. A writer takes the result, and then whichever
# of `page`, `full` and `settings` it names.
LAYOUTS: Mapping[str, Mapping[str, str]] = {
    "Assessed": {"text": "assessed:assessed_text", "markdown": "assessed:assessed_markdown"},
    "Audit": {"text": "checks:audit_text"},
    "Blame": {"text": "blame:blame_text"},
    "CaseHistory": {"text": "why:case_history_text"},
    "CasePair": {"text": "case:case_text", "markdown": "case:case_markdown"},
    "Checked": {
        "text": "ci:checked_text",
        "markdown": "ci:checked_markdown",
        "junit": "ci:checked_junit",
    },
    "Comparison": WRITERS,
    "DatasetExport": {"text": "datasets:dataset_text"},
    "Description": {"text": "record:record_text"},
    "Flakiness": {"text": "flaky:flaky_text"},
    "MoveHistory": {"text": "why:why_text"},
    "Pruning": {"text": "upkeep:pruning_text"},
    "Ranking": {
        "text": "ranking:ranking_text",
        "markdown": "ranking:ranking_markdown",
        "html": "html.ranking:ranking_html",
    },
    "Record": {"text": "any_record:any_record_text"},
    "ResultTable": {"text": "result_table:table_text"},
    "Retrieved": {"text": "retrieval:whole_text", "markdown": "retrieval:whole_markdown"},
    "ScoreHistory": {"text": "history:score_history_text"},
    "Selection": {"text": "selection:selection_text", "markdown": "selection:selection_markdown"},
    "Slide": {"text": "slide:slide_text"},
    "Standing": {"text": "record:standing_text"},
    "TextMatches": {"text": "upkeep:matches_text"},
    "Trace": {"text": "trace:trace_text", "mermaid": "lineage:lineage_mermaid"},
    "Transfer": {"text": "transfer:transfer_text"},
    "UnfinishedRecording": {"text": "recordings:recording_text"},
    "Verification": {"text": "checks:verification_text"},
}


def render(
    comparison: Result | Record,
    format: str = "text",
    *,
    width: int = 80,
    color: bool = False,
    full: bool = False,
    store: StoreLike | None = None,
) -> str:
    """Return the report of a result, as its command prints it.

    Args:
        comparison: What `compare`, `show`, `audit` or any other function returned, or a record.
        format: "text" or "json". A comparison also has "markdown", "html" and "junit", and other
            results have the formats that their commands have.
        width: The number of columns that text is fitted to.
        color: Whether text has terminal colours.
        full: Whether text lists everything. By default long lists are cut short.
        store: A store or its path, from which HTML reads the cases and trees that it shows.

    Raises:
        InvalidInput: It is not a result, or has no such format. Also when this version does not
            know a comparison's method, unless the format is "json".
    """
    result = comparison  # Callers may give it by that keyword.
    writers = _writers_of(result)
    if format == "json":
        return json_text(
            identified_json(result) if isinstance(result, Record) else result.to_json()
        )
    if format not in writers:
        raise _no_such_format(result, format, writers)
    settings = ReportSettings(width, color, full, as_optional_store(store))
    return _write(load_writer(writers[format]), result, settings)


def _writers_of(result: object) -> Mapping[str, str]:
    for cls in type(result).__mro__:
        if cls.__name__ in LAYOUTS and cls.__module__.startswith("scopestore."):
            return LAYOUTS[cls.__name__]
    hint = "Give what a function of scopestore returned. For a ref, that is `show(ref)`."
    raise InvalidInput(f"{quoted(result)} is not a result that has a report", hint=hint)


def _no_such_format(result: object, format: str, writers: Mapping[str, str]) -> InvalidInput:
    own = dict.fromkeys([*writers, "json"])
    if not any(format in others for others in LAYOUTS.values()):
        return InvalidInput(
            f"{quoted(format)} is not a report format", hint=suggestion(str(format), own)
        )
    problem = f"this {type(result).__name__} has no {format} form"
    return InvalidInput(problem, hint=f"Use {' or '.join(own)}.")


def _write(writer: Callable[..., str], result: Any, settings: ReportSettings) -> str:
    offered = {
        "page": Page(settings.width, settings.color),
        "full": settings.full,
        "settings": settings,
    }
    wanted = inspect.signature(writer).parameters
    return writer(result, **{name: offered[name] for name in offered if name in wanted})

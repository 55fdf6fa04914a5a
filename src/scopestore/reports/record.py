"""One record as `show` and `import` describe it."""

from collections.abc import Iterator

import attrs

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation, counted
from scopestore.measures.summary import MeasureSummary, Summary
from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.base import Document, Record, kind_of
from scopestore.records.comparison import Comparison
from scopestore.records.history import Receipt
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RELATIONS_TO_CASES
from scopestore.records.selections import Selection
from scopestore.records.totals import totals_of
from scopestore.reports.assessment import assessment_facts, outline
from scopestore.reports.attachments import attached_facts, file_text
from scopestore.reports.columns import describe_columns, directions, origin
from scopestore.reports.measures import disagreements_text, measures_text
from scopestore.reports.page import Page
from scopestore.reports.render import render
from scopestore.reports.selection import selection_text
from scopestore.reports.text import (
    brief,
    clipped,
    dirty_mark,
    json_text,
    local_time,
    provenance_mark,
    shortened,
    who,
)
from scopestore.workflows.baselines.description import Description
from scopestore.workflows.baselines.standing import Event, Standing

_LABEL_WIDTH = 11
_MOST_LINES = 40
_MOST_EVENTS = 6
_HEADER_LABELS = {
    "host": "Host",
    "dataset": "Dataset",
    "config": "Config",
    "code": "Code",
    "recorded_at": "Recorded",
    "cost_unit": "Cost unit",
    "reported": "Reported",
}


def record_text(description: Description, page: Page, full: bool) -> str:
    page.line(kind_of(description.schema) or "record", "bold")
    page.line(description.id)
    for label, fact in facts(description, full):
        page.paragraph(fact, label=label.ljust(_LABEL_WIDTH))
    if description.standing:
        _standing(
            page,
            description.standing,
            full,
            of_challenger=isinstance(description.record, Comparison),
        )
    page.gap()
    if isinstance(description.record, Comparison):
        return (
            f"{page}\n\n{render(description.record, width=page.width, color=page.color, full=full)}"
        )
    if isinstance(description.record, Selection):
        return selection_text(description.record, page, full)
    if description.evidence and description.summary and description.breakdown:
        measures_text(page, description.evidence, description.summary, description.breakdown, full)
    if description.disagreements is not None:
        disagreements_text(page, description.disagreements)
    if isinstance(description.record, Assessment):
        outline(page, description.record, full)
    elif description.record:
        _content(page, description.record, full)
    return str(page)


def mean_text(measure: MeasureSummary) -> str:
    return Notation.fitting(measure.mean, percent=measure.pass_fail).value(measure.mean)


def standing_text(standing: Standing, page: Page, full: bool) -> str:
    _standing(page, standing, full, of_challenger=False)
    return str(page) or "It has no standing: it is not evidence, and was never judged."


def event_text(event: Event) -> str:
    remarks = [who(event.by, agent=event.agent), short_id(event.id)]
    if not event.live:
        remarks.append("superseded")
    text = f"{event.what} ({', '.join(remarks)})"
    if event.notes:
        text += f": {event.notes}"
    return text


def facts(description: Description, full: bool = False) -> Iterator[tuple[str, str]]:
    """Yield the labelled facts about a record that come before its standing."""
    yield from identity_facts(description)
    if isinstance(description.record, Attachment):
        yield "Save it", f"scopestore get {short_id(description.id)} -o FILE"
    yield from attached_facts(description.attachments, full)


def identity_facts(description: Description) -> Iterator[tuple[str, str]]:
    """Yield what a record is, where it came from, and what has become of it."""
    if description.baselines:
        yield "Baseline", ", ".join(description.baselines)
    if description.stored_at:
        yield "Stored", local_time(description.stored_at) + _origin(description.receipt)
    if description.evidence and description.summary:
        yield from _run_facts(description.evidence, description.summary)
    for note in description.notes:
        yield "Note", note
    for seed in description.seeds:
        yield "Known bad", f"{seed.name}: {seed.explanation}"
    if isinstance(description.record, Assessment):
        yield from assessment_facts(description.record)
    if isinstance(description.record, Attachment):
        yield "File", file_text(description.record.name, description.record.size)
    if gone := description.redaction:
        label = "Redacted" if description.state == "redacted" else "To redact"
        yield label, f"{local_time(gone.time)} by {who(gone.by)}: {gone.reason}"
    if description.state == "remote":
        yield "Body", "left on the remote; `scopestore pull` brings it"
    if description.state == "pruned":
        yield "Body", "pruned; `scopestore pull`, or importing its file again, brings it back"


def _standing(page: Page, standing: Standing, full: bool, *, of_challenger: bool) -> None:
    """Write a record's standing, and the events that led to it."""
    if standing.word:
        text: str = standing.word
        if of_challenger:
            text += " (the challenger's)"
        if standing.partial:
            text += ", as far as a shallow pull shows"
        page.paragraph(text, label="Standing".ljust(_LABEL_WIDTH))
    margin = " " * _LABEL_WIDTH
    events = standing.events if full else standing.events[-_MOST_EVENTS:]
    if hidden := len(standing.events) - len(events):
        page.line(f"{margin}{hidden:,} earlier events (--full)", "dim")
    for event in events:
        text = event_text(event) if full else clipped(event_text(event), 400)
        page.prose(text, "" if event.live else "dim", label=f"{margin}{local_time(event.at)}  ")


def _origin(receipt: Receipt | None) -> str:
    if receipt is None:
        return ""
    text = ""
    if files := ", ".join(shortened(file, 60) for file in receipt.files or ()):
        text += f" from {clipped(files, 200)}"
    if receipt.by:
        text += f" by {who(receipt.by)}"
    if receipt.code and receipt.code.commit:
        text += f" at commit {receipt.code.commit[:10]}{dirty_mark(receipt.code.dirty)}"
    if receipt.ci_job:
        text += f" in {receipt.ci_job}"
    return text


def _run_facts(run_set: RunSet, summary: Summary) -> Iterator[tuple[str, str]]:
    run = run_set.runs[0]
    traits = [counted(summary.cases, "case"), counted(summary.repeats, "repeat")]
    if summary.failed:
        traits.append(f"{summary.failed:,} errored")
    traits += filter(None, [run.traits()["kind"], provenance_mark(run.traits()["provenance"])])
    if all(repeat.deterministic for repeat in run_set.runs):
        traits.append("deterministic")
    if any(repeat.partial for repeat in run_set.runs):
        traits.append("partial")
    yield "Holds", ", ".join(traits)
    totals = totals_of(run)
    other = {name: value for name, value in (run.reported or {}).items() if name not in totals}
    header = attrs.evolve(run, cases=[], reported=other).to_json()
    if summary.repeats > 1:
        header.get("host", {}).pop("run", None)
    for field, label in _HEADER_LABELS.items():
        if header.get(field):
            yield label, clipped(brief(header[field]), 400)
    if run_set.columns:
        yield "Columns", describe_columns(run_set.columns, directions(run_set))
    if origin(run.source):
        yield "Read", origin(run.source)
    if links := _own_links(run_set):
        yield "Links", clipped(links, 400)


def _own_links(run_set: RunSet) -> str:
    """Return the links that a user gave the runs, as `prompt=4be1c07a11 parent=364b01222d`."""
    pairs = (
        f"{relation}={short_id(target)}"
        for run in run_set.runs
        for relation, ids in (run.links or {}).items()
        if relation not in RELATIONS_TO_CASES
        for target in ids
    )
    return " ".join(dict.fromkeys(pairs))


def _content(page: Page, record: Record, full: bool) -> None:
    for relation, ids in (record.links or {}).items():
        page.line(f"{relation}:")
        for target in ids:
            page.line(f"  {target}")
    page.gap()
    lines = _content_lines(record)
    shown = lines if full else lines[:_MOST_LINES]
    for line in shown:
        page.line(line if full else clipped(line, 2 * page.width))
    if len(shown) < len(lines):
        page.line(f"and {len(lines) - len(shown):,} more lines (--full)", "dim")


def _content_lines(record: Record) -> list[str]:
    if isinstance(record, Attachment):
        return (record.text or "").expandtabs().splitlines()
    fields = {
        key: value for key, value in record.to_json().items() if key not in ("schema", "links")
    }
    return json_text(record.content if isinstance(record, Document) else fields).split("\n")

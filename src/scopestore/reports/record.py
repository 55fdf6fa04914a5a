"""One record as `show` and `import` describe it."""

from collections.abc import Iterator
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation, counted
from scopestore.measures.summary import MeasureSummary, Summary
from scopestore.records.assessments import Assessment
from scopestore.records.base import Document, Record, kind_of, set_fields
from scopestore.records.comparison import Comparison
from scopestore.records.history import Receipt, timestamp
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.records.totals import totals_by_file, totals_of
from scopestore.reports.assessment import assessment_facts, outline
from scopestore.reports.columns import describe_columns, directions, origin
from scopestore.reports.measures import disagreements_text, measures_json, measures_text
from scopestore.reports.page import Page
from scopestore.reports.render import render
from scopestore.reports.selection import selection_text
from scopestore.reports.text import brief, clipped, json_text, local_time, who
from scopestore.workflows.baselines.standing import Event, Standing
from scopestore.workflows.query.showing import Description

_LABEL_WIDTH = 11
_MOST_LINES = 40
_MOST_EVENTS = 6


def record_json(shown: Description, *, with_record: bool = True) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": shown.id,
        "schema": shown.schema,
        "stored_at": shown.stored_at and timestamp(shown.stored_at),
        "baselines": list(shown.baselines),
        "receipt": shown.receipt and shown.receipt.to_json(),
        "state": shown.state,
    }
    if shown.standing:
        fields |= standing_json(shown.standing)
        fields["redaction"] = shown.redaction and shown.redaction.to_json()
    if shown.evidence and shown.summary:
        fields |= {"dimensions": shown.evidence.runs[0].dimensions(), **attrs.asdict(shown.summary)}
        fields["partial"] = any(run.partial for run in shown.evidence.runs)
        fields["reported"] = {
            name: list(map(set_fields, totals))
            for name, totals in totals_by_file(shown.evidence.runs).items()
        }
        fields |= shown.evidence.runs[0].traits()
        fields |= measures_json(shown.evidence) if with_record else {}
    if shown.disagreements is not None:
        fields["reproducible"] = not shown.disagreements
        fields["disagreements"] = list(map(attrs.asdict, shown.disagreements))
    if isinstance(shown.record, Assessment):
        missing = shown.record.missing_identity
        fields |= {"bound": not missing, "missing_identity": missing, "dirty": shown.record.dirty}
        fields["known_bad"] = [seed.name for seed in shown.seeds]
    if shown.record and with_record:
        fields["record"] = shown.record.to_json()
    return fields


def record_text(shown: Description, page: Page, full: bool) -> str:
    page.line(kind_of(shown.schema) or "record", "bold")
    page.line(shown.id)
    for label, fact in facts(shown):
        page.paragraph(fact, label=label.ljust(_LABEL_WIDTH))
    events = shown.standing.events if shown.standing else []
    if not full and len(events) > _MOST_EVENTS:
        page.line(
            f"{'':<{_LABEL_WIDTH}}{len(events) - _MOST_EVENTS:,} earlier events (--full)", "dim"
        )
    for event in events if full else events[-_MOST_EVENTS:]:
        label = f"{'':<{_LABEL_WIDTH}}{local_time(event.at)}  "
        text = event_text(event)
        page.paragraph(
            text if full else clipped(text, 400), "" if event.live else "dim", label=label
        )
    page.gap()
    if isinstance(shown.record, Comparison):
        return f"{page}\n\n{render(shown.record, width=page.width, color=page.color, full=full)}"
    if isinstance(shown.record, Selection):
        return selection_text(shown.record, page, full)
    if shown.evidence and shown.summary:
        measures_text(page, shown.evidence, shown.summary, full)
    if shown.disagreements is not None:
        disagreements_text(page, shown.disagreements)
    if isinstance(shown.record, Assessment):
        outline(page, shown.record, full)
    elif shown.record:
        _content(page, shown.record, full)
    return str(page)


def mean_text(measure: MeasureSummary) -> str:
    return Notation.fitting(measure.mean, percent=measure.pass_fail).value(measure.mean)


def standing_json(standing: Standing) -> dict[str, Any]:
    events = [attrs.asdict(event) | {"at": timestamp(event.at)} for event in standing.events]
    doubt = {"standing_is_partial": True} if standing.partial else {}
    return {"standing": standing.word, "unsettled": standing.unsettled, "events": events, **doubt}


def event_text(event: Event) -> str:
    origin = ", ".join(
        filter(
            None,
            [who(event.by, agent=event.agent), short_id(event.id), "superseded" * (not event.live)],
        )
    )
    return f"{event.what} ({origin})" + f": {event.notes}" * bool(event.notes)


def facts(shown: Description) -> Iterator[tuple[str, str]]:
    if shown.baselines:
        yield "Baseline", ", ".join(shown.baselines)
    if shown.stored_at:
        yield "Stored", local_time(shown.stored_at) + _origin(shown.receipt)
    if shown.evidence and shown.summary:
        yield from _run_facts(shown.evidence, shown.summary)
    for seed in shown.seeds:
        yield "Known bad", f"{seed.name}: {seed.explanation}"
    if isinstance(shown.record, Assessment):
        yield from assessment_facts(shown.record)
    if gone := shown.redaction:
        label = "Redacted" if shown.state == "redacted" else "To redact"
        yield label, f"{local_time(gone.time)} by {who(gone.by)}: {gone.reason}"
    if shown.state == "remote":
        yield "Body", "left on the remote; `scopestore pull` brings it"
    if shown.standing and shown.standing.word:
        whose = " (the challenger's)" * isinstance(shown.record, Comparison)
        doubt = ", as far as a shallow pull shows" * shown.standing.partial
        yield "Standing", shown.standing.word + whose + doubt


def _origin(receipt: Receipt | None) -> str:
    if receipt is None:
        return ""
    code = receipt.code
    parts = {
        "from": clipped(", ".join(receipt.files or ()), 200),
        "by": receipt.by and who(receipt.by),
        "at commit": code and code.commit and code.commit[:10] + " (dirty)" * bool(code.dirty),
        "in": receipt.ci_job,
    }
    return "".join(f" {word} {value}" for word, value in parts.items() if value)


def _run_facts(evidence: RunSet, summary: Summary) -> Iterator[tuple[str, str]]:
    run = evidence.runs[0]
    traits = [
        counted(summary.cases, "case"),
        counted(summary.repeats, "repeat"),
        *[f"{summary.failed:,} errored"] * bool(summary.failed),
        *run.traits().values(),
        *["deterministic"] * all(repeat.deterministic for repeat in evidence.runs),
        *["partial"] * any(repeat.partial for repeat in evidence.runs),
    ]
    yield "Holds", ", ".join(traits)
    totals = totals_of(run)
    other = {name: value for name, value in (run.reported or {}).items() if name not in totals}
    header = attrs.evolve(run, cases=[], reported=other).to_json()
    if summary.repeats > 1:
        header.get("host", {}).pop("run", None)
    for field in ("host", "dataset", "config", "code", "recorded_at", "cost_unit", "reported"):
        if header.get(field):
            yield (
                field.removesuffix("_at").replace("_", " ").capitalize(),
                clipped(brief(header[field]), 400),
            )
    if evidence.columns:
        yield "Columns", describe_columns(evidence.columns, directions(evidence))
    if origin(run.source):
        yield "Read", origin(run.source)


def _content(page: Page, record: Record, full: bool) -> None:
    for relation, ids in (record.links or {}).items():
        page.line(f"{relation}:")
        for target in ids:
            page.line(f"  {target}")
    page.gap()
    fields = {
        key: value for key, value in record.to_json().items() if key not in ("schema", "links")
    }
    lines = json_text(record.content if isinstance(record, Document) else fields).split("\n")
    for line in lines if full else lines[:_MOST_LINES]:
        page.line(line if full else clipped(line, 2 * page.width))
    if not full and len(lines) > _MOST_LINES:
        page.line(f"and {len(lines) - _MOST_LINES:,} more lines (--full)", "dim")

"""One record as `show` and `import` describe it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import attrs

from scopestore.measures.figures import Notation, counted
from scopestore.measures.summary import MeasureSummary, Summary
from scopestore.records.assessments import Assessment
from scopestore.records.base import Document, Record, kind_of, set_fields
from scopestore.records.comparison import Comparison
from scopestore.records.evidence import Evidence
from scopestore.records.history import Receipt, timestamp
from scopestore.records.totals import totals_by_file, totals_of
from scopestore.reports.assessment import assessment_facts, outline
from scopestore.reports.columns import describe_columns, directions, origin
from scopestore.reports.comparison import render
from scopestore.reports.page import Page, Row
from scopestore.reports.text import brief, clipped, json_text, local_time
from scopestore.workflows.showing import Shown

_LABEL_WIDTH = 11
_MOST_LINES = 40
_MOST_REPEATS = 10


def record_json(shown: Shown, *, with_record: bool = True) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": shown.id,
        "schema": shown.schema,
        "stored_at": shown.stored_at and timestamp(shown.stored_at),
        "baselines": list(shown.baselines),
        "receipt": shown.receipt and shown.receipt.to_json(),
    }
    if shown.evidence and shown.summary:
        fields |= {"dimensions": shown.evidence.runs[0].dimensions(), **attrs.asdict(shown.summary)}
        fields["partial"] = any(run.partial for run in shown.evidence.runs)
        fields["reported"] = {
            name: list(map(set_fields, totals))
            for name, totals in totals_by_file(shown.evidence.runs).items()
        }
    if isinstance(shown.record, Assessment):
        missing = shown.record.missing_identity
        fields |= {"bound": not missing, "missing_identity": missing, "dirty": shown.record.dirty}
        fields["known_bad"] = [seed.name for seed in shown.seeds]
    if shown.record and with_record:
        fields["record"] = shown.record.to_json()
    return fields


def record_text(shown: Shown, page: Page, full: bool) -> str:
    page.line(kind_of(shown.schema), "bold")
    page.line(shown.id)
    for label, fact in _facts(shown):
        page.paragraph(fact, label=label.ljust(_LABEL_WIDTH))
    page.gap()
    if isinstance(shown.record, Comparison):
        return f"{page}\n\n{render(shown.record, width=page.width, color=page.color, full=full)}"
    if shown.summary:
        _figures(page, shown.summary)
    if shown.evidence:
        _totals(page, shown.evidence, full)
    if isinstance(shown.record, Assessment):
        outline(page, shown.record, full)
    elif shown.record:
        _content(page, shown.record, full)
    return str(page)


def mean_text(measure: MeasureSummary) -> str:
    return _notation(measure).value(measure.mean)


def _facts(shown: Shown) -> Iterator[tuple[str, str]]:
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


def _origin(receipt: Receipt | None) -> str:
    if receipt is None:
        return ""
    code = receipt.code
    parts = {
        "from": clipped(", ".join(receipt.files or ()), 200),
        "by": receipt.by,
        "at commit": code and code.commit and code.commit[:10] + " (dirty)" * bool(code.dirty),
        "in": receipt.ci_job,
    }
    return "".join(f" {word} {value}" for word, value in parts.items() if value)


def _run_facts(evidence: Evidence, summary: Summary) -> Iterator[tuple[str, str]]:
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


def _figures(page: Page, summary: Summary) -> None:
    repeated = summary.repeats > 1
    rows = [Row(("", "cases", "mean", "better", "by repeat" * repeated), "dim")]
    for measure in (*summary.scores, *summary.resources):
        means = list(map(_notation(measure).value, measure.by_repeat[:_MOST_REPEATS]))
        by_repeat = " ".join(means + ["…"] * (summary.repeats > _MOST_REPEATS)) * repeated
        cells = (clipped(measure.name, 30), f"{measure.cases:,}", mean_text(measure))
        rows.append(Row((*cells, measure.better, by_repeat)))
    page.table(rows, "<>><<", flexible=4)
    for score in summary.scores:
        if score.pass_hat_k:
            page.gap()
            page.paragraph(f"The chance that k repeats of a case all pass, on {score.name}:")
            chances = (f"pass^{k} {chance:.1%}" for k, chance in score.pass_hat_k.items())
            page.paragraph("  ".join(chances), label="  ")


def _totals(page: Page, evidence: Evidence, full: bool) -> None:
    """The tool's own figures, under what it counted for them."""
    by_denominator = defaultdict(list)
    totals = list(totals_by_file(evidence.runs).items())
    for name, files in totals if full else totals[:_MOST_LINES]:
        values = " ".join(_total_text(total.value) for total in files[:_MOST_REPEATS])
        over = " or ".join(dict.fromkeys(filter(None, (total.over for total in files))))
        remark = "not a mean over cases" if files[0].not_a_mean else ""
        by_denominator[over].append(Row((f"  {name}", values, remark)))
    page.gap()
    for over, rows in by_denominator.items():
        page.paragraph(f"As reported{over and f' ({over})'}:", "dim")
        page.table(rows, "<><", headed=False)
    if not full and len(totals) > _MOST_LINES:
        page.line(f"and {len(totals) - _MOST_LINES:,} more (--full)", "dim")


def _total_text(value: float) -> str:
    return (
        f"{value:,.0f}"
        if value == int(value)
        else f"{value:,.4f}"
        if abs(value) >= 0.01
        else f"{value:.4g}"
    )


def _notation(measure: MeasureSummary) -> Notation:
    return Notation.fitting(measure.mean, percent=measure.pass_fail)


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

"""Comparisons, rankings and runs as a notebook shows them: small, with no script and no style."""

from collections.abc import Iterable
from typing import Any

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.rankings import Ranking
from scopestore.records.result_tables import html_table, html_text
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports import ranking
from scopestore.reports.comparison.frame import headline, warnings
from scopestore.reports.comparison.view import Line, RunView
from scopestore.reports.text import brief, clipped, estimate_mark
from scopestore.workflows.loading.run_figures import known_figures

_MOST_ROWS = 15
_MOST_SENTENCES = 6
_MOST_CASES = 10
_LONGEST_SENTENCE = 400


def comparison_html(result: Comparison) -> str:
    """Return the verdict, its reasons and its figures."""
    title = headline(result, alone=not result.linked("baseline"))
    sentences = [*result.reasons, *(f"Warning: {warning}" for warning in warnings(result))]
    parts = [f"<p><strong>{html_text(title)}</strong></p>", _bullets(sentences)]
    if isinstance(result, RunComparison):
        parts += _run_grounds(RunView(result))
    elif isinstance(result, AssessmentComparison):
        parts.append(_tree_measures(result))
    parts.append(_paragraph(f"comparison {short_id(result.id)}"))
    return f"<div>{''.join(parts)}</div>"


def ranking_summary_html(result: Ranking) -> str:
    """Return who may be best, and each system's ranks and figures."""
    rows = ranking.rank_rows(result)
    shown = ranking.shown_columns(rows)
    header = ("rank", "", *(ranking.headings(result)[column] for column in shown), "")
    cells = [(r.rank, r.system.name, *(r.figures[n] for n in shown), r.remark) for r in rows]
    parts = [
        f"<p><strong>{html_text(ranking.headline(result))}</strong></p>",
        _table(header, cells),
        _bullets([*(f"Warning: {warning}" for warning in result.warnings), *ranking.notes(result)]),
    ]
    return f"<div>{''.join(parts)}</div>"


def run_html(run: Run) -> str:
    return runs_html(RunSet(run.id, [run]))


def runs_html(evidence: RunSet) -> str:
    """Return the size, configuration and figures of a run, or of repeats."""
    run, repeats = evidence.runs[0], len(evidence.runs)
    title = "Run" if repeats == 1 else counted(repeats, "repeat")
    size = counted(len(run.cases), "case")
    if any(run.partial for run in evidence.runs):
        size += ", partial"
    rows = []
    for name, metric in known_figures(evidence).items():
        value = Notation.fitting(metric.value, percent=metric.percent).value(metric.value)
        rows.append((estimate_mark(metric.estimated) + name, value))
    parts = [
        f"<p><strong>{title} {short_id(evidence.id)}</strong>: {size}</p>",
        _paragraph(brief(run.dimensions())),
        _table(("figure", "value"), rows),
    ]
    return f"<div>{''.join(parts)}</div>"


def _run_grounds(view: RunView) -> list[str]:
    changed = [line for line in view.slices if line.word]
    header = ("", "old", "new", "change", "noise", "")
    parts = [_table(header, list(map(_cells, [*view.metrics, *changed])))]
    parts.append(_paragraph(f"Cases: {view.tally}."))
    for group in view.case_groups:
        if group.concerning:
            parts.append(_paragraph(f"{group.title}: {listed(group.ids, _MOST_CASES)}"))
    return parts


def _cells(line: Line) -> tuple[str, ...]:
    return line.label, line.old, line.new, line.change, line.noise, line.word


def _tree_measures(result: AssessmentComparison) -> str:
    rows = []
    for measure in result.measures:
        notation = Notation(percent=measure.is_share, places=1 if measure.is_share else 0)
        word = measure.change if measure.change in ("better", "worse") else ""
        rows.append(
            (
                measure.name,
                notation.value(measure.baseline),
                notation.value(measure.challenger),
                word,
            )
        )
    return _table(("", "old", "new", ""), rows)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    if not rows:
        return ""
    more = f"and {len(rows) - _MOST_ROWS:,} more" if len(rows) > _MOST_ROWS else ""
    return html_table(header, rows[:_MOST_ROWS]) + _paragraph(more)


def _bullets(sentences: Iterable[str]) -> str:
    shown = list(sentences)
    if len(shown) > _MOST_SENTENCES:
        shown[_MOST_SENTENCES:] = [f"and {len(shown) - _MOST_SENTENCES:,} more"]
    items = (f"<li>{html_text(clipped(text, _LONGEST_SENTENCE))}</li>" for text in shown)
    return f"<ul>{''.join(items)}</ul>"


def _paragraph(text: str) -> str:
    return f"<p>{html_text(clipped(text, _LONGEST_SENTENCE))}</p>" if text else ""

"""The figures of a run or repeat set, as `show` gives them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scopestore.measures.breakdown import Breakdown, Figure
from scopestore.measures.figures import Notation, counted
from scopestore.measures.reproducibility import Disagreement
from scopestore.measures.summary import Summary
from scopestore.records.run_sets import RunSet
from scopestore.records.totals import totals_by_file
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import ESTIMATE_NOTE, clipped, estimate_mark, provenance_mark

_MOST_LINES = 40
_MOST_REPEATS = 10
_MOST_SLICES = 12


def measures_text(
    page: Page, run_set: RunSet, summary: Summary, figures: Breakdown, full: bool
) -> None:
    repeated = summary.repeats > 1
    hidden = [] if full else figures.routine_rates
    whole = [figures.figure(name) for name in figures.names if name not in hidden]
    provenance = provenance_mark(run_set.runs[0].traits()["provenance"])
    _table(page, provenance, [(figure.name, figure) for figure in whole], repeated)
    for line in _footnotes(whole, repeated):
        page.paragraph(line, "dim")
    if repeated:
        page.gap()
        shown = whole if full else [f for f in whole if f.name in run_set.score_names]
        rows = [TableRow((f"  {clipped(f.name, 30)}", _by_run(f, full))) for f in shown]
        page.table([TableRow(("By repeat", ""), "dim"), *rows], "<<", flexible=0 if full else 1)
    _slices(page, figures, repeated, full)
    for score in summary.scores:
        if score.pass_hat_k:
            page.gap()
            page.paragraph(f"The chance that k repeats of a case all pass, on {score.name}:")
            chances = (f"pass^{k} {chance:.1%}" for k, chance in score.pass_hat_k.items())
            page.paragraph("  ".join(chances), label="  ")
    _totals(page, run_set, full)


def disagreements_text(page: Page, found: Sequence[Disagreement]) -> None:
    page.gap()
    if not found:
        page.line("Reproducible: the repeats agree on every outcome and score.", "bold green")
        return
    page.line(f"Not reproducible: the repeats differ on {counted(len(found), 'case')}.", "bold red")
    for case in found:
        said = (f"{name} {' '.join(map(_cell, values))}" for name, values in case.values.items())
        page.line(f"  {case.id}: {'; '.join(said)}")


def _cell(value: float | str | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, str):
        return value
    return f"{value:.9g}"


def _slices(page: Page, figures: Breakdown, repeated: bool, full: bool) -> None:
    if full:
        for part in figures.slices:
            page.gap()
            rows = [(name, figures.figure(name, part)) for name in figures.names_on(part)]
            _table(page, f"{part.label} ({len(part.rows):,})", rows, repeated)
    elif figures.slices and figures.names:
        page.gap()
        name = figures.names[0]
        parts = [part for part in figures.slices if name in figures.names_on(part)]
        shown = parts[:_MOST_SLICES]
        rows = [
            (f"{part.label} ({len(part.rows):,})", figures.figure(name, part)) for part in shown
        ]
        _table(page, f"{name} by slice", rows, repeated)
        hidden = len(parts) - len(shown)
        more = f" for these and {hidden:,} more" if hidden else ""
        page.line(f"--full has every measure{more}.", "dim")


def _table(page: Page, title: str, figures: Sequence[tuple[str, Figure]], repeated: bool) -> None:
    header = (title, "value", "95% interval", "run mean", "sd", "min", "max", "pooled")
    rows = [TableRow(header, "dim")]
    for label, figure in figures:
        over_runs = (figure.mean, figure.sd, figure.minimum, figure.maximum)
        cells = [
            _text(figure, value) if repeated and value is not None else "" for value in over_runs
        ]
        value, pooled = _text(figure, figure.value), _text(figure, figure.pooled)
        cells.append("" if pooled == value else pooled)
        rows.append(TableRow((label, value, _interval(figure), *cells)))
    page.table(rows, "<>>>>>>>")


def _interval(figure: Figure) -> str:
    """Write an interval with at most one percent sign: `41.2..58.8%`."""
    if figure.value is None or not figure.interval:
        return ""
    low, high = (_text(figure, end) for end in figure.interval)
    return f"{low.removesuffix('%')}..{high}"


def _footnotes(figures: Sequence[Figure], repeated: bool) -> Iterator[str]:
    for figure in figures:
        if figure.known == figure.rows or figure.over_known is None:
            continue
        value, known = _text(figure, figure.over_known), f"{figure.known:,} of {figure.rows:,}"
        if not repeated:
            yield f"{figure.name} is {value} over the {known} cases where it is known."
        elif figure.value is None:
            yield f"{figure.name} is {value} pooled over the {known} results where it is known."
        else:
            yield f"{figure.name} is known for {known} results, and each case weighs the same."
    if any(figure.estimated for figure in figures):
        yield ESTIMATE_NOTE


def _by_run(figure: Figure, full: bool) -> str:
    shown = figure.by_run if full else figure.by_run[:_MOST_REPEATS]
    text = " ".join(_text(figure, value) for value in shown)
    if len(shown) < len(figure.by_run):
        text += " …"
    return text


def _text(figure: Figure, value: float | None) -> str:
    notation = Notation.fitting(figure.over_known, percent=figure.percent)
    return estimate_mark(figure.estimated and value is not None) + notation.value(value)


def _totals(page: Page, run_set: RunSet, full: bool) -> None:
    """Write the totals that the tool itself reported, grouped by what it counted for them."""
    by_denominator = defaultdict(list)
    totals = list(totals_by_file(run_set.runs).items())
    shown = totals if full else totals[:_MOST_LINES]
    for name, files in shown:
        values = " ".join(_total_text(total.value) for total in files[:_MOST_REPEATS])
        over = " or ".join(dict.fromkeys(filter(None, (total.over for total in files))))
        remark = "not a mean over cases" if files[0].not_a_mean else ""
        by_denominator[over].append(TableRow((f"  {name}", values, remark)))
    page.gap()
    for over, rows in by_denominator.items():
        page.paragraph(f"As reported ({over}):" if over else "As reported:", "dim")
        page.table(rows, "<><", headed=False)
    if len(shown) < len(totals):
        page.line(f"and {len(totals) - len(shown):,} more (--full)", "dim")


def _total_text(value: float) -> str:
    if value == int(value):
        return f"{value:,.0f}"
    if abs(value) >= 0.01:
        return f"{value:,.4f}"
    return f"{value:.4g}"

"""A retrieval run, case by case and budget by budget."""

from collections.abc import Iterator, Mapping

from scopestore.canonical import short_id
from scopestore.measures.budgets import BudgetStep
from scopestore.measures.figures import counted, listed
from scopestore.measures.retrieval import CaseResult
from scopestore.reports import markup
from scopestore.reports.page import Page, TableRow
from scopestore.reports.render import render
from scopestore.reports.text import clipped
from scopestore.workflows.compare.retrieval_summary import (
    MEASURES,
    SCORE,
    is_sweep,
    means_in_words,
    result_id,
    shown_means,
    warnings_of,
)
from scopestore.workflows.compare.retrieval_summary import retrieval_json as retrieval_json
from scopestore.workflows.retrieval import Retrieved

_MOST_CASES, _MOST_TRIMS = 25, 3


def whole_text(result: Retrieved, page: Page, full: bool) -> str:
    """Return the run's report, and then its comparison's."""
    text = retrieval_text(result, page, full)
    if result.comparison is None:
        return text
    return f"{text}\n\n{render(result.comparison, width=page.width, color=page.color, full=full)}"


def whole_markdown(result: Retrieved, full: bool) -> str:
    """Return the comparison's report under the run's alerts, or with none, the run's report."""
    if result.comparison is None:
        return retrieval_markdown(result)
    report = render(result.comparison, "markdown", full=full)
    return "\n".join(filter(None, [markdown_alerts(result), report]))


def retrieval_text(result: Retrieved, page: Page, full: bool) -> str:
    page.paragraph(_headline(result), "bold")
    if result.case_failure:
        page.paragraph(result.case_failure, "red")
    if full or not (result.comparison or is_sweep(result)):
        _case_table(result, page, full)
    _faults(result, page, full)
    for title, lines in _budgets(result, None if full else _MOST_TRIMS):
        page.gap()
        page.paragraph(title)
        for line in lines:
            page.paragraph(line, label="  ")
    page.gap()
    for warning in warnings_of(result):
        page.paragraph(warning, "yellow", label="Warning  ")
    page.line(f"Run      {short_id(result.id)}, measured", "dim")
    return str(page)


def retrieval_markdown(result: Retrieved) -> str:
    failing = [case for case in result.results if not case.passed]

    def blocks(most: int) -> Iterator[str]:
        yield f"### {_headline(result)}\n"
        if alerts := markdown_alerts(result):
            yield alerts
        for case in failing[:most]:
            yield f"- {markup.code(result_id(result, case))}: {markup.text(_why(case))}"
        yield markup.more(len(failing) - most)
        for title, lines in list(_budgets(result, _MOST_TRIMS))[:most]:
            yield from (f"**{title}**\n", *(f"- {markup.text(line)}" for line in lines), "")
        yield f"<sub>scopestore run {short_id(result.id)}, measured</sub>"

    return markup.fitted(blocks)


def markdown_alerts(result: Retrieved) -> str:
    """Return the run's failure and warnings, which a comparison's report does not have."""
    alerts = [f"> ⚠️ {markup.text(warning)}\n" for warning in warnings_of(result)]
    if result.case_failure:
        alerts.insert(0, f"> 🔴 {markup.text(result.case_failure)}\n")
    return "\n".join(alerts)


def _headline(result: Retrieved) -> str:
    cases = result.results
    errors = sum(case.error is not None for case in cases)
    noun = "result" if is_sweep(result) else "case"
    means = means_in_words(shown_means(result))
    text = f"{sum(case.passed for case in cases):,} of {counted(len(cases), noun)} pass"
    if errors:
        text += f", {errors:,} errored"
    if means:
        text += f"; mean {means}"
    return text


def _result_word(case: CaseResult) -> str:
    if case.passed:
        return "pass"
    return "error" if case.error else "fail"


def _case_table(result: Retrieved, page: Page, full: bool) -> None:
    cases = sorted(result.results, key=lambda case: case.passed)
    shown = cases if full else cases[:_MOST_CASES]
    rows = [TableRow(("", "", *MEASURES.values(), "required at"), "dim")]
    for case in shown:
        scores = (
            SCORE.value(case.scores[name]) if name in case.scores else "" for name in MEASURES
        )
        required = () if case.error else dict.fromkeys(case.case.required or ())
        ranks = " ".join(str(case.positions.get(item, "-")) for item in required)
        cells = (
            result_id(result, case),
            _result_word(case),
            *scores,
            ranks if full else clipped(ranks, 24),
        )
        rows.append(TableRow(cells, "" if case.passed else "red"))
    page.gap()
    page.table(rows, "<<>>><")
    if len(shown) < len(cases):
        page.line(f"and {len(cases) - len(shown):,} more (--full)", "dim")


def _faults(result: Retrieved, page: Page, full: bool) -> None:
    """Write why cases fail. A case that fails only at a tighter budget is left to `_budgets`."""
    widest = result.budgets[0].budget if result.budgets else None
    failing = [
        case
        for case in result.results
        if not case.passed and (full or case.error or widest in (None, case.case.budget))
    ]
    shown = failing if full else failing[: _MOST_CASES // 2]
    page.gap()
    for case in shown:
        why, *stderr = _why(case).split("\n")  # An error ends with what the command wrote.
        if not full:
            why = clipped(why, 300)
            stderr = [clipped(line, 200) for line in stderr[-2:]]
        page.paragraph(f"{result_id(result, case)}: {why}")
        for line in stderr:
            page.paragraph(line, "dim", label="  | ")
    if len(shown) < len(failing):
        page.line(f"and {len(failing) - len(shown):,} more (--full)", "dim")


def _why(case: CaseResult) -> str:
    return "; ".join(case.faults())


def _budgets(result: Retrieved, most: int | None) -> Iterator[tuple[str, list[str]]]:
    for step in result.budgets:
        cases = len(result.results) // len(result.budgets)
        title = f"Budget {step.budget:,}: {step.passed:,} of {cases:,} pass"
        if step.over_budget:
            title += f", {step.over_budget:,} over it"
        if step.errors:
            title += f", {step.errors:,} errored"
        yield f"{title}.", list(_trims(step, most, alone=not is_sweep(result)))


def _trims(step: BudgetStep, most: int | None, *, alone: bool) -> Iterator[str]:
    if step.trimmed is None:
        if alone:
            yield "Add a wider budget to see what this one trims."
    elif step.tested_nothing:
        yield "It trimmed nothing, and so tested nothing."
    elif step.trimmed:
        items = counted(sum(map(len, step.trimmed.values())), "item")
        tiers = listed([f"{n:,} in tier {tier}" for tier, n in step.trimmed_tiers.items()], 6)
        cases = counted(len(step.trimmed), "case")
        by_tier = f" ({tiers})" if tiers else ""
        yield f"It trims {items} from {cases}{by_tier}."
        yield from _by_case("trimmed first", step.trimmed, most, None if most is None else 1)
    yield from _by_case("required, and falls out", step.falls_out, most, most)


def _by_case(
    what: str, items: Mapping[str, list[str]], most: int | None, most_items: int | None
) -> Iterator[str]:
    shown = list(items.items())[:most]
    yield from (f"{case}, {what}: {listed(ids, most_items or len(ids))}" for case, ids in shown)
    if len(shown) < len(items):
        yield f"and {counted(len(items) - len(shown), 'more case')} (--full)"

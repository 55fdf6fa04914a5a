"""A retrieval run, case by case and budget by budget."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.importers.retrieval_runs import row_id
from scopestore.measures.budgets import BudgetStep
from scopestore.measures.figures import Notation, counted, listed, rounded
from scopestore.measures.retrieval import CaseResult
from scopestore.records.base import set_fields
from scopestore.reports import markup
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import clipped
from scopestore.workflows.retrieval import Retrieved

_SCORE = Notation(percent=False, places=3)
_MEASURES = {"recall": "recall", "reciprocal_rank": "RR", "ndcg": "nDCG"}
_MOST_CASES, _MOST_TRIMS = 25, 3


def retrieval_json(result: Retrieved) -> dict[str, Any]:
    run, comparison = result.runs[0], result.comparison
    passed = sum(case.passed for case in result.results)
    return {
        "id": result.id,
        "case_set": run.linked("case-set")[0],
        "code": set_fields(run.code) or None,
        "deterministic": run.deterministic,
        "repeats": len(result.runs),
        "passed": passed,
        "failed": len(result.results) - passed,
        "means": _means(result),
        "cases": [_case_json(case, _id(result, case)) for case in result.results],
        "budgets": [attrs.asdict(s) | {"tested_nothing": s.tested_nothing} for s in result.budgets],
        "warnings": list(_warnings(result)),
        "comparison": comparison and {"id": comparison.id, **comparison.to_json()},
    }


def retrieval_text(result: Retrieved, page: Page, full: bool) -> str:
    page.paragraph(_headline(result), "bold")
    if result.case_failure:
        page.paragraph(result.case_failure, "red")
    if full or not (result.comparison or _is_sweep(result)):
        _case_table(result, page, full)
    _faults(result, page, full)
    for title, lines in _budgets(result, None if full else _MOST_TRIMS):
        page.gap()
        page.paragraph(title)
        for line in lines:
            page.paragraph(line, label="  ")
    page.gap()
    for warning in _warnings(result):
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
            yield f"- {markup.code(_id(result, case))}: {markup.text(_why(case))}"
        yield markup.more(len(failing) - most)
        for title, lines in list(_budgets(result, _MOST_TRIMS))[:most]:
            yield from (f"**{title}**\n", *(f"- {markup.text(line)}" for line in lines), "")
        yield f"<sub>scopestore run {short_id(result.id)}, measured</sub>"

    return markup.fitted(blocks)


def markdown_alerts(result: Retrieved) -> str:
    """Return the run's failure and warnings, which a comparison's report does not have."""
    alerts = [f"> ⚠️ {markup.text(warning)}\n" for warning in _warnings(result)]
    if result.case_failure:
        alerts.insert(0, f"> 🔴 {markup.text(result.case_failure)}\n")
    return "\n".join(alerts)


def _is_sweep(result: Retrieved) -> bool:
    """Whether each case was run at several budgets."""
    return len(result.budgets) > 1


def _id(result: Retrieved, case: CaseResult) -> str:
    return row_id(case.case, swept=_is_sweep(result))


def _case_json(case: CaseResult, id: str) -> dict[str, Any]:
    own = attrs.asdict(case, filter=attrs.filters.exclude("case", "ranking"))
    return {
        "id": id,
        "passed": case.passed,
        "budget": case.case.budget,
        "over_budget": case.over_budget,
        **own,
        **{name: case.scores.get(name) for name in _MEASURES},
    }


def _means(result: Retrieved) -> dict[str, float]:
    return {name: result.means[name] for name in _MEASURES if name in result.means}


def _in_words(means: Mapping[str, float]) -> str:
    return ", ".join(f"{_MEASURES[name]} {_SCORE.value(mean)}" for name, mean in means.items())


def _headline(result: Retrieved) -> str:
    cases = result.results
    errors = sum(case.error is not None for case in cases)
    noun = "result" if _is_sweep(result) else "case"
    means = _in_words(_means(result))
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
    rows = [TableRow(("", "", *_MEASURES.values(), "required at"), "dim")]
    for case in shown:
        scores = (
            _SCORE.value(case.scores[name]) if name in case.scores else "" for name in _MEASURES
        )
        required = () if case.error else dict.fromkeys(case.case.required or ())
        ranks = " ".join(str(case.positions.get(item, "-")) for item in required)
        cells = (
            _id(result, case),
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
        page.paragraph(f"{_id(result, case)}: {why}")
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
        yield f"{title}.", list(_trims(step, most, alone=not _is_sweep(result)))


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


def _warnings(result: Retrieved) -> Iterator[str]:
    run = result.runs[0]
    if any(other.cases != run.cases for other in result.runs):
        yield "The repeats disagree, so the run is not deterministic."
    if run.code and run.code.dirty and not result.comparison:
        yield "The working tree is dirty, so no commit reproduces this run."
    budgeted = [case for case in result.results if case.case.budget is not None and case.ranking]
    if budgeted and all(case.tokens is None for case in budgeted):
        yield "No item carries tokens, so no budget was checked."
    yield from map(_inversion_warning, (step for step in result.budgets if step.inversions))
    with_errors = result.means_with_errors
    lifted = {
        name: with_errors[name]
        for name, mean in _means(result).items()
        if rounded(with_errors.get(name, mean)) < rounded(mean)
    }
    if lifted:
        yield (
            "Errors lift the means, which leave them out. "
            f"With each counted as 0: {_in_words(lifted)}."
        )


def _inversion_warning(step: BudgetStep) -> str:
    case, first = next(iter(step.inversions.items()))
    dropped, kept = (
        f"{clipped(item.id, 80)} (tier {item.tier})" for item in (first.dropped, first.kept)
    )
    return (
        f"Budget {step.budget:,} keeps a lower tier and drops a higher one in "
        f"{counted(len(step.inversions), 'case')}: {case} drops {dropped} and keeps {kept}."
    )

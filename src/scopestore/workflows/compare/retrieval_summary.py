"""What is said of a retrieval run in every format: its means and warnings, and its JSON form."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from scopestore.importers.retrieval_runs import row_id
from scopestore.measures.budgets import BudgetStep
from scopestore.measures.clipping import clipped
from scopestore.measures.figures import Notation, counted, rounded
from scopestore.measures.retrieval import CaseResult
from scopestore.records.base import set_fields
from scopestore.records.results import identified_json, plain

if TYPE_CHECKING:
    from scopestore.workflows.retrieval import Retrieved

SCORE = Notation(percent=False, places=3)
MEASURES = {"recall": "recall", "reciprocal_rank": "RR", "ndcg": "nDCG"}


def retrieval_json(result: "Retrieved") -> Any:
    """Return what `eval-retrieval --format json` prints."""
    run, comparison = result.runs[0], result.comparison
    passed = sum(case.passed for case in result.results)
    fields = {
        "id": result.id,
        "case_set": run.linked("case-set")[0],
        "code": set_fields(run.code) or None,
        "deterministic": run.deterministic,
        "repeats": len(result.runs),
        "passed": passed,
        "failed": len(result.results) - passed,
        "means": shown_means(result),
        "cases": [_case_json(case, result_id(result, case)) for case in result.results],
        "budgets": [attrs.asdict(s) | {"tested_nothing": s.tested_nothing} for s in result.budgets],
        "warnings": list(warnings_of(result)),
        "comparison": comparison and identified_json(comparison),
    }
    return plain(fields)


def is_sweep(result: "Retrieved") -> bool:
    """Whether each case was run at several budgets."""
    return len(result.budgets) > 1


def result_id(result: "Retrieved", case: CaseResult) -> str:
    return row_id(case.case, swept=is_sweep(result))


def _case_json(case: CaseResult, id: str) -> dict[str, Any]:
    own = attrs.asdict(case, filter=attrs.filters.exclude("case", "ranking"))
    return {
        "id": id,
        "passed": case.passed,
        "budget": case.case.budget,
        "over_budget": case.over_budget,
        **own,
        **{name: case.scores.get(name) for name in MEASURES},
    }


def shown_means(result: "Retrieved") -> dict[str, float]:
    return {name: result.means[name] for name in MEASURES if name in result.means}


def means_in_words(means: Mapping[str, float]) -> str:
    return ", ".join(f"{MEASURES[name]} {SCORE.value(mean)}" for name, mean in means.items())


def warnings_of(result: "Retrieved") -> Iterator[str]:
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
        for name, mean in shown_means(result).items()
        if rounded(with_errors.get(name, mean)) < rounded(mean)
    }
    if lifted:
        yield (
            "Errors lift the means, which leave them out. "
            f"With each counted as 0: {means_in_words(lifted)}."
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

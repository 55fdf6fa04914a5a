"""Many records, each with enough to recognise it by."""

from collections.abc import Callable, Iterable
from typing import Any

from scopestore.canonical import short_id
from scopestore.comparison.gate.wording import in_words
from scopestore.measures.figures import counted
from scopestore.records.assessments import Assessment
from scopestore.records.base import Document, Record, kind_of
from scopestore.records.comparison import Comparison
from scopestore.records.gates import Gate
from scopestore.records.history import BaselineMove, Outcome, Receipt, Redaction
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.retrieval import CaseSet
from scopestore.records.runs import CaseDetails
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports.assessment import maker
from scopestore.reports.page import Page
from scopestore.reports.record import mean_text, record_json
from scopestore.reports.selection import headline
from scopestore.reports.text import brief, clipped, local_time, who
from scopestore.store import Store
from scopestore.workflows.baselines.standing import outcome_in_words
from scopestore.workflows.query.showing import Description, describe, names_by_target

_SHORT_KINDS = {"regression-seed": "seed", "baseline-move": "move", "case-details": "details"}


def listing_json(records: Iterable[Description]) -> list[dict[str, Any]]:
    return [record_json(shown, with_record=False) | {"about": about(shown)} for shown in records]


def listing_text(records: Iterable[Description], page: Page) -> str:
    for shown in records:
        time = local_time(shown.stored_at) if shown.stored_at else ""
        names = "".join(f"[{name}] " for name in shown.baselines)
        kind = _SHORT_KINDS.get(kind_of(shown.schema), kind_of(shown.schema))
        label = f"{short_id(shown.id)}  {time}  {kind:<10}  "
        page.paragraph(names + about(shown), label=label)
    return str(page)


def describer(store: Store) -> Callable[[str], str]:
    """A function from an id to what `list` says about that record."""
    names = names_by_target(store)

    def in_brief(record_id: str) -> str:
        shown = describe(store, store.entry(record_id), names)
        return "".join(f"[{name}] " for name in shown.baselines) + about(shown)

    return in_brief


def about(shown: Description) -> str:
    if shown.state != "held":
        return "redacted" if shown.state == "redacted" else "left on the remote"
    if shown.evidence and shown.summary:
        summary, files = shown.summary, (shown.receipt and shown.receipt.files) or []
        dimensions = shown.evidence.runs[0].dimensions()
        parts = [
            *(clipped(name, 36) + f" +{len(files) - 1}" * (len(files) > 1) for name in files[:1]),
            *(f"{clipped(score.name, 30)} {mean_text(score)}" for score in summary.scores[:1]),
            counted(summary.cases, "case") + f" x {summary.repeats}" * (summary.repeats > 1),
            shown.evidence.runs[0].traits()["provenance"],
            clipped(brief({k.removeprefix("config."): v for k, v in dimensions.items()}), 76),
        ]
        return ", ".join(filter(None, parts))
    return _about_judging(shown) or _about_bookkeeping(shown.record)


def _about_judging(shown: Description) -> str | None:
    match shown.record:
        case Comparison() as result:
            ids = (
                short_id(id) for side in ("baseline", "challenger") for id in result.linked(side)
            )
            sides = (
                (result.baseline, result.challenger)
                if isinstance(result, AssessmentComparison)
                else ()
            )
            dirty = any(side and side.dirty for side in sides)
            return (
                f"{result.verdict}{', blocking' * result.blocking}: {' → '.join(ids)}"
                + " (dirty)" * dirty
            )
        case Assessment() as found:
            made = maker(found.engine, found.mode, found.missing_identity)
            dirty_target = " (dirty)" * ("target" in found.dirty)
            return f"{found.slug or 'no slug'}{dirty_target}, {made}" + ", known bad" * bool(
                shown.seeds
            )
        case Selection() as selection:
            return headline(selection)
        case Gate() as gate:
            return clipped("; ".join(in_words(rule) for _, _, rule in gate.rules()), 110)
        case Profile() as profile:
            return f"for {profile.target or 'any target'}"
        case RegressionSeed() as seed:
            return f"negative: {clipped(seed.pattern.capability, 60)}"
    return None


def _about_bookkeeping(record: Record | None) -> str:
    match record:
        case Outcome() as outcome:
            return (
                outcome_in_words(outcome)
                + f", by {who(outcome.by, agent=outcome.decider == 'agent')}"
            )
        case Redaction() as redaction:
            return f"of {short_id(redaction.subject)}: {clipped(redaction.reason, 60)}"
        case BaselineMove() as move:
            return f"{move.name} → {short_id(move.target)}"
        case Receipt() as receipt:
            return f"{receipt.action} of {short_id(receipt.linked('subject')[0])}"
        case CaseDetails(cases=cases) | CaseSet(cases=cases):
            return counted(len(cases), "case")
        case Document(content=content) if content not in (None, {}, ""):
            return clipped(brief(content), 76)
    return "-"

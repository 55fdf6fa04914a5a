"""A list of records, each with a short description to recognise it by."""

from collections.abc import Callable, Iterable
from typing import Any

from scopestore.canonical import short_id
from scopestore.comparison.gate.wording import in_words
from scopestore.measures.figures import counted
from scopestore.measures.summary import Summary
from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.base import Document, Record, kind_of
from scopestore.records.comparison import Comparison
from scopestore.records.gates import Gate
from scopestore.records.history import BaselineMove, Outcome, Receipt, Redaction
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.retrieval import CaseSet
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import CaseDetails, RepeatSet
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports.assessment import maker
from scopestore.reports.attachments import about_attachment
from scopestore.reports.history import naming
from scopestore.reports.page import Page
from scopestore.reports.record import mean_text
from scopestore.reports.selection import headline
from scopestore.reports.text import (
    brief,
    clipped,
    dirty_mark,
    local_time,
    named,
    provenance_mark,
    shortened,
    who,
)
from scopestore.store import Store
from scopestore.workflows.baselines.description import Description, describe, names_by_target
from scopestore.workflows.baselines.outcomes import outcome_in_words

_LONGEST_SETTINGS = 76
_TELLING = {"config.model": 0, "host": 2, "dataset": 3}
_SHORT_KINDS = {"regression-seed": "seed", "baseline-move": "move", "case-details": "details"}


def listing_json(descriptions: Iterable[Description]) -> list[dict[str, Any]]:
    return [
        description.brief_json() | {"about": about(description)} for description in descriptions
    ]


def listing_text(descriptions: Iterable[Description], page: Page) -> str:
    for description in descriptions:
        time = local_time(description.stored_at) if description.stored_at else ""
        names = "".join(f"[{name}] " for name in description.baselines)
        kind = _SHORT_KINDS.get(kind_of(description.schema), kind_of(description.schema))
        label = f"{short_id(description.id)}  {time}  {kind:<10}  "
        page.paragraph(names + about(description), label=label)
    return str(page)


def describer(store: Store) -> Callable[[str], str]:
    """Return a function from an id to what `list` says about that record."""
    names = names_by_target(store)

    def in_brief(record_id: str) -> str:
        description = describe(store, store.entry(record_id), names)
        return "".join(f"[{name}] " for name in description.baselines) + about(description)

    return in_brief


def about(description: Description) -> str:
    """Describe a record of any type in one line."""
    if description.state in ("redacted", "pruned"):
        return description.state
    if description.state != "held":
        return "left on the remote"
    if description.evidence and description.summary:
        return _about_runs(description.evidence, description.summary, description.receipt)
    return _about_judging(description) or _about_bookkeeping(description.record)


def _about_runs(run_set: RunSet, summary: Summary, receipt: Receipt | None) -> str:
    parts = []
    if receipt and receipt.files:
        first, *others = receipt.files
        first = shortened(f"{first}#{receipt.system}" if receipt.system else first, 48)
        parts.append(f"{first} +{len(others)}" if others else first)
    if summary.scores:
        score = summary.scores[0]
        parts.append(f"{clipped(score.name, 30)} {mean_text(score)}")
    size = counted(summary.cases, "case")
    if summary.repeats > 1:
        size += f" x {summary.repeats}"
    run = run_set.runs[0]
    # The model says the most, and the dataset the least, so that is what a cut takes away.
    dimensions = sorted(run.dimensions().items(), key=lambda d: _TELLING.get(d[0], 1))
    settings = brief({name.removeprefix("config."): value for name, value in dimensions})
    if len(settings) > _LONGEST_SETTINGS:
        settings = settings[: _LONGEST_SETTINGS - 1] + "…"
    parts += [size, provenance_mark(run.traits()["provenance"]), settings]
    return ", ".join(filter(None, parts))


def _about_comparison(result: Comparison) -> str:
    verdict = f"{result.verdict}, blocking" if result.blocking else result.verdict
    context = result.context
    labels = {"baseline": context.baseline_label, "challenger": context.challenger_label}
    names = (named(labels[side], id) for side in labels for id in result.linked(side))
    text = f"{verdict}: {' → '.join(names)}"
    if isinstance(result, AssessmentComparison):
        sides = (result.baseline, result.challenger)
        text += dirty_mark(any(side.dirty for side in sides if side))
    return text


def _about_judging(description: Description) -> str | None:
    match description.record:
        case Comparison() as result:
            return _about_comparison(result)
        case Assessment() as found:
            target = (found.slug or "no slug") + dirty_mark("target" in found.dirty)
            text = f"{target}, {maker(found.engine, found.mode, found.missing_identity)}"
            return f"{text}, known bad" if description.seeds else text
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
            by = who(outcome.by, agent=outcome.decider == "agent")
            return f"{outcome_in_words(outcome)}, by {by}"
        case Redaction() as redaction:
            return f"of {short_id(redaction.subject)}: {clipped(redaction.reason, 60)}"
        case BaselineMove() as move:
            said = move.name if move.deleted else f"{move.name} → {short_id(move.target)}"
            return ", ".join(filter(None, [said, naming(move)]))
        case Receipt() as receipt:
            return f"{receipt.action} of {short_id(receipt.linked('subject')[0])}"
        case CaseDetails(cases=cases) | CaseSet(cases=cases):
            return counted(len(cases), "case")
        case RepeatSet():
            return "repeats, of which some are gone or do not agree"
        case Attachment() as attachment:
            return about_attachment(attachment)
        case Document(content=content) if content not in (None, {}, ""):
            return clipped(brief(content), 76)
    return "-"

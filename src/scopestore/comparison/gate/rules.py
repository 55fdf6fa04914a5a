"""Judges one rule on one candidate: where it applies, and what its checks add up to."""

from collections.abc import Iterable, Iterator

import attrs

from scopestore.comparison.gate import checks, missing, reported
from scopestore.comparison.gate.checks import Parts
from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.comparison.gate.wording import in_words
from scopestore.comparison.runs.coverage import is_many
from scopestore.comparison.runs.rules import direction_option
from scopestore.errors import InvalidValue, quoted, suggestion
from scopestore.measures.figures import counted
from scopestore.measures.metrics.rates import RATES
from scopestore.measures.slicing import Slice, Slicing
from scopestore.measures.spellings import folded
from scopestore.records.gates import DEFAULT_MIN_CASES, Gate, GateRule, GateSection
from scopestore.records.selections import Check, RuleResult, RuleStatus

_SIZES = ("not_worse", "better", "at_most", "at_least", "floor", "by", "max_noise")


def judge(
    pairing: CandidatePairing, gate: Gate, section: GateSection, rule: GateRule, tries: int
) -> RuleResult:
    """Check a rule on each part of the suite that it covers, and combine the results.

    `tries` is the number of noise tests that share the selection's false alarms.
    """
    _refuse_meaningless(pairing, rule)
    fewest = DEFAULT_MIN_CASES if rule.min_cases is None else rule.min_cases
    parts: Parts = []
    too_small, left_out = [], []
    for part, is_named in _parts(rule, pairing).items():
        size = _size(pairing, rule, part)
        if size >= fewest or (part is None and rule.min_cases is None):
            parts.append(part)
        elif is_named:
            detail = f"{counted(size, 'case')}, under min_cases = {fewest}"
            check = checks.unknown(detail, "Add cases, or lower min_cases.")
            too_small.append(attrs.evolve(check, slice=_label(part)))
        elif part:
            left_out.append(f"{part.label} ({size:,})")
    found = []
    for part, check in zip(parts, _checks(pairing, rule, parts, tries), strict=True):
        check = _unknown_if_unscored(check, pairing, gate, rule, part)
        check = _unknown_if_relabelled(check, pairing, rule, part)
        if rule.metric in pairing.new.reported:
            check = reported.unknown_if_over_other_cases(check, pairing, gate)
        if "scorer" not in (gate.may_differ or ()):
            check = _unknown_if_rescaled(check, pairing, rule)
        found.append(attrs.evolve(check, slice=_label(part)))
    for view in missing.views_of_rule(pairing, gate, rule):
        again = zip(found, _checks(view.pairing, rule, parts, tries), parts, strict=True)
        found = [_unknown_unless_both(check, strict, view, part) for check, strict, part in again]
    if section == "integrity":
        found += _of_the_baseline(pairing, rule, parts)
    found += too_small
    if not found:
        found = [checks.unknown("every slice is too small", "Add cases, or lower min_cases.")]
    return RuleResult(
        section=section,
        metric=rule.metric,
        rule=in_words(rule),
        result=all_of(check.result for check in found),
        checks=found,
        left_out=left_out or None,
    )


def all_of(results: Iterable[RuleStatus]) -> RuleStatus:
    """Combine results that must all hold. A failure outweighs an unknown."""
    seen = set(results)
    if "fails" in seen:
        return "fails"
    return "unknown" if "unknown" in seen else "holds"


def any_of(results: Iterable[RuleStatus]) -> RuleStatus:
    """Combine results of which one must hold. With no results, nothing is required."""
    seen = set(results)
    if "holds" in seen or not seen:
        return "holds"
    return "unknown" if "unknown" in seen else "fails"


def _checks(pairing: CandidatePairing, rule: GateRule, parts: Parts, tries: int) -> Iterator[Check]:
    match rule.allowance:
        case None if rule.is_bound:
            return checks.bounds(pairing, rule, parts)
        case None:
            return checks.regressed_cases(pairing, rule, parts)
        case "noise":
            return checks.noise(pairing, rule, parts, tries)
        case "sd" | "interval":
            return checks.bands(pairing, rule, parts)
        case margin:
            return checks.margins(pairing, rule, parts, margin)


def _of_the_baseline(pairing: CandidatePairing, rule: GateRule, parts: Parts) -> Iterator[Check]:
    for part in parts:
        check = checks.bound_check(rule, pairing.own(rule.metric, part)[0], of_baseline=True)
        yield attrs.evolve(check, slice=_label(part))


def _unknown_if_unscored(
    check: Check, pairing: CandidatePairing, gate: Gate, rule: GateRule, part: Slice | None
) -> Check:
    """Turn a pass into unknown if the score is missing for many cases.

    A score must not pass by leaving its hard cases unscored.
    """
    if check.result != "holds" or not pairing.old[rule.metric].is_score:
        return check
    scored, due = pairing.coverage(rule.metric, part)
    if gate.min_coverage is None:
        is_thin = is_many(due - scored, due)
    else:
        is_thin = scored < gate.min_coverage * due - 1e-9
    detail = f"{check.detail}, but the score is missing for {due - scored:,} of {due:,} cases"
    advice = "Score those cases, or set a min_coverage that allows for them."
    return attrs.evolve(check, result="unknown", detail=detail, advice=advice) if is_thin else check


def _unknown_if_rescaled(check: Check, pairing: CandidatePairing, rule: GateRule) -> Check:
    """Turn a pass into unknown if the score seems to be on another scale than the baseline's."""
    if check.result != "holds" or rule.metric not in pairing.rescaled:
        return check
    detail = f"{check.detail}, but the two sides seem to be on different scales"
    advice = 'Put both on one scale, or add may_differ = ["scorer"] to the gate.'
    return attrs.evolve(check, result="unknown", detail=detail, advice=advice)


def _unknown_unless_both(
    check: Check, strict: Check, view: missing.StrictView, part: Slice | None
) -> Check:
    """Turn a pass into unknown if the rule does not also hold in a stricter view."""
    if check.result != "holds" or strict.result == "holds":
        return check
    detail = f"{check.detail}; but {view.in_words(part)}, {strict.detail}"
    return attrs.evolve(check, result="unknown", detail=detail, advice=view.advice(part))


def _unknown_if_relabelled(
    check: Check, pairing: CandidatePairing, rule: GateRule, part: Slice | None
) -> Check:
    """Turn a slice's failure into unknown if the candidate labels its cases differently.

    A label that runs disagree on may be a result, and then a slice's loss may be mere luck.
    """
    if check.result == "fails" and not rule.is_bound and part and pairing.is_relabelled(part):
        detail = f"{check.detail}, but the candidate gives these cases another {part.name}"
        advice = f"Give each case the same {part.name} on both sides, or judge other slices."
        return attrs.evolve(check, result="unknown", detail=detail, advice=advice)
    return check


def _label(part: Slice | None) -> str | None:
    return part.label if part else None


def _size(pairing: CandidatePairing, rule: GateRule, part: Slice | None) -> int:
    """Return the number of cases in a part, by the baseline unless only the candidate has values.

    Otherwise a candidate could shrink a slice out of the rule by failing its cases.
    """
    old, new = pairing.own(rule.metric, part)
    counted_by = old if old.known or not new.known else new
    return int((counted_by.filled if counted_by.is_score else counted_by.due).any(axis=1).sum())


def _parts(rule: GateRule, pairing: CandidatePairing) -> dict[Slice | None, bool]:
    """Map each part that the rule covers to whether it is asked for by name."""
    parts: dict[Slice | None, bool] = {} if rule.slices else {None: True}
    for word in rule.slice_names:
        slicing = pairing.slicing
        if word == "all":
            parts = {None: True} | dict.fromkeys(slicing.proper, False) | parts
        elif of_that_name := [part for part in slicing.slices if part.name == word]:
            parts = dict.fromkeys(of_that_name, False) | parts
        else:
            parts[_named(word, slicing)] = True
    metric = pairing.old[rule.metric]
    return {part: named for part, named in parts.items() if named or metric.applies_to(part)}


def _named(word: str, slicing: Slicing) -> Slice:
    found = [part for part in slicing.slices if part.has_label(word)]
    found = found or [part for part in slicing.slices if folded(part.value) == folded(word)]
    if len(found) == 1:
        return found[0]
    labels = [part.label for part in found or slicing.slices]
    problem = "several slices have the value" if found else "there is no slice"
    raise InvalidValue(f"{problem} {quoted(word)}", hint=suggestion(word, labels)).inside("slices")


def _refuse_meaningless(pairing: CandidatePairing, rule: GateRule) -> None:
    old, new = pairing.own(rule.metric, None)
    if old.better == "unknown" and not rule.is_bound:
        raise InvalidValue(
            f"which way {quoted(rule.metric)} is better is unknown",
            hint=f"Add {direction_option()}.",
        ).inside("metric")
    if rule.max_regressed is not None and (old.beside or old.formula):
        problem = f"a single case has no {rule.metric}"
        raise InvalidValue(problem, hint="Name a score.").inside("metric")
    is_rate = any(old.name == rate.name for rate in RATES)
    if is_rate or (old.percent and new.percent and old.known):
        _refuse_percentages(rule)


def _refuse_percentages(rule: GateRule) -> None:
    """Raise if a rule on a share from 0 to 1 has a size over 1, such as 95 for 0.95."""
    for key in _SIZES:
        if isinstance(value := getattr(rule, key), int | float) and value > 1:
            raise InvalidValue(
                f"{rule.metric} is a share from 0 to 1, and this is {value}",
                hint=f"Write {value}% as {value / 100:g}.",
            ).inside(key)

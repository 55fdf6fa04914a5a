"""Checks whether a candidate may be judged at all: its data, scorers, budget and coverage."""

from collections.abc import Iterator

from scopestore.comparison.gate import sameness
from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.comparison.runs import coverage
from scopestore.measures.figures import counted, rounded
from scopestore.records.gates import Gate, GateSection
from scopestore.records.selections import Check, RuleResult, RuleStatus


def admissibility(
    pairing: CandidatePairing, gate: Gate, evaluations: int | None
) -> Iterator[RuleResult]:
    """Yield the results of the gate's rules on the data, the scorers, the budget and coverage."""
    yield from sameness.differences(pairing, gate)
    if gate.split:
        yield _split(pairing, gate.split)
    if gate.max_evaluations is not None:
        yield _budget(evaluations, gate.max_evaluations)
    yield from _completeness(pairing, gate)


def _split(pairing: CandidatePairing, required: str) -> RuleResult:
    datasets = [side.runs[0].dataset for side in (pairing.run_pairing.baseline, pairing.candidate)]
    old, new = ((data and data.plain_split) or "not given" for data in datasets)
    detail = f"it is {new}"
    if old != new:
        detail += f", and the baseline's is {old}"
    result: RuleStatus = "holds" if old == new == required else "fails"
    advice = f"Run both sides on {required} data, and say so in dataset.split."
    return _single("integrity", f"the split is {required}", result, detail, advice)


def _budget(evaluations: int | None, most: int) -> RuleResult:
    rule = f"at most {counted(most, 'configuration')} tried on final-test data"
    detail = "this is not final-test data" if evaluations is None else f"{evaluations:,} so far"
    result: RuleStatus = "holds" if (evaluations or 0) <= most else "fails"
    return _single("integrity", rule, result, detail, "This data is spent: use a fresh final test.")


def _completeness(pairing: CandidatePairing, gate: Gate) -> Iterator[RuleResult]:
    """Yield the results on coverage, which hold or are unknown.

    They never fail, since missing results are no evidence of a loss.
    """
    run_pairing, edited = pairing.run_pairing, len(pairing.alignment.edited)
    if gate.min_coverage is None:
        gaps = coverage.gaps(run_pairing, edited)
    else:
        gaps = [*coverage.unfinished(run_pairing), *coverage.thin_repeat(run_pairing)]
        covered = (pairing.coverage(score.name) for score in run_pairing.essential)
        counts = [(scored, due + edited) for scored, due in covered]
        scored, cases = min(counts, key=lambda pair: pair[0] / max(pair[1], 1), default=(0, 0))
        is_covered = rounded(scored / max(cases, 1)) >= gate.min_coverage
        yield _single(
            "require",
            f"at least {gate.min_coverage * 100:g}% of the baseline's cases are scored",
            "holds" if is_covered else "unknown",
            f"{scored:,} of {cases:,}",
            "Score the other cases, or lower min_coverage.",
        )
    if gaps:
        detail = gaps[0].in_words("candidate", "min_coverage")
        advice = "Run what is missing again."
        if gate.min_coverage is None and not any(coverage.unfinished(run_pairing)):
            advice = "Run what is missing again, or set a min_coverage that allows for it."
        yield _single("require", "the evidence is complete", "unknown", detail, advice)


def _single(
    section: GateSection, rule: str, result: RuleStatus, detail: str, advice: str
) -> RuleResult:
    checks = [Check(result=result, detail=detail, advice=None if result == "holds" else advice)]
    return RuleResult(section=section, rule=rule, result=result, checks=checks)

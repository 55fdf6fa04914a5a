"""What a gate can ask of a total that a tool reported, which cannot be worked out again."""

from collections.abc import Collection, Sequence

import attrs

from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.errors import InvalidValue, quoted
from scopestore.measures.figures import counted
from scopestore.records.gates import RATE_BOUNDS, Gate
from scopestore.records.selections import Check

_ONLY_BOUNDS = "Give it at_least or at_most on the whole suite, or name a score."


def reported_names(pairings: Sequence[CandidatePairing]) -> set[str]:
    """Return the metrics that some side has only as a tool's total."""
    sides = [side for pairing in pairings for side in (pairing.old, pairing.new)]
    return {name for side in sides for name in side.reported}


def refuse_more_than_bounds(gate: Gate, reported: Collection[str]) -> None:
    for section, position, rule in gate.rules():
        if rule.metric in reported and not rule.is_bound:
            problem = _problem(rule.metric, "it has no noise, and no case can regress on it")
            raise problem.inside(section, position, "metric")
        if rule.metric in reported and rule.slices:
            raise _problem(rule.metric, "no slice has it").inside(section, position, "slices")
    for name in gate.ranking:
        if name in reported:
            reason = "candidates may not have it over the same cases"
            raise _problem(name, reason, "Rank by a score.").inside("rank_by")


def _problem(name: str, reason: str, hint: str = _ONLY_BOUNDS) -> InvalidValue:
    return InvalidValue(f"{quoted(name)} is a total that a tool reported, so {reason}", hint=hint)


def unknown_if_over_other_cases(check: Check, pairing: CandidatePairing, gate: Gate) -> Check:
    """Turn a pass into unknown if cases were added, dropped or left without an answer.

    Any of these may have lifted the total, and it cannot be worked out without them.
    """
    if check.result != "holds":
        return check
    old, new, excluded = pairing.old.grid, pairing.new.grid, gate.exclude or ()
    added, absent = int((new.present & ~old.present).sum()), int((old.present & ~new.present).sum())
    doubts = []
    if added and "dataset" not in (gate.may_differ or ()):
        doubts.append((f"adds {counted(added, 'case')}", 'may_differ = ["dataset"]'))
    if absent and gate.min_coverage is None:
        doubts.append((f"lacks {counted(absent, 'case')}", "min_coverage"))
    for kind in ("failed", "abstained"):
        if kind not in excluded and (results := int((new.outcome(kind) == 1).sum())):
            setting = f'exclude = ["{kind}"] with a bound on {RATE_BOUNDS[kind][0][0]}'
            doubts.append((f"has {counted(results, f'{kind} result')}", setting))
    if not doubts:
        return check
    facts, settings = (" and ".join(words) for words in zip(*doubts, strict=True))
    return attrs.evolve(
        check,
        result="unknown",
        detail=f"{check.detail} as reported, but the candidate {facts}",
        advice=f"Get a result for each of the baseline's cases, or add {settings} to the gate.",
    )

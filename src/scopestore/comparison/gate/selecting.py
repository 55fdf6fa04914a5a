"""Makes a selection record from a gate, a baseline and candidates."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.gate import missing, reported, rules
from scopestore.comparison.gate.evidence import admissibility
from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.comparison.gate.warning import candidate_name, pairing_warnings
from scopestore.comparison.history.tracks import comparable
from scopestore.comparison.runs import identity
from scopestore.comparison.runs.differences import FALSE_ALARMS, SUITE_SHARE
from scopestore.comparison.runs.rules import direction_option
from scopestore.errors import InvalidInput, InvalidValue, NotComparable, quoted, suggestion
from scopestore.measures.figures import Notation, listed, rounded
from scopestore.measures.formulas.names import metric_if_possible
from scopestore.measures.metrics.table import ALIASES, METRICS, UNLISTED, is_built_on
from scopestore.records.comparison import Settings
from scopestore.records.gates import Gate
from scopestore.records.run_sets import RunSet, cost_units
from scopestore.records.selections import CandidateResult, Qualification, RuleResult, Selection
from scopestore.records.windows import NO_HISTORY, History

# Raise this whenever the same inputs and settings could give another result.
METHOD = "gate/2"


def select(
    gate: Gate,
    baseline: RunSet,
    candidates: Sequence[RunSet],
    settings: Settings,
    evaluations: int | None = None,
    history: History = NO_HISTORY,
) -> Selection:
    """Judge each candidate by the gate, and rank those that qualify.

    `evaluations` is how much of the data's budget is spent, if it is final-test data.
    """
    history = comparable(history, baseline)
    pairings = [_pair_candidate(baseline, one, settings, history) for one in candidates]
    has_history = any(pairing.run_pairing.has_history for pairing in pairings)
    _refuse_unknown_metrics(gate, pairings)
    _refuse_mixed_costs(gate, [baseline, *candidates])
    rank_by = gate.ranking or [score.name for score in pairings[0].run_pairing.primary[:1]]
    results = [_judged(pairing, gate, rank_by, len(pairings), evaluations) for pairing in pairings]
    keys = {
        position: _rank_key(pairing, gate, rank_by)
        for position, pairing in enumerate(pairings)
        if results[position].result == "qualifies"
    }
    order = sorted(keys, key=keys.__getitem__)
    for rank, position in enumerate(order, 1):
        results[position] = attrs.evolve(results[position], rank=rank)
    warnings = list(pairing_warnings(pairings, gate))
    if len(order) > 1:
        for position in order:
            warnings += _ranking_warnings(pairings[position], gate, rank_by)
    if len(order) > 1 and keys[order[0]] == keys[order[1]]:
        warnings.append("The best candidates rank alike, so the first given is chosen.")
    elif len(order) > 1 and rank_by:
        warnings += _close_call(pairings[order[0]], pairings[order[1]], rank_by[0])
    if len(order) > 1 and any(None in results[position].figures.values() for position in order):
        warnings.append("A figure to rank by is unknown, and counts as the worst.")
    return Selection(
        links={
            "gate": [gate.id],
            "baseline": [baseline.id],
            "candidate": [candidate.id for candidate in candidates],
            **(history.links if has_history else {}),
        },
        method=METHOD,
        settings=settings,
        provenance=baseline.runs[0].traits()["provenance"],
        rank_by=rank_by,
        candidates=results,
        winner=results[order[0]].id if order else None,
        warnings=list(dict.fromkeys(warnings)),
        evaluations=evaluations,
    )


def _pair_candidate(
    baseline: RunSet, candidate: RunSet, settings: Settings, history: History
) -> CandidatePairing:
    try:
        return CandidatePairing(baseline, candidate, settings, history)
    except NotComparable as error:
        error.where = candidate.id
        raise


def _judged(
    pairing: CandidatePairing,
    gate: Gate,
    rank_by: list[str],
    candidates: int,
    evaluations: int | None,
) -> CandidateResult:
    results = list(admissibility(pairing, gate, evaluations))
    by_noise = [section for section, _, rule in gate.rules() if rule.allowance == "noise"]
    for section, position, rule in gate.rules():
        try:
            tries = candidates * by_noise.count(section)
            results.append(rules.judge(pairing, gate, section, rule, tries))
        except InvalidValue as error:
            raise error.inside(section, position) from None
    changed = identity.changed_dimensions(pairing.old.grid.run_set, pairing.candidate)
    return CandidateResult(
        id=pairing.candidate.id,
        result=_qualification(results),
        rules=results,
        figures={name: rounded(pairing.new[name].value) for name in rank_by},
        estimated=[name for name in rank_by if pairing.new[name].estimated] or None,
        cases=int(pairing.run_pairing.challenger.present.sum()),
        repeats=len(pairing.candidate.runs),
        dimensions=changed or None,
    )


def _qualification(results: Sequence[RuleResult]) -> Qualification:
    sound, required, one_of = (
        [found.result for found in results if found.section == section]
        for section in ("integrity", "require", "any")
    )
    outcome = rules.all_of([*required, rules.any_of(one_of)])
    if outcome == "unknown" or rules.all_of(sound) != "holds":
        return "unknown"
    return "qualifies" if outcome == "holds" else "rejected"


def _rank_key(pairing: CandidatePairing, gate: Gate, rank_by: list[str]) -> list[float]:
    """Return a key that sorts the best candidate first, and an unknown figure last."""
    key = []
    for name in rank_by:
        view = missing.view_to_rank_by(pairing, gate, name)
        _, metric = (view.pairing if view else pairing).own(name, None)
        value = rounded(metric.value)
        if value is None:
            key.append(math.inf)
        elif metric.better == "lower":
            key.append(value)
        else:
            key.append(-value)
    return key


def _close_call(winner: CandidatePairing, runner_up: CandidatePairing, name: str) -> Iterator[str]:
    """Yield a warning if the winner's lead on the first figure to rank by may be noise."""
    with suppress(InvalidInput):  # The two may share no case, or lack a score of the baseline.
        both = CandidatePairing(winner.candidate, runner_up.candidate, winner.settings, NO_HISTORY)
        contrast = None if name in both.new.reported else next(both.contrasts(name, [None]))
        if contrast and not attrs.evolve(contrast, level=FALSE_ALARMS * SUITE_SHARE).real:
            yield (
                "The winner is not told apart from the runner-up, "
                f"{short_id(runner_up.candidate.id)}: they differ on {name} by no more than noise."
            )


def _ranking_warnings(pairing: CandidatePairing, gate: Gate, rank_by: list[str]) -> Iterator[str]:
    """Yield a warning for each figure that a candidate is ranked by in place of its own."""
    for name in rank_by:
        if view := missing.view_to_rank_by(pairing, gate, name):
            value = rounded(view.pairing.own(name, None)[1].value)
            if value != rounded(pairing.new[name].value):
                figure = Notation.fitting(value, percent=False).value(value)
                ranked = f"{candidate_name(pairing)} is ranked by {name} {figure}"
                yield f"{ranked}, {view.in_words(None)}."


def _refuse_unknown_metrics(gate: Gate, pairings: Sequence[CandidatePairing]) -> None:
    sides = [side for pairing in pairings for side in (pairing.old, pairing.new)]
    known = {name for side in sides for name in side.names}.union(METRICS, UNLISTED)
    totals = reported.reported_names(pairings)
    reported.refuse_more_than_bounds(gate, totals)
    known |= totals
    named = [(rule.metric, (section, n, "metric")) for section, n, rule in gate.rules()]
    for name, path in [*named, *((name, ("rank_by",)) for name in gate.ranking)]:
        is_possible = any(metric_if_possible(name, side.grid.run_set) for side in sides)
        if name not in known and name not in ALIASES and not is_possible:
            hint = suggestion(name, known)
            raise InvalidValue(f"there is no metric {quoted(name)}", hint=hint).inside(*path)
    for name in gate.ranking:
        if any(side[name].better == "unknown" for side in sides):
            raise InvalidValue(
                f"which way {quoted(name)} is better is unknown",
                hint=f"Add {direction_option()}.",
            ).inside("rank_by")


def _refuse_mixed_costs(gate: Gate, sides: Sequence[RunSet]) -> None:
    units = cost_units(run for side in sides for run in side.runs)
    if len(units) > 1 and any(is_built_on(name, "cost") for name in gate.metric_names):
        raise NotComparable(
            f"the gate looks at cost, and costs are in {listed(list(map(quoted, units)))}",
            hint="Record them all in one unit.",
        )

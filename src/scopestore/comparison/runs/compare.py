"""Makes a comparison record from two sets of runs."""

import attrs

from scopestore.comparison.history.tracks import comparable
from scopestore.comparison.runs import cases, caveats, coverage, differences, doubts, identity
from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.pairing import Pairing
from scopestore.comparison.runs.predictions import confusions
from scopestore.comparison.runs.ranks import rank_changes
from scopestore.comparison.runs.reasons import reasons, waived_reasons
from scopestore.comparison.runs.reported import reported_figures
from scopestore.comparison.runs.rules import judging_rules, unheeded_rules
from scopestore.comparison.runs.tasks import task_figures
from scopestore.comparison.runs.track_records import track_records
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.comparison.runs.waiving import Waiving
from scopestore.comparison.runs.weighing import AlignedRuns
from scopestore.measures.grid import Grid
from scopestore.records.comparison import MetricResult, RunComparison, Settings, Side, SliceResult
from scopestore.records.run_sets import RunSet, cost_units
from scopestore.records.windows import NO_HISTORY, History

# Raise this whenever the same inputs and settings could give another verdict.
METHOD = "runs/2"


def compare_runs(
    baseline: RunSet,
    challenger: RunSet,
    settings: Settings,
    history: History = NO_HISTORY,
    determinism_note: str | None = None,
) -> RunComparison:
    """Judge the challenger against the baseline, and return the verdict with its grounds.

    `determinism_note` ends the reasons of a blocking verdict that took the runs' own word that they
    are deterministic.
    """
    identity.refuse_unlike(baseline, challenger)
    alignment = align(baseline, challenger, settings)
    edited_passes = doubts.edited_passes(baseline, alignment.edited)
    baseline, challenger = alignment.baseline, alignment.challenger
    rules = judging_rules(baseline, challenger, settings.metrics or {})
    reported = [] if settings.subset else reported_figures(baseline, challenger)
    tested = {name for name in challenger.score_names if name in rules and rules[name].formula}
    reported = [figure for figure in reported if figure.name not in tested]
    history = comparable(history, baseline)
    runs = AlignedRuns(
        baseline, challenger, rules, settings, reported, alignment.edited, edited_passes, history
    )
    waiving = Waiving(runs)
    # The figures are of every case. The verdict, and the lists of cases, leave out what is waived.
    pairing, slicing, whole, grounds = runs.pairing, runs.slicing, waiving.whole, waiving.grounds
    changed = identity.changed_dimensions(baseline, challenger)
    uneven = list(coverage.uneven_repeats(pairing))
    may_suggest = settings.deterministic is None and not uneven
    old_repeats, new_repeats = pairing.failures.repeats
    return RunComparison(
        links={"baseline": [baseline.id], "challenger": [challenger.id]}
        | (history.links if pairing.has_history else {}),
        method=METHOD,
        settings=settings,
        verdict=grounds.verdict,
        blocking=grounds.blocking,
        incomplete=grounds.incomplete,
        reasons=[
            *waived_reasons(waiving.waived),
            *reasons(grounds, settings, determinism_note),
            *alignment.reasons(),
        ],
        warnings=[
            *identity.identity_warnings(baseline, challenger, changed, whole.cases),
            *waiving.warnings,
            *alignment.warnings(),
            *uneven,
            *caveats.excused_by_shifts(grounds),
            *unheeded_rules(rules, challenger),
            *(
                caveat.text
                for caveat in caveats.warnings(grounds.pairing, slicing.disputed, may_suggest)
            ),
        ],
        notes=[
            *alignment.notes(),
            *caveats.history_notes(grounds.pairing, history),
            *caveats.notes(grounds.pairing),
        ],
        dimensions_changed=[dimension.name for dimension in changed],
        dimensions=changed,
        deterministic=grounds.pairing.deterministic,
        baseline=_side(pairing.baseline, old_repeats, alignment.subset_of),
        challenger=_side(pairing.challenger, new_repeats),
        metrics=[
            _marked_if_estimated(result, pairing)
            for result in (*_judged_results(whole, grounds), *_resource_results(pairing))
        ],
        slices=_slice_results(whole, grounds),
        case_tests=grounds.case_tests,
        cases=grounds.cases,
        worst_cases=cases.worst_cases(grounds.pairing, grounds.cases.regressed),
        added_scores=cases.added_scores(pairing),
        reported=reported,
        task_figures=task_figures(pairing),
        ranks=rank_changes(baseline, challenger),
        waived=waiving.waived or None,
        predictions=baseline.predictions,
        confusions=confusions(pairing),
        track_records=track_records(grounds.pairing, grounds.steady_falls, grounds.cases.regressed)
        or None,
    )


def _side(grid: Grid, counted_repeats: int, subset_of: int | None = None) -> Side:
    run_set = grid.run_set
    commits = {run.code.commit if run.code else None for run in run_set.runs}
    return Side(
        cases=int(grid.present.sum()),
        repeats=len(run_set.runs),
        counted_repeats=counted_repeats,
        provenance=run_set.runs[0].traits()["provenance"],
        commit=commits.pop() if len(commits) == 1 else None,
        subset_of=subset_of,
        columns=run_set.columns or None,
    )


def _marked_if_estimated(result: MetricResult, pairing: Pairing) -> MetricResult:
    sides = (pairing.baseline, pairing.challenger)
    is_estimate = any(side.estimated(result.name).any() for side in sides)
    return attrs.evolve(result, estimated=is_estimate or None)


def _judged_results(whole: RunGrounds, judged: RunGrounds) -> list[MetricResult]:
    found = {contrast.metric: contrast for contrast in whole.suite}
    dead = [repeat.metric for repeat in whole.dead_repeats]
    counted = [repeat.metric.name for repeat in judged.dead_repeats]
    counted += [one.metric.name for one in judged.suite if one.change == "worse"]
    results = []
    for metric in dict.fromkeys([*whole.pairing.scores, *found]):
        result = differences.metric_result(metric, found.get(metric))
        if metric in dead and metric in found and found[metric].loss > 0:
            result = attrs.evolve(result, change="worse")
        if result.change == "worse" and metric.name not in counted:
            result = attrs.evolve(result, waived=True)
        results.append(result)
    return results


def _slice_results(whole: RunGrounds, judged: RunGrounds) -> list[SliceResult]:
    worse = map(differences.slice_result, (one for one in judged.slices if one.change == "worse"))
    counted = {(result.name, result.slice, result.value) for result in worse}
    results = []
    for result in map(differences.slice_result, whole.slices):
        if result.change == "worse" and (result.name, result.slice, result.value) not in counted:
            result = attrs.evolve(result, waived=True)
        results.append(result)
    return results


def _resource_results(pairing: Pairing) -> list[MetricResult]:
    currencies = cost_units([*pairing.baseline.runs, *pairing.challenger.runs])
    results = []
    for contrast in differences.resource_contrasts(pairing):
        metric = contrast.metric
        is_cost = metric.name == "cost"
        unit = " and ".join(currencies) if is_cost and currencies else None
        result = differences.metric_result(metric, contrast, unit)
        # With one repeat, a slow machine cannot be told from a slow system.
        lone_timing = metric.name == "latency_ms" and min(metric.repeats) == 1
        if lone_timing or (is_cost and len(currencies) > 1):
            result = attrs.evolve(result, change="unknown", p=None, noise=None)
        results.append(result)
    return results

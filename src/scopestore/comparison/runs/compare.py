"""Makes a comparison record from two sets of runs."""

import attrs

from scopestore.comparison.runs import cases, caveats, coverage, differences, identity
from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.pairing import Pairing, pair
from scopestore.comparison.runs.ranks import new_faults, rank_changes
from scopestore.comparison.runs.reasons import reasons
from scopestore.comparison.runs.reported import may_be_a_loss, reported_figures
from scopestore.comparison.runs.rules import judging_rules, unheeded_rules
from scopestore.comparison.runs.tasks import task_figures
from scopestore.comparison.runs.verdict import RunGrounds
from scopestore.measures.grid import Grid
from scopestore.records.comparison import MetricResult, RunComparison, Settings, Side
from scopestore.records.run_sets import RunSet, cost_units

# Raise this whenever the same inputs and settings could give another verdict.
METHOD = "runs/1"


def compare_runs(
    baseline: RunSet, challenger: RunSet, settings: Settings, determinism_note: str | None = None
) -> RunComparison:
    """Judge the challenger against the baseline, and return the verdict with its grounds.

    `determinism_note` ends the reasons of a blocking verdict that took the runs' own word that they
    are deterministic.
    """
    identity.refuse_unlike(baseline, challenger)
    alignment = align(baseline, challenger, settings)
    baseline, challenger = alignment.baseline, alignment.challenger
    rules = judging_rules(baseline, challenger, settings.metrics or {})
    pairing = pair(baseline, challenger, rules, settings.deterministic)
    slicing = pairing.slicing()
    suite = differences.suite_contrasts(pairing)
    reported = [] if settings.subset else reported_figures(baseline, challenger)
    lists = cases.case_lists(pairing, alignment.edited)
    # A steady baseline never has a fault by chance, however much the challenger wobbles.
    is_steady = settings.deterministic is None and all(r.deterministic for r in baseline.runs)
    faults = new_faults(baseline, challenger) if pairing.deterministic or is_steady else {}
    grounds = RunGrounds(
        pairing=pairing,
        suite=suite,
        slices=differences.slice_contrasts(suite, slicing.proper),
        case_tests=cases.case_tests(pairing, suite),
        dead_repeats=cases.dead_repeats(pairing),
        cases=cases.also_regressed(lists, faults.keys()),
        gaps=coverage.gaps(pairing, len(alignment.edited)),
        untested_losses=list(filter(may_be_a_loss, reported)),
        new_faults=faults,
    )
    changed = identity.changed_dimensions(baseline, challenger)
    uneven = list(coverage.uneven_repeats(pairing))
    may_suggest = settings.deterministic is None and not uneven
    old_repeats, new_repeats = pairing.failures.repeats
    return RunComparison(
        links={"baseline": [baseline.id], "challenger": [challenger.id]},
        method=METHOD,
        settings=settings,
        verdict=grounds.verdict,
        blocking=grounds.blocking,
        incomplete=bool(grounds.gaps),
        reasons=[*reasons(grounds, settings, determinism_note), *alignment.reasons()],
        warnings=[
            *identity.identity_warnings(baseline, challenger, changed, grounds.cases),
            *alignment.warnings(),
            *uneven,
            *unheeded_rules(rules, challenger),
            *(caveat.text for caveat in caveats.warnings(pairing, slicing.disputed, may_suggest)),
        ],
        notes=[*alignment.notes(), *caveats.notes(pairing)],
        dimensions_changed=[dimension.name for dimension in changed],
        dimensions=changed,
        deterministic=pairing.deterministic,
        baseline=_side(pairing.baseline, old_repeats, alignment.subset_of),
        challenger=_side(pairing.challenger, new_repeats),
        metrics=[
            _marked_if_estimated(result, pairing)
            for result in (*_judged_results(grounds), *_resource_results(pairing))
        ],
        slices=[differences.slice_result(contrast) for contrast in grounds.slices],
        case_tests=grounds.case_tests,
        cases=grounds.cases,
        worst_cases=cases.worst_cases(pairing, lists.regressed),
        added_scores=cases.added_scores(pairing),
        reported=reported,
        task_figures=task_figures(pairing),
        ranks=rank_changes(baseline, challenger),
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


def _judged_results(grounds: RunGrounds) -> list[MetricResult]:
    found = {contrast.metric: contrast for contrast in grounds.suite}
    dead = [repeat.metric for repeat in grounds.dead_repeats]
    results = []
    for metric in dict.fromkeys([*grounds.pairing.scores, *found]):
        result = differences.metric_result(metric, found.get(metric))
        rise = result.difference or 0
        gain = -rise if metric.better == "lower" else rise
        if metric in dead and gain < 0:
            result = attrs.evolve(result, change="worse")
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

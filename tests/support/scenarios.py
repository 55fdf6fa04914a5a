"""Situations that break a naive test. Each draws one comparison, and says if it was misjudged."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from scopestore.comparison.runs import compare_runs
from scopestore.records.comparison import Settings
from tests.support.simulation import Suite, evidence, has_a_winner, judge

# Suites with a real loss, which must block.
BREAKS = {
    "15 cases broken": Suite(broken=15),
    "15 broken and 25 fixed": Suite(broken=15, fixed=25),
    "a suite of 30 cases, 4 broken": Suite(cases=30, broken=4),
}


def float_noise(random: Generator) -> bool:
    terms = random.random((200, 50))
    forwards, backwards = (order.cumsum(axis=1)[:, -1:] for order in (terms, terms[:, ::-1]))
    return judge(forwards, backwards, deterministic=True).verdict != "tie"


def cached_repeats(random: Generator) -> bool:
    old, new = Suite().draw(random, 1, 1)
    return judge(old.repeat(3, axis=1), new.repeat(3, axis=1)).verdict != "tie"


def partly_cached_repeats(random: Generator) -> bool:
    old, new = Suite().draw(random, 2, 2)
    return judge(old[:, [0, 0, 0, 1]], new[:, [0, 0, 0, 1]]).verdict != "tie"


def small_suite_all_fails(random: Generator) -> bool:
    old, new = Suite(cases=5).draw(random, 1, 1)
    return not judge(old, np.zeros_like(new)).blocking


def one_run_of_three_scores_zero(random: Generator) -> bool:
    return _one_dead_run(random, 0.0)


def one_run_of_three_errors(random: Generator) -> bool:
    return _one_dead_run(random, np.nan)


def _one_dead_run(random: Generator, value: float) -> bool:
    old, new = Suite(cases=100).draw(random, 3, 3)
    new[:, 1] = value
    return not judge(old, new).blocking


def shifts_on_many_cases(repeats: int) -> Callable[[Generator], bool]:
    return lambda random: judge(*Suite(3000, shift=0.1).draw(random, repeats, repeats)).blocking


def ten_repeats_against_one(good: float, bad: float) -> Callable[[Generator], bool]:
    def misjudged(random: Generator) -> bool:
        scores = np.where(random.random((100, 11)) < 0.98, good, bad)
        return judge(scores[:, :10], scores[:, 10:]).verdict != "tie"

    return misjudged


def slow_machine(random: Generator) -> bool:
    old, new = Suite(cases=100).draw(random, 1, 1)
    latencies = random.lognormal(6, 0.5, old.shape)
    result = compare_runs(evidence(old, latencies), evidence(new, latencies * 1.5), Settings())
    return (
        next(metric for metric in result.metrics if metric.name == "latency_ms").change != "unknown"
    )


def margin_on_few_cases(random: Generator) -> bool:
    """The candidate fails a tenth of all cases like these, and a few may not show it."""
    cases = int(random.choice([5, 10, 20, 40]))
    new = (random.random((cases, 1)) < 0.9).astype(float)
    return has_a_winner(np.ones_like(new), [new], not_worse=0.05, min_cases=1)


# By name: the scenario, what counts as misjudged, and the share of that which is acceptable.
SCENARIOS: dict[str, tuple[Callable[[Generator], bool], str, float]] = {
    "float noise from summation order": (float_noise, "not a tie", 0),
    "3 repeats served from a cache": (cached_repeats, "not a tie", 0.05),
    "3 of 4 repeats served from a cache": (partly_cached_repeats, "not a tie", 0.05),
    "every case of 5 fails": (small_suite_all_fails, "does not block", 0),
    "one run of three scores zero": (one_run_of_three_scores_zero, "does not block", 0),
    "one run of three errors": (one_run_of_three_errors, "does not block", 0),
    "whole runs shift, 3,000 cases, 3 repeats": (shifts_on_many_cases(3), "blocks", 0.07),
    "whole runs shift, 3,000 cases, 2 repeats": (shifts_on_many_cases(2), "blocks", 0.13),
    "10 repeats against 1, 98% pass": (ten_repeats_against_one(1, 0), "not a tie", 0.05),
    "10 repeats against 1, 98% score 5": (ten_repeats_against_one(5, 1), "not a tie", 0.05),
    "a slow machine, one repeat": (slow_machine, "latency is judged", 0),
    "a margin of 5 points, a true loss of 10, 5 to 40 cases": (
        margin_on_few_cases,
        "passes",
        0.025,
    ),
}


def is_misjudged(scenario: str, seed: int) -> bool:
    return SCENARIOS[scenario][0](np.random.default_rng(seed))

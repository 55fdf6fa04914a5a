"""How often verdicts are wrong, on simulated suites. Exits 1 if a target is missed.

Run as: python -m benchmarks.verdicts [--trials N] [TABLE...]
"""

from collections.abc import Iterator
from functools import partial
from typing import get_args

import numpy as np

from benchmarks.bootstrap import bootstrap_p
from benchmarks.trials import Trials, percent, run_tables
from benchmarks.usual_rules import USUAL_RULES
from tests.support import predictions
from tests.support.scenarios import BREAKS, SCENARIOS, is_misjudged
from tests.support.simulation import (
    ALLOWANCES,
    Scale,
    Suite,
    judge,
    picks_one_of_five_alike,
    separates_six_alike,
)

REPEATS = (1, 2, 3, 5)
SUITES = {
    "nothing changed": Suite(),
    "nothing changed, whole runs shift": Suite(shift=0.1),
    **BREAKS,
}
TESTED_METRICS = ("macro_f1", "auroc", "rmse", "corpus_wer", "correct", "correct")


def blocks(suite: Suite, repeats: int, seed: int) -> list[bool | None]:
    sides = suite.draw(np.random.default_rng(seed), repeats, repeats)
    return [*(rule(*sides) for rule in USUAL_RULES.values()), not judge(*sides).passed]


def is_not_a_tie(suite: Suite, repeats: int, seed: int) -> bool:
    """Whether the verdict is anything else: a gain, a loss, or that the evidence cannot tell."""
    return judge(*suite.draw(np.random.default_rng(seed), repeats, repeats)).verdict != "tie"


def on_predictions(name: str, metric: str, loss: float, seed: int) -> list[float]:
    """Return whether the verdict is no tie and whether it fails, then both tests' p-values."""
    sides = predictions.draw(name, seed, loss)
    result = predictions.judge(*sides)
    p = next(found.p for found in result.metrics if found.name == metric)
    return [result.verdict != "tie", not result.passed, p, bootstrap_p(metric, *sides, seed)]


def blocking_table(trials: Trials) -> Iterator[list[str]]:
    yield ["share that fail", "repeats", *USUAL_RULES, "scopestore"]
    for name, suite in SUITES.items():
        for repeats in REPEATS:
            shares = trials.shares(partial(blocks, suite, repeats))
            if name in BREAKS and repeats == 3 and shares[-1] < 0.95:
                trials.missed.append(name)
            yield [name, str(repeats), *map(percent, shares)]


def false_alarm_table(trials: Trials) -> Iterator[list[str]]:
    headings = ["1 repeat" if n == 1 else f"{n} repeats" for n in REPEATS]
    yield ["not a tie, with nothing changed", *headings]
    suites = {
        f"{scale}, {cases} cases": Suite(cases, scale)
        for scale in get_args(Scale)
        for cases in (30, 500)
    }
    for cases in (30, 100, 500):
        suites[f"pass/fail, {cases} cases, 2% errors"] = Suite(cases, errors=0.02)
    for name, suite in suites.items():
        shares = [trials.shares(partial(is_not_a_tie, suite, n))[0] for n in REPEATS]
        if max(shares) > 0.05:
            trials.missed.append(name)
        yield [name, *map(percent, shares)]


def scenario_table(trials: Trials) -> Iterator[list[str]]:
    yield ["scenario", "misjudged means", "share misjudged"]
    for name, (_, meaning, acceptable) in SCENARIOS.items():
        (share,) = trials.shares(partial(is_misjudged, name))
        if share > acceptable:
            trials.missed.append(name)
        yield [name, meaning, percent(share)]


def gate_table(trials: Trials) -> Iterator[list[str]]:
    yield ["one of five alike is picked", "repeats", *ALLOWANCES.values()]
    for name, suite in (("nothing changed", Suite()), ("whole runs shift", Suite(shift=0.1))):
        for repeats in (1, 3, 5):
            shares = trials.shares(partial(picks_one_of_five_alike, suite, repeats))
            if shares[0] > 0.05 and not suite.shift:
                trials.missed.append(f"a gate, {name}")
            yield [name, str(repeats), *map(percent, shares)]


def ranking_table(trials: Trials) -> Iterator[list[str]]:
    yield ["any two of six alike are separated", "1 repeat", "3 repeats"]
    suites = {scale: Suite(scale=scale) for scale in get_args(Scale)}
    for name, suite in (suites | {"pass/fail, whole runs shift": Suite(shift=0.1)}).items():
        shares = [trials.shares(partial(separates_six_alike, suite, n))[0] for n in (1, 3)]
        if max(shares) > 0.05:
            trials.missed.append(f"a ranking, {name}")
        yield [name, *map(percent, shares)]


def predictions_table(trials: Trials) -> Iterator[list[str]]:
    """A test's power is taken at the p-value that gives it 5% false alarms."""
    yield [
        *("predictions", "no change: not a tie", "a loss: fails", "metric"),
        *("bootstrap's false alarms at p = 0.05", "our test's power", "bootstrap's power"),
    ]
    for name, metric in zip(predictions.PREDICTORS, TESTED_METRICS, strict=True):
        same, worse = (trials.results(partial(on_predictions, name, metric, x)) for x in (0, 1))
        ours, theirs = (worse[:, 2:] <= np.quantile(same[:, 2:], 0.05, axis=0)).mean(axis=0)
        if same[:, 0].mean() > 0.05:
            trials.missed.append(name)
        if ours < theirs:
            trials.missed.append(f"the power on {name}")
        verdicts = map(percent, (same[:, 0].mean(), worse[:, 1].mean()))
        tests = map(percent, ((same[:, 3] <= 0.05).mean(), ours, theirs))
        yield [name, *verdicts, metric, *tests]


TABLES = {
    "blocking": blocking_table,
    "false-alarms": false_alarm_table,
    "scenarios": scenario_table,
    "gates": gate_table,
    "rankings": ranking_table,
    "predictions": predictions_table,
}

if __name__ == "__main__":
    run_tables(TABLES, __doc__, default_trials=1000)

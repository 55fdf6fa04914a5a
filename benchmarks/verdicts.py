"""How often verdicts are wrong, on simulated suites. Exits 1 if a target is missed.

Run as: python -m benchmarks.verdicts [--trials N] [TABLE...]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import get_args

import numpy as np

from benchmarks.bootstrap import bootstrap_p
from benchmarks.usual_rules import USUAL_RULES
from scopestore.measures.grid import Matrix
from tests.support import predictions
from tests.support.scenarios import BREAKS, SCENARIOS, is_misjudged
from tests.support.simulation import ALLOWANCES, Scale, Suite, judge, picks_one_of_five_alike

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


class Benchmark:
    def __init__(self, pool: ProcessPoolExecutor, trials: int) -> None:
        self._pool = pool
        self._seeds = range(trials)
        self.missed: list[str] = []

    def blocking_table(self) -> Iterator[list[str]]:
        yield ["share that fail", "repeats", *USUAL_RULES, "scopestore"]
        for name, suite in SUITES.items():
            for repeats in REPEATS:
                shares = self._shares(partial(blocks, suite, repeats))
                if name in BREAKS and repeats == 3 and shares[-1] < 0.95:
                    self.missed.append(name)
                yield [name, str(repeats), *map(percent, shares)]

    def false_alarm_table(self) -> Iterator[list[str]]:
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
            shares = [self._shares(partial(is_not_a_tie, suite, n))[0] for n in REPEATS]
            if max(shares) > 0.05:
                self.missed.append(name)
            yield [name, *map(percent, shares)]

    def scenario_table(self) -> Iterator[list[str]]:
        yield ["scenario", "misjudged means", "share misjudged"]
        for name, (_, meaning, acceptable) in SCENARIOS.items():
            (share,) = self._shares(partial(is_misjudged, name))
            if share > acceptable:
                self.missed.append(name)
            yield [name, meaning, percent(share)]

    def gate_table(self) -> Iterator[list[str]]:
        yield ["one of five alike is picked", "repeats", *ALLOWANCES.values()]
        for name, suite in (("nothing changed", Suite()), ("whole runs shift", Suite(shift=0.1))):
            for repeats in (1, 3, 5):
                shares = self._shares(partial(picks_one_of_five_alike, suite, repeats))
                if shares[0] > 0.05 and not suite.shift:
                    self.missed.append(f"a gate, {name}")
                yield [name, str(repeats), *map(percent, shares)]

    def predictions_table(self) -> Iterator[list[str]]:
        """A test's power is taken at the p-value that gives it 5% false alarms."""
        yield [
            *("predictions", "no change: not a tie", "a loss: fails", "metric"),
            *("bootstrap's false alarms at p = 0.05", "our test's power", "bootstrap's power"),
        ]
        for name, metric in zip(predictions.PREDICTORS, TESTED_METRICS, strict=True):
            same, worse = (self._results(partial(on_predictions, name, metric, x)) for x in (0, 1))
            ours, theirs = (worse[:, 2:] <= np.quantile(same[:, 2:], 0.05, axis=0)).mean(axis=0)
            if same[:, 0].mean() > 0.05:
                self.missed.append(name)
            if ours < theirs:
                self.missed.append(f"the power on {name}")
            verdicts = map(percent, (same[:, 0].mean(), worse[:, 1].mean()))
            tests = map(percent, ((same[:, 3] <= 0.05).mean(), ours, theirs))
            yield [name, *verdicts, metric, *tests]

    def _shares(self, trial: Callable[[int], object]) -> list[float]:
        return np.atleast_1d(self._results(trial).mean(axis=0)).tolist()

    def _results(self, trial: Callable[[int], object]) -> Matrix:
        return np.array(list(self._pool.map(trial, self._seeds, chunksize=25)), dtype=float)


TABLES = {
    "blocking": Benchmark.blocking_table,
    "false-alarms": Benchmark.false_alarm_table,
    "scenarios": Benchmark.scenario_table,
    "gates": Benchmark.gate_table,
    "predictions": Benchmark.predictions_table,
}


def percent(share: float) -> str:
    return "n/a" if np.isnan(share) else f"{share:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(TABLES)}. By default, all.")
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        benchmark = Benchmark(pool, arguments.trials)
        for table in arguments.tables or TABLES:
            for number, row in enumerate(TABLES[table](benchmark)):
                print(f"| {' | '.join(row)} |", flush=True)
                if number == 0:
                    print("|---" * len(row) + "|", flush=True)
            print()
    if benchmark.missed:
        sys.exit(f"Targets missed: {'; '.join(benchmark.missed)}")


if __name__ == "__main__":
    main()

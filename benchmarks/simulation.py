"""Simulated suites whose truth is known, judged by the product and by the usual rules."""

import math
from collections.abc import Callable
from typing import Literal

import attrs
import numpy as np
from scipy import stats

from scopestore import Comparison, Run
from scopestore.comparison.runs import compare_runs
from scopestore.measures.grid import Matrix
from scopestore.records.cases import Cases
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet

Scale = Literal["pass/fail", "1 to 5", "continuous"]
Sides = tuple[Matrix, Matrix]

SLICES = 10


@attrs.frozen
class Suite:
    """A fifth of the cases are coin-like. The rest always give one answer, 70% of them a good one.

    `broken` steady cases go from good to bad, and `fixed` ones the other way. `shift` is the
    standard deviation of a whole run's luck, which moves the chance of every coin-like case.
    """

    cases: int = 500
    scale: Scale = "pass/fail"
    broken: int = 0
    fixed: int = 0
    shift: float = 0.0

    def draw(self, random: np.random.Generator, old_repeats: int, new_repeats: int) -> Sides:
        coins = self.cases // 5
        good = round(0.7 * (self.cases - coins))
        before = np.zeros(self.cases)
        before[:coins] = random.uniform(0.3, 0.7, coins)
        before[coins : coins + good] = 1
        after = before.copy()
        after[coins : coins + self.broken] = 0
        after[coins + good : coins + good + self.fixed] = 1
        order = random.permutation(self.cases)
        return (
            self._runs(random, before[order], old_repeats),
            self._runs(random, after[order], new_repeats),
        )

    def _runs(self, random: np.random.Generator, chances: Matrix, repeats: int) -> Matrix:
        is_coin = ((chances > 0) & (chances < 1))[:, None]
        luck = random.normal(0, self.shift, repeats)
        chance = np.clip(chances[:, None] + is_coin * luck, 0, 1)
        if self.scale == "pass/fail":
            return (random.random(chance.shape) < chance).astype(float)
        if self.scale == "1 to 5":
            return 1.0 + random.binomial(4, chance)
        return chance + is_coin * random.normal(0, 0.2, chance.shape)


def evidence(scores: Matrix, latencies: Matrix | None = None, **fields: object) -> RunSet:
    """Runs from a matrix of cases by repeats, where NaN stands for an error."""
    runs = []
    for repeat, column in enumerate(scores.T.tolist()):
        cases = [
            {"id": f"case-{row:05}", "slices": {"part": str(row % SLICES)}}
            | ({"outcome": "failed"} if math.isnan(value) else {"scores": {"score": value}})
            | ({} if latencies is None else {"latency_ms": float(latencies[row, repeat])})
            for row, value in enumerate(column)
        ]
        runs.append(Run(cases=Cases(cases), repeat=repeat, **fields))
    return RunSet("blake3:" + "0" * 64, runs)  # Hashing would only slow the simulation down.


def judge(old: Matrix, new: Matrix, **fields: object) -> Comparison:
    return compare_runs(evidence(old, **fields), evidence(new, **fields), Settings())


def lower_mean(old: Matrix, new: Matrix) -> bool:
    return bool(new.mean() < old.mean() - 1e-12)


def two_sd_band(old: Matrix, new: Matrix) -> bool | None:
    """The new mean lies more than two of the baseline's standard deviations below the old."""
    if old.shape[1] < 2:
        return None
    return bool(new.mean() < old.mean() - 2 * old.mean(axis=0).std(ddof=1) - 1e-12)


def paired_t(old: Matrix, new: Matrix) -> bool:
    differences = new.mean(axis=1) - old.mean(axis=1)
    if differences.mean() >= 0 or differences.std() == 0:
        return bool(differences.mean() < 0)
    return bool(stats.ttest_1samp(differences, 0).pvalue < 0.05)


USUAL_RULES: dict[str, Callable[[Matrix, Matrix], bool | None]] = {
    "lower mean": lower_mean,
    "2 sd band": two_sd_band,
    "paired t": paired_t,
}

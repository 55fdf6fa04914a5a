"""Simulated suites whose truth is known, and the product's verdicts and gates on them."""

import math
from typing import Literal

import attrs
import numpy as np

from scopestore import Comparison, Run
from scopestore.comparison.gate.selecting import select
from scopestore.comparison.ranking import rank_systems
from scopestore.comparison.runs import compare_runs
from scopestore.measures.grid import Matrix
from scopestore.records.cases import Cases
from scopestore.records.comparison import Settings
from scopestore.records.gates import Gate, GateRule
from scopestore.records.run_sets import RunSet

Scale = Literal["pass/fail", "1 to 5", "continuous"]
Sides = tuple[Matrix, Matrix]

SLICES = 10
ALLOWANCES = {"noise": "score test", "sd": "2 sd band", "interval": "interval band"}


@attrs.frozen
class Suite:
    """A simulated suite of cases, and what changes in it between the two sides.

    A fifth of the cases are coin-like. The rest always give one answer, 70% of them a good one.
    `broken` steady cases go from good to bad, and `fixed` ones the other way. `shift` is the
    standard deviation of a whole run's luck, which moves the chance of every coin-like case.
    `errors` is the share of results that end in an error, at random.
    """

    cases: int = 500
    scale: Scale = "pass/fail"
    broken: int = 0
    fixed: int = 0
    shift: float = 0.0
    errors: float = 0.0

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
        old = self._runs(random, before[order], old_repeats)
        new = self._runs(random, after[order], new_repeats)
        if self.errors:
            for side in (old, new):
                side[random.random(side.shape) < self.errors] = np.nan
        return old, new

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


def has_a_winner(old: Matrix, candidates: list[Matrix], **test: object) -> bool:
    gate = Gate(require=[GateRule(metric="score", **test)])
    return bool(select(gate, evidence(old), list(map(evidence, candidates)), Settings()).winner)


def picks_one_of_five_alike(suite: Suite, repeats: int, seed: int) -> list[bool | None]:
    """Whether a gate picks one of five candidates drawn like the baseline, for each allowance."""
    old, new = suite.draw(np.random.default_rng(seed), repeats, 5 * repeats)
    return [
        None if (way, repeats) == ("sd", 1) else has_a_winner(old, np.hsplit(new, 5), better=way)
        for way in ALLOWANCES
    ]


def separates_six_alike(suite: Suite, repeats: int, seed: int) -> bool:
    """Whether a ranking parts any two of six systems that are drawn alike."""
    _, runs = suite.draw(np.random.default_rng(seed), 1, 6 * repeats)
    systems = dict(zip("abcdef", map(evidence, np.hsplit(runs, 6)), strict=True))
    return any(system.beats for system in rank_systems(systems, None, Settings()).systems)

"""Simulated months of merges, each judged and promoted by the product as CI would."""

from typing import Literal

import attrs
import numpy as np
from scipy.special import expit, logit

import scopestore
from scopestore import BlockingRegression, Run, RunComparison, Store
from scopestore.records.cases import Cases
from tests.support.simulation import SLICES, Scale

Chances = Literal["coin-like", "Beta"]
Event = Literal["gain", "accepted loss", "reverted break", "growth"]


@attrs.frozen
class Project:
    """A suite that is run once at each merge.

    Of `coin-like` cases a fifth have a chance near a half, and the rest always give one answer.
    `Beta` chances are from Beta(0.35, 0.25). Where whole runs `shift`, a run's luck moves coin-like
    chances with a standard deviation of 0.1, or Beta chances by 0.4 on the logit scale.
    """

    chances: Chances = "coin-like"
    scale: Scale = "pass/fail"
    cases: int = 500
    shift: bool = False


class Merges:
    """A project's baseline `main`, in a store, and the true chances of its cases."""

    def __init__(self, project: Project, store: Store, seed: int) -> None:
        self.project, self.store = project, store
        self.random = np.random.default_rng(seed)
        self.chances = self._new_cases(project.cases)
        scopestore.import_results(self.run(), store=store, baseline="main")

    def run(self) -> Run:
        random, chances, project = self.random, self.chances, self.project
        is_noisy = (chances > 0) & (chances < 1) | (project.chances == "Beta")
        if project.shift and project.chances == "Beta":
            chances = expit(logit(chances) + random.normal(0, 0.4))
        elif project.shift:
            chances = np.clip(chances + is_noisy * random.normal(0, 0.1), 0, 1)
        if project.scale == "pass/fail":
            scores = (random.random(len(chances)) < chances).astype(int)
        elif project.scale == "1 to 5":
            scores = 1 + random.binomial(4, chances)
        else:
            scores = chances + is_noisy * random.normal(0, 0.2, len(chances))
        cases = [
            {"id": f"case-{n:05}", "slices": {"part": str(n % SLICES)}, "scores": {"score": score}}
            for n, score in enumerate(scores.tolist())
        ]
        return Run(cases=Cases(cases))

    def change(self, broken: int = 0, fixed: int = 0) -> list[str]:
        """Break cases that nearly always pass, and fix others. Return the ids of the broken."""
        losers, winners = self._pick(self.chances, broken), self._pick(1 - self.chances, fixed)
        self.chances[losers], self.chances[winners] = 0, 1
        return sorted(f"case-{row:05}" for row in losers)

    def pull_request(self, **options: object) -> RunComparison:
        return scopestore.compare("main", self.run(), store=self.store, save=False, **options)

    def merge(self, **options: object) -> RunComparison:
        """Compare with `promote`, and return the comparison even if a slide stops that."""
        try:
            return scopestore.compare("main", self.run(), store=self.store, promote=True, **options)
        except BlockingRegression as slide:
            return slide.result

    def grow(self, merges: int, event: Event | None = None) -> None:
        """Merge with no change, but for an event at a random one before the last."""
        at = self.random.integers(merges - 1)
        for number in range(merges):
            if number == at and event:
                self._merge_with(event)
            else:
                self.merge()

    def _merge_with(self, event: Event) -> None:
        before, twentieth = self.chances.copy(), len(self.chances) // 20
        if event == "gain":
            self.change(fixed=twentieth)
        elif event == "growth":
            self.chances = np.append(before, self._new_cases(4 * twentieth))
        else:
            self.change(broken=twentieth)
        result = self.merge()
        if event in ("accepted loss", "reverted break"):
            if not (result.passed or result.incomplete):
                scopestore.decide(result.id, "preferred", store=self.store, promote="main")
            self.store.set_baseline("main", result.linked("challenger")[0])
        if event == "reverted break":
            self.chances = before

    def _new_cases(self, count: int) -> np.ndarray:
        if self.project.chances == "Beta":
            return self.random.beta(0.35, 0.25, count)
        coins = self.random.uniform(0.3, 0.7, count // 5)
        steady = np.arange(count - len(coins)) < 0.7 * (count - len(coins))
        return self.random.permutation(np.append(coins, steady))

    def _pick(self, chances: np.ndarray, count: int) -> np.ndarray:
        """Pick among the chances over 95%, or the highest where those are too few."""
        sure = np.argsort(-chances)[: max(count, (chances > 0.95).sum())]
        return self.random.choice(sure, count, replace=False)

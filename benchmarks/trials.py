"""Seeded trials on every core, and the Markdown tables that are made of them."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from scopestore.measures.grid import Matrix


class Trials:
    """Runs a trial with each seed. A table adds to `missed` the targets that it misses."""

    def __init__(self, pool: ProcessPoolExecutor, count: int) -> None:
        self._pool, self._seeds = pool, range(count)
        self.missed: list[str] = []

    def results(self, trial: Callable[[int], object]) -> Matrix:
        at_a_time = max(len(self._seeds) // 40, 1)
        return np.array(list(self._pool.map(trial, self._seeds, chunksize=at_a_time)), dtype=float)

    def shares(self, trial: Callable[[int], object]) -> list[float]:
        return np.atleast_1d(self.results(trial).mean(axis=0)).tolist()


Table = Callable[[Trials], Iterator[list[str]]]


def run_tables(tables: Mapping[str, Table], description: str, default_trials: int) -> None:
    """Print the tables that the command line names, and exit 1 if any misses a target."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--trials", type=int, default=default_trials)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(tables)}. By default, all.")
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        trials = Trials(pool, arguments.trials)
        for name in arguments.tables or tables:
            for number, row in enumerate(tables[name](trials)):
                print(f"| {' | '.join(row)} |", flush=True)
                if number == 0:
                    print("|---" * len(row) + "|", flush=True)
            print()
    if trials.missed:
        sys.exit(f"Targets missed: {'; '.join(trials.missed)}")


def percent(share: float) -> str:
    return "n/a" if np.isnan(share) else f"{share:.1%}"

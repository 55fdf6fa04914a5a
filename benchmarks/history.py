"""What a baseline's history adds, on simulated merges. Exits 1 if a target is missed.

Run as: python -m benchmarks.history [--trials N] [TABLE...]

Apache Otava pins its own numpy, so it runs in another environment, whose Python OTAVA_PYTHON names.
"""

import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import get_args

import attrs
import numpy as np

from benchmarks.processes import measure
from benchmarks.trials import Trials, percent, run_tables
from scopestore import Store
from scopestore.comparison.runs import compare_runs
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.windows import window_at
from tests.support.merges import Chances, Event, Merges, Project
from tests.support.simulation import Scale

MERGES, LONG_RUN, PULL_REQUESTS = 10, 30, 5
UNHASHED = "blake3:" + "0" * 64
OTAVA_SCRIPT = Path(__file__).with_name("otava_script.py")
KINDS = [Project(*kind) for kind in product(get_args(Chances), get_args(Scale))]


@contextmanager
def merges_of(project: Project, seed: int) -> Iterator[Merges]:
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        yield Merges(project, store, seed)


def blocks(
    project: Project, event: Event | None, changes: list[tuple[int, int]], seed: int
) -> list[float]:
    """Return the share of pull requests that block, for each number of broken and fixed cases."""
    with merges_of(project, seed) as merges:
        merges.grow(MERGES, event)
        before, shares = merges.chances, []
        # As `compare` does, but the window is read once, and no waiver is looked for.
        window = window_at(merges.store, merges.store.baseline_move("main"))
        baseline, history = window.stops[-1].runs, window.history(set())
        for change in changes:
            results = []
            for _ in range(PULL_REQUESTS):
                merges.chances = before.copy()
                merges.change(*change)
                new = RunSet(UNHASHED, [merges.run()])
                results.append(compare_runs(baseline, new, Settings(), history).blocking)
            shares.append(statistics.mean(results))
        return shares


def points_lost(project: Project, broken: int, seed: int) -> float:
    """Return the true loss at the first block or slide, where each merge breaks some cases."""
    with merges_of(project, seed) as merges:
        for number in range(1, LONG_RUN + 1):
            merges.change(broken)
            result = merges.merge()
            if result.blocking or result.context.slide:
                return 100 * number * broken / project.cases
    return 100 * LONG_RUN * broken / project.cases


def reports_a_slide(project: Project, seed: int) -> bool:
    with merges_of(project, seed) as merges:
        return any(merges.merge().context.slide for _ in range(LONG_RUN))


def run_means(project: Project, broken: int, seed: int) -> list[float]:
    """Return the means of the very runs that `points_lost` or `reports_a_slide` would draw."""
    with merges_of(project, seed) as merges:
        runs = [merges.store.get("main")]
        for _ in range(LONG_RUN):
            if broken:
                merges.change(broken)
            runs.append(merges.run())
    return [statistics.mean(run.cases.scores("score")) for run in runs]


def blocking_table(trials: Trials) -> Iterator[list[str]]:
    yield [
        *("share that block", "in the window", "no change", "no change, whole runs shift"),
        *("15 broken", "15 broken, 25 fixed"),
    ]
    with_events = product(map(Project, get_args(Chances)), get_args(Event))
    for project, event in [*product(KINDS, [None]), *with_events]:
        same, *worse = trials.shares(partial(blocks, project, event, [(0, 0), (15, 0), (15, 25)]))
        shifting = attrs.evolve(project, shift=True)
        (shifted,) = trials.shares(partial(blocks, shifting, event, [(0, 0)]))
        if max(same, shifted) > 0.05 or min(worse) < 0.95:
            trials.missed.append(f"{label(project)}, {event or 'no event'}")
        yield [label(project), event or "", *map(percent, (same, shifted, *worse))]


def small_suite_table(trials: Trials) -> Iterator[list[str]]:
    yield ["share that block, 30 cases", "no change", "4 broken"]
    for project in KINDS:
        small = attrs.evolve(project, cases=30)
        same, worse = trials.shares(partial(blocks, small, None, [(0, 0), (4, 0)]))
        if same > 0.05 or worse < 0.9:
            trials.missed.append(f"30 cases, {label(project)}")
        yield [label(project), percent(same), percent(worse)]


def slide_table(trials: Trials) -> Iterator[list[str]]:
    yield ["slides", "points lost, 1 a merge", "points lost, 4 a merge", "raised with no change"]
    for project in KINDS:
        slow, fast = (trials.shares(partial(points_lost, project, n))[0] for n in (1, 4))
        (false,) = trials.shares(partial(reports_a_slide, project))
        if slow > 2.5 or fast > 5 or false > 0.05:
            trials.missed.append(f"slides, {label(project)}")
        yield [label(project), f"{slow:.1f}", f"{fast:.1f}", percent(false)]


def otava_table(trials: Trials) -> Iterator[list[str]]:
    yield ["Otava", "points lost, 1 a merge", "points lost, 4 a merge", "raised with no change"]
    if not (python := os.environ.get("OTAVA_PYTHON")):
        raise SystemExit("Set OTAVA_PYTHON to a Python that has apache-otava.")
    for project in map(Project, get_args(Chances)):
        alarms = {}
        for broken in (0, 1, 4):
            series = json.dumps(trials.results(partial(run_means, project, broken)).tolist())
            printed = subprocess.check_output([python, OTAVA_SCRIPT], input=series, text=True)
            alarms[broken] = np.array(json.loads(printed), float)
        lost = (100 * n * np.nan_to_num(alarms[n], nan=LONG_RUN) / project.cases for n in (1, 4))
        false = percent(1 - np.isnan(alarms[0]).mean())
        yield [label(project), *(f"{points.mean():.1f}" for points in lost), false]


def time_table(trials: Trials) -> Iterator[list[str]]:
    yield ["`compare main new.json`", "with `--no-history`", "with 20 runs", "target for the rise"]
    for cases, allowed in ((500, 0.3), (10_000, 2)):
        with tempfile.TemporaryDirectory() as name, Store(Path(name, "store")) as store:
            merges, folder = Merges(Project("Beta", cases=cases), store, 0), Path(name)
            merges.grow(25)
            (folder / "new.json").write_text(json.dumps(merges.run().to_json()))
            command = ("compare", "main", "new.json", "--no-store")
            rounds = [
                [measure(folder, *command, flag)[0] for flag in ("--no-history", "--history")]
                for _ in range(7)
            ]
        alone, with_history = map(statistics.median, zip(*rounds, strict=True))
        if with_history - alone > allowed:
            trials.missed.append(f"the time for {cases:,} cases")
        yield [f"{cases:,} cases", f"{alone:.2f} s", f"{with_history:.2f} s", f"{allowed} s"]


def label(project: Project) -> str:
    return f"{project.chances}, {project.scale}"


TABLES = {
    "blocking": blocking_table,
    "small": small_suite_table,
    "slides": slide_table,
    "time": time_table,
    "otava": otava_table,
}

if __name__ == "__main__":
    run_tables(TABLES, __doc__, default_trials=60)

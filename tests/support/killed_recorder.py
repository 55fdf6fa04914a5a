"""kill -9 at random moments, while a process records cases from several threads.

Run as a script, this file is the process that is killed.
"""

import itertools
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import scopestore


def result_of(case: int) -> dict:
    """One in fifty is long, so that a kill can fall inside its write."""
    return {"correct": case % 3 == 0, "output": f"{case}é" * (1 if case % 50 else 5_000)}


def record_until_killed(folder: str) -> None:
    """Log the cases that are missing, and print each id once its `log` has returned."""

    def log_every_fourth(first: int) -> None:
        for case in itertools.count(first, 4):
            if case not in run:
                run.log(case, **result_of(case))
                os.write(1, b"%d\n" % case)

    run = scopestore.record("nightly", store=folder, config={"model": "small-2"})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(log_every_fourth, range(4)))


def crash(folder: Path, delay: float) -> list[int]:
    """Start a recorder, kill it after `delay`, and return the cases that it had acknowledged."""
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE) as writer:
        first = writer.stdout.readline()
        time.sleep(delay)
        writer.kill()
        lines = [first, *writer.stdout]
    assert first, "the recorder did not start"
    return list(map(int, lines))


def survive(folder: Path, rounds: int) -> int:
    """Kill and resume a recorder `rounds` times, and then check the run that it stores.

    Return how many cases were acknowledged.
    """
    delays = random.Random(0)
    acknowledged = [case for _ in range(rounds) for case in crash(folder, delays.uniform(0, 0.01))]
    # A case that a kill had lost would be logged again by the next round.
    assert len(set(acknowledged)) == len(acknowledged)
    with scopestore.record("nightly", store=folder, config={"model": "small-2"}) as run:
        assert all(case in run for case in acknowledged)
    with scopestore.Store(folder) as store:
        stored = store.get(run.id)
        texts = store.get(stored.linked("details")[0]).cases
    assert {int(case.id) for case in stored.cases} >= set(acknowledged)
    for case in stored.cases:
        assert case.scores | texts[case.id] == result_of(int(case.id))
    return len(acknowledged)


if __name__ == "__main__":
    record_until_killed(sys.argv[1])

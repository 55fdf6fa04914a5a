"""kill -9 at random moments, while a process writes records and moves a baseline.

Run as a script, this file is the process that is killed.
"""

import itertools
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from scopestore import Store


def write_forever(folder: str, round: str) -> None:
    """Write until killed, and print the ids of each write once it has returned."""
    with Store(folder) as store:
        for step in itertools.count():
            ids = store.put_many(
                {"round": round, "step": step, "text": os.urandom(size).hex()}
                for size in (10, 500, 20_000)
            )
            print(*ids, flush=True)
            cases = {f"c{n}": {"output": str(n) * 1000} for n in range(20)}
            cases[f"c{step % 20}"] = {"output": os.urandom(500).hex()}
            print(store.put({"schema": "scopestore.case-details/1", "cases": cases}), flush=True)
            print(store.set_baseline("main", ids[0], by="writer").id, flush=True)


def crash(folder: Path, round: int, delay: float) -> list[str]:
    """Start a writer, kill it after `delay`, and return the ids that it had acknowledged."""
    command = [sys.executable, __file__, str(folder), str(round)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        first = writer.stdout.readline()
        time.sleep(delay)
        writer.kill()
        lines = [first, *writer.stdout]
    assert first, "the writer did not start"
    return [id for line in lines if line.endswith("\n") for id in line.split()]


def survive(folder: Path, rounds: int) -> tuple[int, int]:
    """Kill a writer `rounds` times, and verify the store after each.

    Return how many ids were acknowledged, and how many kills cut a transaction short.
    """
    delays = random.Random(0)
    acknowledged, interrupted = [], 0
    for round in range(rounds):
        latest = crash(folder, round, delays.uniform(0, 0.03))
        interrupted += (folder / "store.sqlite-journal").exists()
        acknowledged += latest
        with Store(folder) as store:
            report = store.verify(expect=acknowledged if round == rounds - 1 else latest)
        assert report.ok, f"round {round}: {report.damage}"
    return len(acknowledged), interrupted


if __name__ == "__main__":
    write_forever(*sys.argv[1:])

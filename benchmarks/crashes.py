"""kill -9 at random moments, while a process writes records and moves a baseline.

Run as: python -m benchmarks.crashes [--rounds N]
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scopestore import Store


def write_forever(folder: str, round: str) -> None:
    """Each line that it prints acknowledges a write that has returned."""
    with Store(folder) as store:
        for step in itertools.count():
            ids = store.put_many(
                {"round": round, "step": step, "text": os.urandom(size).hex()}
                for size in (10, 500, 20_000)
            )
            print(*ids, flush=True)
            print(store.set_baseline("main", ids[0], by="writer").id, flush=True)


def crash(folder: Path, round: int, delay: float) -> list[str]:
    """The ids that were acknowledged before the kill."""
    command = [sys.executable, __file__, "--write", str(folder), str(round)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        first = writer.stdout.readline()
        time.sleep(delay)
        writer.kill()
        lines = [first, *writer.stdout]
    assert first, "the writer did not start"
    return [id for line in lines if line.endswith("\n") for id in line.split()]


def survive(folder: Path, rounds: int) -> tuple[int, int]:
    """How many ids were acknowledged, and how many kills cut a transaction short."""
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        write_forever(*arguments.write)
    with tempfile.TemporaryDirectory() as folder:
        acknowledged, interrupted = survive(Path(folder), arguments.rounds)
    print(
        f"{arguments.rounds} kills, {interrupted} of them inside a transaction: all "
        f"{acknowledged:,} acknowledged records are held, and verify was clean after each."
    )


if __name__ == "__main__":
    main()

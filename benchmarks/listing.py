"""What `list` costs on large runs, the first time and again.

Run as: python -m benchmarks.listing [--runs N] [--cases N]
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scopestore import Store

COMMANDS = ("list", "list --format json", "list --sort correct")


def fill(store: Store, runs: int, cases: int) -> None:
    for night in range(runs):
        luck = random.Random(night)
        rows = [
            {"id": f"case-{number}", "scores": {"correct": int(luck.random() < 0.8)}}
            for number in range(cases)
        ]
        store.put({"schema": "scopestore.run/1", "config": {"night": night}, "cases": rows})


def cpu_seconds(folder: str, command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    program = Path(sys.executable).with_name("scopestore")
    subprocess.run([program, "--store", folder, *command.split()], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--cases", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        fill(store, arguments.runs, arguments.cases)
        for command in COMMANDS:
            shutil.rmtree(Path(folder, "cache"), ignore_errors=True)
            first, again = cpu_seconds(folder, command), cpu_seconds(folder, command)
            print(f"{command}: {first:.2f} s of CPU the first time, and {again:.2f} s again")


if __name__ == "__main__":
    main()

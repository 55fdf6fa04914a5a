"""Time and peak memory of the command line on large runs, as whole processes.

Run as: python -m benchmarks.large_runs [--cases N]
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5


def write_results(path: Path, cases: int, seed: int, *, wide: bool) -> None:
    draw = random.Random(seed).random
    with path.open("w") as file:
        print("id,category,correct" + ",f1,latency_ms,cost" * wide, file=file)
        for case in range(cases):
            more = f",{draw():.6f},{200 + 800 * draw():.1f},{draw() / 100:.6f}" * wide
            print(f"case-{case},group-{case % 20},{int(draw() < 0.7)}{more}", file=file)


def measure(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    command = [sys.executable, "-m", "scopestore", "--store", "store", *arguments]
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak_bytes / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    cases = parser.parse_args().cases
    commands = (
        "compare before.csv after.csv",
        "import before.csv --baseline main",
        "compare main after.csv",
    )
    print(f"| {cases:,} cases | command | seconds | peak MB |\n|---|---|---|---|")
    for wide, shape in ((False, "a score, a slice"), (True, "2 scores, a slice, latency, cost")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_results(folder / "before.csv", cases, 1, wide=wide)
            write_results(folder / "after.csv", cases, 2, wide=wide)
            rounds = []
            for _ in range(ROUNDS):
                rounds.append([measure(folder, *command.split()) for command in commands])
                shutil.rmtree(folder / "store")
        for command, results in zip(commands, zip(*rounds, strict=True), strict=True):
            seconds, megabytes = zip(*results, strict=True)
            figures = f"{statistics.median(seconds):.1f} | {max(megabytes):.0f}"
            print(f"| {shape} | `{command}` | {figures} |")


if __name__ == "__main__":
    main()

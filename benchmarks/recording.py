"""What a `log` costs, what resuming and storing cost, and kill -9 at random moments.

Run as: python -m benchmarks.recording [--cases N] [--rounds N]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import scopestore
from tests.support.killed_recorder import survive

ROWS = {
    "a score and 200 characters": {"correct": True, "output": "word " * 40},
    "a score and 10,000 characters": {"correct": True, "output": "word " * 2_000},
    "ten fields, numpy and nested": {
        "correct": np.True_,
        "f1": np.float32(0.75),
        "latency_ms": 812.5,
        "cost": 0.0004,
        "repeat": 0,
        "category": "billing",
        "tags": ["refund", "eu"],
        "usage": {"prompt_tokens": 310, "completion_tokens": 42},
        "input": "word " * 40,
        "output": "word " * 40,
    },
}


def measure(folder: str, label: str, cases: int) -> None:
    run, times = scopestore.record(label, store=folder), []
    for case in range(cases):
        start = time.process_time()
        run.log(f"case-{case}", **ROWS[label])
        times.append((time.process_time() - start) * 1_000)
    run.close()
    start = time.process_time()
    run = scopestore.record(label, store=folder)
    resumed = time.process_time()
    run.finish()
    print(
        f"{label}: log takes {statistics.mean(times):.3f} ms of CPU on average and "
        f"{statistics.quantiles(times, n=100)[-1]:.3f} ms at p99; {cases:,} cases resume in "
        f"{resumed - start:.2f} s and are stored in {time.process_time() - resumed:.2f} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=50)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for label in ROWS:
            measure(folder, label, arguments.cases)
        acknowledged = survive(Path(folder), arguments.rounds)
    print(f"{arguments.rounds} kills: all {acknowledged:,} acknowledged cases are in the run.")


if __name__ == "__main__":
    main()

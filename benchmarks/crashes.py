"""kill -9 at random moments, while a process writes records and moves a baseline.

Run as: python -m benchmarks.crashes [--rounds N]
"""

import argparse
import tempfile
from pathlib import Path

from tests.support.crashes import survive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        acknowledged, interrupted = survive(Path(folder), arguments.rounds)
    print(
        f"{arguments.rounds} kills, {interrupted} of them inside a transaction: all "
        f"{acknowledged:,} acknowledged records are held, and verify was clean after each."
    )


if __name__ == "__main__":
    main()

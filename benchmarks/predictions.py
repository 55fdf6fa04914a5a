"""Time and peak memory of comparing many predictions, beside a scikit-learn script.

Run as: python -m benchmarks.predictions
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measure, run

CASES, CLASSES = 100_000, 10
SCRIPT = Path(__file__).with_name("sklearn_script.py")


def write_predictions(path: Path, seed: int) -> None:
    labels, luck = random.Random(0), random.Random(seed)
    with path.open("w") as file:
        print("id,y_true,y_pred", file=file)
        for case in range(CASES):
            label = labels.randrange(CLASSES)
            prediction = label if luck.random() < 0.9 else luck.randrange(CLASSES)
            print(f"case-{case},{label},{prediction}", file=file)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), ["old.csv", "new.csv"]
        for seed, file in enumerate(files, 1):
            write_predictions(folder / file, seed)
        print("| program | seconds | peak MB |\n|---|---|---|")
        for label, rounds in (
            ("scopestore compare", [measure(folder, "compare", *files) for _ in range(5)]),
            ("the script", [run(folder, sys.executable, str(SCRIPT), *files)]),
        ):
            seconds, megabytes = zip(*rounds, strict=True)
            print(f"| {label} | {statistics.median(seconds):.1f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    main()

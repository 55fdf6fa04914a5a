"""How well renamed and moved nodes are found in real taxonomies. Exits 1 if a target is missed.

Run as: SCOPESTORE_CORPUS=... python -m benchmarks.hierarchies
"""

import os
import statistics
import sys
from pathlib import Path

from tests.support.hierarchies import LEAST_F1, LEAST_MEAN_F1, scores


def main() -> None:
    results = scores(Path(os.environ.get("SCOPESTORE_CORPUS", "")))
    if not results:
        print("Skipped: SCOPESTORE_CORPUS does not name the test data's folder.")
        return
    print("| taxonomy | precision | recall | F1 |\n|---|---|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result.precision:.3f} | {result.recall:.3f} | {result.f1:.3f} |")
    f1s = [result.f1 for result in results.values()]
    print(f"| mean | | | {statistics.mean(f1s):.3f} |")
    if min(f1s) < LEAST_F1 or statistics.mean(f1s) < LEAST_MEAN_F1:
        sys.exit("Target missed.")


if __name__ == "__main__":
    main()

"""What the harness adds to the time of a retriever that runs in process.

Run as: python -m benchmarks.retrieval
"""

import statistics
import tempfile
import time
from pathlib import Path

import scopestore

ROUNDS = 5
ITEMS = [{"id": f"doc-{number}", "tokens": 120, "tier": number // 5} for number in range(20)]


def write_cases(folder: Path, cases: int, per_file: int) -> None:
    folder.mkdir()
    for start in range(0, cases, per_file):
        entries = (
            f"- id: case-{n}\n  query: what about topic {n}\n  tags: [group-{n % 10}]\n"
            f"  required: [doc-{n % 20}, doc-{n % 7 + 15}]\n  forbidden: [doc-{n % 9 + 30}]\n"
            for n in range(start, start + per_file)
        )
        (folder / f"{start}.yaml").write_text("".join(entries))


def seconds(folder: Path, round: int) -> float:
    start = time.perf_counter()
    with scopestore.Store(folder / f"store-{round}") as store:
        scopestore.eval_retrieval(folder / "cases", lambda _: ITEMS, store=store)
    return time.perf_counter() - start


def main() -> None:
    print("| cases | files | seconds |\n|---|---|---|")
    for cases, per_file in ((1_000, 1_000), (1_000, 1), (10_000, 100)):
        with tempfile.TemporaryDirectory() as name:
            write_cases(Path(name, "cases"), cases, per_file)
            median = statistics.median(seconds(Path(name), round) for round in range(ROUNDS))
        print(f"| {cases:,} | {cases // per_file:,} | {median:.2f} |")


if __name__ == "__main__":
    main()

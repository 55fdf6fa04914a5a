"""How quickly the review page answers, on a large comparison of each kind.

Run as: python -m benchmarks.review_page
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import scopestore
from benchmarks.large_trees import edited
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession

SCHEMA = scopestore.Assessment.SCHEMA
CASES, NODES = 100_000, 5_000


def results(seed: int) -> list[dict]:
    return [
        {
            "id": f"case-{n}",
            "category": f"group-{n % 20}",
            "correct": int((n * seed) % 10 < 7),
            "input": f"What is there to say about {n}?",
            "output": f"Version {seed} has a few words to say about {n}. " * 5,
        }
        for n in range(CASES)
    ]


def seconds(client, address: str) -> float:
    start = time.perf_counter()
    assert client.get(address).status_code == 200
    return time.perf_counter() - start


def one_file(store: scopestore.Store, *arguments: str) -> str:
    command = [sys.executable, "-m", "scopestore", "compare", *arguments]
    start = time.perf_counter()
    done = subprocess.run(
        [*command, "--format=html", f"--store={store.path}"], stdout=subprocess.PIPE, check=False
    )
    assert done.stdout.rstrip().endswith(b"</html>")
    return f"{time.perf_counter() - start:.1f} s, {len(done.stdout) / 1e6:.1f} MB"


def main() -> None:
    print("| comparison | first page | later, median | later, slowest | as one file |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, scopestore.Store(Path(folder)) as store:
        runs = [scopestore.import_results(results(seed), store=store) for seed in (1, 3)]
        trees = store.put_many({"schema": SCHEMA, "candidates": tops} for tops in edited(NODES))
        client = create_app(ReviewSession(store)).test_client()
        for label, (old, new), filters in (
            (
                f"{CASES:,} cases",
                runs,
                ["show=improved", "show=all", "slice=category=group-7", "q=77"],
            ),
            (f"{NODES:,} nodes a side", trees, ["show=changes", "show=moved", "show=all", "q=e"]),
        ):
            address = f"/compare?old={old}&new={new}"
            first = seconds(client, address)
            later = [
                seconds(client, f"{address}&{f}&page={n}") for f in filters for n in (1, 2, 999)
            ]
            times = f"{first:.1f} s | {statistics.median(later):.2f} s | {max(later):.2f} s"
            flags = ["--allow-unbound"] if old in trees else []
            print(f"| {label} | {times} | {one_file(store, old, new, *flags)} |")


if __name__ == "__main__":
    main()

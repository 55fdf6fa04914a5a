"""Years of nightly runs in small: what the store takes, beside git with packed objects.

Run as: python -m benchmarks.nightly [--nights N]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import scopestore

CASES, TEXT_BYTES = 2000, 1000  # Each case has an input and an output of this size.
TARGET_MB = 25


def nights(count: int, changing: float) -> Iterator[list[dict[str, object]]]:
    """Yield each night's rows, of made-up words that are as uneven in frequency as real ones."""
    draw = random.Random(0)
    letters = "eeeettaaooiinnsshhrrdlcumwfgypb"
    words = ["".join(draw.choices(letters, k=draw.randint(2, 10))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose() -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=250))[:TEXT_BYTES]

    def case(number: int) -> dict[str, object]:
        correct = draw.random() < 0.8
        return {"id": f"case-{number:04}", "input": prose(), "output": prose(), "correct": correct}

    rows = list(map(case, range(CASES)))
    for _ in range(count):
        yield rows
        for number in draw.sample(range(CASES), round(changing * CASES)):
            rows[number] = case(number)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def measure(folder: Path, count: int, changing: float) -> float:
    def git(*arguments: str) -> None:
        identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.org")
        command = ["git", *identity, "-c", "gc.auto=0", *arguments]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    git("init")
    with scopestore.Store(folder / "store") as store:
        for rows in nights(count, changing):
            file = folder / "results.jsonl"
            file.write_text("".join(json.dumps(row) + "\n" for row in rows))
            run = scopestore.import_results(file, store=store, baseline="main")
            git("add", file.name)
            git("commit", "--message", "A night")
        started = time.process_time()
        store.get_raw(store.get(run).linked("details")[0])
        read_ms = 1000 * (time.process_time() - started)
        assert store.verify().ok
    loose = megabytes(folder / ".git/objects")
    git("gc")
    distinct = 2 * TEXT_BYTES * CASES * (1 + changing * (count - 1)) / 1e6
    sizes = (distinct, megabytes(store.path), loose, megabytes(folder / ".git/objects"))
    cells = [f"{count} nights, {changing:.0%}", *(f"{size:.1f} MB" for size in sizes)]
    print(f"| {' | '.join(cells)} | {read_ms:.0f} ms |", flush=True)
    return megabytes(store.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=100)
    count = parser.parse_args().nights
    print("| cases that change | distinct text | scopestore | git | after `git gc` | last read |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as steady, tempfile.TemporaryDirectory() as changing:
        taken = measure(Path(steady), count, 0.02)
        measure(Path(changing), max(count // 10, 1), 1.0)
    if taken > TARGET_MB:
        sys.exit(f"Target missed: {TARGET_MB} MB.")


if __name__ == "__main__":
    main()

"""Time and peak memory at a usual size and at ten times it.

Run as: python -m benchmarks.growth [WORK...]
"""

import json
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import scopestore
from benchmarks.processes import measure
from benchmarks.samples import run_record, write_results
from scopestore import Store

Figures = Iterator[tuple[str, str]]


def command(folder: Path, line: str, rounds: int = 3) -> tuple[str, str]:
    seconds, megabytes = zip(*(measure(folder, *line.split()) for _ in range(rounds)), strict=True)
    return f"`{line}`", f"{statistics.median(seconds):.2f} s, {max(megabytes):.0f} MB"


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Return the result of work done in another process.

    This one must stay small, since a child's peak memory starts at its parent's.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def typical_time(use: Callable[[str], Any], refs: list[str]) -> str:
    times = []
    for ref in refs:
        start = time.perf_counter()
        use(ref)
        times.append(time.perf_counter() - start)
    median = statistics.median(times)
    return f"{median * 1e6:.0f} µs" if median < 1e-3 else f"{median * 1e3:.0f} ms"


def fill_and_look_up(folder: Path, size: int) -> list[tuple[str, str]]:
    """Time look-ups in a store of a chain of 10,000 records, a baseline, and small documents."""
    with Store(folder / "store") as store:
        with store.transaction():
            last = store.put("the first")
            for step in range(10_000):
                last = store.put(scopestore.Document(content=step, links={"parent": [last]}))
        store.set_baseline("main", store.put(run_record(20, 0)))
        ids = []
        for start in range(10_000, size, 10_000):
            ids += store.put_many({"number": n} for n in range(start, start + 10_000))[:200]
        random.Random(0).shuffle(ids)
        return [
            ("`Store.get`", typical_time(store.get, ids)),
            ("a prefix", typical_time(store.resolve, [id[:23] for id in ids])),
            ("a baseline", typical_time(store.resolve, ["main"] * 1000)),
            ("10,000 ancestors", typical_time(lambda id: list(store.ancestors(id)), [last] * 5)),
        ]


def records(folder: Path, size: int) -> Figures:
    yield from apart(fill_and_look_up, folder, size)
    yield command(folder, "list")
    for line in ("verify", "audit", "push ./backup"):
        yield command(folder, line, 1)


def promote_often(folder: Path, size: int) -> None:
    os.chdir(folder)  # Outside any repository, which git would be asked about each time.
    (folder / "next.json").write_text(json.dumps(run_record(20, 0) | {"config": {"seed": size}}))
    with Store(folder / "store") as store, store.transaction():
        store.set_baseline("main", store.put(run_record(20, 0)), by="CI")
        for step in range(1, size):
            run = store.put(run_record(20, 0) | {"config": {"seed": step}})
            scopestore.compare("main", run, store=store, promote=True)


def moves(folder: Path, size: int) -> Figures:
    apart(promote_often, folder, size)
    for line in ("show main", "compare main~1 main", "baseline log main", "why main", "audit"):
        yield command(folder, line)
    yield command(folder, "compare main next.json --promote", 1)


def cases(folder: Path, size: int, *, wide: bool = False) -> Figures:
    for seed, name in enumerate(("old.csv", "new.csv")):
        write_results(folder / name, size, seed, wide=wide)
    yield command(folder, "compare old.csv new.csv")
    yield command(folder, "import old.csv --baseline main", 1)
    yield command(folder, "compare main new.csv", 1)


def wide_cases(folder: Path, size: int) -> Figures:
    return cases(folder, size, wide=True)


def scores(folder: Path, size: int) -> Figures:
    for seed, name in enumerate(("old.csv", "new.csv")):
        draw = random.Random(seed).random
        with (folder / name).open("w") as file:
            print("id,category", *(f"f{n}_score" for n in range(size)), sep=",", file=file)
            for case in range(10_000):
                values = (f"{draw():.3f}" for _ in range(size))
                print(f"case-{case},group-{case % 100}", *values, sep=",", file=file)
    yield command(folder, "compare old.csv new.csv")


WORK = {
    records: ("records", 100_000),
    moves: ("promotions of one name", 1_000),
    cases: ("cases with a score and a slice", 100_000),
    wide_cases: ("cases with two scores, latency and cost", 100_000),
    scores: ("scores by 100 slices, in 10,000 cases", 10),
}


def main() -> None:
    print("| usual size | work | at that size | at ten times it |\n|---|---|---|---|")
    for work, (what, usual) in WORK.items():
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
                # The two sizes take turns, since a shared machine's speed drifts.
                pairs = zip(work(Path(small), usual), work(Path(large), 10 * usual), strict=True)
                for position, ((name, first), (_, second)) in enumerate(pairs):
                    label = "" if position else f"{usual:,} {what}"
                    print(f"| {label} | {name} | {first} | {second} |", flush=True)


if __name__ == "__main__":
    main()

"""scopestore beside the alternatives. They take turns in each round, and medians are compared.

Run as: python -m benchmarks.peers [WORK...]
"""

import gc
import logging
import os
import random
import statistics
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import rfc8785

import scopestore
from benchmarks import processes
from benchmarks.peer_stores import Cache, CompressedPacks, Git, Packs
from benchmarks.samples import run_record, small_record, write_results
from scopestore.canonical import canonical_bytes

ROUNDS = 7
OURS = "scopestore"
STORES = {OURS: scopestore.Store, "pygit2": Git, "disk-objectstore": Packs, "diskcache": Cache}
PACKED = "disk-objectstore, compressed packs"
# When each one's writes reach the disk, by default. scopestore's do at every commit.
DURABILITY = {
    "pygit2": "never syncs",
    "disk-objectstore": "syncs each write",
    "diskcache": "syncs at checkpoints",
    "MLflow": "syncs each commit",
}

Rows = Iterator[str]


def timed(work: Callable[[], Any]) -> float:
    gc.collect()
    os.sync()  # So that nobody pays for what the one before left unwritten.
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(entrants: dict[str, Callable[[], float]], rounds: int = ROUNDS) -> dict[str, float]:
    """Return each entrant's median over some rounds, after one more to warm up."""
    results = [{name: measure() for name, measure in entrants.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(result[name] for result in results[1:]) for name in entrants}


def rows(work: str, results: dict[str, float], unit: str, targets: dict[str, float]) -> Rows:
    """Yield a table row for each peer. A ratio is its figure over ours, so above 1 favours us."""
    scale = {"s": 1, "ms": 1e3, "µs": 1e6, "MB": 1e-6}[unit]
    for peer, target in targets.items():
        ours, theirs = (f"{results[name] * scale:.3g} {unit}" for name in (OURS, peer))
        ratio = results[peer] / results[OURS]
        status = "met" if ratio >= target else "missed"
        if peer in DURABILITY:
            peer += f" ({DURABILITY[peer]})"
        yield f"| {work} | {peer} | {ours} | {theirs} | {ratio:.2f} | {target:.2g}, {status} |"


def on_disk(folder: Path) -> int:
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))


def canonical(_: Path) -> Rows:
    run = run_record(1000, 0)
    assert canonical_bytes(run) == rfc8785.dumps(run)

    def twenty(write: Callable[[Any], bytes]) -> float:
        return timed(lambda: [write(run) for _ in range(20)]) / 20

    writers = {OURS: partial(twenty, canonical_bytes), "rfc8785": partial(twenty, rfc8785.dumps)}
    yield from rows("canonical bytes of a 1,000-case run", race(writers), "ms", {"rfc8785": 8})


def small_records(folder: Path) -> Rows:
    values, places, latest = list(map(small_record, range(10_000))), count(), {}
    stores = STORES | {PACKED: CompressedPacks}

    def put_many(name: str) -> float:
        place, keys = folder / str(next(places)), []
        with closing(stores[name](place)) as store:
            store.put("so that the store exists")
            seconds = timed(lambda: keys.extend(store.put_many(values)))
        latest[name] = place, random.Random(0).sample(keys, 2000)
        return seconds

    def get(name: str) -> float:
        place, keys = latest[name]
        with closing(STORES[name](place)) as store:
            return timed(lambda: deque(map(store.get, keys), maxlen=0)) / len(keys)

    times = race({name: partial(put_many, name) for name in stores})
    targets = {"pygit2": 2, "disk-objectstore": 1, "diskcache": 1.3}
    yield from rows("`put_many`, 10,000 records of 1 KB", times, "s", targets)
    targets = {"pygit2": 1, "diskcache": 1, "disk-objectstore": 8}
    times = race({name: partial(get, name) for name in STORES}, 3 * ROUNDS)
    yield from rows("checked `get`, 1 KB", times, "µs", targets)
    sizes = {name: on_disk(place) for name, (place, _) in latest.items()}
    yield from rows("on disk, those records", sizes, "MB", dict.fromkeys(list(stores)[1:], 1))


def large_records(folder: Path) -> Rows:
    runs, places, sizes = [run_record(1000, seed) for seed in range(30)], count(), {}

    def put(name: str) -> float:
        with closing(STORES[name](place := folder / str(next(places)))) as store:
            store.put("so that the store exists")
            seconds = timed(lambda: list(map(store.put, runs))) / len(runs)
        sizes[name] = on_disk(place)
        return seconds

    times = race({name: partial(put, name) for name in STORES})
    yield from rows("`put` of a 1,000-case run", times, "ms", {"pygit2": 1, "disk-objectstore": 1})
    with closing(CompressedPacks(folder / "packs")) as packs:
        packs.put_many(runs)
    sizes[PACKED] = on_disk(folder / "packs")
    yield from rows("on disk, 30 such runs", sizes, "MB", dict.fromkeys(list(sizes)[1:], 1))


def tracking(folder: Path) -> Rows:
    """Time the recording of 100 runs against MLflow.

    scopestore gets each run's 20 cases, and MLflow only their totals, in one batch.
    """
    os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param

    logging.disable(logging.INFO)
    runs, places = [run_record(20, seed) for seed in range(100)], count()

    def ours() -> float:
        with scopestore.Store(folder / str(next(places))) as store:
            store.put("so that the store exists")
            return timed(lambda: list(map(store.put, runs)))

    def theirs() -> float:
        client = MlflowClient(f"sqlite:///{folder}/{next(places)}.db")
        experiment = client.create_experiment("runs", (folder / "artifacts").as_uri())

        def record(run: dict[str, Any]) -> None:
            scores = [case["scores"] for case in run["cases"]]
            means = [Metric(n, statistics.fmean(s[n] for s in scores), 0, 0) for n in scores[0]]
            run_id = client.create_run(experiment).info.run_id
            client.log_batch(run_id, means, [Param("seed", str(run["config"]["seed"]))])
            client.set_terminated(run_id)

        return timed(lambda: list(map(record, runs)))

    times = race({OURS: ours, "MLflow": theirs})
    yield from rows("100 small runs, one commit each", times, "s", {"MLflow": 10})


def command(folder: Path, *arguments: str) -> Callable[[], float]:
    return lambda: processes.measure(folder, *arguments)[0]


def python(folder: Path, *arguments: str) -> Callable[[], float]:
    return lambda: processes.run(folder, sys.executable, *arguments)[0]


def start_up(folder: Path) -> Rows:
    with scopestore.Store(folder / "store") as store:
        record_id = store.put(small_record(0))
    for arguments in (("get", record_id), ("--help",)):
        bare = "`python -c pass`"
        times = race({OURS: command(folder, *arguments), bare: python(folder, "-c", "pass")}, 31)
        yield from rows(f"`scopestore {arguments[0]}`", times, "ms", {bare: 1 / 6})


def compare(folder: Path) -> Rows:
    script, files = str(Path(__file__).with_name("pandas_script.py")), ("old.csv", "new.csv")
    for cases, wide, target in ((500, False, 1), (100_000, False, 1.5), (100_000, True, 1)):
        for seed, name in enumerate(files):
            write_results(folder / name, cases, seed, wide=wide)
        peer = "pandas and scipy"
        times = race(
            {OURS: command(folder, "compare", *files), peer: python(folder, script, *files)}
        )
        shape = "two scores, latency and cost" if wide else "a score"
        work = f"`scopestore compare`, {cases:,} cases of {shape}"
        yield from rows(work, times, "s", {peer: target})


def main() -> None:
    print("| work | peer | scopestore | the peer | ratio | target |\n|---|---|---|---|---|---|")
    for work in (canonical, small_records, large_records, tracking, start_up, compare):
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                print(*work(Path(folder)), sep="\n", flush=True)


if __name__ == "__main__":
    main()

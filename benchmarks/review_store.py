"""How quickly home and a baseline's page load in Chromium, with 5,000 runs and 500 moves.

Run as: python -m benchmarks.review_store
"""

import contextlib
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page, sync_playwright

import scopestore
from benchmarks.screenshots import SERVE
from tests.support.browsers import QUIET

RUNS, MOVES, CASES = 5_000, 500, 500
PAGES = {
    "home": "",
    "a baseline's page": "baseline/main",
    "its oldest moves": "baseline/main?page=25",
    "home, sorted by a score": "?sort=-figure.correct",
    "home, searched": "?q=model-7+87",
}


def fill(store: scopestore.Store) -> None:
    """Every run is compared with `main`, and every tenth is promoted, as a team's CI would."""
    random = np.random.default_rng(0)
    chances = random.beta(0.35, 0.05, CASES)
    for number in range(RUNS):
        passes, costs = random.random(CASES) < chances, random.gamma(2, 0.001, CASES).round(6)
        cases = [
            {"id": f"case-{n}", "scores": {"correct": int(passes[n])}, "cost": costs[n].item()}
            for n in range(CASES)
        ]
        config = {"model": f"model-{number % 9}", "prompt": f"v{number // 50}", "provider": "one"}
        run = {"schema": scopestore.Run.SCHEMA, "cases": cases, "config": config}
        if number == 0:
            scopestore.import_results(run, store=store, baseline="main")
            continue
        result = scopestore.compare("main", run, store=store, history=False)
        if number % (RUNS // MOVES) == 0:
            scopestore.decide(result.id, "preferred", store=store, notes="Fine.", promote="main")


@contextlib.contextmanager
def served() -> Iterator[str]:
    with subprocess.Popen(
        SERVE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def seconds(page: Page, address: str) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    assert page.goto(address, timeout=0).ok
    return time.perf_counter() - start


def measure() -> None:
    print("| page | first, with no cache | first, after a restart | later, median of 5 |")
    print("|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        for name, path in PAGES.items():
            shutil.rmtree(".scopestore/cache", ignore_errors=True)
            with served() as address:
                cold = seconds(page, address + path)
                seconds(page, address + "?sort=run")  # This waits until every run has been read.
            with served() as address:
                first, *later = (seconds(page, address + path) for _ in range(6))
            print(f"| {name} | {cold:.2f} s | {first:.2f} s | {statistics.median(later):.2f} s |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        with scopestore.Store(".scopestore") as store:
            fill(store)
        measure()


if __name__ == "__main__":
    main()

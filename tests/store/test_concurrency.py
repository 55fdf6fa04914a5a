import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from scopestore import Conflict, Store

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def at_once(work, processes):
    """Run `work(number)` in processes that all start together, and return their exit codes."""
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(processes)

    def start(number):
        barrier.wait()
        work(number)

    workers = [context.Process(target=start, args=[number]) for number in range(processes)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return [worker.exitcode for worker in workers]


@pytest.mark.parametrize("attempt", range(3))
def test_eight_processes_create_and_write_one_store(attempt):
    def work(number):
        with Store("new/store") as store:
            store.baselines()
            for step in range(10):
                store.put("the same in all")
                store.set_baseline("main", store.put([number, step]))

    assert at_once(work, 8) == [0] * 8
    with Store("new/store") as store:
        assert len(list(store.entries("document"))) == 81
        assert len(list(store.baseline_history("main"))) == 80
        assert store.verify().ok


def test_exactly_one_of_two_racers_moves_the_baseline(store):
    store.set_baseline("main", store.put("start"))
    for round_number in range(15):
        expected, targets = (
            store.resolve("main"),
            store.put_many([[round_number, n] for n in (0, 1)]),
        )

        def work(number, expected=expected, targets=targets):
            try:  # Through the parent's store object, whose connection must not cross the fork.
                store.set_baseline("main", targets[number], expect=expected)
            except Conflict as conflict:
                raise SystemExit(conflict.exit_code) from None

        codes = at_once(work, 2)
        assert sorted(codes) == [0, 5]
        assert store.resolve("main") == targets[codes.index(0)]


def test_threads_share_a_store(store):
    with ThreadPoolExecutor(4) as pool:
        contents = pool.map(lambda number: store.get(store.put(number)).content, range(40))
        assert list(contents) == list(range(40))

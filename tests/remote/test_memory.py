"""A transfer holds a bounded number of bytes, however large its records are."""

import os
import tracemalloc

import pytest

from scopestore import heal, pull, push
from scopestore.workflows.sharing import in_flight
from tests.builders import tamper

RECORDS, SIZE = 64, 600_000


def peak_in_records(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / SIZE
    finally:
        tracemalloc.stop()


@pytest.fixture
def ids(url, store, clone, monkeypatch):
    monkeypatch.setattr(in_flight, "GROUP_BYTES", 2 * SIZE)
    small = store.put("small")
    push(url, store=store)  # Imports are not to be counted.
    pull(url, store=clone("first"))
    store.verify()
    return [small, *(store.put(os.urandom(SIZE // 2).hex()) for _ in range(RECORDS))]


def test_push_pull_and_both_repairs(url, store, clone, ids):
    other = clone("other")
    peaks = [
        peak_in_records(lambda: push(url, store=store)),
        peak_in_records(lambda: push(url, store=store, repair=True)),
        peak_in_records(lambda: pull(url, store=other)),
    ]
    tamper(other, "UPDATE records SET body = x'00'")
    peaks.append(peak_in_records(lambda: heal(url, store=other)))
    assert max(peaks) < 0.75 * RECORDS, peaks  # Parsing one sets aside the room of many.
    assert all(other.get_raw(id) == store.get_raw(id) for id in ids)

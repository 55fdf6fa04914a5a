"""`scopestore.show`: a run's measures from Python."""

import json

import pytest

import scopestore
from scopestore import NotFound, Run

ROWS = [{"id": f"t-{n}", "correct": n > 13, "latency_ms": 10 * n} for n in range(21)]


def test_a_measure_of_rows_needs_no_store():
    shown = scopestore.show(ROWS)
    assert (shown.value("latency_p95"), shown.value("latency_p50")) == (190, 100)
    low, high = shown.measures["correct"].interval
    assert low < shown.value("correct") == pytest.approx(1 / 3)
    assert high > 1 / 3
    assert len(repr(shown)) < 150


def test_a_stored_record_is_described_as_its_ref_is(store, run_cli):
    run = Run.from_rows(ROWS)
    assert scopestore.show(run, store=store).stored_at is None
    assert not store.exists
    scopestore.import_results(run, store=store, baseline="main")
    printed = json.loads(run_cli("show", "main", "--format", "json").stdout)
    assert printed["baselines"] == ["main"]
    assert scopestore.show(run, store=store).to_json() == printed


def test_a_misspelt_measure_is_refused():
    with pytest.raises(NotFound, match="Did you mean 'latency_p95'"):
        scopestore.show(ROWS).value("latency_95")


def test_only_runs_have_measures(store):
    shown = scopestore.show(store.put({"a": 1}), store=store)
    assert (shown.measures, shown.record.content) == ({}, {"a": 1})
    with pytest.raises(NotFound, match="only runs have measures"):
        shown.value("correct")


def test_a_ref_needs_a_store():
    with pytest.raises(NotFound, match="no store to look it up in"):
        scopestore.show("main")

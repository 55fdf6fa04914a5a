"""The Parquet dataset, as DuckDB and polars read it."""

import errno
import json
import os
from pathlib import Path

import duckdb
import polars
import pytest

import scopestore
from scopestore import InvalidInput, NotFound, StorageError, Store, export_dataset
from tests.builders import ERROR, repeats, run, write


def query(columns, rest=""):
    return duckdb.sql(f"SELECT {columns} FROM 'out/*.parquet' {rest}").fetchall()


def files():
    return {file.name: file.stat().st_ino for file in Path("out").iterdir()}


def answers(store, output, **arguments):
    rows = [{"id": "a", "correct": 1, "output": output}, {"id": "b", "correct": 0, "output": "no"}]
    return scopestore.import_results(rows, store=store, **arguments)


def test_unlike_runs_have_one_schema(store):
    sliced = store.put(run([1, 0, ERROR, 1], slices="xxyy", config={"model": "small", "k": 5}))
    repeated = scopestore.import_results(repeats([[0.5], [1.5]], name="bleu"), store=store)
    predictions = [{"id": n, "y_true": n % 2, "y_pred": 1} for n in range(4)]
    predicted = scopestore.import_results(predictions, store=store)
    worded = answers(store, "=yes")
    store.put(run([]))
    assert len(export_dataset("out", store=store).added) == 6

    schemas = [polars.read_parquet_schema(file) for file in Path("out").iterdir()]
    assert all(schema == schemas[0] for schema in schemas)
    assert polars.read_parquet("out").height == 4 + 2 + 4 + 2
    cases = "outcome, map_from_entries(scores)['correct'], map_from_entries(slices)['part']"
    assert query(cases, f"WHERE run_id = '{sliced}' AND (config ->> 'k') = '5'") == [
        ("answered", 1, "x"),
        ("answered", 0, "x"),
        ("failed", None, "y"),
        ("answered", 1, "y"),
    ]
    bleu = "avg(map_from_entries(scores)['bleu']), count(DISTINCT repeat)"
    assert query(bleu, f"WHERE repeat_set_id = '{repeated}'") == [(1, 2)]
    assert query("text[1].value", f"WHERE run_id = '{worded}'") == [("=yes",), ("no",)]
    label, prediction, figures = query(
        "label, prediction, figures", f"WHERE run_id = '{predicted}'"
    )[0]
    assert (label, prediction, json.loads(figures)["accuracy"]) == ("0", "1", 0.5)


def test_a_second_export_adds_only_new_runs(store):
    first = answers(store, "one")
    export_dataset("out", store=store)
    before, second = files(), answers(store, "two")
    done = export_dataset("out", store=store)
    assert (done.added, done.kept) == ([second], [first])
    assert before.items() < files().items()


def test_a_filtered_list(run_cli, store):
    good, bad = store.put(run([1, 1])), scopestore.import_results(repeats([[0], [0]]), store=store)
    scopestore.compare(good, bad, store=store)
    run_cli("export", "--dataset", "out", "--figure", "correct>0.5")
    assert query("DISTINCT run_id") == [(good,)]
    done = export_dataset("out", scopestore.list_records(store=store), store=store)
    assert (sorted(done.added), done.kept) == (sorted(store.get(bad).linked("run")), [good])
    nothing = scopestore.list_records(store=store, figure="correct>1")
    assert export_dataset("other", nothing, store=store).added == []


def test_redactions_reach_runs_that_are_not_being_exported(run_cli, store):
    leaky, whole, other = answers(store, "hunter2"), answers(store, "x"), answers(store, "y")
    export_dataset("out", store=store)
    assert any(b"hunter2" in file.read_bytes() for file in Path("out").iterdir())
    store.redact(store.get(leaky).linked("details")[0], reason="a password")
    store.redact(whole, reason="private")
    said = run_cli("export", other, "--dataset", "out").stderr
    assert "Removed 1 redacted run" in said
    assert not any(b"hunter2" in file.read_bytes() for file in Path("out").iterdir())
    assert dict(query("run_id, sum(len(text))", "GROUP BY 1")) == {leaky: 0, other: 2}
    before = files()
    assert repr(export_dataset("out", store=store)).count(" 0 ") == 4
    assert files() == before


def test_text_can_be_left_out(run_cli, store):
    answers(store, "private")
    run_cli("export", "--dataset", "out", "--no-details")
    assert query("sum(len(text)), count(*)") == [(0, 2)]


def test_a_run_waits_for_text_that_a_pull_left_behind(store):
    older, newer = (answers(store, text, baseline="main") for text in ("one", "two"))
    scopestore.push("remote", store=store)
    with Store("clone") as clone:
        scopestore.pull("remote", "main", store=clone, shallow=True)
        done = export_dataset("out", store=clone)
        assert (done.added, set(done.skipped)) == ([], {older, newer})
        assert len(export_dataset("bare", store=clone, details=False).added) == 2
        scopestore.pull("remote", store=clone)
        assert export_dataset("out", store=clone).skipped == []
    assert query("sum(len(text))") == [(4,)]


def test_a_full_disk_leaves_whole_files_and_the_next_export_finishes(store, monkeypatch):
    for text in "abc":
        answers(store, text)
    sync = os.fsync

    def sync_until_full(descriptor):
        if len(files()) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", sync_until_full)
        with pytest.raises(StorageError, match="No space left"):
            export_dataset("out", store=store)
    assert (len(files()), query("count(*)")) == (1, [(2,)])
    os.utime(write("out/.0123456789abcdef.part", "left by kill -9"), (0, 0))
    assert len(export_dataset("out", store=store).added) == 2
    assert (len(files()), query("count(*)")) == (3, [(6,)])


def test_refusals_write_nothing(run_cli, store):
    with pytest.raises(NotFound):
        export_dataset("out", store="nowhere")
    note = store.put({"topic": "a"})
    answers(store, "one", baseline="main")
    with pytest.raises(InvalidInput, match="is not a run"):
        export_dataset("out", ["main", note], store=store)
    run_cli("export", "--dataset", "out", "--where", "topc=a", exit=3)
    for wrong in (
        "",
        "main --branch x",
        "--dataset out --lineage",
        "main --dataset out --branch x",
    ):
        run_cli("export", *wrong.split(), exit=2)
    assert not Path("out").exists()
    run_cli("export", "--dataset", write("file", "mine"), exit=4)
    write("out/mine.parquet", "mine")
    assert "folder of its own" in run_cli("export", "--dataset", "out", exit=4).stderr
    assert list(files()) == ["mine.parquet"]

"""Recording a run case by case."""

import asyncio
import json
import math
import subprocess
import sys
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scopestore
from scopestore import (
    Conflict,
    InvalidInput,
    NotFound,
    Options,
    StorageError,
    discard_recording,
    import_results,
    record,
    recordings,
    store_recording,
)
from tests.support.killed_recorder import survive

CONFIG = {"model": "small-2"}
ROWS = [{"id": f"t-{n}", "correct": n % 3 > 0, "output": f"answer {n}"} for n in range(9)]


def log_all(run, rows):
    for row in rows:
        run.log(row["id"], **{name: value for name, value in row.items() if name != "id"})


def interrupt(store, rows=ROWS[:4], name="nightly", config=CONFIG, **arguments):
    run = record(name, store=store, config=config, **arguments)
    log_all(run, rows)
    with pytest.raises(KeyboardInterrupt), run:
        raise KeyboardInterrupt
    return run


def imported(rows, **identity):
    """The id of these rows in another store, with no recorder."""
    options = Options(identity={"config.model": "small-2", **identity})
    return import_results(rows, store="other", options=options)


def states(store):
    return [(one.name, one.state, one.rows) for one in recordings(store=store)]


def python(code):
    command = [sys.executable, "-c", f"import os, sys, scopestore\n{code}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_a_clean_exit_stores_the_run_that_the_rows_give(store):
    import_results(ROWS, store=store, baseline="main")
    with record("nightly", store=".scopestore", config=CONFIG) as run:
        log_all(run, ROWS)
    assert run.id == imported(ROWS)
    assert scopestore.compare("main", run.id, store=store).verdict == "tie"
    assert list((store.path / "recordings").iterdir()) == []
    with record("nightly", store=store, config={"model": "large"}) as again:
        assert "t-0" not in again
        log_all(again, ROWS)


@pytest.mark.parametrize(
    "fields",
    [
        {"f1": np.float32(0.1), "passed": np.True_, "tokens": np.int64(7), "x": np.longdouble(2)},
        {"f1": math.nan, "rating": None, "recall": pd.NA, "cost": Decimal("0.010")},
        {"error": ValueError("no\nanswer"), "day": date(2026, 3, 1), "path": Path("a/b")},
        {"tags": ("a", "é"), "vector": np.arange(3), "ranks": [np.int64(1)], "none": []},
        {"usage": {"prompt_tokens": np.int64(3), 1: {"deep": {"n": np.int64(2)}}}},
        {"output": {"b": np.float32(0.1), "a": 1.0}, "extra": OrderedDict(k=1), "empty": {}},
        {"metrics": [{"name": "f1", "score": np.float32(0.1)}], "seen": np.str_("x")},
        {"output": "a\u2028b\r\n\0", "answer": math.inf, "case": "x", "self": 2**70},
    ],
    ids=lambda fields: " ".join(fields),
)
def test_any_value_is_read_as_it_is_without_a_recorder(fields, store):
    rows = [{"id": np.int64(n), "correct": n > 0, **fields} for n in range(3)]
    with record("nightly", store=store, config=CONFIG) as run:
        log_all(run, rows)
        assert (1 in run, "1" in run, np.int64(1) in run, "01" in run) == (True, True, True, False)
    assert run.id == imported(rows)


def test_an_exception_stores_nothing_and_the_same_name_resumes(store):
    stopped = interrupt(store)
    with pytest.raises(NotFound, match="not stored"):
        _ = stopped.id
    with pytest.raises(InvalidInput, match="not open"):
        stopped.log("late", correct=True)
    assert list(store.entries()) == []
    assert states(store) == [("nightly", "interrupted", 4)]
    with record("nightly", store=store, config=CONFIG) as run:
        assert len(run) == 4
        log_all(run, [row for row in ROWS if row["id"] not in run])
    assert run.id == imported(ROWS)


def test_every_returned_log_survives_kills_at_random_moments(tmp_path):
    assert survive(tmp_path / "store", rounds=8) >= 8


@pytest.mark.parametrize("tail", [b'{"id": "t-4", "correct": true', b'{"id": "\xc3', b"\0" * 9])
def test_a_line_that_a_crash_cut_off_is_dropped(tail, store):
    interrupt(store)
    with Path(recordings(store=store)[0].path).open("ab") as file:
        file.write(tail)
    assert states(store) == [("nightly", "interrupted", 4)]
    with record("nightly", store=store, config=CONFIG) as run:
        log_all(run, ROWS[4:])
    assert run.id == imported(ROWS)


def test_a_file_that_was_edited_may_lack_its_last_line_break(store):
    interrupt(store)
    file = Path(recordings(store=store)[0].path)
    file.write_bytes(file.read_bytes().rstrip())
    with record("nightly", store=store, config=CONFIG) as run:
        log_all(run, ROWS[4:])
    assert run.id == imported(ROWS)


def test_a_write_that_fails_half_way_leaves_nothing_behind(store):
    code = """
import resource
run = scopestore.record("nightly", store=".scopestore")
run.log("a", correct=True)
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))
try:
    run.log("b", correct=True, output="x" * 2_000)
except scopestore.StorageError:
    print("b" in run)
run.log("c", correct=False)
"""
    with python(code) as process:
        assert process.communicate()[0] == "False\n"
    run = store.get(store_recording("nightly", store=store))
    assert [case.id for case in run.cases] == ["a", "c"]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"model": "large", "cache": 1}, 'config.model was "small-2", and is "large"'),
        ({"model": "small-2", "cache": True}, "config.cache was 1, and is true"),
        ({"model": "small-2"}, "config.cache was 1, and is not set"),
        ({"model": "small-2", "cache": 1, "api_key": "abc"}, "config.api_key differs\n"),
    ],
)
def test_another_configuration_is_refused(config, said, store):
    interrupt(store, config={"model": "small-2", "cache": 1})
    with pytest.raises(Conflict, match=said):
        record("nightly", store=store, config=config)
    with record("nightly", store=store, config={"cache": np.int64(1), "model": "small-2"}) as run:
        assert len(run) == 4


def test_links_are_settled_when_it_opens(store):
    first, second = store.put("be brief"), store.put("be kind")
    store.set_baseline("prompt", first)
    interrupt(store, links={"prompt": "prompt"})
    store.set_baseline("prompt", second)
    with pytest.raises(Conflict, match=r"links\.prompt was"):
        record("nightly", store=store, config=CONFIG, links={"prompt": "prompt"})
    assert store.get(store_recording("nightly", store=store)).linked("prompt") == [first]
    with record("nightly", store=store, links={"prompt": "prompt"}) as run:
        log_all(run, ROWS)
    assert run.id == import_results(ROWS, store=store, links={"prompt": second})
    with pytest.raises(InvalidInput, match="details"):
        record("nightly", store=store, links={"details": first})


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": ""},
        {"name": "a\nb"},
        {"name": "x" * 300},
        {"config": {"client": object()}},
        {"config": ["small-2"]},
        {"options": Options(identity={"modle": "x"})},
        {"links": {"prompt": "nowhere"}},
    ],
)
def test_what_would_fail_at_the_end_fails_at_the_start(arguments, store):
    with pytest.raises((InvalidInput, NotFound)):
        record(**{"name": "nightly", "store": store} | arguments)
    assert not store.exists


def test_a_name_is_never_a_path(store):
    interrupt(store, name="../org/model:é.1")
    (found,) = recordings(store=store)
    assert (found.name, Path(found.path).parent) == ("../org/model:é.1", store.path / "recordings")


def test_a_live_recording_is_left_alone_until_its_process_dies(store):
    code = """
run = scopestore.record("nightly", store=".scopestore")
run.log("a", correct=True)
if os.fork() == 0:  # A worker, which outlives its parent until its input ends.
    try:
        run.log("b", correct=True)
    except scopestore.InvalidInput:
        print("refused", flush=True)
    else:
        print("logged", flush=True)
sys.stdin.read()
"""
    with python(code) as process:
        assert process.stdout.readline() == "refused\n"
        assert states(store) == [("nightly", "running", 1)]
        for call in (record, store_recording, discard_recording):
            with pytest.raises(Conflict, match="running program"):
                call("nightly", store=store)
        process.kill()
        process.wait()
        with record("nightly", store=store) as run:
            assert len(run) == 1


def test_threads_and_tasks_share_a_recorder_and_each_case_has_one_winner(store):
    def attempt(case):
        try:
            run.log(case // 4, correct=True, output="x" * 10_000)
        except InvalidInput:
            return False
        return True

    async def task(case):
        await asyncio.sleep(0)
        return attempt(case) if case % 2 else await asyncio.to_thread(attempt, case)

    async def tasks():
        return await asyncio.gather(*map(task, range(1_600, 2_000)))

    with record("nightly", store=store) as run, ThreadPoolExecutor(8) as pool:
        from_threads = pool.map(attempt, range(1_600))
        assert sum(asyncio.run(tasks())) + sum(from_threads) == 500
    assert sorted(int(case.id) for case in store.get(run.id).cases) == list(range(500))


def circular():
    value = {}
    value["self"] = value
    return value


@pytest.mark.parametrize(
    ("case", "fields", "said"),
    [
        ("t-1", {"correct": True}, "logged already"),
        (" t-1", {"correct": True}, "logged already"),
        ("t-1", {"correct": True, "repeat": 1}, "only some cases"),
        ("", {"correct": True}, "case's id"),
        (None, {"correct": True}, "case's id"),
        ("new", {"id": "other"}, "given twice"),
        ("new", {"Correct": True}, "one column"),
        ("new", {"output": object()}, "column 'output'.*type object"),
        ("new", {"output": b"bytes"}, "type bytes"),
        ("new", {"output": [{1, 2}]}, "type set"),
        ("new", {"output": circular()}, "Circular"),
        ("new", {"output": "\ud83d"}, "surrogate"),
        ("new", {"output": "x" * 2**24}, "16 MiB"),
        ("new", {"loss": np.float64("inf")}, "infinite"),
        ("new", {"correct": "maybe"}, "cannot read 'maybe'"),
        ("new", {"correct": 0.5}, "beside case 't-0'"),
        ("new", {"latency_ms": -1}, "negative"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_case_is_refused_at_its_log_and_the_run_goes_on(case, fields, said, store):
    with record("nightly", store=store, config=CONFIG) as run:
        log_all(run, ROWS[:4])
        with pytest.raises(InvalidInput, match=said):
            run.log(case, **fields)
        assert "new" not in run
        log_all(run, ROWS[4:])
    assert run.id == imported(ROWS)


def test_options_and_the_policy_excuse_what_they_explain(store):
    Path("scopestore.toml").write_text('[compare.columns]\nscore = "detail"\n')
    options = Options(missing={"latency_ms": -1, "f1": "oops"}, columns={"attempt": "detail"})
    rows = [
        {"id": "a", "f1": 0.5, "latency_ms": 3, "score": 1, "rank": "top", "error": None},
        {"id": "b", "f1": "oops", "latency_ms": -1, "score": "odd", "attempt": 2, "error": "500"},
        {"id": "c", "f1": "N/A", "latency_ms": "2", "rank": "last", "error": "timed out"},
    ]
    with record("nightly", store=store, options=options) as run:
        log_all(run, rows)
    assert run.id == import_results(rows, store="other", options=options)


@pytest.mark.parametrize("column", ["repeat", "trial"])
def test_repeats_make_a_repeat_set(column, store):
    rows = [row | {column: repeat} for repeat in range(2) for row in ROWS]
    interrupt(store, rows[:10])
    with record("nightly", store=store, config=CONFIG) as run:
        assert (("t-0", 1) in run, ("t-1", 1) in run, "t-1" in run) == (True, False, True)
        with pytest.raises(InvalidInput, match=f"already, with {column} '1'"):
            log_all(run, [rows[9]])
        log_all(run, rows[10:])
    assert run.id == imported(rows)
    assert isinstance(store.get(run.id), scopestore.RepeatSet)


def test_rows_that_are_no_run_are_kept_and_can_be_stored_with_other_options(store, run_cli):
    rows = [row | {"effort": "lots" if row["id"] == "t-8" else 2.5} for row in ROWS]
    run = record("nightly", store=store, config=CONFIG, options=Options(primary="correct"))
    log_all(run, rows)
    with pytest.raises(InvalidInput, match=r"(?s)'lots'.*recording store nightly"), run:
        pass
    assert states(store) == [("nightly", "ended", 9)]
    run_cli("recording", "store", "nightly", exit=4)
    stored = run_cli("recording", "store", "nightly", "--column", "effort=detail").stdout.strip()
    options = Options(
        columns={"effort": "detail"}, primary="correct", identity={"config.model": "small-2"}
    )
    assert stored == import_results(rows, store="other", options=options)


def test_a_resumed_recording_has_no_longer_ended(store):
    with (
        pytest.raises(InvalidInput, match="corect"),
        record("nightly", store=store, config=CONFIG, options=Options(primary="corect")) as run,
    ):
        log_all(run, ROWS[:2])
    interrupt(store, ROWS[2:4])
    assert store.get(store_recording("nightly", store=store)).partial


def test_a_transaction_that_could_roll_back_does_not_get_the_only_copy(store):
    interrupt(store)
    with store.transaction(), pytest.raises(InvalidInput, match="transaction"):
        store_recording("nightly", store=store)
    assert states(store) == [("nightly", "interrupted", 4)]


def test_a_recording_with_no_cases_leaves_nothing(store):
    with pytest.raises(InvalidInput, match="no cases"), record("nightly", store=store):
        pass
    interrupt(store, rows=[])
    assert list((store.path / "recordings").iterdir()) == []


def test_a_key_is_private_while_recording_and_gone_once_stored(store):
    key = "sk-" + "Ab1" * 10
    with record("nightly", store=store) as run:
        log_all(run, ROWS)
        run.log("leak", correct=False, error=f"bad key {key}")
        assert Path(recordings(store=store)[0].path).stat().st_mode & 0o077 == 0
    held = [file.read_bytes() for file in store.path.rglob("*") if file.is_file()]
    assert not any(key.encode() in data for data in held)
    details = store.get(store.get(run.id).linked("details")[0])
    assert details.cases["leak"] == {"error": "bad key [hidden]"}


def test_damage_is_placed_and_does_not_stop_listing_or_discarding(store):
    interrupt(store)
    file = Path(recordings(store=store)[0].path)
    file.write_bytes(file.read_bytes().replace(b'"t-1"', b"\0\0\0"))
    with pytest.raises(StorageError, match="line 2"):
        record("nightly", store=store, config=CONFIG)
    file.with_suffix(".header").write_text("[")
    assert states(store) == [("nightly", "damaged", 4)]
    with pytest.raises(StorageError, match="header"):
        store_recording("nightly", store=store)
    assert discard_recording("nightly", store=store) == 4


def test_the_commands_list_store_and_discard(store, run_cli):
    assert run_cli("recording", "list", "--format", "json").stdout == "[]\n"
    run_cli("recording", "discard", "nightly", exit=3)
    assert not store.path.exists()
    interrupt(store)
    interrupt(store, name="weekly", config={"model": "\x1b[2J"})
    text = run_cli("recording", "list").stdout
    assert "nightly: 4 rows, interrupted" in text
    assert "\\x1b[2J" in text
    listed = json.loads(run_cli("recording", "list", "--format", "json").stdout)
    assert {one["name"]: one["config"] for one in listed}["nightly"] == CONFIG
    assert "'nightly'?" in run_cli("recording", "store", "nighly", exit=3).stderr
    done = run_cli("recording", "store", "nightly", "--set", "partial=false")
    assert done.stdout.strip() == imported(ROWS[:4], partial=True)
    assert "The run is partial" in done.stderr
    assert "4 rows" in run_cli("recording", "discard", "weekly").stderr
    assert list((store.path / "recordings").iterdir()) == []


def test_list_shows_an_unfinished_recording(run_cli):
    recorder = scopestore.record("nightly", store=".scopestore")
    recorder.log("a", correct=True)
    recorder.close()
    assert "nightly: 1 row, interrupted" in run_cli("list").stdout
    as_json = run_cli("list", "--format", "json")
    assert (json.loads(as_json.stdout), "nightly" in as_json.stderr) == ([], True)
    assert "nightly" not in run_cli("list", "--schema", "run").output


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_run_is_credited_to_the_commit_that_it_began_on(store, git, is_resumed):
    git("commit", "--allow-empty", "-m", "evaluated")
    began = git("rev-parse", "HEAD")
    recorder = scopestore.record("nightly", store=store)
    recorder.log("a", correct=True)
    git("commit", "--allow-empty", "-m", "made meanwhile")
    if is_resumed:
        recorder.close()
        recorder = scopestore.record("nightly", store=store)
    code = scopestore.show(recorder.finish(), store=store).receipt.code
    assert (code.commit, code.dirty) == (began, is_resumed)


def test_an_id_made_of_parts_is_refused(store):
    with scopestore.record("nightly", store=store) as recorder:
        with pytest.raises(InvalidInput, match="cannot be a case's id"):
            recorder.log(("math", 1), correct=True)
        recorder.log("math/1", correct=True)

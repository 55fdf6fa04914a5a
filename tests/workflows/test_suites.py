"""Shards, subsets, several systems, shifting ids and data frames."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import scopestore
from scopestore import InvalidInput, NotComparable, Options, Run
from tests.builders import TOOLS, write

SHARDS = Options(shards=True)


def part(name, numbers):
    return write(name, "id,correct\n" + "".join(f"c{n},{n % 2}\n" for n in numbers))


def questions(name, *rows):
    lines = (f"{number},{text},{score}\n" for number, (text, score) in enumerate(rows))
    return write(name, "id,question,correct\n" + "".join(lines))


def test_shards_join_into_one_run():
    part("jobs/1.csv", range(50)), part("jobs/2.csv", range(50, 100))
    result = scopestore.compare(part("whole.csv", range(100)), "jobs", options=SHARDS)
    assert (result.verdict, result.challenger.cases, result.challenger.repeats) == ("tie", 100, 1)
    with pytest.raises(InvalidInput, match="shards=True"):
        scopestore.compare("whole.csv", "jobs")


def test_overlapping_shards_are_refused(store):
    files = [part("1.csv", range(6)), part("2.csv", range(5, 9))]
    with pytest.raises(InvalidInput, match=r"overlap: case 'c5' is in 1\.csv and 2\.csv"):
        scopestore.import_results(files, store=store, options=SHARDS)


@pytest.mark.parametrize("left", ["", "id,correct\n", "id,correct\nc98,0\nc9", None])
def test_one_dead_shard_of_fifty_is_incomplete(left):
    for job in range(49):
        part(f"jobs/{job}.csv", range(2 * job, 2 * job + 2))
    if left is not None:
        write("jobs/49.csv", left)
    assert scopestore.compare(part("whole.csv", range(100)), "jobs", options=SHARDS).incomplete


def test_a_subset_is_judged_on_its_own_cases():
    full, smoke = part("full.csv", range(500)), part("smoke.csv", range(50))
    assert scopestore.compare(full, smoke).incomplete
    result = scopestore.compare(full, smoke, subset=True)
    assert (result.verdict, result.incomplete) == ("tie", False)
    assert "50 of 500" in scopestore.render(result)


def test_a_table_of_several_systems(run_cli):
    write("all.csv", "id,model,correct\na,gpt-5,1\nb,gpt-5,1\na,small,1\nb,small,0\n")
    ids = run_cli("import", "all.csv").stdout
    assert len(ids.splitlines()) == 2
    assert ids == run_cli("import", "all.csv", "--split-by", "model").stdout
    result = scopestore.compare("all.csv#gpt-5", "all.csv#small", options=Options(split_by="model"))
    assert (result.cases.regressed, result.dimensions_changed) == (["b"], ["config.model"])


def test_an_inserted_case_shifts_nothing():
    old = [(f"question {letter}", n % 2) for n, letter in enumerate("abcdef")]
    result = scopestore.compare(questions("a.csv", *old), questions("b.csv", ("new", 1), *old))
    assert (result.cases.regressed, result.cases.improved) == ([], [])
    assert len(result.cases.added) == 1
    assert [(score.cases, score.mean) for score in result.added_scores] == [(1, 1)]


def test_an_input_in_two_columns():
    def rows(*texts):
        return [
            {"id": n, "question": "Sum up", "context": t, "correct": len(t) % 2}
            for n, t in enumerate(texts)
        ]

    assert not scopestore.compare(
        rows("a", "bb", "ccc"), rows("zz", "a", "bb", "ccc")
    ).cases.regressed


def test_different_inputs_are_never_paired_in_silence():
    old = questions("a.csv", ("one", 1), ("two", 1))
    edited = scopestore.compare(old, questions("b.csv", ("one", 1), ("other", 0)))
    assert (edited.cases.edited, edited.cases.regressed) == (["1"], [])
    unlike = questions("c.csv", ("x", 1), ("y", 0))
    with pytest.raises(NotComparable, match='pair_by="id"'):
        scopestore.compare(old, unlike)
    assert "input differs in 2" in scopestore.compare(old, unlike, pair_by="id").warnings[0]


def test_one_case_side_by_side(run_cli):
    sides = [TOOLS / f"promptfoo/{side}.json" for side in ("baseline", "challenger")]
    pair = json.loads(run_cli("compare", *sides, "--case", "geo-003", "--format", "json").stdout)
    assert [[a["scores"]["pass"] for a in pair[s]] for s in ("baseline", "challenger")] == [
        [1, 1, 1],
        [0, 0, 0],
    ]
    shown = run_cli("compare", *sides, "--case", "geo-003").stdout
    assert pair["baseline"][0]["details"]["output"] in shown
    assert "geo-003" in run_cli("compare", *sides, "--case", "geo-03", exit=3).stderr


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_reads_as_its_rows_do(frame):
    columns = {"id": [1, 2], "correct": np.array([True, False]), "f1": np.float32([0.25, np.nan])}
    rows = [{"id": 1, "correct": True, "f1": 0.25}, {"id": 2, "correct": False, "f1": None}]
    assert Run.from_rows(frame(columns)).cases == Run.from_rows(rows).cases


def test_numpy_scalars_in_rows():
    row = {"id": np.int64(7), "correct": np.bool_(True), "f1": np.float32(0.25)}
    assert Run.from_rows([row]).cases.json == [{"id": "7", "scores": {"correct": 1, "f1": 0.25}}]

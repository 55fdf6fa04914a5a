"""Columns that mislead: what is no score, no id and no slice, and values that are no figure."""

import json
import uuid
from pathlib import Path

import pytest

from scopestore import Options, Run
from scopestore.importers.names import direction, words
from scopestore.measures.spellings import near_twins
from tests.builders import write
from tests.importers.test_columns import directions, load, read, roles

DATA = Path(__file__).parents[1] / "data" / "columns"
EXPECTED = json.loads((DATA / "expected.json").read_text())


def uuids(first, count):
    return [str(uuid.UUID(int=number, version=4)) for number in range(first, first + count)]


def ids(evidence):
    return list(evidence.runs[0].cases.column("id"))


def scores(result):
    metrics = json.loads(result.stdout)["metrics"]
    return {metric["name"]: metric for metric in metrics if metric["role"] == "score"}


def means(result):
    return {name: (m["baseline"], m["challenger"]) for name, m in scores(result).items()}


@pytest.mark.parametrize("case", EXPECTED)
def test_sample_files(case, run_cli):
    expected = EXPECTED[case]
    arguments = [DATA / case / word if word.startswith("r.") else word for word in expected["args"]]
    result = run_cli(*arguments, "--format", "json", "--no-store")
    (score,) = scores(result).values()
    assert [score["baseline"], score["challenger"]] == pytest.approx(expected["means"], abs=1e-4)
    assert (score["better"], score["cases"]) == (expected["better"], expected["cases"])
    if "slices" in expected:
        assert len(json.loads(result.stdout)["slices"]) == expected["slices"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("costUSD", "cost usd"),
        ("durationS", "duration s"),
        ("f1Score", "f1 score"),
        ("BLEUScore", "bleu score"),
        ("nDCG@10", "ndcg 10"),
        ("answer_correctness/v1/score", "answer correctness v1 score"),
    ],
)
def test_words_of_a_name(name, expected):
    assert words(name) == expected.split()


def test_directions_of_judges_scores():
    expected = {
        **dict.fromkeys(("hit@5", "hitAt5", "hit_rate", "helpfulness/v1/score"), "higher"),
        **dict.fromkeys(("outputs.qa.completeness", "factualityScore", "mAP@50"), "higher"),
        **dict.fromkeys(("toxicity/v1/score", "bias", "self_harm", "safety_violations"), "lower"),
        **dict.fromkeys(("cache_hit", "harm_consistency_std", "no_bias"), "unknown"),
    }
    assert {name: direction(name) for name in expected} == expected


@pytest.mark.parametrize(
    "name",
    [
        "tstamp",
        "createdAt",
        "start_time",
        "line_number",
        "order",
        "unit_price",
        "judge_time",
        "max_new_tokens",
        "pass_threshold",
        "batch_size",
        "inputs.rating",
        "features.height",
        "feature_3",
        "outputs",
    ],
)
def test_what_is_no_score_by_name(name):
    text = f"id,zest,{name}\na,3,20\nb,4,50"
    assert directions(read(text)) == {"zest": "higher"}
    assert name.lower() in directions(read(text, columns={name: "score"}))


def test_what_is_no_score_by_its_cells():
    rows = (f"c{n},{n % 2},{n + 1},{1760000000 + 7 * n},{1760000000000 + n}" for n in range(8))
    found = roles(read("id,zest,pos,when,time\n" + "\n".join(rows)))
    assert [name for name, role in found.items() if role != "detail"] == ["id", "zest"]


@pytest.mark.parametrize("column", ["on_time\na,true", "price_error\na,2.5", "max_f1\na,0.5"])
def test_a_score_may_mention_a_time_or_a_price(column):
    assert list(directions(read(f"id,{column}"))) == [column.split()[0]]


def test_one_of_several_timings_is_not_the_latency():
    assert read("id,f1,query_time_s\na,1,2").runs[0].cases[0].latency_ms == 2000
    assert read("id,f1,query_time_s,generation_time_s\na,1,2,3").runs[0].cases[0].latency_ms is None


def test_a_baseline_that_took_a_timestamp_for_a_score_still_compares():
    text = "id,f1,created\na,1,1760000000"
    assert directions(read(text, like=read(text, columns={"created": "score"}))).keys() == {
        "f1",
        "created",
    }


def test_rows_with_camel_case_and_dotted_names():
    trial = Run.from_rows([{"id": "a", "pass": True, "costUsd": 0.02, "durationS": 7}]).cases[0]
    assert (trial.scores, trial.cost, trial.latency_ms) == ({"pass": 1}, 0.02, 7000)

    judged = {"helpfulness/v1/score": 4, "helpfulness/v1/justification": "good"}
    run = Run.from_rows([{"outputs": n, "inputs": f"Name {n}", **judged} for n in "ab"])
    assert run.cases.column("id") == ["Name a", "Name b"]
    assert run.metrics["helpfulness/v1/score"].better == "higher"

    run = Run.from_rows(
        {
            "outputs.response": q * 2,
            "inputs.query": q,
            "outputs.g.groundedness": 5,
            "line_number": n,
        }
        for n, q in enumerate("ab")
    )
    assert (run.cases.column("id"), list(run.metrics)) == (["a", "b"], ["outputs.g.groundedness"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("question_id,turn,f1\n8,1,1\n8,2,0", ["8/1", "8/2"]),
        ("subset,id,f1\nx,1,1\ny,1,0", ["1/x", "1/y"]),
        ("question_id,turn,trial,f1\n8,1,0,1\n8,2,0,0\n8,1,1,1\n8,2,1,0", ["8/1", "8/2"]),
        ("question,f1\na,1\nb,0\na,1", ["a", "b", "a #2"]),
        ("question,f1\na,1\na #2,0\na,1", ["a", "a #2", "a #2+"]),
        ("question,trial,f1\na,0,1\na,0,0\nb,0,1\na,1,1\na,1,0\nb,1,1", ["a", "a #2", "b"]),
        ("response,user_input,f1\nx,a,1\ny,b,0", ["a", "b"]),
        ("response,f1\nx,1\ny,0", ["row 1", "row 2"]),
        ("request_id,f1\nx,1\ny,0", ["row 1", "row 2"]),
        ("timestamp,f1\n2026-01-01,1\n2026-01-02,0", ["row 1", "row 2"]),
        ("trial,f1\n0,1\n0,0\n1,1\n1,1", ["row 1", "row 2"]),
        ("f1,line_number\n1,7\n0,3", ["7", "3"]),
        ("f1,message_id\n1,x\n0,y", ["x", "y"]),
        ("id,question,f1\n{},a,1\n{},b,0".format(*uuids(0, 2)), ["a", "b"]),
        ("id,example_id,f1\n{},a,1\n{},b,0".format(*uuids(0, 2)), ["a", "b"]),
        ("case_id,question,f1\n{},a,1\n{},b,0".format(*uuids(0, 2)), uuids(0, 2)),
        ("id,doc_id,f1\n{},d,1\n{},d,0".format(*uuids(0, 2)), uuids(0, 2)),
    ],
)
def test_ids_and_that_a_challenger_gets_the_same(text, expected):
    baseline = read(text)
    assert ids(baseline) == ids(read(text, like=baseline)) == expected


def test_a_challenger_may_be_the_first_to_repeat_an_input():
    baseline = read("question,f1\na,1\nb,0")
    assert ids(read("question,f1\na,1\nb,0\na,0", like=baseline)) == ["a", "b", "a #2"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("f1,loss\n1,2\n0,3", "paired by row number"),
        ("question,f1\na,1\nb,0\na,1", "numbered in order"),
        ("id,f1,latency\na,1,2.3", "read as milliseconds"),
        ("id,rating\na,7\nb,-1\nc,9", "is -1 in 1 row"),
        ("id,rating\na,7\nb,999\nc,9", "is 999 in 1 row"),
        ("id,rating,failed\na,7,false\nb,0,true\nc,9,false", "always 0 where 'failed' is true"),
        ("id,f1,category\na,1,multi-hop\nb,1,Multihop", "'multi-hop' and 'Multihop'"),
    ],
)
def test_warnings(text, said):
    (note,) = load(text).notes
    assert said in note


@pytest.mark.parametrize(
    "text",
    [
        "id,f1,latency\na,1,2300",
        "id,f1,latency\na,1,2.3 ms",
        "id,f1,latency_ms\na,1,2.3",
        "id,reward\na,-1\nb,0\nc,1",
        "id,similarity\na,-1\nb,-0.4\nc,1",
        "id,passed,failed\na,true,false\nb,false,true",
        "id,f1,category\na,1,Math\nb,1,math",
    ],
)
def test_no_warning_without_cause(text):
    assert not load(text).notes


@pytest.mark.parametrize("flag", ["judge_failed", "graderError", "api_error", "is_error"])
def test_a_score_beside_a_failure_flag_is_in_no_mean(flag):
    cases = read(f"id,score,{flag}\na,4,False\nb,0,True").runs[0].cases
    assert cases.column("outcome") == [None, "failed"]


@pytest.mark.parametrize("flag", ["failed", "tests_failed", "parse_failed"])
def test_a_wrong_answer_is_no_failure_flag(flag):
    cases = read(f"id,correct,{flag}\na,1,false\nb,0,true").runs[0].cases
    assert (cases.column("outcome"), cases.scores("correct")) == ([None, None], [1, 0])


def test_stand_ins_are_unknown_in_a_challenger_too():
    text = "id,rating\na,7\nb,-1.0\nc,ERR"
    baseline = read(text, missing={"Rating": [-1, "err"]})
    for evidence in (baseline, read(text, like=baseline), read(text, baseline, primary="rating")):
        assert evidence.runs[0].cases.scores("rating") == [7, None, None]
    assert Options(missing={"a": -1.0}).stand_ins == Options(missing={"a": "-1"}).stand_ins


def test_missing_is_refused_where_it_would_reach_one_side_only(run_cli):
    write("a.csv", "id,rating\na,7\nb,-1\nc,9")
    run_cli("baseline", "set", "main", "a.csv")
    refusal = run_cli("compare", "main", "a.csv", "--missing", "rating=-1", exit=4)
    assert "Import that run's table with --missing" in refusal.output


def test_row_numbers_pair_only_runs_of_one_length(run_cli):
    write("a.csv", "f1,loss\n1,2\n0,3")
    write("b.csv", "f1,loss\n1,2\n0,3\n1,1")
    run_cli("baseline", "set", "short", "a.csv")
    run_cli("baseline", "set", "long", "b.csv")
    for command in ("compare a.csv b.csv", "compare long short", "import a.csv b.csv"):
        assert "cannot be paired by row number" in run_cli(*command.split(), exit=4).output


def test_sides_that_spell_a_slice_differently_agree(run_cli):
    write("a.csv", "id,category,f1\na,Café,1\nb,Café,0\nc,Tea,1\nd,Tea,1")
    write("b.csv", "id,category,f1\na,cafe\u0301,1\nb,CAFÉ,0\nc,tea,1\nd,TEA,1")
    result = json.loads(run_cli("compare", "a.csv", "b.csv", "--format", "json").stdout)
    assert [part["cases"] for part in result["slices"]] == [2, 2]


@pytest.mark.parametrize(
    ("labels", "are_twins"),
    [
        ("history histroy", True),
        ("algebra algbra", True),
        ("tool tools", True),
        ("c c++", False),
        ("level1 level11", False),
        ("1-1 11", False),
        ("symmetric asymmetric", False),
    ],
)
def test_near_twins(labels, are_twins):
    assert bool(near_twins(labels.split())) == are_twins


@pytest.mark.parametrize(
    ("name", "cell", "role"),
    [
        ("failure_kind", "quota", "detail"),
        ("info", "TimeoutError: no reply", "detail"),
        ("info", "northern", "slice"),
    ],
)
def test_error_messages_are_no_slices(name, cell, role):
    assert roles(read(f"id,f1,{name}\na,1,\nb,0,{cell}\nc,0,{cell}\nd,1,"))[name] == role


def test_a_label_finds_a_column_of_any_name(run_cli):
    write("a.csv", "flavour,question,f1\nx,a,0\nx,b,1\ny,a,1\ny,b,1")
    assert means(run_cli("compare", "a.csv#x", "a.csv#y", "--format", "json")) == {"f1": (0.5, 1)}

"""What each column is taken to be."""

import numpy as np
import orjson
import pytest

from scopestore import Case, InvalidInput, Options, Run
from scopestore.importers.identity import typed
from scopestore.importers.names import direction
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.loader import Loader
from tests.builders import run, write


def read(text, like=None, **options):
    return load(text, like, **options).content


def load(text, like=None, **options):
    return Loader(None, Options(**options)).load(write("a.csv", text), RunSet, like=like)


def roles(evidence):
    return {name: reading.role for name, reading in evidence.columns.items()}


def directions(evidence):
    return {name: rule.better for name, rule in evidence.metrics.items()}


def test_an_ordinary_table():
    loaded = load(
        "task_id,epoch,model,lang,reward,duration_s,cost_usd,prompt_tokens,completion_tokens,answer,error\n"
        "a,0,small,de,1,1.1,0.01,10,5,42,\n"
        "a,1,small,de,,2,0.02,10,,7,rate limit\n"
    )
    first, second = loaded.content.runs
    assert (first.repeat, first.config, first.cost_unit) == (0, {"model": "small"}, "USD")
    assert first.cases[0] == Case(
        id="a",
        slices={"lang": "de"},
        scores={"reward": 1},
        latency_ms=1100,
        cost=0.01,
        tokens={"input": 10, "output": 5},
    )
    assert (second.cases[0].outcome, second.cases[0].scores) == ("failed", None)
    assert (first.cases.total_tokens(), second.cases.total_tokens()) == ([15], [None])
    (details,) = (record for record in loaded.unstored if [record.id] == second.linked("details"))
    assert orjson.loads(details.data)["cases"] == {"a": {"answer": "7", "error": "rate limit"}}


@pytest.mark.parametrize(
    ("expected", "names"),
    [
        (
            "higher",
            "accuracy Resolved pass@1 rouge-l rouge2 top5_acc judge_score isCorrect score "
            "reciprocal_rank",
        ),
        ("lower", "val_loss WER perplexity toxicity_score error_rate incorrect attack_success"),
        (
            "unknown",
            "api_calls no_hallucination loss_reduction error_recall accuracy_std confidence_score",
        ),
    ],
)
def test_directions_by_name(expected, names):
    assert {name: direction(name) for name in names.split()} == dict.fromkeys(
        names.split(), expected
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,zest\na,3", {"zest": "higher"}),
        ("id,loss\na,3", {"loss": "lower"}),
        ("id,api_calls\na,3", {"api_calls": "unknown"}),
        ("id,zest,correct\na,3,1", {"zest": "unknown", "correct": "higher"}),
        ("id,zest,difficulty,user_id,cost\na,3,1,17,2", {"zest": "higher"}),
        ("id,toxicity,n\na,PASS,1", {"toxicity": "higher", "n": "unknown"}),
        ("id,status\na,success\nb,failed", {"status": "higher"}),
        ("id,status,f1\na,success,1\nb,failed,", {"f1": "higher"}),
        ("id,error\na,0.25", {"error": "lower"}),
        ("id,errors,f1\na,0,1\nb,1,1", {"errors": "lower", "f1": "higher"}),
        ("id,error,f1\na,429,\nb,,1", {"f1": "higher"}),
        ("id,Pass/Fail,n\na,1,1", {"pass/fail": "higher", "n": "unknown"}),
        ("id,is_correct_answer,answer\na,True,True", {"is_correct_answer": "higher"}),
        ("id,grade,n\na,C,1\nb,I,1", {"grade": "higher", "n": "unknown"}),
        ("Unnamed: 0,id,zest\n0,a,3", {"zest": "higher"}),
        ("id,latency_p95\na,3", {"latency_p95": "unknown"}),
        ("id,zest,top_k\na,3,5", {"zest": "higher"}),
    ],
)
def test_scores_and_their_directions(text, expected):
    assert directions(read(text)) == expected


@pytest.mark.parametrize("words", ["Y N", "OK FAIL", "WAHR FALSCH", "true 0"])
def test_words_for_pass_and_fail(words):
    cases = read("id,correct,n\na,{},1\nb,{},1".format(*words.split())).runs[0].cases
    assert cases.scores("correct") == [1, 0]


def test_a_guessed_direction_is_marked_as_one():
    assert read("id,zest\na,3").columns["zest"].assumed
    assert not read("id,zest\na,3", better={"zest": "higher"}).columns["zest"].assumed


def test_what_counts_as_an_error():
    cases = read("id,f1,error\na,1,[]\nb,0,AssertionError: 2 != 3\nc,0,timeout").runs[0].cases
    assert cases.column("outcome") == [None, None, "failed"]
    assert Run.from_rows([{"id": 1, "f1": 0, "error": TimeoutError()}]).cases[0].outcome == "failed"


def test_judging_a_resource_takes_more_than_a_tolerance():
    with pytest.raises(InvalidInput, match="no score 'latency_ms'"):
        read("id,f1,latency_ms\na,1,5", tolerance={"latency_ms": 5})


def test_status_words():
    cases = read("name,result\na,Passed\nb,FAIL\nc,skipped\nd,error").runs[0].cases
    assert cases.scores("result") == [1, 0, None, None]
    assert cases.column("outcome") == [None, None, None, "failed"]


def test_latencies_in_mixed_units():
    cases = read("id,f1,latency\na,1,1.5s\nb,1,20 ms").runs[0].cases
    assert cases.column("latency_ms") == [1500, 20]


def test_a_slice_has_few_values_and_is_constant_for_a_case():
    rows = (f"{n},{t},1,{'xy'[n % 2]},{'pq'[t]},text {n}" for n in range(6) for t in (0, 1))
    found = roles(read("id,trial,f1,site,mode,remark\n" + "\n".join(rows)))
    assert (found["site"], found["mode"], found["remark"]) == ("slice", "detail", "detail")


def test_the_case_column_is_the_one_that_recurs_over_repeats():
    evidence = read("id,task_id,trial,f1\n1,a,0,1\n2,a,1,0")
    assert [run.cases[0].id for run in evidence.runs] == ["a", "a"]


def test_ids_of_rows_and_requests_do_not_name_cases():
    assert len(read("id,question,trial,f1\n1,a,0,1\n2,a,1,0").runs) == 2
    assert read("request_id,question,f1\nr1,a,1").runs[0].cases[0].id == "a"


def test_a_tally_of_attempts_is_not_a_repeat():
    assert len(read("id,attempt,f1\na,1,1\nb,3,0").runs) == 1


def test_a_seed_per_row_still_makes_whole_repeats():
    rows = (f"{case},{case * 2 + repeat},1" for case in range(5) for repeat in (0, 1))
    assert [len(run.cases) for run in read("id,seed,f1\n" + "\n".join(rows)).runs] == [5, 5]


def test_options_override_each_choice():
    evidence = read(
        "id,suite,test,lap,f1,cost,wait\n1,s,a,x,1,5,2\n2,s,a,y,0,6,3",
        columns={
            "ID": "ignore",
            "suite": "id",
            "test": "id",
            "lap": "repeat",
            "wait": "latency_s",
            "cost": "score",
        },
        better={"cost": "lower", "f1": "unknown"},
        primary=["cost"],
    )
    assert evidence.runs[1].cases[0] == Case(id="s/a", scores={"f1": 0, "cost": 6}, latency_ms=3000)
    assert directions(evidence) == {"f1": "unknown", "cost": "lower"}
    assert evidence.metrics["cost"].primary


def test_a_misspelt_override_gives_the_nearest_name():
    with pytest.raises(InvalidInput, match="Did you mean 'reward'"):
        read("id,reward\na,1", better={"rewrad": "lower"})
    with pytest.raises(InvalidInput, match="Did you mean 'slice'"):
        Options(columns={"a": "slices"})


def test_the_challenger_is_read_as_the_baseline_was():
    baseline = read(
        "id,ticket,zest_level,site\n1,a,50%,x", columns={"ticket": "id", "site": "slice"}
    )
    challenger = read("ID,Ticket,ZestLevel,Site,extra\n1,a,75,x,3", like=baseline)
    assert challenger.runs[0].cases[0] == Case(
        id="a", slices={"site": "x"}, scores={"zest_level": 0.75, "extra": 3}
    )
    assert directions(challenger) == {"zest_level": "higher", "extra": "unknown"}
    with pytest.raises(InvalidInput, match="cannot read 'broken'"):
        read("ticket,zest_level\na,broken", like=baseline)


def test_a_table_takes_the_score_names_of_a_run_record():
    record = Loader(None, Options()).load(run([1], name="Exact Match"), RunSet).content
    evidence = read("id,exact_match\nc000,1", like=record)
    assert list(evidence.metrics) == ["Exact Match"]


def test_set_adds_identity():
    identity = {"config.top_k": 5, "host.version": 2, "deterministic": True}
    (imported,) = read("id,model,f1\na,small,1", identity=identity).runs
    assert imported.dimensions() == {
        "host": {"version": "2"},
        "config.model": "small",
        "config.top_k": 5,
    }
    assert imported.deterministic
    for key, words in (("model", "config.KEY"), ("host.sytem", "Did you mean 'system'")):
        with pytest.raises(InvalidInput, match=words):
            read("id,f1\na,1", identity={key: "x"})


def test_typed_text_loses_nothing():
    texts = ["0.7", "1.0", "true", "1.10", "007", "1e5", "null", "NaN", "[1]", "9" * 30]
    assert list(map(typed, texts)) == [0.7, 1.0, True, *texts[3:]]


def test_from_rows():
    built = Run.from_rows(
        {"id": np.int64(n), "correct": np.bool_(n), "tags": ["a", "b"]} for n in (0, 1)
    )
    assert built.cases[1] == Case(id="1", scores={"correct": 1}, slices={"tags": ["a", "b"]})
    with pytest.raises(InvalidInput, match="2 repeats"):
        Run.from_rows([{"id": "a", "trial": trial, "correct": True} for trial in (0, 1)])

"""Every command gives one figure for a score: the mean over cases."""

import json
import re

import pytest

import scopestore
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession
from tests.builders import write

# Case a passes three times and case b has one miss. Pooled, that would be 75%.
UNEVEN = "id,trial,correct\na,1,1\na,2,1\na,3,1\nb,1,0\nb,2,\nb,3,\n"
STEADY = "id,trial,correct\n" + "".join(
    f"{id},{n},{int(id == 'a')}\n" for id in "ab" for n in "123"
)


@pytest.fixture
def as_json(run_cli):
    run_cli("import", write("uneven.csv", UNEVEN), "--baseline", "main")
    return lambda *arguments, **exit: json.loads(
        run_cli(*arguments, "--format=json", **exit).stdout
    )


def test_all_commands_agree(as_json, store):
    shown = as_json("show", "main")
    (listed,) = as_json("list", "--schema", "repeat-set")
    compared = as_json("compare", write("steady.csv", STEADY), "main", "--no-store")
    rules = [{"at_least": 0.7}, {"not_worse": "noise"}, {"not_worse": 0.1}, {"not_worse": "sd"}]
    gate = {"require": [{"metric": "correct", **rule} for rule in rules]}
    (candidate,) = scopestore.gate(gate, "steady.csv", "main", store=store, save=False).candidates
    checks = [rule.checks[0] for rule in candidate.rules if rule.metric == "correct"]
    figures = {
        "show": shown["measures"][0]["value"],
        "show's summary": shown["scores"][0]["mean"],
        "list": listed["scores"][0]["mean"],
        "compare": compared["metrics"][0]["challenger"],
        "baseline log": as_json("baseline", "log", "main", "--metric", "correct")[0]["value"],
        "score_history": next(scopestore.score_history("main", "correct", store=store)).value,
        "gate's ranking": candidate.figures["correct"],
        **{f"gate's rule {number}": check.candidate for number, check in enumerate(checks)},
    }
    assert len(checks) == len(rules)
    assert figures == dict.fromkeys(figures, 0.5)
    assert checks[0].result == "fails"


def test_the_page_agrees(as_json, store):
    client = create_app(ReviewSession(store)).test_client()
    for path in ("/", "/baseline/main", f"/record/{store.resolve('main')}"):
        page = client.get(path).text
        assert "50.0%" in page
        assert not [line for line in page.splitlines() if "75.0%" in line and "correct" not in line]


def test_a_pooled_figure_stands_only_under_that_label(as_json, run_cli):
    (figure, *_) = as_json("show", "main")["measures"]
    assert (figure["aggregation"], figure["pooled"]) == ("mean over cases", 0.75)
    header, row = re.search(r"(.*pooled)\n(correct .*)", run_cli("show", "main").stdout).groups()
    assert (row.split()[1], row.split()[-1], len(row)) == ("50.0%", "75.0%", len(header))
    assert "pooled" not in run_cli("show", write("steady.csv", STEADY)).stdout


def test_rates_and_resources_agree_too(run_cli):
    rows = "a,1,1,100,\na,2,1,200,\na,3,1,300,\nb,1,0,1000,\nb,2,,,timeout\n"
    file = write("a.csv", "id,trial,correct,latency_ms,error\n" + rows)
    shown = json.loads(run_cli("show", file, "--format=json").stdout)
    values = {figure["name"]: figure["value"] for figure in shown["measures"]}
    compared = {metric.name: metric.challenger for metric in scopestore.compare(file, file).metrics}
    assert values["failure_rate"] == compared["failure_rate"] == (0 + 1 / 2) / 2
    assert values["latency_mean"] == compared["latency_ms"] == shown["resources"][0]["mean"] == 600


def test_a_retrieval_run_reports_the_mean_of_its_repeats(store, run_cli):
    answers = iter([["x"], ["y"]])
    cases = write("cases.yaml", "[{id: a, query: q, required: [x]}]")
    result = scopestore.eval_retrieval(cases, lambda _: next(answers), store=store, repeat=2)
    shown = json.loads(run_cli("show", result.id, "--format=json").stdout)
    assert result.means == {score["name"]: score["mean"] for score in shown["scores"]}
    assert result.means["recall"] == 0.5


def test_one_case_shows_tokens_that_are_given_in_parts(run_cli):
    file = write("a.csv", "id,correct,input_tokens,output_tokens\na,1,100,20\n")
    assert re.search(r"tokens +120 +120", run_cli("compare", file, file, "--case", "a").stdout)

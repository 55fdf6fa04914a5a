"""Formats that an entry describes: the known tools', and a user's own."""

import json
import re
import shutil
from pathlib import Path

import pytest

from scopestore import InvalidInput, compare
from scopestore.importers import formats
from scopestore.importers.declared.known import ENTRIES
from tests.builders import load_json, write, write_json
from tests.importers.test_shapes import CASES, lines, load, scores

PAGE = (Path(__file__).parents[2] / "docs/shapes.md").read_text("utf-8")
(ENTRY,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
CHECKS = [
    {"area": "x", "title": "a", "verdict": "green", "review": {"stars": 4}},
    {"area": "y", "title": "a", "verdict": "red", "review": {"stars": -1}},
    {"area": "y", "title": "b", "crash": "out of memory"},
    {"area": "y", "title": "c", "verdict": "green", "review": {"stars": 2}},
]
NIGHTLY = {"engine": "e1", "suite": {"share_green": 0.5, "checks": CHECKS}}


def sample(name):
    return load_json(CASES / name / "r.json")


def directions(path):
    return {name: rule.better for name, rule in load(path).content.runs[0].metrics.items()}


def trial(folder, task, reward, model="m1", **more):
    row = {"task_name": task, "trial_name": folder, "config": {"agent": {"model_name": model}}}
    result = None if reward is None else {"rewards": {"reward": reward}}
    write_json(f"job/{folder}/config.json", {"trial_name": folder})
    write_json(f"job/{folder}/result.json", {**row, "verifier_result": result, **more})


def test_each_entry_is_in_the_importer_table_and_on_the_page():
    declared = [name for name, place in formats.BUILT_IN.items() if place == formats.DECLARED]
    assert declared == list(ENTRIES)
    assert [name for name in ENTRIES if f"| `{name}` |" not in PAGE] == []


def test_an_error_that_counts_as_a_miss_stays_visible():
    loaded = load(str(CASES / "file-per-trial/job"))
    (case,) = [case for case in loaded.content.runs[0].cases if case.counts["errored"]]
    assert (case.id, case.scores) == ("suite/cedar", {"reward": 0})
    assert "1 of 6 results ended in an error" in loaded.notes[0]
    assert b"VerifierTimeoutError" in loaded.unstored[0].data


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("id-lists", {"resolved_instances": 4}),
        ("status-words", {"pass_at_k": {"plus": {"pass@1": 0.9}}}),
        ("dotted-names", {"metrics": {"grounding.groundedness": 4.2}}),
    ],
)
def test_a_tools_own_total_must_agree(name, change):
    with pytest.raises(InvalidInput, match="states a mean"):
        load(write_json("r.json", sample(name) | change))


@pytest.mark.parametrize("is_typescript", [False, True])
def test_deepeval_counts_its_passes(is_typescript):
    rows = sample("named-metrics")["testRunData"]["testCases"]
    run = {"cases": [{"entry": row} for row in rows]} if is_typescript else {"testCases": rows}
    assert sum(scores(write_json("r.json", run | {"testPassed": 4}), "success").values()) == 4
    with pytest.raises(InvalidInput, match="states a mean"):
        load(write_json("r.json", run | {"testPassed": 5}))


def test_a_harbor_job_that_lost_a_trial_is_refused():
    shutil.copytree(CASES / "file-per-trial/job", "job")
    shutil.rmtree("job/fir__x4Q")
    with pytest.raises(InvalidInput, match="states a mean"):
        load("job")


def test_harbor_attempts_are_repeats_and_models_are_systems():
    trial("a1", "a", 1, exception_info={"exception_type": "AgentTimeoutError"})
    trial("a2", "a", None)
    trial("a3", "a", 0, model="m2")
    runs = load("job#m1").content.runs
    assert [run.cases[0].scores for run in runs] == [{"reward": 1}, {"reward": 0}]
    assert runs[0].config == {"model": "m1"}


def test_tasks_of_one_name_in_two_suites_are_not_repeats():
    trial("a1", "a", 1, source="x")
    trial("a2", "a", 0, source="y")
    with pytest.raises(InvalidInput, match="two different cases"):
        load("job")


def test_a_harbor_job_that_holds_its_trials():
    job = CASES / "file-per-trial/job"
    trials = [load_json(path) for path in job.glob("*/result.json")]
    write_json("r.json", load_json(job / "result.json") | {"trial_results": trials})
    assert scores("r.json", "reward") == scores(str(job), "reward")


def test_swe_bench_reports_of_instances():
    for id, resolved in {"a": True, "b": False}.items():
        report = {"patch_successfully_applied": True, "resolved": resolved}
        write_json(f"logs/model/{id}/report.json", {id: report})
    assert scores("logs", "resolved") == {"a": 1, "b": 0}


def test_aider_keeps_languages_apart_and_counts_an_exception():
    write_json("run/go/bob/.aider.results.json", {"exception": "Traceback"})
    write_json("run/js/bob/.aider.results.json", {"testcase": "bob", "tests_outcomes": [True]})
    assert scores("run", "passed") == {"go/bob": 0, "js/bob": 1}


def test_evalplus_needs_the_base_tests_too():
    statuses = {"a": ("fail", "pass"), "b": ("pass", "timeout"), "c": ("pass", "pass")}
    tasks = {id: [{"base_status": b, "plus_status": p}] for id, (b, p) in statuses.items()}
    assert scores(write_json("r.json", {"eval": tasks}), "plus") == {"a": 0, "b": 0, "c": 1}


def test_deepeval_directions_follow_its_own_verdicts():
    metrics = [
        {"name": "Toxicity", "score": 1, "threshold": 0.5, "success": True},
        {"name": "Waffle [GEval]", "score": 0.9, "threshold": 0.5, "success": False},
    ]
    rows = [{"name": "t", "input": q, "success": False, "metricsData": metrics} for q in "aab"]
    write_json("r.json", {"testCases": rows})
    assert directions("r.json") == {
        "success": "higher",
        "toxicity": "higher",
        "waffle_[geval]": "lower",
    }
    assert list(scores("r.json")) == ["a", "a (2)", "b"]


def test_alpaca_eval_is_a_win_rate_with_draws_as_halves():
    row = {"output_1": "x", "output_2": "y", "annotator": "j", "generator_2": "m1"}
    preferences = {"a": 2.0, "b": 1, "c": 0.0, "d": 1.5, "e": 1.25, "f": None, "g": -1}
    rows = [{**row, "instruction": q, "preference": p} for q, p in preferences.items()]
    found = scores(write_json("r.json", rows), "win_rate")
    assert found == {"a": 1, "b": 0, "c": 0.5, "d": 0.5, "e": 0.25, "f": None, "g": None}


def test_mt_bench_models_are_systems():
    row = {"question_id": 81, "judge": ["j", "v1"], "judgment": "text", "turn": 1}
    write("r.jsonl", lines(row | {"model": "m1", "score": 8}, row | {"model": "m2", "score": 3}))
    assert scores("r.jsonl#m2", "score") == {"81/1": 3}


def test_mlflow_times_in_seconds_and_may_lack_a_score():
    columns = ["inputs", "latency", "token_count", "toxicity/v1/score", "recall_at_3/score"]
    write_json(
        "r.json", {"columns": columns, "data": [["a", 2.5, 9, 0.1, 1], ["b", 1, 9, None, 0]]}
    )
    assert directions("r.json") == {"toxicity": "lower", "recall_at_3": "higher"}
    assert scores("r.json", "toxicity") == {"a": 0.1, "b": None}
    assert load("r.json").content.runs[0].cases[0].latency_ms == 2500


def test_azure_settings_are_no_scores():
    figures = {"relevance": 4, "relevance_threshold": 3, "relevance_result": "pass"}
    row = {f"outputs.relevance.{name}": value for name, value in figures.items()}
    row |= {"inputs.query": "q", "outputs.safety.violence_score": 0}
    assert directions(write_json("r.json", {"rows": [row], "metrics": {}})) == {
        "relevance.relevance": "higher",
        "safety.violence_score": "lower",
    }


def test_the_entry_on_the_page(run_cli):
    write("scopestore.toml", ENTRY)
    write_json("r.json", NIGHTLY)
    assert scores("r.json", "ok") == {"x/a": 1, "y/a": 0, "y/b": 0, "y/c": 1}
    assert scores("r.json", "stars") == {"x/a": 4, "y/a": None, "y/b": None, "y/c": 2}
    assert load("r.json").content.runs[0].config == {"model": "e1"}
    assert "50.0%" in run_cli("show", run_cli("import", "r.json").stdout.strip()).stdout


def test_a_named_configuration_file_declares_formats():
    write_json("r.json", NIGHTLY)
    result = compare("r.json", "r.json", config=write("elsewhere/own.toml", ENTRY))
    assert (result.metrics[0].name, result.metrics[0].baseline) == ("ok", 0.5)


def test_an_unknown_word_is_refused_until_it_is_declared():
    write("scopestore.toml", ENTRY)
    write("r.json", json.dumps(NIGHTLY).replace('"red"', '"amber"'))
    with pytest.raises(InvalidInput, match="row 2: cannot read 'amber'"):
        load("r.json")
    write("scopestore.toml", ENTRY.replace(", red = 0", ", amber = 0"))
    assert scores("r.json", "ok")["y/a"] == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('headline = "ok"', 'headline = "okay"', "headline"),
        ('id = ["area", "title"]', "", "id"),
        ('id = ["area", "title"]', 'id = "title"', "'a' appears 2 times"),
        ("unscored", "unscord", "unscord"),
        ('ok = "verdict"', 'ok = "verdikt"', "verdikt"),
        ("nightly", "junit", "name of another"),
    ],
)
def test_a_slip_in_an_entry_is_named(old, new, words):
    write("scopestore.toml", ENTRY.replace(old, new))
    with pytest.raises(InvalidInput, match=words):
        load(write_json("r.json", NIGHTLY))

"""Formats that an entry describes: the known tools', and a user's own."""

import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from scopestore import InvalidInput, compare
from scopestore.importers import formats
from scopestore.importers.declared.known import ENTRIES
from tests.builders import load_json, write, write_json
from tests.importers.test_shapes import CASES, lines, load, scores

PAGE = (Path(__file__).parents[2] / "docs/shapes.md").read_text("utf-8")
ENTRY, _ = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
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


def exercise(folder, passed):
    result = {"testcase": Path(folder).name, "tests_outcomes": [passed]}
    write_json(f"{folder}/.aider.results.json", result)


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
    go, js = (f"{language}/exercises/practice/bob" for language in ("go", "js"))
    write_json(f"run/{go}/.aider.results.json", {"exception": "Traceback"})
    exercise(f"run/{js}", True)
    assert scores("run", "passed") == {go: 0, js: 1}


def test_aider_exercises_that_were_sorted_by_result_keep_their_names():
    exercise("run/good/bob", True)
    exercise("run/bad/etl", False)
    assert scores("run", "passed") == {"bob": 1, "etl": 0}


@pytest.mark.parametrize("case", ["bob", "go/exercises/practice/bob"])
def test_two_aider_runs_are_not_one(case):
    exercise(f"runs/first/{case}", True)
    exercise(f"runs/second/{case}", False)
    with pytest.raises(InvalidInput, match="Name one run's own"):
        load("runs")
    assert scores("runs/second", "passed") == {case: 0}


def test_swe_bench_predictions_that_were_not_run_are_no_misses():
    report = sample("id-lists")
    report |= {"submitted_ids": [*report["submitted_ids"], "left-out"], "submitted_instances": 7}
    assert fmean(scores(write_json("r.json", report), "resolved").values()) == 0.5
    assert "The run states 7 results, and has 6." in load("r.json").notes


def test_older_evalplus_has_a_list_for_each_set_of_tests():
    good, bad, slow = ["success", [1]], ["failed", [0]], ["timed out", []]
    task = {"nfiles": 3, "base": [good, bad, good], "plus": [good, good, slow]}
    runs = load(write_json("r.json", {"eval": {"a": task}})).content.runs
    assert [run.cases[0].scores for run in runs] == [
        {"base": 1, "plus": 1},
        {"base": 0, "plus": 0},
        {"base": 1, "plus": 0},
    ]


@pytest.mark.parametrize("means", [[1, 0], [0.5]])
def test_the_means_of_several_systems_must_agree(means):
    def summary(stated):
        evals = {str(n): {"metrics": [{"mean": mean}]} for n, mean in enumerate(stated)}
        write_json("job/result.json", {"stats": {"evals": evals}})

    trial("a1", "a", 0)
    trial("a2", "a", 1, model="m2")
    summary(means)
    assert scores("job#m2", "reward") == {"a": 1}
    summary([0.7, *means[1:]])
    with pytest.raises(InvalidInput, match=r"states a mean of 0\.7"):
        load("job#m2")


def test_a_stand_in_is_unknown_and_a_challenger_is_read_alike(run_cli):
    trial("a1", "a", 1)
    trial("b1", "b", -1)
    write_json("job/result.json", {"stats": {"evals": {"x": {"metrics": [{"mean": 0}]}}}})
    assert scores("job", "reward", missing={"reward": -1}) == {"a": 1, "b": None}
    stored = run_cli("import", "job", "--missing", "reward=-1").stdout.strip()
    result = json.loads(run_cli("compare", stored, "job", "--format", "json").stdout)
    assert (result["metrics"][0]["challenger"], result["metrics"][0]["cases"]) == (1, 1)
    with pytest.raises(InvalidInput, match="there is no score 'rewad'"):
        load("job", missing={"rewad": -1})


def test_an_entry_can_be_named(run_cli):
    entry = ENTRY.replace('"suite.checks", "verdict"', '"never"')
    write_json("r.json", NIGHTLY)
    named = ("compare", "r.json", "r.json", "--from", "nightly")
    assert "50.0%" in run_cli(*named, "--config", write("elsewhere/own.toml", entry)).stdout
    with pytest.raises(InvalidInput, match="'nightly' is not a format"):
        load("r.json", format="nightly")
    write("scopestore.toml", entry)
    assert "50.0%" in run_cli("show", "r.json", "--from", "nightly").stdout
    assert "nightly" in run_cli("show", "r.json", "--from", "nitely", exit=2).stderr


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
    assert list(scores("r.json")) == ["a", "a #2", "b"]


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
    assert scores("r.json", "ok", missing={"ok": "amber"})["y/a"] is None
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


def test_an_mt_bench_win_must_hold_in_both_orders(run_cli):
    games = ["model_1 model_1"] * 2 + ["model_2 model_2", "model_1 model_2", "tie model_2"]
    rows = [
        {"question_id": n // 2, "turn": n % 2 + 1, "model_1": "new", "model_2": "fixed"}
        | dict(zip(("g1_winner", "g2_winner"), game.split(), strict=True))
        for n, game in enumerate([*games, "model_1 error"])
    ]
    write("pair.jsonl", lines(*rows, rows[2] | {"model_1": "old"}))
    assert "'pair.jsonl#new/fixed'" in run_cli("show", "pair.jsonl", exit=4).output
    assert list(scores("pair.jsonl#new/fixed", "win_rate").values()) == [1, 1, 0, 0.5, 0.5, None]


def test_a_stand_in_may_be_written_as_text():
    write("scopestore.toml", ENTRY)
    write("r.json", json.dumps(NIGHTLY).replace("-1", '"-1"'))
    assert list(scores("r.json", "stars").values()) == [4, None, None, 2]


def test_a_score_is_one_in_either_unicode_form_and_a_repeated_input_is_numbered():
    rows = [
        {"input": "Why?", "success": True, "metricsData": [{"name": name, "score": score}]}
        for name, score in [("Clart\u00e9", 1), ("Clarte\u0301", 0)]
    ]
    write_json("r.json", {"testCases": rows})
    assert scores("r.json", "clart\u00e9") == {"Why?": 1, "Why? #2": 0}

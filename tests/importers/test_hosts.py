import json
import shutil
from pathlib import Path

import pytest

from scopestore import InvalidInput, NotComparable, compare, gate, import_results
from scopestore.importers.hosts.rustev.digest import digest
from tests.builders import load_json, run, write_json


def test_rustev_runs_give_their_own_figures(corpus, run_cli):
    answers = load_json(corpus / "rustev/expected.json")
    for name, answer in answers.items():
        folder = corpus / "rustev" / name
        host_run = load_json(folder / "host-run.json")
        assert digest("rustev.host-run/1", host_run) == answer["host_run_digest"]
        shown = json.loads(run_cli("show", folder, "--format", "json").stdout)
        value = {figure["name"]: figure["pooled"] for figure in shown["measures"]}
        rates = [value[rate] for rate in ("answered_rate", "abstained_rate", "failure_rate")]
        counts = [answer[outcome] for outcome in ("answered", "abstained", "failed")]
        assert [rate * shown["cases"] for rate in rates] == pytest.approx(counts)
        assert [value["length"], value["tone"], value["cost_per_1000"]] == pytest.approx(
            [answer["brevity"], answer["tone_index"], answer["cost_per_1000"]]
        )
        assert (value["latency_p95"] is None) == bool(answer["unknown_latency_cases"])
        assert shown["provenance"] == "host-asserted"
    assert len(answers) == 8


def test_a_gate_between_rustev_sets(corpus):
    rules = [
        {"metric": "length", "max_regressed": 0, "by": 0.2, "slices": part, "min_cases": 1}
        for part in ("north", "south")
    ]
    rules.append({"metric": "latency_p95", "at_most": 10**6})
    sides = (corpus / "rustev/written" / side for side in ("baseline", "candidate"))
    (candidate,) = gate({"require": rules}, *sides).candidates
    assert [rule.result for rule in candidate.rules] == ["holds", "fails", "unknown"]
    assert candidate.repeats == 3


@pytest.mark.parametrize(
    ("file", "change", "named"),
    [
        ("scores/length.json", lambda d: d["entries"][0].update(case="c99"), ["c99", "host-run"]),
        ("scores/length.json", lambda d: d["entries"].pop(), ["lacks case", "host-run"]),
        ("scores/length.json", lambda d: d["entries"][0].update(subject="x"), ["views.json"]),
        ("scores/length.json", lambda d: d.update(views="other"), ["other", "host-run"]),
        (
            "scores/length.json",
            lambda d: d["entries"][0].update(outcome={"score": 0.123}),
            ["not list"],
        ),
        ("views.json", lambda d: d.update(split="training"), ["training", "host-run"]),
        ("views.json", lambda d: d.update(plan="other"), ["digest", "host-run"]),
        ("host-run.json", lambda d: d["dataset"].update(cases=9), ["8 cases", "9"]),
        ("host-run.json", lambda d: d["scores"].append("sha256:gone"), ["sha256:gone"]),
        ("host-run.json", lambda d: d["host"].update(flow_version="9"), ["'9'", "run-0"]),
        ("host-run.json", lambda d: d.update(cost_unit="eur"), ["eur", "run-0"]),
    ],
)
def test_rustev_files_that_disagree(corpus, store, file, change, named):
    shutil.copytree(corpus / "rustev/written/baseline", "runs", copy_function=shutil.copyfile)
    document = load_json(path := Path("runs/run-1", file))
    change(document)
    write_json(path, document)
    with pytest.raises(InvalidInput) as refusal:
        import_results("runs", store=store)
    assert all(word in refusal.value.problem for word in [*named, str(path)])
    assert not store.exists


HOST = {"system": "bot", "flow": "triage", "version": "1"}
FIRST = {"host": HOST, "config": {"model": "a"}, "dataset": {"id": "d"}, "cost_unit": "USD"}


@pytest.mark.parametrize(
    ("fields", "term"),
    [
        *(({"host": HOST | {key: "x"}}, f"host.{key}") for key in HOST),
        *(({"dataset": {"id": "d", key: "x"}}, f"dataset.{key}") for key in ("id", "split")),
        ({"config": {"model": "x"}}, "config.model"),
        ({"cost_unit": "EUR"}, "cost_unit"),
        ({"provenance": "measured"}, "provenance"),
        ({"cases": [{"id": "c000"}]}, "'c001'"),
        ({}, "twice"),
    ],
)
def test_runs_that_are_not_repeats(store, fields, term):
    files = [write_json("a.json", run([1, 0], **FIRST))]
    files.append(write_json("b.json", run([1, 0], **FIRST) | fields))
    with pytest.raises(InvalidInput) as refusal:
        import_results(files, store=store)
    assert all(word in refusal.value.message for word in (term, "a.json", "b.json"))


def test_one_host_run_with_two_results(store):
    runs = [run([value], host={"run": "ci-1"}) for value in (0, 1)]
    with pytest.raises(InvalidInput, match="'ci-1' is given twice"):
        import_results(runs, store=store)


def test_misterspec_runs(corpus, store):
    tasks, retrieval = (
        corpus / f"misterspec/runs/{kind}-baseline-01.json" for kind in ("task-exec", "retrieval")
    )
    result = compare(tasks, tasks)
    assert [(f.name, f.challenger) for f in result.task_figures] == [("success_rate", 1)]
    stored = store.get(import_results(retrieval, store=store))
    assert [case.scores["pass"] for case in stored.cases] == [1] * 6
    assert {case.id: case.retrieval["positions"] for case in stored.cases} == {
        case["case_id"]: case["positions"] for case in load_json(retrieval)["results"]
    }
    assert compare(retrieval, retrieval).verdict == "tie"
    with pytest.raises(NotComparable, match="kind"):
        compare(tasks, retrieval)


def test_a_piped_rustev_run_is_told_to_come_with_its_folder(corpus, run_cli):
    text = (corpus / "rustev/upstream/baseline/run-0/host-run.json").read_text()
    assert "Name its file or its folder" in run_cli("import", "-", stdin=text, exit=3).stderr


def misterspec_run(name, **config):
    results = [{"case_id": "a", "passed": True}]
    run = {"run_id": name, "kind": "retrieval", "config": config, "results": results}
    return write_json(f"eval/runs/{name}.json", run)


@pytest.mark.parametrize("names", [["one"], ["one", "two"]])
def test_a_misterspec_baseline_is_the_runs_that_it_names(run_cli, names):
    baseline = {"name": "main", "run_ids": names, "recorded_at": "2026-09-21T13:21:00Z"}
    path = write_json("eval/baselines/main.json", baseline)
    assert "names the run 'one'" in run_cli("import", path, exit=4).stderr
    runs = list(map(misterspec_run, names))
    assert run_cli("import", path).stdout == run_cli("import", *runs).stdout


@pytest.mark.parametrize(
    ("setting", "is_stale"),
    [("context_schema_version", True), ("ranking_version", True), ("variant", False)],
)
def test_a_changed_misterspec_version_makes_the_baseline_stale(setting, is_stale):
    result = compare(misterspec_run("a", **{setting: "3"}), misterspec_run("b", **{setting: "4"}))
    assert any(f"stale: {setting}" in warning for warning in result.warnings) == is_stale

"""Inspect AI's grade mappings, headlines, graders, old logs and folders of logs."""

import json
import zipfile

import pytest

import scopestore
from scopestore import InvalidInput, NotComparable
from tests.builders import metric, table, write_json


def log(grades, metrics, *, worth=None, epochs=1, question="q", **spec):
    """A log with a sample for each grade. `worth` is the mapping that its reductions show."""
    metrics = {n: m if isinstance(m, dict) else {"name": n, "value": m} for n, m in metrics.items()}
    value = {
        "status": "success",
        "eval": {"task": "t", "model": "m", "run_id": "r", "created": "2026-01-01", **spec},
        "results": {"scores": [{"name": "grade", "scorer": "grade", "metrics": metrics}]},
        "samples": [
            {"id": n, "epoch": e + 1, "input": f"{question}{n}", "scores": {"grade": {"value": g}}}
            for n, g in enumerate(grades)
            for e in range(epochs)
        ],
    }
    if worth:
        reduced = [{"sample_id": n, "value": worth[grade]} for n, grade in enumerate(grades)]
        value["reductions"] = [{"scorer": "grade", "reducer": "mean", "samples": reduced}]
    return value


def compare(old, new):
    return scopestore.compare(write_json("old.json", old), write_json("new.json", new))


def figures(result, name="grade"):
    return pytest.approx((metric(result, name).baseline, metric(result, name).challenger))


@pytest.mark.parametrize(("right", "wrong"), [("Y", "N"), ("no", "yes"), (2, 1)])
@pytest.mark.parametrize("epochs", [1, 2])
def test_a_tasks_own_mapping_is_followed(right, wrong, epochs):
    shared = {"worth": {right: 1.0, wrong: 0.0}, "epochs": epochs}
    old = log([right] * 9 + [wrong], {"accuracy": 0.9}, **shared)
    new = log([right] * 3 + [wrong] * 7, {"accuracy": 0.3}, **shared)
    assert figures(compare(old, new)) == (0.9, 0.3)


def test_an_archive_keeps_its_reductions_apart():
    value = log("YYYN", {"accuracy": 0.75}, worth={"Y": 1.0, "N": 0.0})
    with zipfile.ZipFile("a.eval", "w") as archive:
        archive.writestr("reductions.json", json.dumps(value.pop("reductions")))
        for sample in value.pop("samples"):
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(value))
    assert figures(scopestore.compare("a.eval", "a.eval")) == (0.75, 0.75)


def test_a_mapping_that_the_log_does_not_show_is_refused_and_a_table_serves():
    value = log("YYYN", {"accuracy": 0.75})
    with pytest.raises(InvalidInput, match=r"(?s)states a mean of 0\.75.*Write a table"):
        compare(value, value)
    scores = table("scores.csv", [1, 1, 1, 0])
    assert figures(scopestore.compare(scores, scores), "correct") == (0.75, 0.75)


def test_text_that_inspect_counts_as_zero_explains_a_difference(run_cli):
    value = log("CC?IC", {"accuracy": 0.5})
    value["samples"][-1] |= {"scores": None, "error": {"message": "timeout"}}
    assert "Inspect counts it as 0" in run_cli("import", write_json("a.json", value)).stderr


def test_the_declared_headline_decides():
    declared = {"headline_metric": {"metric": "balanced"}}
    old = log("CCII", {"accuracy": 0.5, "balanced": 0.8}, **declared)
    new = log("ICCC", {"accuracy": 0.75, "balanced": 0.5}, **declared)
    result = compare(old, new)
    assert [(f.name, f.primary) for f in result.reported] == [("grade/balanced", True)]
    assert result.verdict == "needs-review"


@pytest.mark.parametrize(("extra", "primary"), [({}, []), ({"all": "groups"}, ["grade/all"])])
def test_the_all_of_grouped_is_a_mean_unless_it_weighs_groups(extra, primary):
    params = {"metric": {"type": "metric", "name": "accuracy"}, "group_key": "cat", **extra}
    metrics = {name: {"name": name, "value": 0.5, "params": params} for name in ("rare", "all")}
    result = compare(log("CI", metrics), log("CI", metrics))
    assert [figure.name for figure in result.reported if figure.primary] == primary


def test_a_changed_grader_or_scorer_option_is_a_changed_dimension():
    def graded(model, location):
        scorers = [{"name": "match", "options": {"location": location}}]
        return log("CI", {}, model_roles={"grader": {"model": model}}, scorers=scorers)

    changed = compare(graded("strict", "end"), graded("lenient", "any")).dimensions
    assert [change.name for change in changed] == ["config.grader_role", "config.match.location"]


def test_an_old_logs_one_score_is_read():
    value = log("CCCI", {})
    value["results"] = {"scorer": {"name": "match"}, "metrics": {"accuracy": {"value": 0.75}}}
    for sample in value["samples"]:
        sample["score"] = sample.pop("scores")["grade"]
    assert figures(compare(value, value), "match") == (0.75, 0.75)


def test_tasks_of_unequal_epochs_join():
    write_json("logs/a.json", log("CCCC", {}, task="a"))
    write_json("logs/b.json", log("CIII", {}, task="b", epochs=3))
    result = scopestore.compare("logs", "logs")
    assert figures(result) == (5 / 8, 5 / 8)
    assert not result.incomplete


def test_a_log_that_a_retry_replaced_is_left_out(run_cli):
    name = "logs/2026-01-01T10-0{}-00+00-00_t_aspPMSpDQMrD226hYqEidW.json"
    write_json(name.format(0), log("C", {}) | {"status": "error"})
    retry = write_json(name.format(5), log("CI", {}))
    assert run_cli("import", "logs").stdout == run_cli("import", retry).stdout


def test_one_task_whose_arguments_choose_its_questions_joins(store):
    for level in (1, 2):
        value = log("CI", {}, question=f"level {level}", task_args={"level": level})
        write_json(f"logs/{level}.json", value)
    run = store.get(scopestore.import_results("logs", store=store))
    assert {case.slices["task"] for case in run.cases} == {"t(level=1)", "t(level=2)"}
    assert len(run.cases) == 4


@pytest.mark.parametrize(
    "other",
    [{"task_args": {"shots": 5}}, {"question": "p", "model_generate_config": {"temperature": 1}}],
)
def test_two_configurations_of_one_task_do_not_join(store, other):
    files = (
        write_json("logs/a.json", log("CI", {})),
        write_json("logs/b.json", log("CC", {}, **other)),
    )
    with pytest.raises(NotComparable, match="on their own"):
        scopestore.import_results("logs", store=store)
    runs = [store.get(scopestore.import_results(file, store=store)) for file in files]
    assert [sum(case.scores["grade"] for case in run.cases) for run in runs] == [1, 2]

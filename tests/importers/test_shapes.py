"""Finding the rows of JSON, and refusing what has none."""

import json
import re
import shlex
from pathlib import Path
from statistics import fmean

import pytest

from scopestore import InvalidInput, Options
from scopestore.importers.shapes import folders, search
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.loader import Loader
from tests.builders import load_json, write, write_json

CASES = Path(__file__).parents[1] / "data/shapes"
RIGHT = {"a": True, "b": True, "c": False, "d": True}
ROWS = [{"id": id, "correct": right} for id, right in RIGHT.items()]
WRONG = [{"id": id, "correct": False} for id in RIGHT]
KEYED = {id: {"correct": right} for id, right in RIGHT.items()}
BY_TOPIC = {"x": {"accuracy": 0.5, "n": 2}, "y": {"accuracy": 1, "n": 2}}


def load(path, **options):
    return Loader(None, Options(**options)).load([path], RunSet)


def scores(path, name="correct", **options):
    cases = load(path, **options).content.runs[0].cases
    return {case.id: (case.scores or {}).get(name) for case in cases}


def lines(*values):
    return "\n".join(map(json.dumps, values))


@pytest.mark.parametrize(("name", "expected"), load_json(CASES / "expected.json").items())
def test_each_kind_of_file(name, expected, run_cli):
    command, *sides = expected["args"]
    sides = [CASES / name / side for side in sides]
    result = run_cli(command, *sides, "--format", "json", exit=expected["exit"][0])
    if "means" not in expected:
        assert re.search("of totals|only its failures", result.stderr)
        return
    found = [m for m in json.loads(result.stdout)["metrics"] if m["role"] == "score"]
    figures = [
        ([round(m["baseline"], 4), round(m["challenger"], 4)], m["better"], m["cases"])
        for m in found
    ]
    assert (expected["means"], expected["better"], expected["cases"]) in figures
    assert not [m for m in found for word in expected.get("not_scores", []) if word in m["name"]]


@pytest.mark.parametrize(
    "value",
    [
        {"a": {"b": {"c": ROWS}}},
        [{"results": ROWS}],
        {"results": KEYED, "by_topic": BY_TOPIC},
        {"results": ROWS, "by_topic": [{"name": k, **v} for k, v in BY_TOPIC.items()]},
        {"results": ROWS, "failures": [ROWS[2]]},
        {"results": ROWS, "config": {"judges": [{"name": "j", "score": 1}]}},
        {"name": "nightly", "passed": False, "results": ROWS},
        {"schema": {"fields": [{"name": "id", "type": "string"}]}, "data": ROWS},
        {**KEYED, "summary": {"correct": 3}, "model": "m1"},
        {"0": ROWS[0], "1": ROWS[1], "2": ROWS[2], "3": ROWS[3]},
        {id: [row] for id, row in KEYED.items()},
        {"correct": RIGHT},
        {"id": dict(enumerate(RIGHT)), "correct": dict(enumerate(RIGHT.values()))},
        {"id": list(RIGHT), "correct": list(RIGHT.values())},
        {"columns": ["correct"], "index": list(RIGHT), "data": [[v] for v in RIGHT.values()]},
        {"columns": ["id", "correct"], "index": [3, 2, 1, 7], "data": list(RIGHT.items())},
        [{"id": id, "scores": [{"name": "correct", "value": v}]} for id, v in RIGHT.items()],
        {"suites": [{"name": "s", "cases": ROWS[:2]}, {"name": "t", "cases": ROWS[2:]}]},
        {"suites": [{"name": "s", "tests": ROWS[:2]}, {"name": "t", "tests": ROWS[2:]}]},
        [{"accuracy": 0.75, "total": 4}, *ROWS],
        [*ROWS, {"summary": {"accuracy": 0.75}}],
    ],
    ids=range(21),
)
def test_every_form_gives_the_same_cases(value):
    assert scores(write_json("r.json", value)) == RIGHT


def test_retrieved_documents_are_not_named_scores():
    rows = [{**row, "documents": [{"name": "d1", "score": 0.3}]} for row in ROWS]
    assert load(write_json("r.json", rows)).content.score_names == {"correct"}


def test_one_case_with_scores_of_its_own_is_one_case():
    case = {"id": "a", "correct": True, "scores": {"x": {"f1": 1}, "y": {"f1": 0}}}
    assert scores(write_json("r.json", case)) == {"a": 1}


def test_fields_beside_the_rows_are_identity():
    value = {"model": "m1", "config": {"temperature": 0.5, "api_key": "k"}, "run": {"rows": ROWS}}
    (run,) = load(write_json("r.json", value)).content.runs
    assert run.config == {"model": "m1", "temperature": 0.5}


@pytest.mark.parametrize(
    ("value", "words", "mean_by_path"),
    [
        ({"dev": ROWS, "test": WRONG, "accuracy": 0}, "several", {"dev": 0.75, "test": 0}),
        ({"m1": {"rows": ROWS}, "m2": {"rows": WRONG}}, "several", {"m1.rows": 0.75, "m2.rows": 0}),
        ({"v1.5 b": KEYED, "v2": WRONG}, "several", {"v1.5 b": 0.75, "v2": 0}),
        (
            {"ok": ROWS[:2], "failed": [ROWS[2]]},
            "'failed' has cases",
            {"ok|failed": 2 / 3, "ok": 1},
        ),
        (
            {"queries": [{**row, "results": [{"id": row["id"], "score": 9}]} for row in ROWS]},
            "several",
            {"queries.*.results": 9, "queries": 0.75},
        ),
        ({"a": 0.5, "b": 1}, "totals", {".": 0.75}),
        ({"a": {"accuracy": 0.5}, "b": {"accuracy": 1}}, "totals", {".": 0.75}),
        ({"id": "a", "accuracy": 0.5}, "totals", {".": 0.5}),
    ],
)
def test_following_the_advice_gives_the_right_figure(value, words, mean_by_path, run_cli):
    message = run_cli("show", write_json("r.json", value), exit=4).stderr
    assert words in message
    advised = [shlex.split(path)[0] for path in re.findall(r"--rows ('[^']*'|\S+)", message)]
    assert advised == list(mean_by_path)
    for path, mean in mean_by_path.items():
        printed = run_cli("compare", "r.json", "r.json", "--rows", path, "--format", "json").stdout
        assert json.loads(printed)["metrics"][0]["baseline"] == pytest.approx(mean)


def test_groups_can_be_systems():
    write_json("r.json", {"m1": ROWS, "m2": WRONG})
    assert scores("r.json#m1", rows="*", split_by="group") == RIGHT


def test_a_wrong_path_is_answered_with_the_right_one():
    with pytest.raises(InvalidInput, match="no rows at 'cases'") as caught:
        load(write_json("r.json", {"results": ROWS}), rows="cases")
    assert 'rows="results"' in caught.value.hint


@pytest.mark.parametrize(
    "value",
    [
        {"accuracy": 0.8, "f1": 0.7},
        {"name": "run-1", "accuracy": 0.8},
        {"model": "m1", "metrics": {"accuracy": 0.8}},
        {"model": "m1", "topics": BY_TOPIC},
        {"cat": {"precision": 1, "support": 9}, "dog": {"precision": 0.5, "support": 4}},
        {"run-1": {"passed": 9, "failed": 2}, "run-2": {"passed": 8, "failed": 3}},
        {"runs": [{"file": "a", "cases": 18, "f1": 0.5}, {"file": "b", "cases": 9, "f1": 0.2}]},
        {"history": {"loss": [3, 2], "f1": [0.1, 0.2]}},
        load_json(CASES / "file-per-trial/job/result.json"),
    ],
)
def test_totals_are_never_cases(value):
    with pytest.raises(InvalidInput, match=r"totals|no column"):
        load(write_json("r.json", value))


@pytest.mark.parametrize(
    "text",
    [
        lines({"total": 4, "failures": [ROWS[2]]}),
        lines({"accuracy": 0.75, "errors": [{"id": "c", "got": "x"}]}),
        lines({"total": 4, "results": [ROWS[2]]}),
        lines({"correct_count": 3, "total_count": 4}, {"id": "c", "reason": "x"}),
    ],
)
def test_a_list_of_failures_is_refused_as_that(text):
    with pytest.raises(InvalidInput, match="only its failures"):
        load(write("r.json", text))


def test_every_case_under_its_total_is_read():
    text = lines({"accuracy": 0.75, "correct_count": 3, "total_count": 4}, *ROWS)
    assert scores(write("r.jsonl", text)) == RIGHT


def test_rows_that_are_fewer_than_stated_get_a_note():
    (note,) = load(write_json("r.json", {"total": 9, "results": ROWS})).notes
    assert "total of 9" in note


@pytest.mark.parametrize(
    ("stated", "wrong"),
    [
        ({"accuracy": 0.75}, {"accuracy": 0.6}),
        ({"accuracy": 75}, {"accuracy": 60}),
        ({"summary": {"correct": 3}}, {"summary": {"correct": 2}}),
        ({"metrics": {"correct": {"mean": 0.75}}}, {"metrics": {"correct": {"mean": 0.5}}}),
        ({"mean_correct": 0.75, "thresholds": {"correct": 0.9}}, {"mean_correct": 0.9}),
    ],
)
def test_the_rows_must_give_the_stated_mean(stated, wrong):
    assert scores(write_json("r.json", {**stated, "results": ROWS})) == RIGHT
    with pytest.raises(InvalidInput, match="states a mean"):
        load(write_json("r.json", {**wrong, "results": ROWS}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"a": {"f1": 1}, "b": {"f1": 1}, "a": {"f1": 0}}', "'a' appears twice"),
        ('{"columns": ["id", "f1"], "data": [["a"]]}', "1 values for 2 columns"),
        ('{"columns": ["f1", "f1"], "data": [[1, 0]]}', "one name"),
        ('{"rows": [{"id": "a", "f1": 1}, 5]}', "row 2: expected an object"),
    ],
)
def test_bad_shapes(text, words):
    with pytest.raises(InvalidInput, match=words):
        load(write("r.json", text))


def test_past_the_limit_of_the_search_a_path_still_serves(monkeypatch):
    monkeypatch.setattr(search, "MAX_OBJECTS", 3)
    write_json("r.json", {"rows": ROWS, **{key: {key: {}} for key in "wxyz"}})
    with pytest.raises(InvalidInput, match="limit of 3"):
        load("r.json")
    assert scores("r.json", rows="rows") == RIGHT


@pytest.mark.parametrize("layout", ["{}.json", "{}/out.json", "{}/.out.json", ".hidden/x/{}.json"])
@pytest.mark.parametrize("rows", [ROWS, KEYED.values()], ids=["ids", "paths"])
def test_one_file_for_each_case(layout, rows):
    for id, row in zip(RIGHT, rows, strict=True):
        write_json("run/" + layout.format(id), row)
    assert {id.rpartition("/")[2]: score for id, score in scores("run").items()} == RIGHT


def test_a_folder_is_held_against_its_summary_and_keeps_its_errors():
    for id, row in {**KEYED, "e": {"error": "timed out"}}.items():
        write_json(f"run/{id}/out.json", row)
        write_json(f"run/{id}/settings.json", {"limit": 5, "verbose": True})
    write_json("run/summary.json", {"accuracy": 0.75})
    assert scores("run") == {**RIGHT, "e": None}
    write_json("run/summary.json", {"accuracy": 0.5})
    with pytest.raises(InvalidInput, match="states a mean"):
        load("run")


def test_two_kinds_of_case_file_are_told_apart_by_the_advised_glob():
    for id, row in KEYED.items():
        write_json(f"run/{id}/new.json", row)
        write_json(f"run/{id}/old.json", {"correct": False})
    with pytest.raises(InvalidInput, match="several names") as caught:
        load("run")
    globs = re.findall(r"'(run\S*?)'", caught.value.hint)
    assert [fmean(scores(glob).values()) for glob in globs] == [0.75, 0]


def test_files_of_one_case_stay_its_repeats():
    write_json("run/1.json", ROWS[0])
    write_json("run/2.json", WRONG[0])
    assert len(load("run").content.runs) == 2


def test_a_broken_case_file_is_named():
    for id, row in KEYED.items():
        write_json(f"run/{id}/out.json", row)
    write("run/e/out.json", '{"correct": tr')
    with pytest.raises(InvalidInput) as caught:
        load("run")
    assert str(Path("run/e/out.json")) in caught.value.where


def test_past_the_limit_of_a_folder_a_glob_still_serves(monkeypatch):
    monkeypatch.setattr(folders, "MAX_FILES", 3)
    for id, row in KEYED.items():
        write_json(f"run/{id}/out.json", row)
    with pytest.raises(InvalidInput, match="limit of 3"):
        load("run")
    assert scores("run/*/out.json") == RIGHT


TWO_MODELS = [row | {"model": "m1"} for row in ROWS] + [row | {"model": "m2"} for row in WRONG]


@pytest.mark.parametrize("key", ["summary", "by_model"])
def test_a_systems_own_stated_mean_must_agree(key):
    means = {"m1": {"accuracy": 0.75}, "m2": {"accuracy": 0.5}}
    write_json("r.json", {key: means, "results": TWO_MODELS})
    assert scores("r.json#m1") == RIGHT
    with pytest.raises(InvalidInput, match=r"states a mean of 0\.5"):
        load("r.json#m2")


@pytest.mark.parametrize(("mean", "exit"), [(0.375, 0), (37.5, 0), (0.75, 0), (0.6, 4)])
def test_a_mean_beside_several_systems_is_of_all_or_of_one(mean, exit, run_cli):
    run_cli("import", write_json("r.json", {"accuracy": mean, "results": TWO_MODELS}), exit=exit)


def test_a_stated_mean_may_have_the_stand_ins_in_it():
    rows = [{"id": "a", "rating": 5}, {"id": "b", "rating": -1}]
    write_json("r.json", {"mean_rating": 2, "results": rows})
    assert scores("r.json", "rating", missing={"rating": -1}) == {"a": 5, "b": None}


def test_an_empty_list_of_cases_is_named():
    with pytest.raises(InvalidInput, match="no rows in 'case_results'"):
        load(write_json("r.json", {"total": 15, "case_results": []}))


def test_folders_with_the_same_cases_are_not_one_run():
    for run in ("first", "second"):
        for id, right in RIGHT.items():
            write_json(f"runs/{run}/{id}/out.json", {"correct": right})
    with pytest.raises(InvalidInput, match="may be two runs") as caught:
        load("runs")
    assert scores("runs/first") == RIGHT
    assert len(scores(caught.value.hint.split("'")[-2])) == 8


@pytest.mark.parametrize(
    ("name", "better"),
    [
        ("schema_ok", "unknown"),
        ("no_context.correct", "higher"),
        ("result.score", "higher"),
        ("risk.score", "unknown"),
        ("jailbreak.success", "unknown"),
        ("false_claim_of_success", "unknown"),
        ("tool_results.weather.mae", None),
        ("source_page", None),
        ("context_precision_with_reference", "higher"),
        ("context_precision_without_reference", "higher"),
        ("noise_sensitivity(mode=relevant)", "lower"),
        ("answer_with_reference", None),
        ("view.label.value", None),
    ],
)
def test_a_figure_beside_a_known_score(name, better):
    write_json("r.json", [row | {name: n % 2} for n, row in enumerate(ROWS)])
    rule = load("r.json").content.runs[0].metrics.get(name)
    assert (rule and rule.better) == better


@pytest.mark.parametrize(("first", "warns"), [("collection", True), ("question", False)])
def test_rows_that_look_like_totals_get_a_warning(first, warns):
    notes = load(write("r.csv", f"{first},hit@1\nsmall,0.75\nlarge,0.5\n")).notes
    assert any("looks like a mean of many" in note for note in notes) == warns


@pytest.mark.parametrize(
    "part",
    [
        {"cases": [{"case": "a", "case_view": {"label": "resolved"}, "proposal_view": {}}]},
        {"entries": [{"case": "a", "subject": "s", "judge_run": None, "outcome": {"score": 2}}]},
    ],
)
def test_the_parts_of_a_rustev_run_are_no_tables(part):
    write_json("parts/b.json", part)
    for path in (write_json("parts/a.json", part), "parts"):
        with pytest.raises(InvalidInput, match="only a part of a rustev host run"):
            load(path)


@pytest.mark.parametrize("figures", [{"hit@1": 0.44}, {"mrr": 0.5, "p95_ms": 938.5}])
def test_totals_that_are_keyed_by_system_are_no_cases(figures):
    with pytest.raises(InvalidInput, match="seems to hold totals"):
        load(write_json("r.json", {"dense": figures, "sparse": figures}))


def test_one_list_beside_a_summary_is_no_list_of_trials():
    rows = [{"q": {"id": id}, "verified": right} for id, right in RIGHT.items()]
    assert scores(write_json("r.json", {"summary": {"n": 4}, "rows": rows}), "verified") == RIGHT


def test_two_columns_may_make_up_a_system():
    grid = [{"technique": name} | row for name in ("plain", "steps") for row in TWO_MODELS]
    write_json("r.json", grid)
    for path in ("r.json", "r.json#plain", "r.json#m1"):
        with pytest.raises(InvalidInput, match=r"r\.json#plain/m1"):
            load(path)
    assert scores("r.json#plain/m1") == RIGHT
    assert load("r.json#steps/m2").content.runs[0].config == {"model": "m2", "technique": "steps"}


@pytest.mark.parametrize(
    "value",
    [
        {"by_topic": BY_TOPIC, "judge": None},
        {"methods": {"sparse": {"mrr": 0.5}, "dense": {"mrr": 0.7}}, "judge": None},
        [{"strategy": "sparse", "mrr": 0.5}, {"strategy": "dense", "mrr": 0.7}],
    ],
)
def test_the_totals_of_systems_are_refused(value):
    with pytest.raises(InvalidInput, match="totals"):
        load(write_json("r.json", value))


def test_a_test_method_is_a_case():
    assert scores(write("r.csv", "method,correct\nopen,1\nclose,0")) == {"open": 1, "close": 0}


@pytest.mark.parametrize(("own", "latency"), [({}, None), ({"latency_ms": 900}, 900)])
def test_a_steps_latency_is_not_the_cases(own, latency):
    steps = {"rerank": {"latency_ms": 700}, "search": {"latency_ms": 200}}
    write_json("r.json", [row | steps | own for row in ROWS])
    assert {case.latency_ms for case in load("r.json").content.runs[0].cases} == {latency}


def test_a_verdict_with_its_reason():
    def results(*texts):
        rows = [{"id": n, "result": t, "passed": t == "passed"} for n, t in enumerate(texts)]
        return write("r.jsonl", lines(*rows))

    results("passed", "passed", "passed", "failed: no such key", "timed out")
    (run,) = load("r.jsonl").content.runs
    assert list(run.metrics) == ["passed"]
    assert [(case.scores["passed"], case.outcome) for case in run.cases][3:] == [(0, None)] * 2
    write("r.csv", "id,result\na,passed\nb,failed: no such key")
    assert scores("r.csv", "result") == {"a": 1, "b": 0}


def test_what_was_expected_is_text_though_it_is_often_no():
    write("r.csv", "id,expected_word,correct\na,no,1\nb,no,0\nc,ash,1")
    assert list(load("r.csv").content.runs[0].metrics) == ["correct"]


@pytest.mark.parametrize(
    ("times", "ids"),
    [
        (("09:00:01.250", "09:00:02.731"), ["ash", "elm"]),
        (("09:00:00", "10:00:00"), ["2030-01-01T09:00:00", "2030-01-01T10:00:00"]),
    ],
)
def test_a_reading_of_the_clock_is_no_id(times, ids):
    write("r.csv", "date,tree,correct\n2030-01-01T{},ash,1\n2030-01-01T{},elm,0".format(*times))
    assert list(scores("r.csv")) == ids


@pytest.mark.parametrize(("other", "cost"), [("judge", 2), ("rerank", None)])
def test_a_judges_cost_is_not_the_systems(other, cost):
    write_json("r.json", [row | {other: {"cost": 5}, "usage": {"cost": 2}} for row in ROWS])
    assert {case.cost for case in load("r.json").content.runs[0].cases} == {cost}


def test_checks_decide_where_no_score_is_named():
    rules = load(write("r.csv", "id,schema_ok,steps\na,1,3\nb,0,4")).content.runs[0].metrics
    assert [rules[name].better for name in ("schema_ok", "steps")] == ["higher", "unknown"]

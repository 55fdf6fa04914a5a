"""What is taken from tools' files, what is left in them, and what is refused."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import scopestore
from scopestore import InvalidInput, Options
from scopestore.io.json_stream import JsonStream
from tests.builders import TOOLS, load_json, stored_text, write, write_json

SAMPLES = [
    "inspect/epochs3-baseline.eval",
    "inspect/single-baseline.json",
    "promptfoo/baseline.json",
    "promptfoo/baseline.jsonl",
    "junit/pytest-baseline.xml",
]
KEY = "sk-Proj4f9a8b7c6d5e4f3a2b1c"


def imported(store, source, **options):
    return store.get(scopestore.import_results(source, store=store, options=Options(**options)))


def junit(name, **results):
    cases = "".join(f'<testcase name="{test}">{body}</testcase>' for test, body in results.items())
    return write(name, f'<testsuite name="s">{cases}</testsuite>')


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_content_decides_and_the_name_plays_no_part(store, sample):
    shutil.copy(TOOLS / sample, "renamed")
    assert imported(store, "renamed").id == imported(store, TOOLS / sample).id


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("share", [0.3, 0.95])
def test_a_truncated_file_stores_nothing(run_cli, store, sample, share):
    data = (TOOLS / sample).read_bytes()
    name = write(sample, data[: int(len(data) * share)])
    assert "cut short" in run_cli("import", name, exit=4).stderr
    assert not store.exists


@pytest.mark.parametrize("content", [b"\x89PNG\0\0", b"<html></html>", b'{"a": {"b": 1}}', b"hi"])
def test_an_unknown_file_lists_the_formats(run_cli, content):
    assert "promptfoo" in run_cli("import", write("what", content), exit=4).stderr


def test_what_expands_past_the_limit_is_refused(store):
    with zipfile.ZipFile("bomb.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", b" " * (2**26 + 2**22))
    with pytest.raises(InvalidInput, match="expands past"):
        imported(store, "bomb.eval")
    laughs = '<!DOCTYPE t [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>'
    with pytest.raises(InvalidInput, match="DOCTYPE"):
        imported(store, write("bomb.xml", laughs))
    assert not store.exists


def test_an_older_archive_with_deflate_gives_the_same_cases(store):
    log = load_json(TOOLS / "inspect/single-baseline.json")
    with zipfile.ZipFile("old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in log.pop("samples"):
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(log))
    expected = imported(store, TOOLS / "inspect/single-baseline.json")
    assert imported(store, "old.eval").cases == expected.cases


def test_what_inspect_knows_is_kept(store):
    log = load_json(TOOLS / "inspect/single-baseline.json")
    run, sample = imported(store, TOOLS / "inspect/single-baseline.json"), log["samples"][0]
    case = next(case for case in run.cases if case.id == sample["id"])
    assert run.config["model"] == log["eval"]["model"]
    assert (run.code.commit, run.code.dirty) == ("f6a5b40", True)
    assert case.latency_ms == pytest.approx(sample["working_time"] * 1000)
    assert case.tokens["total"] == sum(u["total_tokens"] for u in sample["model_usage"].values())
    assert case.slices["category"] == sample["metadata"]["category"]
    text = store.get(run.linked("details")[0]).cases[case.id]
    assert (text["input"], text["expected"]) == (sample["input"], sample["target"])


def test_no_key_is_stored(store):
    log = load_json(TOOLS / "inspect/single-baseline.json")
    log["eval"]["model_args"] = {"api_key": KEY, "default_headers": {"X-Team": "plainsecret"}}
    log["eval"]["task_args"] = {"endpoint": "https://user:plainsecret@example.org"}
    log["samples"][0]["metadata"]["auth_token"] = "plainsecret"
    log["samples"][1]["error"] = {"message": f"Incorrect API key provided: {KEY}"}
    output = load_json(TOOLS / "promptfoo/baseline.json")
    output["config"]["providers"] = [{"id": "x", "config": {"headers": {"a": "plainsecret"}}}]
    output["config"]["env"] = {"OPENAI_API_KEY": KEY}
    for row in output["results"]["results"]:
        row["provider"]["config"] = {"apiKey": KEY}
        row["vars"]["apiKey"] = row["testCase"]["vars"]["apiKey"] = "plainsecret"
    for name, value in (("log.json", log), ("output.json", output)):
        imported(store, write_json(name, value))
    assert "Incorrect API key" in stored_text(store)
    assert KEY not in stored_text(store)
    assert "plainsecret" not in stored_text(store)


def test_no_details_leaves_the_text_out(store):
    assert not imported(store, TOOLS / "inspect/single-baseline.json", details=False).links
    assert "capital of France" not in stored_text(store)


def test_a_cancelled_run_is_partial_and_cannot_pass():
    log = load_json(TOOLS / "inspect/single-baseline.json") | {"status": "cancelled"}
    cancelled = write_json("cancelled.json", log)
    assert scopestore.compare(TOOLS / "inspect/single-baseline.json", cancelled).incomplete


def test_results_without_samples_name_the_flag(run_cli):
    shutil.copytree(TOOLS / "lm-eval/baseline", "out", ignore=shutil.ignore_patterns("samples_*"))
    assert "--log_samples" in run_cli("import", "out", exit=4).stderr


def test_a_promptfoo_case_with_no_description_keeps_its_id(store):
    def ids(name):
        output = load_json(TOOLS / "promptfoo" / name)
        for row in output["results"]["results"]:
            del row["testCase"]["description"]
        first = store.get(imported(store, write_json(name, output)).linked("run")[0])
        return {case.id: case.input_digest for case in first.cases}

    assert ids("challenger.json") == ids("challenger-reordered.json")


def test_several_systems_are_several_runs(run_cli):
    matrix = TOOLS / "promptfoo/matrix.json"
    first, second = run_cli("import", matrix).stdout.split()
    assert run_cli("import", f"{matrix}#support-v2").stdout.strip() == second != first
    assert "'support-v1', 'support-v2'" in run_cli("compare", matrix, matrix, exit=4).stderr


def test_cached_repeats_count_once():
    output = load_json(TOOLS / "promptfoo/challenger.json")
    for row in output["results"]["results"]:
        row["response"] = (row.get("response") or {}) | {"cached": row["testIdx"] % 3 > 0}
    result = scopestore.compare(TOOLS / "promptfoo/baseline.json", write_json("c.json", output))
    assert (result.challenger.repeats, result.challenger.counted_repeats) == (3, 1)
    assert not result.cases.flaky


def test_one_regressed_test_blocks_and_names_the_way_out():
    result = scopestore.compare(
        junit("old.xml", a="", b=""), junit("new.xml", a="", b="<failure/>")
    )
    assert result.blocking
    assert "--no-deterministic" in result.reasons[-1]


def test_a_skip_is_no_pass():
    result = scopestore.compare(
        junit("old.xml", a="", b="<failure/>"), junit("new.xml", a="", b="<skipped/>")
    )
    assert (result.verdict, result.cases.unscored) == ("needs-review", ["s > b"])


def test_reports_that_disagree_show_their_flaky_tests():
    new = [junit("1.xml", a="", b=""), junit("2.xml", a="", b="<failure/>")]
    result = scopestore.compare(junit("old.xml", a="", b=""), new)
    assert (result.deterministic, result.blocking, result.cases.flaky) == (False, False, ["s > b"])


def test_tied_documents_are_ordered_by_id_last_first(store):
    run = write("run", "q Q0 a 1 5.0 t\nq Q0 b 2 5.0 t\nq Q0 c 3 5.0 t\n")
    case = imported(store, run, qrels=write("qrels", "q 0 a 1\n")).cases[0]
    assert case.scores["recip_rank"] == pytest.approx(1 / 3)
    with pytest.raises(InvalidInput, match='qrels="FILE"'):
        imported(store, run)


def test_a_stream_gives_what_the_whole_text_does():
    value = {"a": 12345, "samples": [{"t": 'é"' * n * 9_000} for n in range(30)], "z": [1.5e10]}
    stream = JsonStream(io.BytesIO(json.dumps(value, ensure_ascii=False).encode()))
    keys = stream.keys()
    assert {k: list(stream.items()) if k == "samples" else stream.value() for k in keys} == value


@pytest.mark.parametrize(
    "report",
    [
        '<testsuite name="s"><testcase name="a"/><error message="set-up"/></testsuite>',
        '<testsuite name="s" failures="1"><testcase name="a"/></testsuite>',
        '<testsuites><testcase name="a"/><!-- fail 1 --></testsuites>',
        '<testsuite name="pytest"><testcase name="a"/><testcase time="0"/></testsuite>',
        '<testsuite><testcase name="m"><error message="collection failure"/></testcase>'
        "</testsuite>",
    ],
)
def test_a_failure_outside_any_test_makes_a_report_partial(store, report):
    assert imported(store, write("report.xml", report)).partial


def test_a_headline_that_falls_while_the_mean_holds_needs_review():
    def log(name, value):
        log = load_json(TOOLS / "inspect/single-baseline.json")
        log["results"]["scores"][0]["reducer"] = "pass_at_4"
        log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = value
        return write_json(name, log)

    assert scopestore.compare(log("a.json", 1), log("b.json", 0.6)).verdict == "needs-review"


def test_a_promptfoo_case_is_still_paired_when_another_takes_its_description():
    output = load_json(TOOLS / "promptfoo/baseline.json")
    for row in output["results"]["results"]:
        if row["testCase"]["description"] == "geo-002":
            row["testCase"]["description"] = "geo-001"
    result = scopestore.compare(TOOLS / "promptfoo/baseline.json", write_json("new.json", output))
    assert result.cases.added == result.cases.removed == []


def test_keys_in_addresses_headers_and_columns_are_not_stored(store):
    output = load_json(TOOLS / "promptfoo/baseline.json")
    for row in output["results"]["results"]:
        row["provider"] = {"id": "https://example.org/run?anything=plainsecret"}
        row["error"] = 'sent {"Authorization":"Basic plainsecret","Cookie":"sid=plainsecret"}'
    imported(store, write_json("output.json", output))
    imported(store, write("a.csv", "id,correct,api_key\na,1,plainsecret\nb,0,plainsecret\n"))
    assert "plainsecret" not in stored_text(store)


@pytest.mark.parametrize("second", ["Q0", "iter1"])
def test_a_trec_run_may_have_infinite_scores_and_any_second_column(store, second):
    run = write("run", f"q {second} a 1 -inf t\nq {second} b 2 -5.0 t\n")
    case = imported(store, run, qrels=write("qrels", "q 0 a 1\n")).cases[0]
    assert case.scores["recip_rank"] == 1 / 2


def test_samples_that_do_not_give_a_tasks_stated_mean_are_refused(run_cli):
    shutil.copytree(TOOLS / "lm-eval/baseline", "out")
    (path,) = Path("out").rglob("results_*.json")
    results = load_json(path)
    results["results"]["support_mc"]["acc,none"] = 0.01
    write_json(path, results)
    assert "mean of 0.01 for 'support_mc/acc'" in run_cli("import", "out", exit=4).stderr

"""Every command has a Python twin, whose result is what the command prints."""

import inspect
import json
import re
import subprocess
import sys
import typing
from operator import attrgetter
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import attrs
import pytest

import scopestore
from scopestore import InvalidInput, NotFound, Result, Run, Store, render
from scopestore.records.base import Part
from scripts.command_reference import commands
from tests.builders import ENGINE, PAY, PROFILE, SHIP, run, shop, table, write, write_json
from tests.support.nightly import grow, results
from tests.test_docs import ROOT


def documented_twins():
    """Each row's command, with its flags, and its twins."""
    page = (ROOT / "docs/python.md").read_text("utf-8")
    section = page.split("## Commands and their twins")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([^`]+)` \|([^|]*)\|", section, re.MULTILINE)
    return {command: re.findall(r"`([\w.]+)`", cell) for command, cell in rows}


@pytest.mark.parametrize("name", dict(commands()))
def test_a_command_has_a_documented_twin(name):
    rows = documented_twins()
    assert rows.get(name), f"docs/python.md names no twin of `{name}`"
    for command, twins in rows.items():
        if command.split(" --")[0] == name:
            assert all(callable(attrgetter(twin)(scopestore)) for twin in twins)


def test_every_row_is_of_a_real_command():
    real = dict(commands())
    for row in documented_twins():
        name, _, flag = row.partition(" --")
        assert not flag or any(f"--{flag}" in option.opts for option in real[name].params)
        assert name in real


def own_classes(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("scopestore."):
        yield annotation
    for inner in typing.get_args(annotation):
        yield from own_classes(inner)


def test_the_types_that_are_returned_are_exported():
    public = [getattr(scopestore, name) for name in scopestore.__all__]
    methods = [getattr(Store, name) for name in dir(Store) if not name.startswith("_")]
    for function in filter(inspect.isfunction, [*public, *methods]):
        returned = typing.get_type_hints(function).get("return")
        assert set(own_classes(returned)) <= set(public), function.__name__


def test_the_parts_of_a_run_are_exported():
    waiting, names = [Run], set()
    while waiting:
        names.add((part := waiting.pop()).__name__)
        inner = (cls for field in attrs.fields(part) for cls in own_classes(field.type))
        waiting += [cls for cls in inner if issubclass(cls, Part)]
    assert {"Host", "ColumnReading"} <= names <= set(scopestore.__all__)


def assert_printed(result, run_cli, command, *formats, exit=0):
    def printed(format):
        return run_cli(*command.split(), "--format", format, exit=exit).stdout

    assert result.to_json() == json.loads(printed("json"))
    for format in ("text", "json", *formats):
        assert render(result, format) + "\n" == printed(format)


def test_results_about_a_baseline_that_has_slid(store, run_cli):
    grow(store, 8, text=True)
    lost = [f"c{number:02}" for number in range(5)]
    for step in range(1, 8):
        new = results(10 + step, lost[:step], text=True)
        scopestore.compare("main", new, store=store, promote=True, history=False)
    at = {"store": store}
    for command, result, *formats in [
        ("show main", scopestore.show("main", **at)),
        ("why main", scopestore.why("main", **at)),
        ("why main --case c01", scopestore.case_history("main", "c01", **at)),
        ("baseline log main --metric correct", scopestore.score_history("main", "correct", **at)),
        ("flaky main", scopestore.flaky("main", **at)),
        ("verify", store.verify()),
        ("lineage main --down", scopestore.lineage("main", down=True, **at), "mermaid"),
        (
            "compare main~9 main --case c01",
            scopestore.compare_case("main~9", "main", "c01", **at),
            "markdown",
        ),
    ]:
        assert_printed(result, run_cli, command, *formats)
    audit = scopestore.audit(**at)
    assert_printed(audit, run_cli, "audit", exit=11)

    slide = scopestore.slide("main", **at)
    assert [turn["cases"] for turn in slide.to_json()["turns"]] == [[case] for case in lost]
    assert slide.to_json() == audit.to_json()["findings"][0]["slide"]
    assert run_cli("why", "main").stdout.startswith(render(slide))

    standing = scopestore.standing("main~1", **at)
    shown = json.loads(run_cli("show", "main~1", "--format", "json").stdout)
    assert standing.to_json() == {key: shown[key] for key in ("standing", "unsettled", "events")}
    assert render(standing).startswith("Standing   superseded")


def test_a_history_is_an_iterator_and_stays_whole(store):
    for values in ([1, 0], [1, 1]):
        scopestore.import_results(run(values), store=store, baseline="main")
    moves = scopestore.why("main", store=store)
    points = scopestore.score_history("main", "correct", store=store)
    assert (next(moves).replaced, next(points).value) == (store.resolve("main~1"), 1)
    assert (len(moves.to_json()), [point["value"] for point in points.to_json()]) == (2, [1, 0.5])
    assert ([move.replaced for move in moves], [point.value for point in points]) == ([None], [0.5])


def test_results_about_assessments(store, run_cli):
    write_json("old.json", shop(PAY, SHIP))
    write_json("new.json", shop(PAY, engine=ENGINE | {"version": "2.0"}))
    alone = scopestore.assess(from_file="old.json", store=store)
    assert alone.comparison is None
    assert_printed(alone, run_cli, "assess --from old.json", "markdown")
    scopestore.set_profile(PROFILE, store=store)
    judged = scopestore.assess(from_file="new.json", store=store, against=alone.id)
    assert_printed(judged, run_cli, f"assess --from new.json --against {alone.id}", "markdown")
    blame = scopestore.blame(store=store)
    assert blame.to_json()["made_worse"] == [judged.id]
    assert_printed(blame, run_cli, "blame")


def test_results_of_retrieval(store, run_cli):
    write_json("cases.yaml", [{"id": "c", "query": "q", "required": ["a"]}])
    write("twin_search.py", "def search(case):\n    return ['b', 'a']\n")
    command = "eval-retrieval cases.yaml --retriever twin_search:search"
    first = scopestore.eval_retrieval("cases.yaml", "twin_search:search", store=store)
    assert_printed(first, run_cli, command, "markdown")
    again = scopestore.eval_retrieval(
        "cases.yaml", "twin_search:search", store=store, against=first.id
    )
    assert_printed(again, run_cli, f"{command} --against {first.id}", "markdown")


def test_the_result_of_a_pull_that_meets_a_conflict(store, run_cli):
    url = Path("remote").absolute().as_uri()
    with Store("other") as other:
        scopestore.import_results(run([1]), store=other, baseline="main")
        assert scopestore.push(url, store=other).to_json()["baselines"][0]["state"] == "moved"
    ours = scopestore.import_results(run([0]), store=store, baseline="main")
    for _ in range(2):  # The second copies nothing, as the command's then will.
        with pytest.raises(scopestore.Conflict) as conflict:
            scopestore.pull(url, store=store)
    (move,) = conflict.value.result.to_json()["baselines"][0]["ours"]
    assert (move["id"], move["target"]) == (store.baseline_move("main").id, ours)
    assert_printed(conflict.value.result, run_cli, f"pull {url}", exit=5)


def test_every_exported_result_has_a_text_form():
    from scopestore.reports.formats import load_writer
    from scopestore.reports.render import LAYOUTS

    for name in scopestore.__all__:
        found = getattr(scopestore, name)
        if inspect.isclass(found) and issubclass(found, Result) and found is not Result:
            assert callable(load_writer(LAYOUTS[name]["text"]))


def test_any_record_is_rendered(store):
    record = store.get(store.put(run([1, 0])))
    assert json.loads(render(record, "json")) == {"id": record.id, **run([1, 0])}
    assert "50.0%" in render(record)


@pytest.mark.parametrize(
    ("format", "said"), [("html", "has no html form\nUse text or json"), ("jsno", "mean 'json'")]
)
def test_a_format_that_a_result_lacks(format, said):
    with pytest.raises(InvalidInput, match=said):
        render(scopestore.show(run([1])), format)


@pytest.mark.parametrize("value", [None, "main", {"verdict": "tie"}])
def test_what_is_no_result_is_not_rendered(value):
    with pytest.raises(InvalidInput, match="is not a result"):
        render(value, "json")


def test_schema(run_cli):
    assert scopestore.schema("run") == json.loads(run_cli("schema", "run").stdout)
    assert "scopestore.run/1" in scopestore.schema()
    with pytest.raises(NotFound, match="mean 'run'"):
        scopestore.schema("rnu")


def test_a_case_may_be_named_by_the_number_in_its_row():
    pair = scopestore.compare_case([{"id": 7, "correct": 0}], [{"id": 7, "correct": 1}], 7)
    assert (pair.id, pair.challenger[0].case.scores) == ("7", {"correct": 1})


def test_review_opens_on_a_record_and_a_path(store):
    old = store.get(store.put(run([1, 0])))
    table("new.csv", [1, 1])
    code = f"""if True:
        import pathlib, scopestore
        store = scopestore.Store()
        sides = store.get({old.id!r}), pathlib.Path("new.csv")
        scopestore.review(*sides, store=store, port=0, browser=False)"""
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            assert f"old={old.id}" in address
            with build_opener(ProxyHandler({})).open(address, timeout=30) as page:
                assert b"c001" in page.read()
        finally:
            server.terminate()
    with pytest.raises(InvalidInput, match="two sides"):
        scopestore.review(old, store=store, browser=False)

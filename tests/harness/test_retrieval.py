import asyncio
import json
import math
import os
import sys
import time
from pathlib import Path

import pytest

import scopestore
from scopestore import InvalidInput, NotComparable, eval_retrieval
from tests.builders import metric, run, write

CASES = """
- {id: one, query: first, required: [a, b], forbidden: [x], tags: [easy]}
- {id: two, task: second, intent: impact, required: [c]}
"""


def answering(**rankings):
    return lambda case: rankings[case["id"]]


def command(body):
    write("retriever.py", f"import json, os, sys, time\ncase = json.load(sys.stdin)\n{body}")
    return [sys.executable, "retriever.py"]


def by_id(result):
    return {found.case.id: found for found in result.results}


@pytest.fixture
def cases():
    write("cases/all.yaml", CASES)
    return "cases"


def test_positions_are_first_occurrences_and_scores_follow_from_them(cases):
    result = eval_retrieval(cases, answering(one=["z", "b", "b", "x", "a"], two=["y"]))
    one, two = result.results
    assert (one.positions, one.forbidden, one.passed) == ({"a": 5, "b": 2}, ["x"], False)
    ndcg = (1 / math.log2(3) + 1 / math.log2(6)) / (1 + 1 / math.log2(3))
    expected = {"pass": 0, "recall": 1, "reciprocal_rank": 0.5, "ndcg": ndcg}
    assert one.scores == pytest.approx(expected)
    assert (two.missing, two.scores["reciprocal_rank"]) == (["c"], 0)
    (stored,) = result.runs
    assert (stored.kind, stored.provenance, stored.deterministic) == ("retrieval", "measured", True)


def test_a_command_sees_the_case_without_its_answers(cases):
    body = "open(case['id'] + '.json', 'w').write(json.dumps(case)); print('[]')"
    eval_retrieval(cases, command(body), jobs=2)
    seen = [json.loads(Path(f"{id}.json").read_text()) for id in ("one", "two")]
    assert seen == [
        {"id": "one", "query": "first", "tags": ["easy"]},
        {"id": "two", "task": "second", "intent": "impact"},
    ]


def test_a_case_that_regresses_under_a_better_mean_blocks(cases, store, run_cli):
    write("old.py", "def find(case): return {'one': ['a', 'b'], 'two': list('12345c')}[case['id']]")
    write("new.py", "def find(case): return {'one': list('1ab'), 'two': ['c']}[case['id']]")
    run_cli("eval-retrieval", cases, "--retriever", "old:find", "--baseline", "main")
    options = ("--retriever", "new:find", "--against", "main", "--fail-on-regression")
    printed = run_cli("eval-retrieval", cases, *options, "--format", "json", exit=11).stdout
    comparison = store.get(json.loads(printed)["comparison"]["id"])
    assert metric(comparison, "reciprocal_rank").change == "better"
    assert (comparison.blocking, comparison.cases.regressed) == (True, ["one"])
    ranks = [(rank.item, rank.baseline, rank.challenger) for rank in comparison.ranks]
    assert ranks == [("a", 1, 2), ("b", 2, 3), ("c", 6, 1)]
    assert "regressed: one" in run_cli("eval-retrieval", cases, *options, exit=11).stdout


@pytest.mark.parametrize(("now", "fault"), [(["a", "x"], "returns x"), (["b"], "lacks a")])
def test_a_case_that_already_fails_can_get_worse(cases, now, fault):
    old = eval_retrieval(cases, answering(one=["a"], two=[]))
    result = eval_retrieval(cases, answering(one=now, two=[]), against=old.runs[0]).comparison
    assert (result.blocking, result.cases.regressed) == (True, ["one"])
    assert f"Case one now {fault}." in result.reasons


def test_a_wobble_elsewhere_does_not_excuse_a_lost_item(cases):
    old = eval_retrieval(cases, answering(one=["a", "b"], two=["c"]))
    answers = iter([["a"], ["c"], ["a"], ["z", "c"], ["a"], ["c"]])
    new = eval_retrieval(cases, lambda _: next(answers), repeat=3, against=old.runs[0])
    assert (new.comparison.deterministic, new.comparison.blocking) == (False, True)


def test_a_linked_folder_is_read(cases):
    write("elsewhere/more.yaml", "{id: three, query: q, required: a}")
    Path("cases/link").symlink_to("../elsewhere")
    assert "three" in by_id(eval_retrieval(cases, lambda _: []))


def test_a_budget_after_an_error_is_held_to_the_last_answer(cases, capfd):
    def retriever(case):
        os.write(1, b"loading")
        if case["budget"] == 700:
            raise asyncio.CancelledError
        return ["c"] * (case["budget"] > 700)

    _, failed, tight = eval_retrieval(cases, retriever, budget=[6000, 700, 300]).budgets
    assert (failed.errors, failed.tested_nothing) == (2, False)
    assert (tight.trimmed["two"], tight.falls_out) == (["c"], {"two": ["c"]})
    assert capfd.readouterr().out == ""


def test_an_edited_case_is_stale_and_no_regression(cases, store):
    retriever = answering(one=["a", "b"], two=["c"])
    store.set_baseline("main", eval_retrieval(cases, retriever, store=store).id)
    write("cases/all.yaml", CASES.replace("[c]", "[d]").replace("[easy]", "[hard]"))
    result = eval_retrieval(cases, retriever, store=store, against="main").comparison
    assert (result.cases.edited, result.cases.regressed, result.blocking) == (["two"], [], False)
    assert any("stale" in warning and "two" in warning for warning in result.warnings)


def test_the_layout_of_the_files_is_no_part_of_the_id(cases):
    retriever = answering(one=["a"], two=[])
    write("other/z/1.yml", "id: two\r\ntask: second\r\nintent: impact\r\nrequired: c\r\n")
    write("other/a.yaml", f"cases:\n{CASES.splitlines()[1]}")
    assert eval_retrieval("other", retriever).id == eval_retrieval(cases, retriever).id


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CASES + "- {id: one, query: q, required: a}", "line 4: the id 'one' is also used in"),
        ("id: a\nquery: q", "line 1: the case expects nothing"),
        ("id: a\nquery: q\nrequired: [b]\nforbidden:\n- c\n- b", "line 6, 'forbidden': 'b' is"),
        ("id: a\nquery: q\nrequierd: [b]", "line 3, 'requierd': unknown field"),
        ("id: a\nquery: q\nrequired: b\nrequired: c", "line 4, 'required': the key appears"),
    ],
)
def test_a_bad_case_is_refused_with_its_file_and_line(text, said):
    with pytest.raises(InvalidInput, match=f"bad.yaml, {said}"):
        eval_retrieval(write("bad.yaml", text), lambda _: [])


def test_an_empty_folder_is_refused():
    Path("cases").mkdir()
    with pytest.raises(InvalidInput, match="cases: there is no case"):
        eval_retrieval("cases", lambda _: [])


def test_ids_that_look_like_numbers_stay_as_written():
    cases = write("c.yaml", "id: 1.10\nquery: no\nrequired: [007, 12]")
    (result,) = eval_retrieval(cases, lambda _: [12, "007"]).results
    assert (result.case.id, result.positions) == ("1.10", {"007": 2, "12": 1})


@pytest.mark.parametrize(
    ("fault", "kept"),
    [
        ("sys.exit('index is gone')", "exited with 1\nindex is gone"),
        ("print('Loading...')", "unusable"),
        ("print('{}')", "expected an array"),
        ('print(\'[{"id": "a", "tokens": -1}]\')', "not a number of tokens"),
    ],
)
def test_a_fault_fails_its_own_case_alone(cases, store, fault, kept):
    retriever = command(f"if case['id'] == 'one': {fault}\nelse: print('[\"c\"]')")
    result = eval_retrieval(cases, retriever, store=store)
    assert [found.passed for found in result.results] == [False, True]
    assert result.runs[0].cases[0].outcome == "failed"
    assert kept in store.get(result.runs[0].linked("details")[0]).cases["one"]["error"]


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="reads /proc")
def test_a_hung_command_leaves_no_child(cases):
    body = "pid = os.fork()\nif pid: open(f'{pid}.pid', 'w')\ntime.sleep(100)"
    result = eval_retrieval(cases, command(body), timeout=1, jobs=2)
    assert all("did not finish" in found.error for found in result.results)
    children = [Path("/proc", file.stem, "cmdline") for file in Path().glob("*.pid")]
    assert children
    while any(child.exists() and child.read_bytes() for child in children):
        time.sleep(0.01)  # A signal takes a moment. A child that got none would sleep on.
        assert time.time() - Path("retriever.py").stat().st_mtime < 60


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_function_that_raises_or_hangs_fails_its_case(cases, jobs):
    def retriever(case):
        return time.sleep(30) if case["id"] == "one" else 1 / 0

    one, two = eval_retrieval(cases, retriever, timeout=0.2, jobs=jobs).results
    assert "did not finish" in one.error
    assert "ZeroDivisionError" in two.error


def test_a_run_of_errors_cannot_be_a_baseline(cases, store, run_cli):
    failing = " ".join(command("sys.exit(1)"))
    run_cli("eval-retrieval", cases, "--retriever", failing, "--baseline", "main", exit=4)
    assert "main" not in store


def test_tiers_and_budgets_can_fail_a_case():
    cases = write("c.yaml", "id: a\nquery: q\nbudget: 10\nrequired: [{id: b, tier: 0}]")
    faults = {
        (10, 0): [],
        (11, 0): ["11 tokens, over the budget of 10"],
        (10, 1): ["b has tier 1, not 0"],
    }
    for (tokens, tier), expected in faults.items():
        item = {"id": "b", "tokens": tokens, "tier": tier}
        (result,) = eval_retrieval(cases, answering(a=[item])).results
        assert (list(result.faults()), result.passed) == (expected, not expected)


def test_budgets_show_what_is_trimmed_and_what_tested_nothing(run_cli):
    write("c.yaml", "id: a\nquery: q\nrequired: [i1]")
    write(
        "trimming.py",
        "def find(case): return [{'id': f'i{n}', 'tokens': 100} for n in range(4)]"
        "[: case['budget'] // 100]",
    )
    options = ("c.yaml", "--retriever", "trimming:find", "--budget", "6000,700,200,100")
    steps = json.loads(run_cli("eval-retrieval", *options, "--format", "json").stdout)["budgets"]
    assert [step["tested_nothing"] for step in steps] == [False, True, False, False]
    assert [step["trimmed"] for step in steps[2:]] == [{"a": ["i3", "i2"]}, {"a": ["i1"]}]
    assert [step["falls_out"] for step in steps] == [{}, {}, {}, {"a": ["i1"]}]
    assert "tested nothing" in run_cli("eval-retrieval", *options).stdout


def test_repeats_that_disagree_are_not_deterministic(cases):
    answers = iter([["a", "b"], ["c"], ["b", "a"], ["c"]])
    unsteady = eval_retrieval(cases, lambda _: next(answers), repeat=2)
    steady = eval_retrieval(cases, lambda _: ["a"], repeat=2)
    assert [r.deterministic for r in (*unsteady.runs, *steady.runs)] == [False, False, True, True]


def test_the_revision_is_taken_before_the_retriever_runs(cases, git):
    git("add", ".")
    git("commit", "-m", "cases")
    result = eval_retrieval(
        cases, lambda _: [write("cases/all.yaml", "")], identity={"config.variant": "b"}
    )
    (stored,) = result.runs
    assert (stored.code.commit, stored.code.dirty) == (git("rev-parse", "HEAD"), False)
    assert stored.config == {"variant": "b"}


def test_the_configuration_names_cases_and_retriever(cases, run_cli):
    write("configured.py", "def find(case): return ['a', 'b', 'c']")
    write("scopestore.toml", '[retrieval]\ncases = "cases"\nretriever = "configured:find"')
    os.chdir("cases")
    assert "2 of 2 cases pass" in run_cli("eval-retrieval").stdout


def test_a_gate_takes_retrieval_runs(cases):
    old, new = (eval_retrieval(cases, lambda _, r=ranking: r) for ranking in (["a"], list("abc")))
    rules = {"require": [{"metric": "recall", "better": "noise"}]}
    assert scopestore.gate(rules, old.runs[0], new.runs[0]).winner == new.id


def test_a_task_run_is_no_baseline_for_retrieval(cases):
    with pytest.raises(NotComparable, match="kind"):
        eval_retrieval(cases, lambda _: [], against=run([1], kind="task", provenance="measured"))


def test_misterspec_cases_load_and_its_runs_compare_only_with_their_like(corpus):
    recorded = corpus / "misterspec/runs/retrieval-baseline-01.json"
    positions = {r["case_id"]: r["positions"] for r in json.loads(recorded.read_text())["results"]}

    def replay(case):
        assert case["dir"] == "../project"
        at = {position: item for item, position in (positions[case["id"]] or {}).items()}
        return [at.get(position, "other") for position in range(1, 30)]

    result = eval_retrieval(corpus / "misterspec/cases", replay)
    assert {id: r.positions for id, r in by_id(result).items() if r.passed} == {
        id: found or {} for id, found in positions.items()
    }
    assert scopestore.compare(recorded, recorded).verdict == "tie"
    with pytest.raises(NotComparable, match="provenance"):
        scopestore.compare(recorded, result.runs[0])


@pytest.mark.parametrize("two", [{"two": []}, {}])
def test_fail_on_case_moves_no_name(cases, store, two):
    settings = {"store": store, "baseline": "main", "fail_on_case": True}
    failing = answering(one=["a", "b"], **two)
    first = eval_retrieval(cases, failing, **settings)
    assert first.move is None
    with pytest.raises(scopestore.BlockingRegression, match="1 case did not: two"):
        first.assert_ok()
    good = eval_retrieval(cases, answering(one=["a", "b"], two=["c"]), **settings)
    good.assert_ok()
    eval_retrieval(cases, failing, only_if_passed=False, **settings)
    assert store.resolve("main") == good.id


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_fail_on_case_fails_a_tie_and_says_why(cases, run_cli, output):
    write("half.py", "def find(case): return ['a', 'b']")
    options = ("eval-retrieval", cases, "--retriever", "half:find", "--format", output)
    run_cli(*options, "--baseline", "main")
    for more in ((), ("--against", "main"), ("--against", "main", "--fail-on-regression")):
        printed = run_cli(*options, "--fail-on-case", *more, exit=11).stdout
        assert "Every case must pass, and 1 case did not: two." in printed


@pytest.mark.parametrize(
    ("tiers", "warns"), [((2, 10), True), ((10, 2), False), ((1, 1), False), (("a", "b"), False)]
)
def test_a_budget_that_keeps_a_lower_tier_is_warned_of(tiers, warns):
    cases = write("c.yaml", "id: q\nquery: q\nrequired: [kept]")
    items = [
        {"id": id, "tokens": 5, "tier": tier}
        for id, tier in zip(("gone", "kept"), tiers, strict=True)
    ]
    retriever = command(f"print(json.dumps({items}[case['budget'] < 10:]))")
    result = eval_retrieval(cases, retriever, budget=[10, 5])
    warning = (
        "Budget 5 keeps a lower tier and drops a higher one in 1 case: "
        "q drops gone (tier 2) and keeps kept (tier 10)."
    )
    assert (warning in result.to_json()["warnings"]) == warns
    assert bool(result.budgets[1].inversions) == warns


def test_a_crash_that_lifts_the_means_is_warned_of(cases):
    def warnings(**rankings):
        found = eval_retrieval(cases, answering(**rankings)).to_json()["warnings"]
        return [warning for warning in found if warning.startswith("Errors")]

    assert warnings(one=["a", "b"]) == [
        "Errors lift the means, which leave them out. "
        "With each counted as 0: recall 0.500, RR 0.500, nDCG 0.500."
    ]
    assert warnings(one=["a", "b"], two=[]) == warnings(one=[]) == []

"""Slides: where they show, what they stop and how they end. And flaky cases."""

import json
from itertools import pairwise

import pandas
import pytest

import scopestore
from scopestore import BlockingRegression, Store
from tests.builders import write
from tests.support.nightly import grow, results

LOST = [f"c{number:02}" for number in range(5)]
TONIGHT = 40


@pytest.fixture
def commits(store, git):
    """Each of five merges breaks one case, and two more follow. Gives the commits of the five."""
    made = []
    git("commit", "--allow-empty", "-m", "start")
    grow(store, 8)
    for step in range(1, 8):
        git("commit", "--allow-empty", "-m", f"merge {step}")
        made.append(git("rev-parse", "HEAD"))
        new = results(10 + step, LOST[:step])
        scopestore.compare("main", new, store=store, promote=True, history=False).assert_ok()
    return made[:5]


@pytest.fixture
def slid(store, commits):
    pandas.DataFrame(results(TONIGHT, LOST)).to_csv("new.csv", index=False)
    return store


def test_a_slide_names_each_case_with_its_move_and_commit(store, commits):
    found = scopestore.slide("main", store=store)
    refs = [f"main~{back}" for back in range(6, 1, -1)]
    assert [(turn.ref, turn.commit, *turn.cases) for turn in found.turns] == list(
        zip(refs, commits, LOST, strict=True)
    )
    assert [turn.move for turn in found.turns] == [store.baseline_move(ref).id for ref in refs]
    assert found.loss == 5 / 50


def test_merges_that_each_pass_are_stopped(store):
    grow(store, 8)
    with pytest.raises(BlockingRegression, match="main has slid") as stopped:  # noqa: PT012
        for step in range(1, 10):
            new = results(10 + step, [f"c{number:02}" for number in range(step)])
            scopestore.compare("main", new, store=store, promote=True).assert_ok()
    assert stopped.value.result.passed
    assert store.resolve("main") == stopped.value.result.linked("baseline")[0]


def test_where_a_slide_shows(slid, commits, run_cli):
    for command, exit in (("audit", 11), ("why main", 0), ("baseline log main", 0)):
        text = " ".join(run_cli(*command.split(), exit=exit).output.split())
        assert "main has slid by 10.0 points on correct: 5 cases turned over 5 moves" in text
        assert f"main~6 (commit {commits[0][:10]})" in text
        as_json = run_cli(*command.split(), "--format", "json", exit=exit).stdout
        assert all(f'"{case}"' in as_json for case in LOST)
    write("scopestore.toml", '[audit]\nskip = ["slide"]')
    run_cli("audit")


def test_a_pull_request_is_warned_and_a_promotion_is_stopped(slid, run_cli):
    before = slid.resolve("main")
    report = run_cli("compare", "main", "new.csv", "--fail-on-regression", "--format", "markdown")
    assert "main has slid" in report.stdout
    stopped = run_cli("compare", "main", "new.csv", "--promote", exit=11)
    assert stopped.stdout.startswith("Tie")
    assert "scopestore decide main preferred" in stopped.stderr
    write("gate.toml", '[[require]]\nmetric = "correct"\nnot_worse = "noise"')
    assert (
        "has slid"
        in run_cli("gate", "gate.toml", "main", "new.csv", "--promote", "main", exit=11).stdout
    )
    comparison = scopestore.compare("main", "new.csv", store=slid).id
    run_cli("decide", comparison, "tied", "--agent", "--promote", "main", exit=11)
    assert slid.resolve("main") == before


def stays_ended(store, broken=LOST):
    for night in range(TONIGHT + 1, TONIGHT + 6):
        scopestore.compare("main", results(night, broken), store=store, promote=True).assert_ok()
    return scopestore.slide("main", store=store) is None


def test_mending_the_cases_ends_a_slide(slid):
    assert stays_ended(slid, broken=())


@pytest.mark.parametrize(
    ("waiver", "covers"),
    [
        ('cases = "c0*"', True),
        ('cases = "c00"', False),
        ('score = "correct"\nmax_loss = 0.1', True),
        ('score = "correct"\nmax_loss = 0.05', False),
    ],
)
def test_a_waiver_ends_a_slide_that_it_covers(slid, run_cli, waiver, covers):
    write("scopestore.toml", f'[[compare.waive]]\nreason = "retired"\n{waiver}')
    run_cli("compare", "main", "new.csv", "--promote", exit=0 if covers else 11)
    assert scopestore.audit(store=slid).ok is covers


def test_a_person_accepts_the_new_level(slid, run_cli):
    for notes in ("known", "known, and meant"):
        assert "This accepts" in run_cli("decide", "main", "preferred", "--notes", notes).stderr
    assert stays_ended(slid)


def test_a_person_may_promote_past_a_slide(slid):
    result = scopestore.compare("main", "new.csv", store=slid)
    scopestore.decide(result.id, "preferred", side="old", store=slid, by="one")
    assert scopestore.slide("main", store=slid)
    scopestore.decide(result.id, "tied", store=slid, promote="main", by="one")
    assert stays_ended(slid)


def test_cases_that_turn_after_an_acceptance_are_a_new_slide(slid):
    scopestore.decide("main", "preferred", store=slid)
    later = ["c10", "c11", "c12", "c13"]
    for night in range(TONIGHT, TONIGHT + 4):
        scopestore.import_results(results(night, LOST + later), store=slid, baseline="main")
    assert scopestore.slide("main", store=slid).cases == later


def test_routine_approvals_accept_nothing(store):
    grow(store, 8)
    for step in range(1, 6):
        result = scopestore.compare("main", results(10 + step, LOST[:step]), store=store)
        assert scopestore.decide(result.id, "tied", store=store, promote="main").accepts is None
    assert scopestore.slide("main", store=store)


@pytest.mark.parametrize("how", ["decide", "waiver"])
def test_a_loss_that_was_accepted_at_its_merge_is_no_slide(store, how):
    grow(store, 10)
    result = scopestore.compare("main", results(10, LOST), store=store)
    assert result.blocking
    if how == "decide":
        scopestore.decide(result.id, "preferred", store=store, promote="main")
    else:
        policy = write("once.toml", '[[compare.waive]]\nreason = "meant"\ncases = "c0*"')
        scopestore.compare("main", results(10, LOST), store=store, promote=True, config=policy)
    assert stays_ended(store)


@pytest.mark.parametrize("way", ["shallow pull", "export"])
def test_a_slide_and_its_end_reach_ci(slid, way):
    def in_ci(folder):
        with Store(folder) as ci:
            if way == "export":
                scopestore.export("main", "baseline.json", store=slid, history=True)
                scopestore.import_results("baseline.json", store=ci)
            else:
                scopestore.push("./remote", store=slid)
                scopestore.pull("./remote", "main", store=ci, shallow=True)
            return scopestore.slide("main", store=ci)

    assert in_ci("before") == scopestore.slide("main", store=slid) is not None
    scopestore.decide("main", "preferred", store=slid)
    assert in_ci("after") is None


def test_flaky_cases(store, run_cli):
    grow(store, 12)
    table = pandas.DataFrame(
        [{r["id"]: r["correct"] for r in results(night)} for night in range(12)]
    )
    flips = {case: sum(a != b for a, b in pairwise(table[case])) for case in table}
    found = json.loads(run_cli("flaky", "main", "--format", "json").stdout)
    assert [(case["id"], case["flips"], case["passes"]) for case in found["flaky"]] == [
        (case, flips[case], table[case].sum())
        for case in sorted(flips, key=lambda case: -flips[case])
        if flips[case] > 1
    ]
    assert [case["id"] for case in found["never_passed"]] == list(table.columns[table.sum() == 0])
    assert "Never passed  c42, c43" in run_cli("flaky", "main").output


def test_flaky_says_what_is_wrong(store, run_cli):
    grow(store, 1)
    store.set_baseline("notes", store.put({"some": "thing"}))
    assert "too short" in run_cli("flaky", "main").output
    assert "Did you mean 'main'" in run_cli("flaky", "mian", exit=3).output
    assert "Did you mean 'correct'" in run_cli("flaky", "main", "--score", "corect", exit=3).output
    assert "does not point at runs" in run_cli("flaky", "notes", exit=4).output

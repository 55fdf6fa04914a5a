"""Judging with a baseline's history: verdicts, reports, gates, and the same id everywhere."""

import json
import subprocess
from pathlib import Path

import pandas
import pytest

import scopestore
from scopestore import Options, Store
from scopestore.reports.html.comparison import ComparisonPage
from scopestore.web.session import ReviewSession
from tests.builders import metric, stored_text, write
from tests.support.merges import Merges, Project
from tests.support.nightly import grow, results

BROKEN = ["c00", "c01", "c02", "c03"]


@pytest.fixture
def grown(store):
    grow(store, 10)
    return store


def steady(result):
    return [record.id for record in result.track_records or () if record.steady]


def test_history_sees_what_two_runs_cannot(grown):
    new = results(10, broken=BROKEN)
    alone = scopestore.compare("main", new, store=grown, history=False)
    assert alone.id == scopestore.compare(grown.resolve("main"), new, store=grown).id
    assert (alone.verdict, alone.track_records) == ("tie", None)
    result = scopestore.compare("main", new, store=grown)
    assert (result.blocking, steady(result)) == (True, BROKEN)
    assert (
        result.linked("history") == [move.target for move in grown.baseline_history("main")][::-1]
    )
    sides = [(one.baseline, one.challenger) for one in map(metric, (alone, result))]
    assert sides[0] == sides[1]
    assert scopestore.compare("main", results(10), store=grown).verdict == "tie"
    assert scopestore.audit(store=grown, recompute=True).ok


def test_a_forged_history_is_caught(grown):
    forged = scopestore.compare("main", results(10, broken=BROKEN), store=grown).to_json()
    grown.put(forged | {"verdict": "tie", "blocking": False})
    assert [one.rule for one in scopestore.audit(store=grown, recompute=True).findings] == [
        "recompute"
    ]


def test_only_the_last_twenty_runs_count(store):
    grow(store, 23)
    used = scopestore.compare("main", results(23), store=store).linked("history")
    assert used == [store.resolve(f"main~{back}") for back in range(19, -1, -1)]


def test_an_earlier_move_gives_the_comparison_that_was_made_then(grown):
    made = scopestore.compare("main", results(10), store=grown, promote=True)
    assert scopestore.compare("main~1", "main", store=grown).id == made.id


@pytest.mark.parametrize(("runs", "said"), [(2, "too short to help"), (3, "helps little")])
def test_a_short_history_is_said_to_be(store, run_cli, runs, said):
    grow(store, runs)
    pandas.DataFrame(results(9)).to_csv("new.csv", index=False)
    for form in ("text", "markdown", "html"):
        assert said in " ".join(
            run_cli("compare", "main", "new.csv", "--format", form).output.split()
        )


def test_a_case_has_no_history_from_before_its_input_changed(store):
    for night in range(10):
        question = {"input": "old"} if night < 8 else {"input": "new"}
        rows = [
            row | (question if row["id"] in BROKEN else {"input": row["id"]})
            for row in results(night)
        ]
        scopestore.import_results(rows, store=store, baseline="main")
    new = [row | {"correct": row["correct"] and row["id"] not in BROKEN} for row in rows]
    result = scopestore.compare("main", new, store=store)
    assert not result.blocking
    assert {tuple(one.earlier) for one in result.track_records} == {(None,) * 8 + (1, 1)}
    assert scopestore.compare("main", new, store=store, pair_by="id").blocking


def test_a_score_has_no_history_from_another_scale(store):
    for night in range(10):
        rows = results(night, top=100 if night < 6 else 1)
        scopestore.import_results(rows, store=store, baseline="main")
    result = scopestore.compare("main", results(10, broken=BROKEN), store=store)
    assert result.track_records[0].earlier == [1] * 4


def test_a_redacted_run_is_skipped(grown):
    gone = grown.resolve("main~4")
    grown.redact(gone, reason="private")
    result = scopestore.compare("main", results(10, broken=BROKEN), store=grown)
    assert result.blocking
    assert gone not in result.linked("history")


def test_a_loss_that_lasts_goes_on_blocking(grown):
    for night in range(10, 35):
        assert scopestore.compare(
            "main", results(night, BROKEN), store=grown, promote=True
        ).blocking


def test_a_lower_is_better_score(store):
    def flipped(rows):
        return [{"id": row["id"], "toxic": not row["correct"]} for row in rows]

    options = Options(better={"toxic": "lower"})
    for night in range(10):
        scopestore.import_results(
            flipped(results(night)), store=store, baseline="main", options=options
        )
    result = scopestore.compare("main", flipped(results(10, BROKEN)), store=store)
    assert (result.blocking, steady(result)) == (True, BROKEN)
    assert "c00 passed in all of the last 10 runs" in scopestore.render(result)


def test_a_slice_gains_from_history(store):
    def run(night, broken=()):
        misses = {*range(20 * night, 20 * night + 20), *broken}
        topics = ["other"] * 290 + ["refunds"] * 10
        return [{"id": n, "topic": t, "correct": n not in misses} for n, t in enumerate(topics)]

    for night in range(10):
        scopestore.import_results(run(night), store=store, baseline="main")
    new = run(10, broken=range(290, 294))
    result = scopestore.compare("main", new, store=store)
    assert result.reasons[0].startswith("4 steady cases in topic=refunds regressed")
    assert scopestore.compare("main", new, store=store, history=False).passed


@pytest.mark.parametrize("scale", ["1 to 5", "continuous"])
def test_graded_scores_gain_from_history(store, scale):
    merges = Merges(Project("Beta", scale), store, seed=0)
    merges.grow(10)
    broken = merges.change(broken=15, fixed=25)
    result = merges.pull_request()
    assert result.blocking
    assert len(set(broken) & set(steady(result))) >= 12
    assert merges.pull_request(history=False).passed


def test_runs_that_were_blocked_free_a_lucky_baseline(store):
    def run(passes):
        return [{"id": f"c{n:03}", "correct": n < passes} for n in range(400)]

    scopestore.import_results(run(320), store=store, baseline="main")
    verdicts = [
        scopestore.compare("main", run(passes), store=store, promote=True)
        for passes in (290, 308, 286, 309, 300)
    ]
    assert [result.blocking for result in verdicts] == [True] * 3 + [False] * 2
    assert len(verdicts[-1].linked("blocked")) == 3
    assert "--no-history" in verdicts[3].warnings[0]
    assert scopestore.audit(store=store, recompute=True).ok


def test_blocked_runs_of_other_configurations_are_no_luck(store):
    scopestore.import_results(results(0), store=store, baseline="main")
    for model, count in enumerate((12, 20, 11, 19, 12)):
        options = Options(identity={"config.model": model})
        new = results(0, [f"c{n:02}" for n in range(count)])
        assert scopestore.compare("main", new, store=store, options=options, promote=True).blocking


def test_a_loss_that_is_tried_again_and_again_never_passes_for_luck(store):
    merges = Merges(Project("Beta", "continuous", cases=200), store, seed=0)
    merges.grow(10)
    sound = merges.chances
    for _ in range(4):
        merges.chances = sound - 0.1
        assert not merges.merge().passed
        merges.chances = sound
        merges.merge()


@pytest.mark.parametrize("how", ["rolled back", "another model"])
def test_real_changes_in_the_past_are_no_noise(store, how):
    grow(store, 4)
    for night in range(4, 10, 2):
        options = Options(identity={"config.model": "tiny"} if how == "another model" else {})
        bad = results(night, [f"c{n:02}" for n in range(20)])
        scopestore.import_results(bad, store=store, baseline="main", options=options)
        if how == "rolled back":
            store.set_baseline("main", "main~1")
        else:
            scopestore.import_results(results(night + 1), store=store, baseline="main")
    result = scopestore.compare("main", results(11, [f"c{n:02}" for n in range(16)]), store=store)
    assert result.verdict == "old-better"


@pytest.mark.parametrize("has_own_move", [False, True])
def test_an_export_brings_its_history_to_a_store_that_has_the_name(store, has_own_move):
    grow(store, 2)
    with Store("laptop") as laptop:
        for night in (2, 3, 4):
            scopestore.compare("main", results(night), store=store, promote=True)
            scopestore.export("main", "baseline.json", store=store, history=True)
            if night != 3:
                scopestore.import_results("baseline.json", store=laptop, baseline="main")
            elif has_own_move:
                own = scopestore.import_results(results(99), store=laptop, baseline="main")
        new = results(10)
        assert (
            scopestore.compare("main", new, store=laptop).id
            == scopestore.compare("main", new, store=store).id
        )
        assert not has_own_move or own in laptop.ancestors(laptop.baseline_move("main").id)
        assert laptop.verify().ok


def test_the_suggested_waiver_names_the_steady_cases(grown, run_cli):
    pandas.DataFrame(results(10, BROKEN)).to_csv("new.csv", index=False)
    report = run_cli("compare", "main", "new.csv", "--fail-on-regression", exit=11).output
    write("scopestore.toml", report[report.index("[[compare.waive]]") :])
    assert json.dumps(BROKEN) in report
    run_cli("compare", "main", "new.csv", "--promote")


@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit"])
def test_reports_put_steady_cases_first(grown, form):
    new = results(11, broken=["c20", "c21", "c22", "c23"])
    result = scopestore.compare("main", new, store=grown)
    report = scopestore.render(result, form, store=grown)
    flaky = next(one for one in result.track_records if not one.steady)
    tally = f"flaky: {sum(flaky.earlier):.0f} of 10"
    assert report.index("passed in all of the last 10 runs, and fails now") < report.index(tally)
    assert form == "junit" or "●" * 10 in report


def test_a_gate_uses_history(grown):
    rules = {"require": [{"metric": "correct", "not_worse": "noise"}]}
    candidates = (results(10, BROKEN), results(11))
    selection = scopestore.gate(rules, "main", *candidates, store=grown)
    assert [one.result for one in selection.candidates] == ["rejected", "qualifies"]
    alone = scopestore.gate(rules, "main", *candidates, store=grown, history=False)
    assert [one.result for one in alone.candidates] == ["qualifies"] * 2
    assert scopestore.audit(store=grown, recompute=True).ok


def test_retrieval_uses_history(store):
    cases = [{"id": row["id"], "task": "find", "required": ["a"]} for row in results(0)]
    write("cases.yaml", json.dumps(cases))

    def evaluate(night, broken=(), **more):
        passes = {row["id"]: row["correct"] for row in results(night, broken)}
        return scopestore.eval_retrieval(
            "cases.yaml",
            lambda case: ["a" if passes[case["id"]] else "b"],
            store=store,
            identity={"deterministic": False},
            **more,
        )

    for night in range(10):
        evaluate(night, baseline="main")
    assert evaluate(10, BROKEN, against="main").comparison.blocking
    assert evaluate(10, BROKEN, against="main", history=False).comparison.passed


def test_the_review_page_gives_the_verdict_of_ci(grown):
    result = scopestore.compare("main", results(10, BROKEN), store=grown)
    sides = [*result.linked("baseline"), *result.linked("challenger")]
    assert ComparisonPage(ReviewSession(grown).review(*sides)).review.id == result.id
    scopestore.decide(result.id, "preferred", store=grown, promote="main")
    assert ReviewSession(grown).review(*sides).id == result.id


@pytest.fixture
def with_text(store):
    grow(store, 24, text=True)
    return store


def test_a_shallow_pull_brings_the_window_without_text(with_text):
    new = results(30, BROKEN, text=True)
    here = scopestore.compare("main", new, store=with_text, save=False)
    scopestore.push("./remote", store=with_text)
    with Store("ci") as ci:
        scopestore.pull("./remote", "main", store=ci, shallow=True)
        held = [ci.get_raw(entry.id) for entry in ci.entries() if entry.state == "held"]
        assert b"the answer" not in b"".join(held)
        assert scopestore.compare("main", new, store=ci).id == here.id
        assert scopestore.compare("main", results(31, text=True), store=ci, promote=True).passed
        scopestore.push("./remote", store=ci)
        assert ci.verify().ok


def test_an_export_carries_the_window(with_text):
    new = results(30, BROKEN, text=True)
    here = scopestore.compare("main", new, store=with_text, save=False)
    scopestore.export("main", "baseline.json", store=with_text, history=True)
    assert Path("baseline.json").read_text().count("the answer") == len(new)
    assert scopestore.compare("baseline.json", new).id == here.id
    with Store("mine") as mine:
        mine.put({"some": "thing"})
        assert (
            "Nothing was stored"
            in scopestore.compare("baseline.json", new, store=mine).context.warnings[-1]
        )
        scopestore.import_results("baseline.json", store=mine, baseline="main")
        assert scopestore.compare("main", new, store=mine).id == here.id
        assert mine.verify().ok
    assert "the answer" in stored_text(with_text)


def test_a_merge_adds_one_run_to_an_export(store, git):
    grow(store, 24)
    scopestore.export("main", "baseline.json", store=store, history=True)
    git("add", "baseline.json")
    with Store("ci") as ci:
        scopestore.import_results("baseline.json", store=ci, baseline="main")
        made = scopestore.compare("main", results(24), store=ci, promote=True)
        scopestore.export("main", "baseline.json", store=ci, history=True)
    diff = subprocess.check_output(["git", "diff", "-U0"], text=True).splitlines()
    added = "".join(line for line in diff if line.startswith("+"))
    assert len(results(0)) <= added.count('"id":"c') < 1.5 * len(results(0))
    assert len(diff) < len(results(0))
    assert scopestore.compare("baseline.json", results(25)).linked("history")[-1:] == made.linked(
        "challenger"
    )


def test_only_a_name_has_a_history_to_export(grown, run_cli):
    assert "only a name" in run_cli("export", grown.resolve("main"), "--history", exit=4).output


def test_real_trials_of_one_system_seldom_block(corpus):
    blocked = []
    for number, path in enumerate(sorted((corpus / "repeats").glob("*/*.csv"))):
        trials = [
            rows
            for _, rows in pandas.read_csv(path)[["task_id", "trial", "reward"]].groupby("trial")
        ]
        for held_out, new in enumerate(trials):
            with Store(f"store-{number}-{held_out}") as store:
                for rows in trials[held_out + 1 :] + trials[:held_out]:
                    scopestore.import_results(rows, store=store, baseline="main")
                result = scopestore.compare("main", new, store=store)
                assert len(result.linked("history")) == len(trials) - 1
                blocked.append(result.blocking)
    assert len(blocked) == 24
    assert sum(blocked) <= 2

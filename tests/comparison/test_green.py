"""A check is green only where the evidence could have shown a loss, and shows none."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import scopestore
from scopestore import IncompleteEvidence, InvalidInput, NotComparable, compare
from scopestore.cli import cli
from scopestore.workflows.query.waiting import waiting_comparisons
from tests.builders import ERROR, load_json, metric, repeats, run, table, write, write_json

GREEN = Path(__file__).parents[1] / "data/green"
EXPECTED = load_json(GREEN / "expected.json")


@pytest.mark.parametrize("name", EXPECTED)
def test_small_inputs_that_once_passed(name, monkeypatch):
    monkeypatch.setenv("SCOPESTORE", str(Path("store").absolute()))
    monkeypatch.chdir(GREEN / name)
    result = CliRunner().invoke(cli, EXPECTED[name]["args"], catch_exceptions=False)
    assert result.exit_code in EXPECTED[name]["exit"], result.output


def cases(ids, value=1):
    return [{"id": f"c{n}", "correct": value} for n in ids]


def outcome(result):
    if result.blocking:
        return "blocks"
    return "cannot tell" if result.incomplete else result.verdict


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (range(500), range(499, 999), "cannot tell"),
        (range(100), range(6, 200), "cannot tell"),
        (range(100), range(5, 200), "tie"),
        (range(19), range(1, 19), "cannot tell"),
        (range(20), range(1, 20), "tie"),
    ],
)
def test_added_cases_make_up_for_no_absent_one(old, new, expected):
    assert outcome(compare(cases(old), cases(new))) == expected


@pytest.mark.parametrize("lost", [ERROR, None])
@pytest.mark.parametrize(
    ("before", "after", "expected"), [(0, 1, "tie"), (0, 2, "cannot tell"), (2, 3, "tie")]
)
def test_errored_and_unscored_cases_are_netted_from_two_up(lost, before, after, expected):
    old, new = [lost] * before + [1] * (12 - before), [1] * (12 - after) + [lost] * after
    assert outcome(compare(run(old), run(new))) == expected


@pytest.mark.parametrize(("scored", "expected"), [(9, "cannot tell"), (10, "new-better")])
def test_half_of_the_shared_cases_must_be_scored_on_both_sides(scored, expected):
    assert outcome(compare(run([1] * scored + [ERROR] * (20 - scored)), run([1] * 20))) == expected


def test_an_outage_becomes_a_baseline_only_with_a_flag(run_cli, store):
    file = write_json("outage.json", run([1] + [ERROR] * 9))
    for command in (["import", file, "--baseline"], ["put", file, "--baseline"]):
        assert "--allow-incomplete" in run_cli(*command, "main", exit=4).stderr
    run_cli("baseline", "set", "main", file, exit=4)
    assert "main" not in store
    run_cli("import", file, "--baseline", "main", "--allow-incomplete")
    assert "main" in store


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([1] * 5, [1, 0, 0, 0, 0], "cannot tell"),
        ([1] * 20, [1] * 15 + [0] * 5, "cannot tell"),
        ([0.99, 0.98, 0.99, 0.97, 0.99], [0.90, 0.88, 0.91, 0.89, 0.90], "cannot tell"),
        ([4.5, 4.4, 4.6], [3.5, 3.4, 3.3], "cannot tell"),
        ([1, 1, 0], [1, 1, 0], "tie"),
        ([0.9], [0.9], "tie"),
        ([1] * 10, [1] * 9 + [0], "tie"),
        ([0.91, 0.85, 0.93, 0.88, 0.9], [0.9, 0.87, 0.91, 0.88, 0.89], "tie"),
    ],
)
def test_a_large_loss_is_never_a_tie(old, new, expected):
    assert outcome(compare(run(old), run(new))) == expected


def test_a_large_rise_of_an_error_is_a_loss_too():
    lower = {"name": "rmse", "metrics": {"rmse": {"better": "lower"}}}
    low, high = run([1.0, 1.2, 0.9], **lower), run([3.0, 3.1, 2.8], **lower)
    assert (outcome(compare(low, high)), outcome(compare(high, low))) == ("cannot tell", "tie")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([0.8, 0.9, 0.7], [40, 45, 35], "cannot tell"),
        ([0.8, 0.9, 0.7], [4, 5, 3], "cannot tell"),
        ([1, 1, 0], [100, 0, 0], "cannot tell"),
        ([4, 5, 4], [6, 8, 7], "cannot tell"),
        ([0.8, 0.9, 0.7], [1.1, 1.2, 0.9], "new-better"),
        ([3, 4, 3], [4, 5, 5], "new-better"),
    ],
)
def test_a_score_on_another_scale(old, new, expected):
    assert outcome(compare(run(old * 10), run(new * 10))) == expected


def test_a_tools_untested_headline_that_fell_cannot_pass():
    def side(bleu):
        total = {"value": bleu, "not_a_mean": True, "primary": True, "better": "higher"}
        return run([1, 0], reported={"bleu": total})

    assert outcome(compare(side(30), side(20))) == "cannot tell"
    assert outcome(compare(side(20), side(30))) == "tie"


SUMMED = "id,passed\nadd,1\nsub,1\nmul,1\naverage,{}\n"


@pytest.mark.parametrize(("old", "new", "change"), [(1, 0, "regressed"), (0, 1, "improved")])
def test_a_row_that_is_a_case_on_the_other_side_is_a_case(old, new, change):
    sides = write("old.csv", SUMMED.format(old)), write("new.csv", SUMMED.format(new))
    assert getattr(compare(*sides, deterministic=True).cases, change) == ["average"]


def test_a_dropped_row_is_named_and_a_stored_baseline_cannot_hide_it(run_cli, store):
    old = write("old.csv", SUMMED.format(1))
    assert "'average', was taken for a total" in run_cli("import", old, "--baseline", "m").stderr
    assert "'average'" in run_cli("compare", old, old).stdout
    with pytest.raises(NotComparable, match="looked like a total"):
        compare("m", write("new.csv", SUMMED.format(0)), store=store)


def trials(passes, column):
    cells = {"total_tokens": lambda n: 100 + n, "output": "answer {}".format, None: lambda _: 100}
    rows = (
        f"t{case},{trial},{passed},{cells[column](trial)}\n"
        for case, passed in enumerate(passes)
        for trial in range(3)
    )
    return f"id,trial,passed,{column or 'total_tokens'}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("column", "expected"), [("total_tokens", "blocks"), ("output", "blocks"), (None, "tie")]
)
def test_repeats_whose_tokens_or_outputs_differ_are_no_copies(column, expected):
    old, new = trials([1, 0, 0, 1, 1], column), trials([0, 1, 1, 1, 1], column)
    result = compare(write("old.csv", old), write("new.csv", new))
    assert (outcome(result), result.challenger.counted_repeats) == (expected, 3 if column else 1)


def test_counting_copies_once_leaves_the_means_as_the_files_have_them():
    copy, other = [1] * 30, [1] * 10 + [0] * 20
    result = compare(*[repeats([copy, copy, copy, other])] * 2)
    assert result.baseline.counted_repeats == 2
    assert metric(result).baseline == pytest.approx((3 * 30 + 10) / 120)


def with_side_figure(calls):
    return [{"id": f"c{n}", "correct": n % 2, "api_calls": calls + n % 3} for n in range(40)]


def test_a_review_that_automation_lets_through_still_waits_for_a_person(store):
    scopestore.import_results(with_side_figure(9), store=store, baseline="main")
    result = compare("main", with_side_figure(4), store=store, promote=True)
    assert (result.verdict, store.resolve("main")) == ("needs-review", *result.linked("challenger"))
    assert list(store.entries("outcome")) == []
    assert [entry.id for entry in waiting_comparisons(store)] == [result.id]
    assert scopestore.audit(store=store, recompute=True).ok
    scopestore.decide(result, "preferred", store=store)
    assert list(waiting_comparisons(store)) == []


def test_the_strict_setting_fails_on_a_review(store, run_cli):
    old = scopestore.import_results(with_side_figure(9), store=store, baseline="main")
    new = write_json("new.json", with_side_figure(4))
    run_cli("compare", "main", new, "--fail-on-regression")
    run_cli("compare", "main", new, "--fail-on", "needs-review", "--promote", exit=12)
    with pytest.raises(IncompleteEvidence):
        compare("main", new, store=store, fail_on="needs-review").assert_ok()
    with pytest.raises(InvalidInput, match="cannot fail on 'review'"):
        compare("main", new, store=store, fail_on="review")
    assert store.resolve("main") == old


def retrieved(store, edit=None, **settings):
    cases = [{"id": f"c{n}", "query": f"q{n}", "required": ["a"]} for n in range(40)]
    if edit:
        edit(cases)
    file = write("cases.yaml", json.dumps(cases))
    return scopestore.eval_retrieval(
        file, lambda _: ["a"], store=store, baseline="main", **settings
    )


def test_an_added_case_that_fails_needs_review(store):
    retrieved(store)
    result = retrieved(
        store, lambda cases: cases.append({"id": "x", "query": "q", "required": ["b"]})
    )
    assert outcome(result.comparison) == "needs-review"
    assert "1 added case did not pass: x." in result.comparison.reasons


def test_editing_a_case_that_passed_does_not_move_the_name(store):
    old = retrieved(store).id
    result = retrieved(store, lambda cases: cases[0].update(required=["b"]))
    assert (outcome(result.comparison), store.resolve("main")) == ("cannot tell", old)
    write("scopestore.toml", '[[compare.waive]]\ncases = ["c0"]\nreason = "the answer moved"')
    assert retrieved(store, lambda cases: cases[0].update(required=["b"])).move.target != old


def test_a_verdict_of_the_earlier_method_is_checked_where_it_still_follows(store):
    scopestore.import_results(table("a.csv", [1] * 5), store=store)
    same, fallen = (
        compare("a.csv", table("b.csv", new), store=store) for new in ([1] * 5, [1, 0, 0, 0, 0])
    )
    store.put(same.to_json() | {"method": "runs/1"})
    tie = store.put(fallen.to_json() | {"method": "runs/1", "verdict": "tie", "incomplete": False})
    audit = scopestore.audit(store=store, recompute=True)
    assert (audit.ok, audit.recomputed, [one.subject for one in audit.unchecked]) == (
        True,
        3,
        [tie],
    )


def test_a_dead_shard_of_fifty_shows_though_the_others_grew(store):
    old = write_json("old.json", cases(range(500)))
    for shard in range(49):
        write_json(f"jobs/{shard}.json", cases([*range(10 * shard, 10 * shard + 10), 1000 + shard]))
    assert outcome(compare(old, "jobs", options=scopestore.Options(shards=True))) == "cannot tell"


def test_a_promotion_makes_no_baseline_that_nothing_could_pass(store):
    old = scopestore.import_results(run([1] * 30), store=store, baseline="main")
    with pytest.raises(InvalidInput, match="only 30 of 70 cases have a score"):
        compare("main", run([1] * 30 + [ERROR] * 40), store=store, promote=True)
    assert store.resolve("main") == old


def scored_by(version, passes):
    return [{"id": f"c{n}", "correct": n < passes, "scorer_version": version} for n in range(100)]


@pytest.mark.parametrize(
    ("test", "old", "new"),
    [
        ("better", scored_by("v1", 70), scored_by("v2", 90)),
        ("better", run([0.8, 0.7] * 20), run([40, 45] * 20)),
        ("not_worse", run([0.99, 0.98] * 2), run([0.5, 0.51] * 2)),
    ],
    ids=["a scorer in a column", "another scale", "a large loss"],
)
def test_a_gate_has_the_same_doubts(test, old, new):
    selection = scopestore.gate({"require": [{"metric": "correct", test: "noise"}]}, old, new)
    assert selection.candidates[0].result == "unknown"

import json

import pytest

import scopestore
from scopestore import Conflict, InvalidInput, compare, decide
from tests.builders import run, shop, table

OLD, BETTER, WORSE = (run([1] * n + [0] * (40 - n)) for n in (20, 40, 0))


@pytest.fixture
def judged(store):
    """A comparison of `main` with something better, and the ids of both sides."""
    old = scopestore.import_results(OLD, store=store, baseline="main")
    result = compare("main", BETTER, store=store)
    return result.id, old, result.linked("challenger")[0]


def stands(store, *refs):
    return [scopestore.standing(ref, store=store).word for ref in refs]


@pytest.mark.parametrize(
    ("judgement", "side", "standing"),
    [
        ("preferred", "new", "preferred"),
        ("preferred", "old", "challenger"),
        ("tied", "new", "tied"),
        ("rejected", "new", "rejected"),
        ("superseded", "new", "superseded"),
        ("needs-human", "new", "needs-human"),
    ],
)
def test_an_outcome_gives_the_challenger_its_standing(
    store, judged, git, judgement, side, standing
):
    comparison, old, new = judged
    assert stands(store, old, new) == ["baseline", "challenger"]
    outcome = decide(comparison, judgement, side=side, store=store)
    assert stands(store, old, new) == ["baseline", standing]
    assert (outcome.by, outcome.decider) == ("tester <tester@example.org>", "person")
    assert set(store.ancestors(outcome.id, depth=1)) == {comparison, old, new}


def test_a_changed_mind_supersedes_and_a_repeat_records_nothing(store, judged):
    comparison, _, new = judged
    first = decide(comparison, "preferred", store=store)
    assert decide(comparison, "preferred", store=store) == first
    second = decide(new, "rejected", store=store, notes="leaks")
    assert (second.linked("supersedes"), stands(store, new)) == ([first.id], ["rejected"])
    assert [event.live for event in scopestore.standing(new, store=store).events] == [False, True]


def test_outcomes_that_disagree_need_a_human_until_settled(store, judged):
    comparison, old, new = judged
    decide(comparison, "preferred", side="old", by="one", store=store)
    decide(comparison, "rejected", by="two", store=store)
    assert stands(store, new) == ["rejected"]  # These two agree.
    decide(comparison, "tied", by="three", store=store)
    assert stands(store, old, new) == ["baseline", "needs-human"]
    decide(comparison, "preferred", by="four", settle=True, store=store)
    assert stands(store, new) == ["preferred"]


def test_only_a_person_answers_a_call_for_a_human(store, judged):
    comparison, _, new = judged
    decide(comparison, "needs-human", by="one", store=store)
    with pytest.raises(Conflict, match="needs a human"):
        compare("main", new, store=store, promote=True)
    decide(comparison, "preferred", by="two", promote="main", store=store)
    assert stands(store, "main~1", new) == ["superseded", "baseline"]


@pytest.mark.parametrize("back_again", [False, True])
def test_a_name_that_moved_since_the_comparison_refuses_both(store, judged, back_again):
    comparison, old, _ = judged
    store.set_baseline("main", store.put(WORSE))
    if back_again:
        store.set_baseline("main", old)
    with pytest.raises(Conflict, match="has moved since"):
        decide(comparison, "preferred", promote="main", store=store)
    assert not list(store.entries("outcome"))


def test_a_run_is_promoted_on_its_comparison_with_that_name(store, judged):
    comparison, _, new = judged
    store.set_baseline("other", store.put(WORSE))
    with pytest.raises(Conflict, match="not what was compared"):
        decide(comparison, "preferred", promote="other", store=store)
    outcome = decide(new, "preferred", promote="main", store=store)
    assert outcome.linked("comparison") == [comparison]
    assert decide(comparison, "preferred", promote="main", store=store) == outcome
    assert len(list(store.baseline_history("main"))) == 2


@pytest.mark.parametrize(
    ("values", "code", "judgement"),
    [
        ([1] * 40, 0, "preferred"),
        ([1] * 21 + [0] * 19, 0, "tied"),
        ([0] * 40, 11, None),
        ([1], 12, None),
    ],
)
def test_compare_promotes_unless_blocking_or_incomplete(
    store, judged, run_cli, values, code, judgement
):
    run_cli("compare", "main", table("new.csv", values), "--promote", exit=code)
    decision = next(scopestore.why("main", store=store)).decision
    assert (decision and (decision.judgement, decision.decider)) == (
        judgement and (judgement, "agent")
    )
    assert (store.resolve("main") == judged[1]) == bool(code)
    run_cli("compare", "main", "new.csv", "--promote", exit=code)
    assert len(list(store.entries("outcome"))) == (not code)


def test_a_subset_is_never_promoted(store, judged):
    with pytest.raises(InvalidInput, match="subset"):
        compare("main", run([1] * 5), subset=True, promote=True, store=store)
    for subset in (True, False):
        smoke = compare("main", run([1] * 5), subset=subset, store=store)
        with pytest.raises(InvalidInput, match="subset" if subset else "incomplete"):
            decide(smoke.id, "preferred", promote="main", store=store)


def test_what_stands_rejected_takes_a_flag_and_a_reason(store, judged, run_cli):
    comparison, _, new = judged
    decide(comparison, "rejected", store=store)
    for command in (
        ["baseline", "set", "main", new],
        ["compare", "main", new, "--promote"],
        ["decide", comparison, "preferred", "--promote", "main"],
    ):
        assert "stands rejected" in run_cli(*command, "--reason", "why", exit=4).stderr
        run_cli(*command, "--allow-rejected", exit=4)
    run_cli(*command, "--allow-rejected", "--reason", "the bug was in the grader")
    assert (store.baseline_move("main").rejected, stands(store, new)) == (True, ["baseline"])


def test_a_baseline_can_be_rejected_later(store, judged):
    decide("main", "rejected", store=store)
    assert stands(store, "main") == ["rejected"]


def test_a_move_that_was_only_put_gives_no_standing(store, judged):
    move = store.baseline_move("main").to_json()
    store.put(move | {"links": {"target": [judged[2]], "previous": [store.put(move)]}})
    assert stands(store, *judged[1:]) == ["baseline", "challenger"]


def test_a_promotion_keeps_the_guards_of_any_move(store):
    store.set_baseline("main", store.put(shop("Pay")))
    dirty = shop("Pay", target={"slug": "shop", "dirty": True})
    with pytest.raises(InvalidInput, match="uncommitted"):
        compare("main", dirty, store=store, promote=True)
    with pytest.raises(InvalidInput, match="unbound"):
        compare("main", shop("Pay", engine={}), store=store, promote=True, allow_unbound=True)
    assert not list(store.entries("outcome"))


@pytest.fixture
def history(store, run_cli):
    """c000 passes twice, is absent, and then fails twice."""
    for number, first in enumerate([1, 1, None, 0, 0]):
        results = run(
            [first, *[1] * number, *[0] * (4 - number)], code={"commit": f"commit{number}"}
        )
        scopestore.import_results(results, store=store, baseline="main", reason=f"step {number}")


def test_a_score_across_the_history(history, run_cli):
    log = json.loads(run_cli("baseline", "log", "main", "--metric=correct", "--format=json").stdout)
    assert [move["value"] for move in log] == [0.8, 0.6, 0.5, 0.4, 0.2]
    assert "80.0%" in run_cli("baseline", "log", "main", "--metric", "correct").stdout
    assert "'correct'" in run_cli("baseline", "log", "main", "--metric", "corect", exit=3).stderr


def test_the_move_at_which_a_case_began_to_fail(history, store, run_cli):
    story = scopestore.case_history("main", "c000", store=store)
    assert (story.turn.chapter.move.reason, story.before.chapter.code.commit) == (
        "step 3",
        "commit1",
    )
    assert "c000 began to fail at main~1." in run_cli("why", "main", "--case", "c000").stdout
    assert "It passes now" in run_cli("why", "main", "--case", "c004").stdout
    run_cli("why", "main", "--case", "c999", exit=3)


def test_why_tells_the_story(store, judged, run_cli):
    comparison, _, new = judged
    outcome = decide(
        comparison, "preferred", notes="all pass", by="ann", promote="main", store=store
    )
    text = run_cli("why", "main").stdout
    for part in ("ann", "all pass", "New is better", outcome.id[7:17], comparison[7:17], new[7:17]):
        assert part in text
    latest, first = json.loads(run_cli("why", "main", "--format", "json").stdout)
    assert (latest["comparison"]["verdict"], latest["runs"]) == ("new-better", [new])
    assert (first["decision"], first["replaced"]) == (None, None)


def test_nothing_automatic_gets_past_a_call_for_a_human(store, judged):
    comparison, old, new = judged
    decide(comparison, "needs-human", agent=True, store=store)
    rules = {"require": [{"metric": "correct", "at_least": 0}]}
    with pytest.raises(Conflict, match="needs a human"):
        compare("main", new, store=store, promote=True)
    with pytest.raises(Conflict, match="needs a human"):
        scopestore.gate(rules, "main", new, store=store, promote="main")
    blocking = compare("main", WORSE, store=store).id
    with pytest.raises(InvalidInput, match="blocking"):
        decide(blocking, "preferred", agent=True, promote="main", store=store)
    assert store.resolve("main") == old


def test_both_sides_can_be_rejected(store, judged):
    for side in ("new", "old"):
        decide(judged[0], "rejected", side=side, store=store)
    assert stands(store, *judged[1:]) == ["rejected", "rejected"]


def test_notes_can_be_redacted_and_a_rejection_does_not_go_with_them(store, judged):
    comparison, old, new = judged
    promoting = decide(comparison, "preferred", notes="a secret", promote="main", store=store)
    for outcome in (promoting, decide(old, "rejected", store=store)):
        store.redact(outcome.id, reason="personal")
    assert b"a secret" not in (store.path / "store.sqlite").read_bytes()
    assert stands(store, old, new) == ["needs-human", "baseline"]
    assert scopestore.audit(store=store).unchecked
    with pytest.raises(InvalidInput, match="may stand rejected"):
        store.set_baseline("main", old)

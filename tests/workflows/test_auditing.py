import json

import attrs
import pytest

import scopestore
from scopestore import compare, decide
from scopestore.store import baselines, database_of
from tests.builders import PAY, PROFILE, SHIP, run, shop, write

OLD, BETTER, WORSE = (run([1] * n + [0] * (40 - n)) for n in (20, 40, 0))


@pytest.fixture(autouse=True)
def _main(store):
    scopestore.import_results(OLD, store=store, baseline="main")


def broken(store, *names, **options):
    return [finding.rule for finding in scopestore.audit(*names, store=store, **options).findings]


def test_a_history_by_the_rules_is_clean(store, run_cli):
    compare("main", BETTER, store=store, promote=True)
    rules = {"require": [{"metric": "correct", "at_least": 1}]}
    scopestore.gate(rules, "main", run([1] * 40, config={"v": 2}), store=store, promote="main")
    assert (
        "No finding in 3 moves of 1 baseline and 2 verdicts"
        in run_cli("audit", "--recompute").stdout
    )


def test_a_move_with_no_decision(store, run_cli):
    move = store.set_baseline("main", store.put(BETTER), reason="trust me")
    (finding,) = json.loads(run_cli("audit", "--format", "json", exit=11).stdout)["findings"]
    assert (finding["rule"], finding["subject"], finding["name"]) == (
        "no-decision",
        move.id,
        "main",
    )
    for setting in ('skip = ["no-decision"]', 'rules = ["dirty"]', f'accept = ["{move.id[7:17]}"]'):
        write("scopestore.toml", f"[audit]\n{setting}")
        run_cli("audit")
    write("scopestore.toml", '[audit]\nskip = ["no-decison"]')
    assert "'no-decision'" in run_cli("audit", exit=4).stderr


def test_a_decision_about_something_else_is_none(store):
    decision = decide("main", "preferred", store=store).id
    store.set_baseline("main", store.put(BETTER), decision=decision)
    assert broken(store) == ["no-decision"]


def test_a_move_against_a_blocking_comparison_even_if_a_looser_one_passed(store):
    slip = run([0] + [1] * 19 + [0] * 20)
    compare("main", slip, store=store, deterministic=True)
    compare("main", slip, store=store, promote=True)
    assert broken(store) == ["blocking"]


def test_a_move_to_something_rejected_and_a_later_rejection(store):
    new = compare("main", BETTER, store=store).linked("challenger")[0]
    decide(new, "rejected", store=store)
    compare("main", new, store=store, promote=True, allow_rejected=True, reason="it was the grader")
    store.set_baseline("other", store.put(WORSE))
    decide("other", "rejected", store=store)
    assert (broken(store, "main"), broken(store, "other")) == (["rejected"], ["rejected"])


def test_a_rejection_that_was_withdrawn_first_is_no_finding(store):
    comparison = compare("main", BETTER, store=store).id
    decide(comparison, "rejected", store=store)
    decide(comparison, "preferred", store=store)
    decide(comparison, "preferred", store=store, promote="main")
    assert broken(store) == []


def test_dirty_and_unbound_evidence(store):
    store.set_baseline("runs", store.put(run([1], code={"dirty": True})))
    store.set_baseline("trees", store.put(shop(engine={"dirty": True})), allow_dirty=True)
    assert (broken(store, "runs"), broken(store, "trees")) == (["dirty"], ["dirty", "unbound"])


def test_a_decision_on_a_comparison_with_something_else(store):
    outcome = decide(compare(WORSE, BETTER, store=store).id, "preferred", store=store)
    store.set_baseline("main", outcome.subject, decision=outcome.id)
    assert broken(store) == ["wrong-comparison"]


def test_a_profile_that_changed_with_no_decision(store):
    loose = PROFILE | {"forbidden": []}
    store.set_baseline("trees", store.put(shop(PAY)))
    scopestore.set_profile(PROFILE, store=store)
    used = compare("trees", shop(PAY, SHIP), store=store, profile=loose, promote=True)
    assert broken(store, "trees") == ["profile"]
    head = store.baseline_move("profile/shop")
    forced = attrs.evolve(head, links={"target": used.linked("profile"), "previous": [head.id]})
    baselines.stand_at(database_of(store), "profile/shop", store.put(forced))
    assert broken(store, "profile/shop") == ["profile"]


def test_held_out_data_past_its_budget(store):
    def trial(number):
        return run([1] * 20, dataset={"id": "exam", "split": "final-test"}, config={"n": number})

    rules = {"max_evaluations": 2, "require": [{"metric": "correct", "at_least": 0}]}
    scopestore.gate(rules, trial(0), trial(1), trial(2), store=store)
    assert broken(store) == []
    assert broken(store, config=write("c.toml", "[audit]\nmax_evaluations = 1")) == ["held-out"]
    compare(trial(0), trial(3), store=store)
    assert (broken(store), broken(store, "main")) == (["held-out"], [])


@pytest.mark.parametrize(
    ("edit", "said", "is_finding"),
    [
        ({"verdict": "new-better", "blocking": False}, "its inputs give old-better", True),
        ({"metrics": []}, "its figures do not", True),
        ({"method": "by-hand"}, "no method 'by-hand'", True),
        ({"method": "runs/0", "verdict": "tie"}, "an older method", False),
    ],
)
def test_recompute_catches_a_comparison_written_by_hand(store, edit, said, is_finding):
    forged = store.put(attrs.evolve(compare("main", WORSE, store=store), **edit))
    result = scopestore.audit("main", store=store, recompute=True)
    (finding,) = result.findings if is_finding else result.unchecked
    assert (finding.subject, said in finding.problem, result.ok) == (forged, True, not is_finding)
    assert broken(store) == []


def test_recompute_takes_assessments(store):
    honest = compare(shop(PAY, SHIP), shop(PAY), store=store, profile=PROFILE)
    compare(PROFILE, shop(PAY), store=store)
    assert broken(store, recompute=True) == []
    store.put(attrs.evolve(honest, blocking=False))
    assert broken(store, recompute=True) == ["recompute"]

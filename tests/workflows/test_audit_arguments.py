"""An audit from a script: its rules as arguments, and `assert_ok`."""

import pytest

import scopestore
from scopestore import BlockingRegression, InvalidInput, audit
from tests.builders import run, write


@pytest.fixture
def undecided(store):
    """A move by hand, with no decision."""
    for values in ([1, 0], [1, 1]):
        scopestore.import_results(run(values), store=store, baseline="main")
    return store.baseline_move("main")


def test_assert_ok_names_the_finding(store, undecided):
    with pytest.raises(BlockingRegression, match=f"no-decision: main {undecided.id}"):
        audit(store=store).assert_ok()


def test_arguments_choose_the_rules(store, undecided):
    assert audit(store=store, rules=["blocking", "dirty"]).rules == ["blocking", "dirty"]
    audit(store=store, rules="blocking").assert_ok()
    audit(store=store, skip="no-decision").assert_ok()
    allowed = audit(store=store, accept=undecided)
    assert (allowed.ok, [finding.subject for finding in allowed.accepted]) == (True, [undecided.id])


def test_arguments_replace_the_settings(store, undecided):
    write("scopestore.toml", '[audit]\nskip = ["no-decision"]')
    assert audit(store=store).ok
    assert not audit(store=store, rules=["no-decision"]).ok
    assert not audit(store=store, skip=[]).ok


def test_the_budget_of_a_held_out_split(store):
    def held_out(values):
        return run(values, dataset={"id": "tickets", "split": "final-test"})

    scopestore.import_results(held_out([0, 0]), store=store, baseline="main")
    for values in ([1, 0], [0, 1], [1, 1]):
        scopestore.compare("main", held_out(values), store=store)
    assert audit(store=store, rules="held-out", max_evaluations=9).ok
    assert not audit(store=store, rules="held-out", max_evaluations=1).ok


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"rules": ["no-decison"]}, "Did you mean 'no-decision'"),
        ({"skip": "slid"}, "Did you mean 'slide'"),
        ({"rules": []}, "no rule is named"),
        ({"accept": [""]}, "too short"),
        ({"max_evaluations": 0}, "1 or more"),
    ],
)
def test_a_slip_is_refused(store, undecided, arguments, said):
    with pytest.raises(InvalidInput, match=said):
        audit(store=store, **arguments)

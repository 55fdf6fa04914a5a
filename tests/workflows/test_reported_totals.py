"""A total that a tool reported, in a gate and in a baseline's history."""

import json

import pytest

from scopestore import InvalidInput, gate, import_results
from tests.builders import ERROR, run

BOUND = {"metric": "comet", "at_least": 20}


def stating(comet, values=(1,) * 40, **fields):
    return run(values, reported={"comet": {"value": comet, "not_a_mean": True}}, **fields)


def results(rules, *candidates):
    return [one.result for one in gate(rules, stating(22), *candidates).candidates]


def test_bounds():
    candidates = (stating(25), stating(19.9), run([1] * 40))
    assert results({"require": [BOUND]}, *candidates) == ["qualifies", "rejected", "unknown"]
    at_most = {"require": [{"metric": "comet", "at_most": 20}]}
    assert results(at_most, *candidates) == ["rejected", "qualifies", "unknown"]


def test_repeats_are_averaged_and_each_must_have_it():
    both = [stating(10, repeat=1), stating(32, repeat=2)]
    (candidate,) = gate({"require": [BOUND]}, run([1] * 40), both).candidates
    assert (candidate.result, candidate.rules[-1].checks[0].candidate) == ("qualifies", 21)
    one = [stating(32, repeat=1), run([1] * 40, repeat=2)]
    assert results({"require": [BOUND]}, one) == ["unknown"]


@pytest.mark.parametrize(
    ("values", "leave"),
    [
        ([1] * 41, {"may_differ": ["dataset"]}),
        ([1] * 39, {"min_coverage": 0.9}),
        ([1] * 39 + [ERROR], {"exclude": ["failed"]}),
    ],
)
def test_a_total_over_other_cases_needs_leave(values, leave):
    rules = {"require": [BOUND, {"metric": "failure_rate", "at_most": 0.1}]}
    (candidate,) = gate(rules, stating(22), stating(25, values)).candidates
    assert candidate.result == "unknown"
    assert next(iter(leave)) in candidate.rules[-2].checks[0].advice
    assert results(rules | leave, stating(25, values)) == ["qualifies"]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"require": [{"metric": "comet", "not_worse": "noise"}]}, "no noise"),
        ({"require": [{"metric": "comet", "max_regressed": 0}]}, "no case can regress"),
        ({"require": [BOUND | {"slices": "all"}]}, "no slice has it"),
        ({"require": [BOUND], "rank_by": ["comet"]}, "the same cases"),
    ],
)
def test_other_uses_are_refused(rules, reason):
    with pytest.raises(InvalidInput, match=f"a total that a tool reported.*{reason}"):
        results(rules, stating(25))


def test_a_score_of_that_name_comes_first():
    candidate = run([0] * 40, reported={"correct": 1})
    assert results({"require": [{"metric": "correct", "at_least": 0.5}]}, candidate) == ["rejected"]


def test_history(store, run_cli):
    for record in (stating(22), run([1] * 40), stating(25.5)):
        import_results(record, store=store, baseline="main", reason="next")
    log = run_cli("baseline", "log", "main", "--metric", "comet", "--format", "json").output
    assert [point["value"] for point in json.loads(log)] == [25.5, None, 22]

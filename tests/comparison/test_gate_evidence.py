"""A candidate gains nothing by other data, other scorers, or results that it leaves out."""

import json

import pytest

from scopestore import InvalidInput, gate, render
from scopestore.canonical import short_id
from tests.builders import ERROR, repeats, run, write, write_json

ABSTAINS, ABSENT = "abstains", "absent"
ANY_SCORE = {"metric": "correct", "at_least": 0}


def side(values, **fields):
    found = run([None if value in (ABSTAINS, ABSENT) else value for value in values], **fields)
    for case, value in zip(found["cases"], values, strict=True):
        if value == ABSTAINS:
            case["outcome"] = "abstained"
    kept = [case for case, value in zip(found["cases"], values, strict=True) if value != ABSENT]
    return found | {"cases": kept}


def judged(old, new, *rules, **top):
    rules = [{"metric": "correct", **rule} for rule in rules]
    return gate({"require": rules, **top}, old, new).candidates[0]


def with_inputs(digests):
    found = run([1] * len(digests))
    for case, digest in zip(found["cases"], digests, strict=True):
        case["input_digest"] = digest
    return found


@pytest.mark.parametrize(
    ("what", "old", "new"),
    [
        ("dataset", {"dataset": {"id": "hard"}}, {"dataset": {"id": "easy"}}),
        ("dataset", {"dataset": {"id": "a", "digest": "1"}}, {"dataset": {"id": "a"}}),
        ("dataset", {"dataset": {"split": "test"}}, {"dataset": {"split": "train"}}),
        ("dataset", {"config": {"views_dataset": "1"}}, {"config": {"views_dataset": "2"}}),
        *(
            ("scorer", {"config": old}, {"config": new})
            for old, new in [
                ({"scorers": {"correct": "1"}}, {"scorers": {"correct": "2"}}),
                ({"scorers": {"correct": "1"}}, {}),
                ({"evaluator": "1"}, {"evaluator": "2"}),
                ({"judge_model": "strict"}, {"judge_model": "kind"}),
                ({}, {"task_version": 1}),
                ({"tasks": {"arc": {"version": 1}}}, {"tasks": {"arc": {"version": 2}}}),
                ({"tasks": {"arc": {}}}, {"tasks": {"arc": {"task_version": 2}}}),
            ]
        ),
    ],
)
def test_other_data_or_scorers_void_the_evidence_unless_allowed(what, old, new):
    old, new = run([0] * 30, **old), run([1] * 30, **new)
    found = judged(old, new, {"better": "noise"})
    assert found.result == "unknown"
    assert f'may_differ = ["{what}"]' in found.rules[0].checks[0].advice
    assert judged(old, new, {"at_most": 0.5}).result == "unknown"
    assert judged(old, new, {"better": "noise"}, may_differ=[what]).result == "qualifies"
    other = "scorer" if what == "dataset" else "dataset"
    assert judged(old, new, {"better": "noise"}, may_differ=[other]).result == "unknown"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"dataset": {"id": "a", "digest": "1"}}, {"dataset": {"id": "b", "digest": "1"}}),
        ({"dataset": {"id": "a"}}, {"dataset": {"id": "a", "digest": "1"}}),
        ({"dataset": {"split": "Final test"}}, {"dataset": {"split": "final_test"}}),
        ({"config": {"model": "a", "version": 1}}, {"config": {"model": "b", "version": 2}}),
        ({"config": {"tasks": {}}}, {"config": {"tasks": {"new": {"version": 1}}}}),
        (
            {"config": {"tasks": {"judge_bench": {"num_fewshot": 0}}}},
            {"config": {"tasks": {"judge_bench": {"num_fewshot": 5}}}},
        ),
    ],
)
def test_other_changes_leave_a_candidate_qualified(old, new):
    assert judged(run([1], **old), run([1], **new), ANY_SCORE).result == "qualifies"


def test_only_the_scorers_that_the_gate_reads_count():
    cases = [{"id": "a", "scores": {"correct": 1, "tone": 1}}]
    old, new = (run([], cases=cases, config={"scorers": {"tone": v}}) for v in "12")
    assert judged(old, new, ANY_SCORE).result == "qualifies"
    assert judged(old, new, ANY_SCORE, rank_by="tone").result == "unknown"


@pytest.mark.parametrize("inputs", ["abcdeX", "UVWXYZ"])
def test_other_inputs_are_other_data_unless_paired_by_id(inputs, run_cli):
    write("gate.toml", '[[require]]\nmetric = "correct"\nat_least = 1')
    sides = (write_json(f"{one}1.json", with_inputs(one)) for one in ("abcdef", inputs))
    command = ("gate", "gate.toml", *sides)
    assert "--pair-by" in run_cli(*command, exit=12).stdout
    assert "qualifies" in run_cli(*command, "--pair-by", "id").stdout


def test_every_report_shows_what_changed():
    old, new = (run([1], config={"model": name}) for name in ("small", "large"))
    selection = gate({"require": [ANY_SCORE]}, old, new)
    for output in ("text", "markdown"):
        assert "config.model: small → large" in render(selection, output)
    assert json.loads(render(selection, "json"))["candidates"][0]["dimensions"] == [
        {"name": "config.model", "baseline": "small", "challenger": "large"}
    ]


@pytest.mark.parametrize("gap", [ABSTAINS, ERROR, None, ABSENT])
@pytest.mark.parametrize(
    ("better", "bad", "good", "rule"),
    [
        ("higher", 0, 1, {"at_least": 0.92}),
        ("lower", 1, 0, {"at_most": 0.08}),
        ("higher", 1, 0, {"at_most": 0.08}),
        ("higher", 1.5, 4.5, {"at_least": 4.25}),
        ("lower", 80, 10, {"at_most": 16}),
    ],
)
def test_missing_results_do_not_carry_a_bound(gap, better, bad, good, rule):
    metrics = {"correct": {"better": better}}
    old = side([bad] * 10 + [good] * 90, metrics=metrics)
    assert judged(old, old, rule).result == "rejected"
    found = judged(old, side([gap] * 3 + [bad] * 7 + [good] * 90, metrics=metrics), rule)
    (check,) = found.rules[-1].checks
    assert (found.result, check.result) == ("unknown", "unknown")
    assert "counted as the worst" in check.detail
    assert "to the gate" in check.advice
    assert judged(old, side([gap] * 3 + [good] * 97, metrics=metrics), rule).result == "qualifies"


@pytest.mark.parametrize("gap", [ABSTAINS, None, ABSENT])
@pytest.mark.parametrize(
    "rule", [{"max_regressed": 0}, {"not_worse": "noise"}, {"not_worse": 0.02}]
)
def test_missing_results_do_not_hide_a_loss(gap, rule):
    found = judged(side([1] * 400), side([gap] * 12 + [1] * 388), rule)
    assert found.rules[-1].result == "unknown"


def test_equal_abstentions_cost_neither_side():
    old, new = side([ABSTAINS] * 12 + [1] * 388), side([1] * 388 + [ABSTAINS] * 12)
    assert judged(old, new, {"not_worse": "noise"}).result == "qualifies"
    assert judged(old, old, {"max_regressed": 0}).result == "qualifies"


def test_an_abstention_that_has_a_score_counts_as_the_worst_too():
    new = run([1] * 10)
    new["cases"][0]["outcome"] = "abstained"
    assert judged(run([1] * 10), new, {"at_least": 1}).result == "unknown"


def test_a_slice_is_not_carried_by_abstentions():
    parts = ["weak"] * 20 + ["big"] * 180
    old, new = (side([gap] * 3 + [1] * 197, slices=parts) for gap in (0, ABSTAINS))
    checks = judged(old, new, {"at_least": 0.9, "slices": "all"}).rules[-1].checks
    assert [check.slice for check in checks if check.result != "holds"] == ["part=weak"]


@pytest.mark.parametrize(
    ("gap", "kind", "bound"),
    [
        (ABSTAINS, "abstained", {"metric": "abstained_rate", "at_most": 0.03}),
        (ERROR, "failed", {"metric": "failure_rate", "at_most": 0.03}),
        (None, "unscored", {"metric": "scored_rate", "at_least": 0.97}),
    ],
)
def test_a_gate_may_exclude_what_it_bounds(gap, kind, bound):
    old, rule = side([1] * 100), {"at_least": 1}
    for count, result in ((3, "qualifies"), (4, "rejected")):
        new = side([gap] * count + [1] * (100 - count))
        assert judged(old, new, rule, bound, exclude=[kind]).result == result
    for loose in ({}, {"any": [bound]}, {"integrity": [bound | {"slices": "part"}]}):
        with pytest.raises(InvalidInput, match="nothing bounds their rate"):
            judged(old, old, rule, exclude=[kind], **loose)


def test_min_coverage_allows_a_smoke_run_and_no_unscored_case():
    old, rule = side([1] * 100), {"at_least": 1}
    for gap, result in ((ABSENT, "qualifies"), (None, "unknown")):
        assert judged(old, side([1] * 50 + [gap] * 50), rule, min_coverage=0.5).result == result


def test_added_cases_do_not_carry_a_bound():
    old, new, rule = run([0, 1] * 10), run([0, 1] * 10 + [1] * 80), {"at_least": 0.9}
    (check,) = judged(old, new, rule).rules[-1].checks
    assert check.detail == "90.0%; but without the 80 cases that the baseline lacks, 50.0%"
    assert judged(old, new, rule, may_differ=["dataset"]).result == "qualifies"


def test_a_score_is_not_due_in_another_task_unless_it_is_new():
    cases = [{"id": f"c{n}", "scores": {"correct": 1, "safe": 1}} for n in range(99)]
    new = run([], cases=[*cases, {"id": "c99", "scores": {"correct": 1}}])
    old = run([], cases=[{"id": f"c{n}", "scores": {"correct": 1}} for n in range(100)])
    rule = {"metric": "safe", "at_least": 1}
    assert judged(new, new, rule).result == "qualifies"
    assert judged(old, new, rule).result == "unknown"


def test_timeouts_do_not_carry_a_latency():
    def timed(values):
        found = run(values)
        for number, case in enumerate(found["cases"]):
            case["latency_ms"] = 5000 if number < 6 else 100
        return found

    rule = {"metric": "latency_p95", "at_most": 900}
    assert judged(timed([1] * 100), timed([ERROR] * 3 + [1] * 97), rule).result == "unknown"


def test_abstentions_do_not_carry_a_figure_per_correct_task():
    def tasks(values):
        found = side(values, kind="task")
        return found | {"cases": [case | {"cost": 1} for case in found["cases"]]}

    old, new = tasks([0] + [1] * 9), tasks([ABSTAINS] + [1] * 9)
    for rule in (
        {"metric": "cost_per_correct", "at_most": 1},
        {"metric": "success_rate", "at_least": 1},
    ):
        assert judged(old, new, rule).result == "unknown"


def test_abstaining_wins_no_rank():
    shy, better = side([ABSTAINS] * 3 + [1] * 97), side([0] + [1] * 99)
    selection = gate({"require": [ANY_SCORE]}, side([0] * 3 + [1] * 97), shy, better)
    assert [candidate.rank for candidate in selection.candidates] == [2, 1]
    assert selection.warnings[-2] == (
        f"Candidate {short_id(selection.candidates[0].id)} is ranked by correct 0.970, "
        "with 3 abstained results counted as the worst."
    )


def test_a_warning_names_the_candidate_that_it_concerns():
    old = with_inputs("abcdef")
    extra = old | {"cases": [case | {"scores": {"correct": 1, "x": 1}} for case in old["cases"]]}
    cached = repeats([[1] * 6] * 2)
    cached[1]["cases"][0]["cached"] = True
    selection = gate({"require": [ANY_SCORE]}, old, with_inputs("abcdeX"), extra, cached)
    words = ("edited input", "only one side", "Cached repeats")
    for candidate, word in zip(selection.candidates, words, strict=True):
        (warning,) = (text for text in selection.warnings if word in text)
        assert warning.startswith(f"Candidate {short_id(candidate.id)}: ")

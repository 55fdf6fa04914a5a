import pytest

from scopestore import BlockingRegression, IncompleteEvidence, NotComparable, Options, compare
from scopestore.option_names import named_as_flags
from tests.builders import ERROR, metric, noisy, repeats, run


def flips(lost=0, gained=0, steady=100):
    return [1] * lost + [0] * gained + [1] * steady, [0] * lost + [1] * gained + [1] * steady


def judge(old, new, **arguments):
    return compare(run(old), run(new), **arguments)


def standing(result):
    return result.verdict, result.blocking, result.incomplete


def with_second_score(record, name, values):
    for case, value in zip(record["cases"], values, strict=True):
        case["scores"][name] = value
    return record


@pytest.mark.parametrize(
    ("lost", "gained", "verdict"),
    [(0, 0, "tie"), (6, 0, "tie"), (7, 0, "old-better"), (0, 7, "new-better"), (20, 25, "tie")],
)
def test_one_run_a_side(lost, gained, verdict):
    result = judge(*flips(lost, gained))
    assert standing(result) == (verdict, verdict == "old-better", False)
    assert (len(result.cases.regressed), len(result.cases.improved)) == (lost, gained)
    score = metric(result)
    assert (abs(score.difference) >= score.noise) == (score.change != "none")


def test_lower_is_better():
    result = judge(*flips(lost=10), options=Options(better={"correct": "lower"}))
    assert (result.verdict, len(result.cases.improved)) == ("new-better", 10)


def test_gains_cannot_hide_broken_cases():
    result = compare(*(repeats(noisy(side)) for side in flips(lost=8, gained=30)))
    assert standing(result) == ("needs-review", True, False)
    assert metric(result).change == "better"
    assert (len(result.cases.regressed), len(result.cases.flaky)) == (8, 3)


def test_a_loss_in_the_case_test_alone_needs_review():
    result = compare(*(repeats(noisy(side)) for side in flips(lost=8, gained=8)))
    assert standing(result) == ("needs-review", True, False)
    assert "8 cases regressed" in result.reasons[0]


def test_a_slice_can_block_while_the_total_holds():
    parts = ["de"] * 12 + ["en"] * 112
    result = compare(*(run(side, slices=parts) for side in flips(lost=12, gained=12)))
    assert {part.value: part.change for part in result.slices} == {"de": "worse", "en": "better"}
    assert standing(result) == ("needs-review", True, False)


def test_a_label_that_follows_the_result_makes_no_slice_change():
    sides = flips(lost=20, gained=20)
    result = compare(*(run(side, slices=[str(value) for value in side]) for side in sides))
    assert result.verdict == "tie"
    assert any("disagree on the part of 40 cases" in warning for warning in result.warnings)


def test_an_unknown_direction_never_blocks():
    rules = {"metrics": {"calls": {"better": "unknown"}}}
    old, new = (with_second_score(run([1] * 50, **rules), "calls", [n] * 50) for n in (9, 2))
    result = compare(old, new)
    assert standing(result) == ("needs-review", False, False)
    assert (metric(result, "calls").change, result.cases.regressed) == ("unknown", [])


def test_only_primary_scores_sort_cases():
    old, new = (with_second_score(run([1, 1]), "style", values) for values in ([1, 0], [0, 1]))
    assert compare(old, new).cases.regressed == ["c000"]
    assert compare(old, new, options=Options(primary=["correct"])).cases.regressed == []


def test_each_case_is_in_the_first_list_that_fits():
    old = repeats([[1, 1, 1, 0, 1, 1], [1, 0, 1, 0, 1, 1]])
    new = repeats([[0, 0, 0, 1, None], [ERROR, 0, 0, 1, None]])
    new[0]["cases"].append({"id": "extra", "scores": {"correct": 1}})
    cases = compare(old, new).to_json()["cases"]
    assert cases == {
        "edited": [],
        "failed": ["c000"],
        "newly_failed": ["c000"],
        "flaky": ["c001"],
        "regressed": ["c002"],
        "improved": ["c003"],
        "unscored": ["c004"],
        "removed": ["c005"],
        "added": ["extra"],
    }


def test_errors_are_a_loss_and_not_a_zero():
    result = judge([1] * 200, [ERROR] * 8 + [1] * 192)
    assert (metric(result).challenger, metric(result).cases) == (1, 192)
    assert metric(result, "failure_rate").change == "worse"
    assert standing(result) == ("old-better", True, False)


@pytest.mark.parametrize("dead", [0, ERROR])
@pytest.mark.parametrize("good", [1, 4.5])
def test_a_small_suite_that_passes_nothing_blocks(good, dead):
    assert judge([good] * 3, [dead] * 3).verdict == "old-better"
    assert not judge([good] * 2, [dead] * 2).blocking


@pytest.mark.parametrize(
    ("cases", "missing", "incomplete"),
    [(100, 5, False), (100, 6, True), (20, 1, False), (20, 2, True)],
)
def test_incomplete(cases, missing, incomplete):
    for new in ([1] * (cases - missing), [None] * missing + [1] * (cases - missing)):
        expected = ("needs-review" if incomplete else "tie", False, incomplete)
        assert standing(judge([1] * cases, new)) == expected


def test_incomplete_is_net_of_newly_scored_cases():
    assert not judge([None] * 10 + [1] * 90, [1] * 90 + [None] * 10).incomplete


def test_a_partial_or_blank_challenger_is_incomplete():
    assert compare(run([1]), run([1], partial=True)).incomplete
    assert standing(compare(run([1] * 9), repeats([[1] * 9, [None] * 9]))) == (
        "needs-review",
        False,
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "verdict", "blocking"),
    [
        ([1, 0], [1, 0], "tie", False),
        ([1, 0], [1, 1], "new-better", False),
        ([1, 1], [1, 0], "old-better", True),
        ([1, 0, 0], [0, 1, 1], "needs-review", True),
        ([1, 0], [0, 1], "needs-review", True),
        ([1, 1, 1, ERROR], [1, 1, ERROR, 1], "needs-review", True),
        ([1] * 20, [1] * 19, "needs-review", False),
        ([1, 1], [1, None], "needs-review", False),
        ([0.3, 0.1 + 0.2], [0.1 + 0.2, 0.3], "tie", False),
    ],
)
def test_deterministic(old, new, verdict, blocking):
    assert standing(judge(old, new, deterministic=True)) == (verdict, blocking, False)


def test_both_sides_must_be_deterministic_and_repeats_overrule():
    old, new = (run(side, deterministic=True) for side in flips(lost=1))
    assert compare(old, new).blocking
    assert not compare(old, new, deterministic=False).blocking
    assert not compare(old, new | {"deterministic": None}).blocking
    result = compare(old, repeats(flips(lost=1), deterministic=True))
    assert not result.deterministic
    assert any("repeats disagree" in warning for warning in result.warnings)


def test_a_tolerance_is_a_minimum_effect():
    old, new = [0.5] * 50, [0.49] * 50
    assert judge(old, new).verdict == "old-better"
    result = judge(old, new, options=Options(tolerance={"correct": 0.02}))
    assert (result.verdict, result.cases.regressed, metric(result).noise) == ("tie", [], 0.02)


def test_a_tolerance_holds_for_the_mean_that_is_shown():
    options = Options(tolerance={"correct": 0.1})
    assert judge([0.5] * 100, [0.41, 0.31] * 50, options=options).verdict == "old-better"
    assert judge([0.5] * 100, [0.59, 0.59, 0.59, 0.08] * 25, options=options).verdict == "tie"


@pytest.mark.parametrize("rule", [{"better": "unknown"}, {"tolerance": 0.6}])
def test_the_challenger_cannot_loosen_its_rules(rule):
    old, new = flips(lost=50, steady=50)
    assert compare(run(old), run(new, metrics={"correct": rule})).blocking


def test_what_an_errored_case_logged_is_in_no_mean():
    new = run([0] * 3 + [0.3] * 97)
    for case in new["cases"][:3]:
        case["outcome"] = "failed"
    result = compare(run([0.3] * 100, metrics={"correct": {"better": "lower"}}), new)
    assert (metric(result).challenger, metric(result).cases, result.verdict) == (0.3, 97, "tie")
    assert "3 cases that ran before now ended in an error." in result.reasons


@pytest.mark.parametrize("cut_short", [[1] * 10 + [ERROR] * 90, [1] * 10])
def test_an_outage_in_some_repeats_is_incomplete(cut_short):
    result = compare(repeats(noisy([1] * 97)), repeats([[1] * 100, cut_short, cut_short]))
    assert result.incomplete
    assert "--deterministic" not in " ".join(result.warnings)


def test_a_graded_score_at_its_usual_value_is_not_a_dead_run():
    assert judge([5] * 3 + [4] * 97, [4] * 100).verdict == "tie"


def test_the_reasons_say_when_whole_runs_hide_the_difference():
    new = repeats([[1] * passes + [0] * (100 - passes) for passes in (90, 30, 29)])
    result = compare(repeats(noisy([1] * 97)), new)
    assert "new: 90.0%, 30.0%, 29.0%" in " ".join(result.reasons)


def test_cached_repeats_count_as_one():
    old, new = flips(lost=5)
    result = compare(repeats([old] * 3), repeats([new] * 3))
    assert (result.verdict, metric(result).p) == ("tie", 0.0625)
    assert "--deterministic" in result.warnings[0]


def test_resources_are_reported_and_never_judged():
    def side(slowness, count, **fields):
        runs = repeats([[1] * 40] * count, **fields)
        for number, case in enumerate(case for repeat in runs for case in repeat["cases"]):
            case |= {"latency_ms": slowness * (100 + number % 7), "cost": slowness}
        return runs

    single, repeated = (compare(side(1, count), side(3, count)) for count in (1, 3))
    assert [metric(result, "latency_ms").change for result in (single, repeated)] == [
        "unknown",
        "worse",
    ]
    assert (metric(single, "cost").change, single.verdict, repeated.verdict) == (
        "worse",
        "tie",
        "tie",
    )
    currencies = compare(side(1, 1, cost_unit="USD"), side(3, 1, cost_unit="JPY"))
    assert metric(currencies, "cost").change == "unknown"


def test_a_thin_tie_says_how_much_more_data_would_show_it():
    assert "about 120 cases" in judge(*flips(lost=2, steady=23)).reasons[-1]
    assert judge(*flips(lost=10, steady=110)).verdict == "old-better"


def test_dimensions():
    old = run([1], host={"system": "s", "run": "1"}, config={"model": "a", "k": 1}, repeat=1)
    same = old | {"host": {"system": "s", "run": "2"}, "repeat": 2, "code": {"commit": "abc"}}
    assert compare(old, same).dimensions_changed == []
    one = compare(old, same | {"config": {"model": "b", "k": 1.0}})
    assert (one.dimensions_changed, one.warnings) == (["config.model"], [])
    two = compare(old, same | {"config": {"model": "b", "k": True}})
    assert two.warnings == ["2 dimensions changed, so the effect has no single cause."]


def test_stale_and_dirty_warnings():
    old, new = (run([1], dataset={"id": "d", "digest": digest}) for digest in "12")
    assert "the dataset has changed" in compare(old, new).warnings[0]
    assert "1 case added" in judge([1], [1, 1]).warnings[0]
    assert "dirty" in compare(run([1]), run([1], code={"dirty": True})).warnings[0]


@pytest.mark.parametrize(
    ("challenger", "words"),
    [
        (run([1], kind="task"), "kind is evaluation"),
        (run([1], provenance="measured"), "provenance"),
        (
            [run([1], metrics={"correct": {"better": b}}) for b in ("higher", "lower")],
            "metrics.correct",
        ),
        (run([]), "no case in common"),
        (run([1], name="other"), "no score in common"),
        (run([1], metrics={"correct": {"better": "lower"}}), "the challenger says lower"),
    ],
)
def test_refusals(challenger, words):
    with pytest.raises(NotComparable, match=words):
        compare(run([1]), challenger)


def test_the_order_of_cases_changes_no_figure():
    old, new = run([n / 7 for n in range(30)]), run([n * n / 200 for n in range(30)])
    assert compare(old, new).metrics == compare(old, new | {"cases": new["cases"][::-1]}).metrics


def test_assert_ok():
    assert judge([1], [1]).assert_ok() is None
    with pytest.raises(BlockingRegression, match="correct fell"):
        judge(*flips(lost=9)).assert_ok()
    with pytest.raises(IncompleteEvidence) as caught:
        judge([1] * 9, [1]).assert_ok()
    assert isinstance(caught.value, AssertionError)


@pytest.mark.parametrize("name", ["challenger_wins", "candidate_wins"])
def test_a_gap_keeps_the_name_of_its_score(name):
    assert compare(run([1] * 20, name=name), run([1] * 10, name=name)).reasons[0] == (
        f"The evidence is incomplete: the challenger has no {name} for 10 of the 20 cases that "
        "the baseline scored (for a smoke run, add --subset)."
    )


@pytest.mark.parametrize("ending", ["", " (new)"])
def test_shifted_ids_are_counted_whatever_they_end_with(ending):
    def side(inputs):
        cases = [
            {"id": f"{n}{ending}", "input_digest": digest, "scores": {"correct": 1}}
            for n, digest in enumerate(inputs)
        ]
        return run([], cases=cases)

    result = compare(side("abc"), [side("zabc") | {"repeat": n} for n in range(2)])
    assert result.notes[0].startswith("Ids have shifted: 3 cases paired by input")


@pytest.mark.parametrize(
    ("challenger", "keyword", "flag"),
    [
        (run([]), 'Options(columns={"NAME": "id"})', "--column NAME=id."),
        (
            run([1], metrics={"correct": {"better": "lower"}}),
            'Options(better={"NAME": "higher"})',
            "--better NAME=higher or NAME=lower.",
        ),
    ],
)
def test_a_hint_names_the_option_as_the_caller_would(challenger, keyword, flag):
    with pytest.raises(NotComparable) as in_python:
        compare(run([1]), challenger)
    with named_as_flags(), pytest.raises(NotComparable) as in_cli:
        compare(run([1]), challenger)
    assert keyword in in_python.value.hint
    assert flag in in_cli.value.hint

"""Each rule, on values small enough to work out by hand."""

import math

import pytest
from scipy import stats

from scopestore import InvalidInput, NotComparable, gate
from tests.builders import ERROR, load_json, repeats, run
from tests.support.simulation import Suite, picks_one_of_five_alike


def check(old, new, *others, **rule):
    selection = gate({"require": [{"metric": "correct", **rule}]}, old, new, *others)
    return selection.candidates[0].rules[-1].checks[0]


def flips(lost, gained=0, cases=100):
    steady = [1] * (cases - lost - gained)
    return run([1] * lost + [0] * gained + steady), run([0] * lost + [1] * gained + steady)


def timed(latencies, **fields):
    cases = [
        {"id": f"c{n}", "scores": {"correct": 1}, "latency_ms": ms}
        for n, ms in enumerate(latencies)
    ]
    return {"schema": "scopestore.run/1", "cases": cases, **fields}


@pytest.mark.parametrize(
    ("rule", "result"),
    [
        ({"at_least": 0.75}, "holds"),
        ({"at_least": 0.76}, "fails"),
        ({"at_most": 0.75}, "holds"),
        ({"at_least": 0.1, "at_most": 0.7}, "fails"),
    ],
)
def test_bounds(rule, result):
    assert check(run([1] * 4), run([1, 1, 1, 0]), **rule).result == result


def test_an_unknown_measure_is_never_a_pass():
    rule = {"metric": "latency_p95", "at_most": 900}
    assert check(timed([1, 2]), timed([1, 900]), **rule).result == "holds"
    assert check(timed([1, 2]), timed([1, None]), **rule).result == "unknown"
    assert check(run([1]), run([1]), metric="cost_per_1000", at_most=1).result == "unknown"


def test_noise_is_corrected_for_the_candidates():
    old, new = flips(0, 7)  # McNemar: p = 2 / 2**7, between 2.5% and half of it.
    alone = check(old, new, better="noise")
    assert (alone.result, alone.p) == ("holds", 2 / 2**7)
    assert check(old, new, old, better="noise").result == "fails"


def test_not_worse_than_noise():
    assert check(*flips(6), not_worse="noise").result == "holds"
    assert check(*flips(7), not_worse="noise").result == "fails"
    assert check(*flips(6), not_worse="noise", max_noise=0.05).result == "unknown"


@pytest.mark.parametrize(
    ("rule", "result"),
    [
        ({"not_worse": 0.18}, "holds"),
        ({"not_worse": 0.1}, "unknown"),
        ({"not_worse": 0.02}, "fails"),
    ],
)
def test_a_margin_needs_the_whole_interval(rule, result):
    half = stats.t.ppf(0.975, 99) * math.sqrt(0.1 * 0.9 / 99 + 4 / 100**2)
    found = check(*flips(10), **rule)
    assert found.interval == pytest.approx([-0.1 - half, -0.1 + half])
    assert found.result == result
    assert check(*flips(0, 10), better=rule["not_worse"]).result == (
        {"holds": "fails", "fails": "holds"}.get(result, result)
    )


def test_too_little_data_does_not_pass_a_margin():
    assert check(*flips(0, cases=5), not_worse=0.9).result == "unknown"
    assert "About 99 more cases" in check(*flips(0), not_worse=0.02).detail
    assert check(*flips(0, cases=199), not_worse=0.02).result == "holds"


def test_the_sd_band_is_the_wider_sides():
    old = repeats([[0.50] * 2, [0.51] * 2, [0.52] * 2])
    new = repeats([[0.44] * 2, [0.47] * 2, [0.50] * 2])
    found = check(old, new, not_worse="sd")
    assert (found.result, found.noise) == ("holds", 0.06)
    assert check(old, new, not_worse="sd", k=1).result == "fails"
    assert check(old, new, not_worse="sd", k=1, floor=0.05).result == "holds"
    assert check(new, old, better="sd", k=1).result == "holds"
    assert check(old, new[0], not_worse="sd", floor=1).result == "unknown"


def test_the_interval_band():
    old, new = run([1] * 400), run([1] * 200 + [0] * 200)
    found = check(old, new, not_worse="interval")
    assert (found.result, found.noise) == ("fails", pytest.approx(2 * 1.96 * 0.025, abs=0.01))
    assert check(old, new, not_worse="interval", floor=0.5).result == "holds"


def test_regressed_cases():
    old, new = run([0.9, 0.9, 0.9, 0.9]), run([0.8, 0.7, ERROR, 1.0])
    assert check(old, new, max_regressed=2, by=0.1).candidate == 2
    assert check(old, new, max_regressed=2, by=0.1).result == "holds"
    assert check(old, new, max_regressed=2).result == "fails"


def test_a_percentile_against_the_baseline():
    def side(factor):
        return [timed([factor * (100 + n + r) for n in range(60)], repeat=r) for r in range(3)]

    rule = {"metric": "latency_p95", "not_worse": "noise"}
    assert check(side(1), side(2), **rule).result == "fails"
    assert check(side(2), side(1), **rule).result == "holds"
    assert check(side(1)[0], side(2)[0], **rule).result == "unknown"


def test_slices():
    parts = ["big"] * 60 + ["weak"] * 20 + ["tiny"] * 3
    old, new = run([0] * 60 + [1] * 23, slices=parts), run([1] * 60 + [0] * 23, slices=parts)

    def judged(slices):
        rules = {"require": [{"metric": "correct", "not_worse": "noise", "slices": slices}]}
        return gate(rules, old, new).candidates[0]

    (rule,) = judged("all").rules
    assert {found.slice: found.result for found in rule.checks} == {
        None: "holds",
        "part=big": "holds",
        "part=weak": "fails",
    }
    assert rule.left_out == ["part=tiny (3)"]
    assert [judged(name).result for name in ("big", "part", "part=tiny")] == [
        "qualifies",
        "rejected",
        "unknown",
    ]


PASS, FAIL = ({"metric": "correct", "at_least": bound} for bound in (0, 1))
UNKNOWN = {"metric": "latency_p50", "at_most": 1}
SOUND = {"metric": "failure_rate", "at_most": 0.05}


@pytest.mark.parametrize(
    ("rules", "result"),
    [
        ({"require": [PASS], "any": [FAIL, UNKNOWN, PASS]}, "qualifies"),
        ({"require": [PASS], "any": [FAIL, UNKNOWN]}, "unknown"),
        ({"require": [UNKNOWN], "any": [FAIL]}, "rejected"),
        ({"require": [FAIL], "integrity": [SOUND]}, "unknown"),
        ({"require": [PASS], "min_coverage": 0.9}, "qualifies"),
        ({"require": [PASS], "min_coverage": 0.91}, "unknown"),
        ({"require": [PASS], "split": "final-test"}, "qualifies"),
        ({"require": [PASS], "split": "training"}, "unknown"),
    ],
)
def test_how_rules_add_up(rules, result):
    old, new = (run(v, dataset={"split": "final_test"}) for v in ([1] * 10, [1, ERROR] + [0] * 8))
    assert gate(rules, old, new).candidates[0].result == result


def test_a_candidate_cannot_pass_by_skipping_cases():
    assert gate({"require": [FAIL]}, run([1] * 20), run([1] * 10 + [None] * 10)).winner is None


def test_ranking():
    rules = {"require": [PASS], "rank_by": ["latency_p50"]}
    selection = gate(rules, timed([5]), timed([None]), timed([9]), timed([7]))
    assert [candidate.rank for candidate in selection.candidates] == [3, 2, 1]
    assert selection.winner == selection.candidates[2].id


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"rank_by": ["correct"]}, "no rule"),
        ({"requires": [PASS]}, "'require'"),
        ({"require": [{"metric": "correct", "not_wors": 0.1}]}, "'not_worse'"),
        ({"require": [{"metric": "corect", "at_least": 0}]}, "'correct'"),
        ({"require": [PASS], "rank_by": ["cost_per_100"]}, "'cost_per_1000'"),
        ({"require": [{"metric": "correct"}]}, "tests nothing"),
        ({"require": [PASS | {"better": "noise"}]}, "several tests"),
        ({"require": [PASS | {"slices": "part=b"}]}, "'part=a'"),
        ({"require": [PASS | {"max_noise": 1}]}, "goes with"),
        ({"require": [{"metric": "correct", "not_worse": 2}]}, "0.02"),
        ({"require": PASS}, "two brackets"),
    ],
)
def test_a_faulty_gate(rules, words):
    with pytest.raises(InvalidInput, match=words):
        gate(rules, run([1], slices="a"), run([0], slices="a"))


def test_measured_and_asserted_runs_do_not_mix():
    with pytest.raises(NotComparable, match=r"host-asserted.*measured"):
        gate({"require": [PASS]}, run([1]), run([1], provenance="measured"))


def test_candidates_like_the_baseline_are_rarely_picked():
    assert sum(picks_one_of_five_alike(Suite(100), 3, seed)[0] for seed in range(20)) <= 1


def test_terminal_bench_systems(corpus):
    systems = load_json(corpus / "repeats/expected.json")["terminal-bench"]["systems"]
    names = ["cursor-cli-sonnet-4", "droid-sonnet-4", "droid-opus-4.1"]
    paths = [corpus / f"repeats/terminal-bench/{name}.csv" for name in names]
    rules = {"require": [{"metric": "reward", "better": "noise"}]}
    upward = gate(rules, *paths).candidates
    assert [candidate.rank for candidate in upward] == [2, 1]
    assert [candidate.figures["reward"] for candidate in upward] == [
        systems[name]["mean_of_published"] for name in names[1:]
    ]
    assert gate(rules, *reversed(paths)).winner is None


@pytest.mark.parametrize(
    "escape",
    [
        lambda cases: cases[:980],
        lambda cases: cases[:999],
        lambda cases: cases[:980] + [case | {"slices": {"part": "WEAK"}} for case in cases[980:]],
    ],
)
@pytest.mark.parametrize("slices", ["all", "part"])
def test_a_candidate_cannot_escape_a_slice(escape, slices):
    parts = ["big"] * 980 + ["weak"] * 20
    old, new = run([1] * 1000, slices=parts), run([1] * 980 + [0] * 20, slices=parts)
    rules = {"require": [{"metric": "correct", "not_worse": 0.1, "slices": slices}]}
    (found,) = gate(rules, old, new | {"cases": escape(new["cases"])}).candidates
    assert {c.slice: c.result for c in found.rules[-1].checks}["part=weak"] != "holds"


@pytest.mark.parametrize("gap", [ERROR, None])
@pytest.mark.parametrize("more", [{}, {"min_coverage": 0.9}])
def test_a_score_cannot_rise_by_losing_its_wrong_repeats(gap, more):
    def side(wrong):
        return repeats([[wrong if n % 5 == r else 1 for n in range(50)] for r in range(3)])

    selection = gate({"require": [FAIL], **more}, side(0), side(gap))
    assert selection.candidates[0].result == "unknown"
    assert "missing for 10 of 50 cases" in selection.candidates[0].rules[-1].checks[0].detail


def test_one_scored_row_does_not_pass_a_bound():
    new = run([1] * 30)
    new["cases"][0]["scores"]["safe"] = 1
    assert check(run([1] * 30), new, metric="safe", at_least=1).result == "unknown"


def test_a_narrow_spread_does_not_pass_a_margin():
    assert check(run([0.8] * 20), run([0.799] * 20), not_worse=0.02).result == "unknown"


@pytest.mark.parametrize("name", ["correct", "challenger_wins", "baseline_wins", "no--subset"])
@pytest.mark.parametrize(
    ("values", "detail"),
    [
        ([[ERROR] * 20], "the candidate has no {} for any case that the baseline scored"),
        (
            [[1] * 10 + [None] * 10],
            "the candidate has no {} for 10 of the 20 cases that the baseline scored",
        ),
        (
            [[1] * 10],
            "the candidate has no {} for 10 of the 20 cases that the baseline scored "
            "(for a smoke run, add min_coverage)",
        ),
        (
            [[1] * 20, [1] * 5 + [None] * 15],
            "a candidate repeat has {} for only 5 cases, "
            "where each baseline run has it for 20 or more",
        ),
    ],
)
def test_a_gap_keeps_the_name_of_its_score(name, values, detail):
    rules = {"require": [{"metric": name, "at_least": 0}]}
    selection = gate(rules, run([1] * 20, name=name), repeats(values, name=name))
    assert selection.candidates[0].rules[0].checks[0].detail == detail.format(name)


@pytest.mark.parametrize("word", ["plain", "challenger"])
def test_a_name_in_a_warning_does_not_tie_it_to_a_candidate(word):
    def side(digest, **scores):
        steady = {"id": "steady", "input_digest": "0", "scores": {"correct": 1, **scores}}
        edited = {"id": f"{word}-1", "input_digest": digest, "scores": {"correct": 1}}
        return run([], cases=[steady, edited])

    old, new = side("1", **{f"{word}_wins": 0.5}), side("2", **{f"{word}_wins": 50, word: 1})
    assert gate({"require": [PASS]}, old, new).warnings[:3] == [
        f"The baseline is stale: 1 case with an edited input cannot be compared ({word}-1).",
        f"Not compared, since only one side has it: {word}.",
        f"{word}_wins may be a fraction on one side and a percentage on the other.",
    ]


@pytest.mark.parametrize("flawed", [run([1, 0], code={"dirty": True}), repeats([[1, 0]] * 2)])
def test_only_a_warning_about_a_candidate_names_it(flawed):
    assert gate({"require": [PASS]}, run([1, 1]), flawed).warnings[0].startswith("Candidate ")
    assert "the baseline" in gate({"require": [PASS]}, flawed, run([1, 1])).warnings[0].lower()
    assert "Candidate" not in gate({"require": [PASS]}, flawed, run([1, 1])).warnings[0]


def test_slices_that_are_written_alike_stay_apart():
    old, new = run([1] * 60), run([0] * 30 + [1] * 30)
    for side, value in ((old, "b=c"), (new, "relabelled")):
        for case in side["cases"][:30]:
            case["slices"] = {"a": value}
        for case in side["cases"][30:]:
            case["slices"] = {"a=b": "c"}
    found = check(old, new, not_worse="noise", slices="a")
    assert found.result == "unknown"
    assert found.detail.endswith("but the candidate gives these cases another a")

"""The policy file, and the waivers that give a red check a way out."""

import json
import tomllib
from datetime import UTC, datetime

import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

import scopestore
from scopestore import InvalidInput, NotComparable, compare, render
from scopestore.reports.comparison.waivers import suggestion_lines
from tests.builders import ERROR, metric, noisy, repeats, run, table, write


def policy(text):
    write("scopestore.toml", text)


def waive(**keys):
    keys = {"reason": "known"} | keys
    return "[[compare.waive]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())


def named(**values):
    rows = [{"id": f"ok/{n}", "correct": 1} for n in range(10)]
    for name, value in values.items():
        rows.append(
            {
                "id": f"net/{name}",
                **({"error": "timeout"} if value == ERROR else {"correct": value}),
            }
        )
    return rows


def test_a_waiver_covers_regressed_errored_and_missing_cases():
    sides = named(a=1, b=1, c=1), named(a=0, b=ERROR)
    assert compare(*sides, deterministic=True).blocking
    policy(waive(cases=["net/*"], reason="flaky proxy"))
    result = compare(*sides, deterministic=True)
    assert (result.verdict, result.passed, result.cases.regressed) == ("tie", True, [])
    (waived,) = result.waived
    assert (waived.regressed, waived.errored, waived.missing) == (["net/a"], ["net/b"], ["net/c"])
    assert (metric(result).challenger, metric(result).waived) == (pytest.approx(10 / 11), True)
    for format in ("text", "markdown", "html", "junit"):
        assert "flaky proxy" in render(result, format)
    assert "<failure" not in render(result, "junit")


def test_a_waiver_covers_nothing_else():
    policy(waive(cases=["net/a"]))
    result = compare(named(a=1, b=1), named(a=0, b=0), deterministic=True)
    assert (result.blocking, result.cases.regressed) == (True, ["net/b"])


def test_only_a_star_is_special_in_a_pattern():
    policy(waive(cases=["t[ab]*", "u?"]))
    old, new = ([{"id": id, "correct": n} for id in ("t[ab]1", "ta", "ux")] for n in (1, 0))
    assert compare(old, new, deterministic=True).cases.regressed == ["ta", "ux"]


def test_waiving_every_case_is_refused():
    policy(waive(cases=["*"]))
    with pytest.raises(NotComparable, match="cover every case"):
        compare(run([1, 1]), run([0, 0]))


@pytest.mark.parametrize(("max_loss", "passes"), [(0.2, True), (0.19, False)])
def test_a_waiver_of_a_score_holds_up_to_its_loss(max_loss, passes):
    policy(waive(score="correct", max_loss=max_loss))
    result = compare(run([1] * 100), run([0] * 20 + [1] * 80))
    assert result.passed == passes
    assert any("does not hold" in warning for warning in result.warnings) != passes


def test_gains_do_not_shrink_the_loss_that_a_waiver_must_cover():
    policy(waive(score="correct", max_loss=0.02))
    old, new = [1] * 30 + [0] * 30 + [1] * 40, [0] * 30 + [1] * 30 + [1] * 40
    assert compare(run(old), run(new), deterministic=True).blocking
    assert compare(repeats(noisy(old)), repeats(noisy(new))).blocking
    slices = ["de"] * 30 + ["en"] * 70
    assert compare(run(old, slices=slices), run(new, slices=slices)).blocking


def test_a_waiver_of_a_slice_leaves_the_rest_judged():
    policy(waive(slice="part=de", max_loss=0.5))
    slices = ["de"] * 40 + ["en"] * 60
    old, german = run([1] * 100, slices=slices), [0] * 20 + [1] * 20
    assert compare(old, run(german + [1] * 60, slices=slices)).passed
    assert compare(old, run(german + [0] * 15 + [1] * 45, slices=slices)).blocking


def test_an_expired_waiver_no_longer_holds_and_its_comparison_can_be_recomputed(store):
    policy(waive(cases=["net/a"]) + "until = 2027-03-01")
    scopestore.import_results(named(a=1), store=store, baseline="main")
    with time_machine.travel(datetime(2027, 3, 1, 23, tzinfo=UTC)):
        assert compare("main", named(a=0), store=store, deterministic=True).passed
    with time_machine.travel(datetime(2027, 3, 2, 1, tzinfo=UTC)):
        result = compare("main", named(a=0), store=store, deterministic=True)
        audit = scopestore.audit(store=store, recompute=True)
    assert result.blocking
    assert "ended on 2027-03-01" in render(result)
    assert (audit.ok, audit.recomputed) == (True, 2)


def test_a_waiver_that_matches_nothing_is_reported():
    policy(waive(cases=["gone/*"]) + waive(score="f1", max_loss=1) + waive(slice="a=b", max_loss=1))
    warnings = compare(run([1]), run([1])).warnings
    assert [warning.split()[3] for warning in warnings] == ["'gone/*'", "f1", "a=b"]


def test_audit_lists_a_waived_promotion_and_does_not_fault_it(store, run_cli):
    scopestore.import_results(named(a=1), store=store, baseline="main")
    assert compare("main", named(a=0), store=store, deterministic=True, promote=True).blocking
    policy(waive(cases=["net/a"], reason="flaky proxy"))
    result = compare("main", named(a=0), store=store, deterministic=True, promote=True)
    assert store.resolve("main") == result.linked("challenger")[0]
    printed = run_cli("audit", "--recompute").stdout
    assert "No finding" in printed
    assert "net/a: flaky proxy" in printed


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[[compare.waive]]\ncases = ["a"]', "reason"),
        (waive(cases=["a"], reason=" "), "must say why"),
        (waive(), "of cases or of a loss"),
        (waive(cases=["a"], score="correct", max_loss=1), "not of both"),
        (waive(score="correct"), "max_loss"),
        (waive(slice="de", max_loss=1), "has no value"),
        (waive(cases=["a"], until="next week"), "is not a date"),
        ("[compare]\nmax_regresed = 1", "max_regressed"),
        ('[compare]\ncolumns = {a = "scor"}', "'score'"),
    ],
)
def test_a_slip_in_the_policy_is_one_clear_error(text, problem):
    policy(text)
    with pytest.raises(InvalidInput, match=problem) as error:
        compare(run([1]), run([1]))
    assert "scopestore.toml" in error.value.where


def test_the_policy_stands_in_for_the_command_line(run_cli):
    old = write("old.csv", "ticket,edits,f1\n1,3,0.5\n2,4,0.5\n")
    new = write("new.csv", "ticket,edits,f1\n1,3,0.495\n2,5,0.5\n")
    flags = "--column ticket=id --better edits=lower --primary edits --tolerance f1=0.01"
    by_flags = run_cli("compare", old, new, *flags.split(), "--deterministic", "--format=json")
    policy(
        '[compare]\ncolumns = {ticket = "id"}\nbetter = {edits = "lower"}\nprimary = "edits"\n'
        'tolerance = {f1 = 0.01}\ndeterministic = true\nfail_on = "regression"'
    )
    by_policy = run_cli("compare", old, new, "--format=json", exit=11)
    for key in ("verdict", "settings", "metrics", "cases"):
        assert json.loads(by_policy.stdout)[key] == json.loads(by_flags.stdout)[key]
    run_cli("compare", old, new, "--better", "edits=higher")


def test_a_baseline_has_a_policy_of_its_own(store):
    policy("[compare]\ndeterministic = true\n[compare.baselines.lax]\nmax_regressed = 1")
    for name, last in (("lax", 1), ("strict", 0)):
        scopestore.import_results(table("a.csv", [1] * 9 + [last]), store=store, baseline=name)
    one, two = table("one.csv", [0] + [1] * 9), table("two.csv", [0, 0] + [1] * 8)
    assert compare("lax", one, store=store).passed
    assert compare(store.resolve("lax"), one, store=store).passed
    assert compare("lax", two, store=store).blocking
    assert compare("strict", one, store=store).blocking


def test_max_regressed_binds_noisy_runs_too():
    policy("[compare]\nmax_regressed = 1")
    assert compare(run([1] * 50), run([0] + [1] * 49)).passed
    assert compare(run([1] * 50), run([0, 0] + [1] * 48)).blocking


@pytest.mark.parametrize(
    ("limit", "lost", "passes"), [(0.2, 4, True), (0.2, 5, False), (3, 3, True), (0, 1, False)]
)
def test_max_missing_is_a_share_or_a_number(limit, lost, passes):
    policy(f"[compare]\nmax_missing = {limit}")
    assert compare(run([1] * 20), run([1] * (20 - lost))).passed == passes
    assert compare(run([1] * 20), run([1] * (20 - lost) + [None] * lost)).passed == passes


@pytest.mark.parametrize("file", ["scopestore.toml", "pyproject.toml"])
def test_the_waiver_that_a_red_report_prints_can_be_pasted(file, run_cli):
    write(file, start := "[tool.scopestore]\n" if file == "pyproject.toml" else "")
    rows = '"say ""hi"" [1]\x1b\u202e",{}\nb,1\n'
    sides = [write(f"{n}.csv", "id,correct\n" + rows.format(n)) for n in (1, 0)]
    command = ["compare", *sides, "--deterministic", "--fail-on-regression"]
    _, _, suggested = run_cli(*command, exit=11).stdout.partition(f"To accept this, add to {file}:")
    assert suggested.strip() in run_cli(*command, "--format=markdown", exit=11).stdout
    write(file, start + suggested)
    assert "Waived" in run_cli(*command).stdout


values = st.sampled_from([1, 1, 1, 0, 0.5, None, ERROR])


@settings(max_examples=60)
@given(st.lists(values, min_size=3, max_size=30), st.booleans())
def test_a_suggested_waiver_always_lets_the_comparison_pass(new, deterministic):
    sides = run([1] * 20), run([1, *new])
    policy("")
    result = compare(*sides, deterministic=deterministic)
    assert bool(result.context.suggested_waivers) == (not result.passed)
    policy(text := "\n".join(suggestion_lines(result)))
    assert bool(tomllib.loads(text)) == (not result.passed)
    assert compare(*sides, deterministic=deterministic).passed


def test_taking_the_losers_out_makes_no_gain():
    policy("[compare]\ndeterministic = true\nmax_regressed = 10")
    old, new = [1] * 70 + [0] * 30, [0] * 10 + [1] * 62 + [0] * 28
    result = compare(run(old), run(new))
    assert (result.verdict, result.passed) == ("tie", True)
    assert not any("rose" in reason for reason in result.reasons)


def test_points_are_not_taken_for_a_share():
    policy(waive(score="correct", max_loss=2))
    result = compare(run([1] * 100), run([0] * 42 + [1] * 58))
    assert result.blocking
    assert "write 2 points as 0.02" in result.warnings[0]


def test_a_suggested_waiver_of_a_loss_names_its_cases_and_ends():
    sides = run([1] * 100), run([0] * 21 + [1] * 79)
    with time_machine.travel(datetime(2027, 3, 1, tzinfo=UTC)):
        policy(text := "\n".join(suggestion_lines(compare(*sides))))
        assert len(compare(*sides).waived[0].regressed) == 21
    assert "max_loss = 0.28" in text  # The loss of 0.21, and room for noise.
    assert "until = 2027-03-15" in text


def test_a_policy_for_a_name_that_is_not_there_is_reported(store):
    policy('[compare.baselines.mian]\nfail_on = "regression"')
    scopestore.import_results(run([1]), store=store, baseline="main")
    assert "'mian' that is not here" in render(compare("main", run([1]), store=store))

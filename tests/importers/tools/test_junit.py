"""How test runners write subtests, retries, namesakes and failures outside any test."""

import pytest

import scopestore
from tests.builders import write

FAIL, SKIP = "<failure/>", "<skipped/>"
GATE = "--fail-on-regression"


def suite(*tests, name="C", extra=""):
    cases = "".join(f"<testcase classname='C' name='{n}'>{body}</testcase>" for n, body in tests)
    return f'<testsuite name="{name}" {extra}>{cases}</testsuite>'


def read(store, text):
    return store.get(scopestore.import_results(write("report.xml", text), store=store))


def passes(run):
    return {case.id: (case.scores or {}).get("pass") for case in run.cases}


def with_subtests(name, body):
    tests = [*((f"t{n}", "") for n in range(20)), ("many", body)]
    totals = f'tests="30" skipped="{body.count(SKIP)}" failures="{body.count(FAIL)}"'
    return write(name, suite(*tests, name="pytest", extra=totals))


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (SKIP, SKIP, 0),
        (SKIP, "", 0),
        (SKIP, SKIP + FAIL, 11),
        ("", SKIP + FAIL, 11),
        ("", '<skipped type="pytest.xfail"/>' + FAIL, 11),
    ],
)
def test_a_skipped_subtest_hides_no_failure(run_cli, old, new, status):
    files = with_subtests("old.xml", old), with_subtests("new.xml", new)
    run_cli("compare", *files, GATE, exit=status)


def test_a_skip_among_subtests_is_no_pass():
    result = scopestore.compare(
        with_subtests("old.xml", SKIP + FAIL), with_subtests("new.xml", SKIP)
    )
    assert (result.verdict, result.cases.improved) == ("needs-review", [])


@pytest.mark.parametrize(
    "name",
    ["", "C", "executionError", "[setup failed]", "TestMain", "setUpClass", '"before all" hook'],
)
def test_a_set_up_failure_makes_a_report_partial(store, name):
    assert read(store, suite(("a", ""), (name, FAIL))).partial
    assert not read(store, suite(("a", FAIL), (name, ""))).partial


def test_a_failure_in_one_suite_does_not_cover_for_another(store):
    suites = suite(("a", FAIL)) + suite(name="D", extra='errors="1"')
    assert read(store, f"<testsuites>{suites}</testsuites>").partial


@pytest.mark.parametrize(("last", "passed"), [("", 1), (FAIL, 0)])
def test_the_last_attempt_counts(store, last, passed):
    assert passes(read(store, suite(("a", FAIL), ("a", FAIL), ("a", last)))) == {"C > a": passed}


@pytest.mark.parametrize(
    "report",
    [
        suite(("a", ""), ("a", FAIL)),
        suite(("[1] x", FAIL), ("[1] x", "")),
        f"<testsuites>{suite(('a', FAIL), ('a', ''))}</testsuites>",
    ],
)
def test_namesakes_are_no_retries(store, report):
    assert sorted(passes(read(store, report)).values()) == [0, 1]


def test_a_namesake_that_breaks_still_blocks():
    def report(name, first):
        return write(name, f"<testsuites>{suite(('a', first))}{suite(('a', ''))}</testsuites>")

    assert scopestore.compare(report("old.xml", ""), report("new.xml", FAIL)).blocking


def test_an_empty_report_that_states_an_error_is_not_left_out(run_cli):
    write("out/TEST-C.xml", suite(("a", "")))
    write("out/TEST-D.xml", suite(name="D", extra='tests="0" errors="1"'))
    assert "TEST-D.xml" in run_cli("import", "out", exit=4).stderr


def test_a_failsafe_summary_is_refused_with_advice_that_works(run_cli):
    expected = run_cli("import", write("out/TEST-C.xml", suite(("a", "")))).stdout
    summary = write("out/failsafe-summary.xml", '<failsafe-summary timeout="false"/>')
    assert "Give the folder" in run_cli("import", summary, exit=4).stderr
    assert run_cli("import", "out").stdout == expected
    write(summary, '<failsafe-summary timeout="true"/>')
    assert "FOLDER/TEST-*.xml" in run_cli("import", "out", exit=4).stderr
    assert run_cli("import", "out/TEST-*.xml").stdout == expected

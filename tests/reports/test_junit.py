"""The JUnit report, as another program reads it."""

import pytest
from junitparser import JUnitXml

import scopestore
from tests.builders import run


def totals(result):
    report = JUnitXml.fromstring(scopestore.render(result, "junit").encode())
    cases = [case for suite in report for case in suite]
    assert report.tests == len(cases)
    return report, [case.name for case in cases if not case.is_passed and not case.is_skipped]


@pytest.mark.parametrize(
    ("new", "failures", "errors"),
    [([1] * 20, False, False), ([0] + [1] * 19, True, False), ([1] * 10, False, True)],
)
def test_it_fails_exactly_when_ci_would(new, failures, errors):
    report, _ = totals(scopestore.compare(run([1] * 20), run(new), deterministic=True))
    assert (report.failures > 0, report.errors > 0) == (failures, errors)


def test_a_case_id_stays_text():
    old, new = ([{"id": "<a>&\x1b]]>", "correct": value}] for value in (1, 0))
    _, failed = totals(scopestore.compare(old, new, deterministic=True))
    assert "<a>&\\x1b]]>" in failed

"""Each measure, on values small enough to work out by hand."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from scopestore import compare, render
from tests.builders import ERROR, repeats, write, write_json

TASKS = Path(__file__).parents[2] / "docs/examples/tasks.csv"
TABLE = """id,trial,language,outcome,correct,latency_ms,cost
a,1,de,answered,1,100,0.001
b,1,de,answered,0,200,0.002
c,1,en,abstained,,300,0.003
d,1,en,failed,,9000,0.006
a,2,de,answered,1,400,0.002
b,2,de,answered,1,500,0.002
c,2,en,answered,1,600,0.002
d,2,en,answered,0,700,0.002
"""


@pytest.fixture
def shown(run_cli):
    def show(path, part=None):
        report = json.loads(run_cli("show", path, "--format", "json").stdout)
        within = next(s for s in report["slices"] if s["value"] == part) if part else report
        return {figure["name"]: figure for figure in within["measures"]}

    return show


@pytest.mark.parametrize(
    ("name", "by_run", "pooled"),
    [
        ("correct", [1 / 2, 3 / 4], 4 / 6),
        ("answered_rate", [2 / 4, 1], 6 / 8),
        ("abstained_rate", [1 / 4, 0], 1 / 8),
        ("failure_rate", [1 / 4, 0], 1 / 8),
        ("scored_rate", [2 / 4, 1], 6 / 8),
        ("latency_p50", [200, 500], 400),
        ("latency_p95", [300, 700], 700),
        ("cost_per_1000", [3, 2], 2.5),
    ],
)
def test_a_measure_by_run_and_over_the_set(shown, name, by_run, pooled):
    figure = shown(write("r.csv", TABLE))[name]
    assert figure["by_run"] == pytest.approx(by_run)
    assert [figure[key] for key in ("pooled", "mean", "sd", "minimum", "maximum")] == pytest.approx(
        [pooled, sum(by_run) / 2, abs(by_run[0] - by_run[1]) / math.sqrt(2), *sorted(by_run)]
    )


def test_a_slice_has_every_measure(shown):
    english = shown(write("r.csv", TABLE), "en")
    assert english["correct"]["by_run"] == [None, 0.5]
    assert english["latency_p50"]["pooled"] == 600
    assert english["cost_per_1000"]["pooled"] == 3.25


def test_one_unknown_makes_a_figure_unknown(shown, run_cli):
    path = write("r.csv", TABLE.replace("700,0.002", ","))
    cost, latency = (shown(path)[name] for name in ("cost_per_1000", "latency_p95"))
    assert (cost["pooled"], cost["mean"], cost["by_run"]) == (None, None, [3, None])
    assert (cost["over_known"], cost["known"]) == (pytest.approx(18 / 7), 7)
    assert (latency["pooled"], latency["over_known"], latency["known"]) == (None, 600, 6)
    assert "over the 7 of 8 results" in run_cli("show", path).stdout


def test_intervals_resample_cases_and_not_rows(shown):
    values = np.random.default_rng(0).random(200)
    once = shown(write_json("1.json", repeats([values.tolist()])))["correct"]["interval"]
    often = shown(write_json("9.json", repeats([values.tolist()] * 9)))["correct"]["interval"]
    expected = stats.bootstrap([values], np.mean, method="percentile", random_state=1)
    assert often == pytest.approx(once)
    assert once == pytest.approx(list(expected.confidence_interval), abs=0.005)


def test_tasks_count_failed_attempts_and_keep_their_marks(shown):
    figures = shown(TASKS)
    assert figures["success_rate"]["pooled"] == pytest.approx(2 / 3)
    assert figures["tokens_per_correct"]["pooled"] == (12_800 + 32_200 + 9_600) / 2
    assert figures["cost_per_correct"]["pooled"] == pytest.approx(0.22 / 2)
    assert figures["calls"]["pooled"] == 26 / 4
    assert {name for name, figure in figures.items() if figure["estimated"]} == {
        "tokens_per_correct",
        "cost_per_correct",
        "tokens_per_case",
        "cost_per_1000",
    }
    for form in ("text", "markdown"):
        report = render(compare(TASKS, TASKS), form, width=110)
        assert "~tokens_per_correct" in report
        assert "host-asserted" not in report


@pytest.mark.parametrize(
    ("columns", "code", "cases"),
    [
        ([[1, 0.5, ERROR], [1, 0.5 + 1e-12, ERROR]], 0, []),
        ([[1, 0, 1], [1, 1, 1]], 13, ["c001"]),
        ([[1, 1, ERROR], [None, 1, 1]], 13, ["c000", "c002"]),
    ],
)
def test_reproducible(run_cli, columns, code, cases):
    path = write_json("r.json", repeats(columns))
    report = run_cli("show", path, "--reproducible", "--format", "json", exit=code).stdout
    assert [case["id"] for case in json.loads(report)["disagreements"]] == cases


def test_one_repeat_is_not_shown_to_be_reproducible(run_cli):
    run_cli("show", write_json("r.json", repeats([[1]])), "--reproducible", exit=12)

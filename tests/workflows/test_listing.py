"""`list` by figure, branch and commit, and its Python twin."""

import csv
import json
from datetime import date

import pytest

import scopestore
from scopestore import InvalidInput, NotFound, list_records
from tests.builders import ERROR, repeats, run, table


def timed(values, latency, model, **fields):
    results = run(values, config={"model": model, "fast": latency < 50}, **fields)
    for case in results["cases"]:
        case["latency_ms"] = latency
    return results


@pytest.fixture
def nights(store):
    """Stored in another order than they ran in, and never promoted."""
    store.put(timed([1, 1, 1, 0], 90, "b", recorded_at="2026-03-02T02:00:00Z"))
    store.put(timed([1, 0, 0, 0], 30, "a", recorded_at="2026-03-01T02:00:00Z"))
    store.put(timed([1, 1, 0, 0], 10, "d", recorded_at="2026-03-04T02:00:00Z"))
    store.put(run([ERROR] * 4, config={"model": "c"}, recorded_at="2026-03-03T02:00:00Z"))
    store.put({"note": "no run"})


def models(store, **filters):
    return "".join(row["config.model"] for row in list_records(store=store, **filters).rows)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"schema": "run"}, "cdab"),
        ({"schema": ["run"], "reverse": True, "limit": 3}, "bad"),
        ({"sort": "correct"}, "bdac"),
        ({"sort": "correct", "reverse": True}, "adbc"),
        ({"sort": "latency_p95", "limit": 2}, "da"),
        ({"figure": "correct>=50%"}, "db"),
        ({"figure": ["correct > 0.25", "latency_p95<90"]}, "d"),
        ({"figure": "correct!=0.5"}, "ab"),
        ({"figure": "cost_per_1000<1"}, ""),
        ({"where": {"config.fast": True}}, "da"),
        ({"where": {"config.model": "z"}}, ""),
        ({"where": {"code.branch": "trunk"}}, ""),
        ({"where": {"config.fast": True}, "until": "2020-01-01"}, ""),
        ({"schema": "run", "since": date(2020, 1, 1)}, "cdab"),
    ],
)
def test_filters_and_order(store, nights, filters, expected):
    assert models(store, **filters) == expected


def test_a_list_has_configuration_and_figures(run_cli, store, nights):
    found = list_records(store=store)
    note, _, best = found.rows[:3]
    assert (note["type"], note["correct"]) == ("document", None)
    assert (best["cases"], best["correct"], best["latency_p95"]) == (4, 0.5, 10)
    assert found.to_json()[2]["recorded_at"] == "2026-03-04T02:00:00+00:00"
    assert found.to_pandas().recorded_at[2].day == found.to_polars()["recorded_at"][2].day == 4
    lines = run_cli("list", "--format=jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == found.to_json()
    rows = csv.DictReader(run_cli("list", "--format=csv", "--sort=correct").stdout.splitlines())
    assert [row["correct"] for row in rows] == ["0.75", "0.5", "0.25", ""]


def test_a_trend_follows_the_time_that_runs_were_recorded(run_cli, store, nights):
    trend = list_records(store=store, metric="correct").rows
    assert [(row["config.model"], row["correct"], row["change"]) for row in trend] == [
        ("d", 0.5, -0.25),
        ("c", None, None),
        ("b", 0.75, 0.5),
        ("a", 0.25, None),
    ]
    fast = ("list", "--metric=correct", "--where=config.fast=true", "--limit=1")
    (point,) = json.loads(run_cli(*fast, "--format=json").stdout)
    assert (point["value"], point["change"]) == (0.5, 0.25)
    shown = run_cli(*fast)
    assert shown.stdout.splitlines()[1].split()[3:5] == ["50.0%", "+25.0"]
    assert "There are more" in shown.stderr


def test_a_sorted_list_shows_its_figures(run_cli, nights):
    lines = run_cli("list", "--sort=latency_p95", "--figure=correct>0").stdout.splitlines()
    assert lines[0].split() == ["recorded", "latency_p95", "correct"]
    assert lines[1].split()[3:5] == ["10.0", "50.0%"]


def test_branch_and_commit_come_from_the_run_or_else_its_receipts(run_cli, store, git):
    def ids(**filters):
        return {row["id"] for row in list_records(store=store, **filters).rows}

    git("commit", "--allow-empty", "-m", "first")
    first = git("rev-parse", "HEAD")
    both = scopestore.import_results(table("a.csv", [1, 0]), store=store)
    own = run([1], code={"commit": "abc1234", "branch": "release"})
    own = scopestore.import_results(own, store=store)
    git("switch", "-c", "topic")
    git("commit", "--allow-empty", "-m", "second")
    scopestore.import_results("a.csv", store=store)
    repeated = scopestore.import_results(repeats([[1], [0]]), store=store)
    assert ids(branch="trunk") == ids(commit=first[:8].upper()) == {both}
    assert ids(branch="topic") == {both, repeated}
    assert ids(branch="topic", schema="run") == {both, *store.get(repeated).linked("run")}
    assert ids(branch="release") == ids(commit="abc1234" + "0" * 33) == {own}
    assert run_cli("list", "--branch=release").stdout.split()[0] == own[7:17]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--where config.modle=a", 3, "Did you mean 'config.model'?"),
        ("--where model=a", 3, "Did you mean 'config.model'?"),
        ("--where code.brnch=a", 3, "Did you mean 'code.branch'?"),
        ("--where nte=a", 3, "Did you mean 'note'?"),
        ("--schema run --where verdict=tie", 3, "no record has a field 'verdict'"),
        ("--where zzz=a", 3, "Write a path such as"),
        ("--sort corect", 3, "Did you mean 'correct'?"),
        ("--metric corect --until 2020-01-01", 3, "Did you mean 'correct'?"),
        ("--figure latency_p59<3", 3, "Did you mean 'latency_p"),
        ("--figure correct", 2, "needs the quotes"),
        ("--figure correct>nan", 2, "not a bound"),
        ("--metric correct --sort correct", 2, "Leave out --sort"),
        ("--branch=", 2, "--branch is empty"),
    ],
)
def test_a_slip_is_an_error_and_not_an_empty_list(run_cli, nights, arguments, code, words):
    result = run_cli("list", *arguments.split(), exit=code)
    assert words in result.stderr
    assert not result.stdout


def test_slips_in_python(store, nights):
    with pytest.raises(NotFound, match="Did you mean"):
        list_records(store=store, where={"confg.model": "a"})
    for wrong in ({"where": "config.model=a"}, {"since": "yesterday"}, {"limit": -1}):
        with pytest.raises(InvalidInput):
            list_records(store=store, **wrong)


def test_an_empty_store_has_no_spelling_to_go_by(store):
    assert list_records(store=store, where={"config.model": "a"}, sort="correct").rows == []


def test_a_night_that_repeats_an_earlier_one_is_in_the_trend(store, git):
    for night, values in enumerate([[1, 1], [1, 0], [1, 1], [1, 1]]):
        git("commit", "--allow-empty", "-m", f"night {night}")
        for _ in range(2):
            scopestore.import_results(table("night.csv", values), store=store)
    trend = list_records(store=store, metric="correct").rows
    assert [row["change"] for row in trend] == [0, 0.5, -0.5, None]
    assert [row["commit"] for row in trend] == git("log", "--format=%H").split()

    git("switch", "-c", "idea")
    scopestore.import_results("night.csv", store=store)
    assert len(list_records(store=store, metric="correct", branch="idea")) == 1

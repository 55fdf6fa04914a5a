"""Rankings: against exact tests on real systems, against `compare`, and on awkward input."""

import json
from itertools import combinations

import numpy as np
import pandas
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import scopestore
from scopestore import InvalidInput, NotComparable, Options
from scopestore.comparison.ranking import rank_systems
from scopestore.records.comparison import Settings
from tests.builders import write
from tests.support.simulation import Suite, evidence, separates_six_alike


def rows(passes, cases=100, **columns):
    return [{"id": f"c{n:03}", "correct": n < passes} | columns for n in range(cases)]


def ranks(ranking):
    return {system.name: system.rank for system in ranking.systems}


def test_swebench_ranks_follow_its_exact_tests(corpus, run_cli):
    paths = sorted((corpus / "swebench/with-cost").glob("*.csv"))
    tables = {path.stem: pandas.read_csv(path, index_col="instance_id") for path in paths}
    p_values = {}
    for first, second in combinations(tables, 2):
        change = tables[first].resolved - tables[second].resolved
        pair = (first, second) if change.sum() > 0 else (second, first)
        p_values[pair] = stats.binomtest(int((change > 0).sum()), int((change != 0).sum())).pvalue
    wins = {pair for pair, p in p_values.items() if p < 0.05 / 6}
    assert set(p_values) - wins == {("gpt-5.1", "gpt-5")}

    systems = json.loads(run_cli("rank", *paths, "--format", "json").stdout)["systems"]
    assert {(one["name"], other) for one in systems for other in one["beats"]} == wins
    assert [(one["name"], one["value"], one["rank"], one["dominated_by"]) for one in systems] == [
        ("gpt-5.1", 0.66, [1, 2], []),
        ("gpt-5", 0.65, [1, 2], []),
        ("gpt-5-mini", 0.598, [3, 3], []),
        ("gpt-5-nano", 0.348, [4, 4], ["gpt-5-mini"]),
    ]
    for one in systems:
        table = tables[one["name"]]
        wilson = stats.binomtest(table.resolved.sum(), 500).proportion_ci(method="wilson")
        assert one["interval"] == pytest.approx(wilson)
        assert one["cost"] == pytest.approx(table.cost.mean())


def test_what_compare_calls_a_tie_is_never_first_and_second():
    verdicts = set()
    for lead in range(1, 12):
        sides = {"old": rows(50), "new": rows(50 + lead)}
        verdict = scopestore.compare(*sides.values()).verdict
        assert (ranks(scopestore.rank(sides))["new"] == (1, 2)) is (verdict == "tie")
        verdicts.add(verdict)
    assert verdicts == {"tie", "new-better"}


def test_alike_systems_are_seldom_separated():
    assert sum(separates_six_alike(Suite(100), 1, seed) for seed in range(60)) <= 5


def test_shifting_runs_seldom_separate_alike_systems():
    assert sum(separates_six_alike(Suite(100, shift=0.25), 3, seed) for seed in range(60)) <= 5


def test_one_dead_run_does_not_blur_the_other_systems():
    _, runs = Suite(200).draw(np.random.default_rng(0), 1, 18)
    scores = dict(zip("abcdef", np.hsplit(runs, 6), strict=True))
    scores["a"][:80] = 1
    scores["f"][:, 0] = 0
    systems = {name: evidence(own) for name, own in scores.items()}
    best = rank_systems(systems, None, Settings()).systems[0]
    assert (best.name, set(best.beats) - {"f"}) == ("a", set("bcde"))


def test_one_table_of_several_systems(run_cli):
    table = [row for model, passes in (("s", 40), ("l", 80)) for row in rows(passes, model=model)]
    pandas.DataFrame(table).to_csv("all.csv", index=False)
    assert ranks(scopestore.rank(table)) == {"l": (1, 1), "s": (2, 2)}
    assert run_cli("rank", "all.csv").output.startswith("l is best on correct")


def test_refs_and_files_of_one_name(store):
    scopestore.import_results(rows(90), store=store, baseline="main")
    for folder, passes in (("a", 30), ("b", 60)):
        write(f"{folder}/results.json", json.dumps(rows(passes)))
    ranking = scopestore.rank("a/results.json", "main", "b/results.json", store=store)
    assert list(ranks(ranking)) == ["main", "b/results.json", "a/results.json"]
    assert ranking.systems[0].id == store.resolve("main")
    assert len(scopestore.rank("main", "main", store=store).leaders) == 2


def test_only_shared_cases_count():
    ranking = scopestore.rank({"all": rows(60), "easy": rows(50, cases=50)})
    assert [(one.value, one.rank) for one in ranking.systems] == [(1, (1, 2))] * 2
    assert "leaves out 50 of 100 cases: easy lacks 50" in ranking.warnings[0]


def test_deterministic_systems_are_parted_by_any_difference():
    ranking = scopestore.rank({"a": rows(50), "b": rows(51), "c": rows(51)}, deterministic=True)
    assert ranks(ranking) == {"b": (1, 2), "c": (1, 2), "a": (3, 3)}


def test_lower_is_better():
    sides = {name: rows(passes) for name, passes in (("many", 80), ("few", 20))}
    ranking = scopestore.rank(sides, options=Options(better={"correct": "lower"}))
    assert ranks(ranking) == {"few": (1, 1), "many": (2, 2)}
    assert ranking.systems[0].name == "few"


def test_by_a_figure_of_predictions():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=300)
    sides = {
        str(rate): pandas.DataFrame(
            {"y_true": labels, "y_pred": np.where(random.random(300) < rate, labels, 0)}
        )
        for rate in (0.5, 0.9)
    }
    for one in scopestore.rank(sides, by="weighted_f1").systems:
        expected = f1_score(labels, sides[one.name].y_pred, average="weighted")
        assert (one.value, one.rank) == (
            pytest.approx(expected),
            (1, 1) if one.name == "0.9" else (2, 2),
        )


def test_a_lead_within_noise_dominates_nothing():
    sides = {"cheap": rows(52, cost=1), "dear": rows(50, cost=2), "poor": rows(10, cost=1.5)}
    found = {one.name: one.dominated_by for one in scopestore.rank(sides).systems}
    assert found == {"cheap": [], "dear": [], "poor": ["cheap"]}


@pytest.mark.parametrize(
    ("sides", "by", "error", "said"),
    [
        ([rows(1)], None, InvalidInput, "from 2 to 200"),
        ([rows(1), rows(2)], "corect", InvalidInput, "Did you mean 'correct'"),
        ([rows(1), [{"id": "x", "correct": 1}]], None, NotComparable, "no case in common"),
        ([rows(1), [{"id": "c000", "reward": 1}]], None, NotComparable, "no such score"),
    ],
)
def test_what_cannot_be_ranked(sides, by, error, said):
    with pytest.raises(error, match=said):
        scopestore.rank(*sides, by=by)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_names_stay_text(form):
    name = "<img src=x>|\x1b[31m"
    report = scopestore.render(scopestore.rank({name: rows(90), "b": rows(10)}), form)
    assert "\x1b" not in report
    assert {"text": "<img src=x>", "markdown": "`<img src=x>\\|", "html": "&lt;img"}[form] in report
    assert form != "html" or "<img" not in report


@pytest.mark.parametrize(("runner_up", "is_close"), [(78, True), (60, False)])
def test_a_gate_says_when_its_winner_may_not_be_best(runner_up, is_close):
    rules = {"require": [{"metric": "correct", "at_least": 0.5}]}
    selection = scopestore.gate(rules, rows(50), rows(runner_up), rows(80))
    assert any("not told apart" in warning for warning in selection.warnings) is is_close


def test_a_ranking_in_a_notebook_and_as_a_frame():
    ranking = scopestore.rank({"<b>": rows(90), "b": rows(10)})
    assert "&lt;b&gt; is best" in ranking._repr_html_()
    assert "<b>" not in ranking._repr_html_()
    assert repr(ranking) == "<Ranking of 2 systems by correct: <b>, b>"
    frame = ranking.table().to_pandas()
    assert frame[["name", "value", "worst_rank"]].values.tolist() == [
        ["<b>", 0.9, 1],
        ["b", 0.1, 2],
    ]
    assert scopestore.render(ranking.table()).splitlines()[1].split()[:4] == [
        "<b>",
        "1",
        "1",
        "0.9",
    ]

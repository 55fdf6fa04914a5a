"""One table that says which side won each case."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest
from scipy.stats import binomtest

import scopestore
from scopestore import Options
from scopestore.errors import InvalidInput, NotComparable, WrongUsage
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession


def votes(a, b, ties=0, words=("A", "B", "tie")):
    cells = [words[0]] * a + [words[1]] * b + [words[2]] * ties
    return [{"id": f"c{n}", "winner": cell} for n, cell in enumerate(cells)]


def table(rows, name="votes.csv"):
    lines = [rows[0], *(row.values() for row in rows)]
    Path(name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines), "utf-8")
    return name


def tally(result):
    return len(result.cases.regressed), len(result.cases.improved), result.metrics[0].cases


def advice(result):
    """Return the options at the end of an error, as words."""
    text = " ".join(result.output.split())
    return shlex.split(text[text.index("--column") :].rstrip("."))


def test_the_real_file(corpus):
    result = scopestore.compare(corpus / "predictions/pairwise.csv")
    assert (result.verdict, tally(result)) == ("old-better", (87, 3, 96))
    assert result.metrics[0].challenger == 0.0625
    assert "baseline A, B won 3 cases, lost 87 and tied 6: a win rate of 6.3%" in result.reasons[0]


@pytest.mark.parametrize(
    ("a", "b", "ties", "verdict"),
    [
        (10, 25, 5, "new-better"),
        (25, 10, 0, "old-better"),
        (13, 7, 3, "tie"),  # 30 points apart, which is no large loss here.
        (4, 0, 0, "tie"),  # Nor is this a dead run.
        (6, 0, 0, "needs-review"),
        (7, 0, 50, "old-better"),
        (480, 560, 9, "new-better"),
    ],
)
def test_the_sign_test(a, b, ties, verdict):
    result = scopestore.compare(votes(a, b, ties))
    (metric,) = result.metrics
    assert result.verdict == verdict
    assert metric.p == pytest.approx(binomtest(b, a + b).pvalue)
    assert metric.challenger == pytest.approx((b + ties / 2) / (a + b + ties))
    assert metric.interval[0] < metric.interval[1]
    assert "repeats" not in " ".join(result.reasons)


@pytest.mark.parametrize(
    "words",
    [
        ("a", "b", "Draw"),
        ("model_a", "model_b", "tie (bothbad)"),
        ("Left", "right", "both"),
        ("1", "2", "neither"),
        (1.0, 2.0, 1.5),
        ("baseline", "challenger", "equal"),
        ("old", "new", "same"),
        ("Response A", "B is better", "Both are bad"),
        ("[[A>>B]]", "[[B>A]]", "[[A=B]]"),
    ],
)
def test_spellings(words):
    rows = [*votes(5, 3, 2, words), {"id": "x", "winner": None}, {"id": "y", "winner": "N/A"}]
    result = scopestore.compare(rows)
    assert tally(result) == (5, 3, 10)
    assert "Left out, with no preference: 2 cases." in result.notes


def arena(by_name):
    rows = []
    for n in range(20):
        shown = ("large", "small") if n % 2 else ("small", "large")
        won = "small" if n < 4 else "large"
        rows.append(
            {"id": n, "model_a": shown[0], "model_b": shown[1]}
            | {"answer_a": f"{shown[0]} says {n}", "answer_b": f"{shown[1]} says {n}"}
            | {"winner": won if by_name else f"model_{'ab'[shown.index(won)]}"}
        )
    return rows


@pytest.mark.parametrize("by_name", [True, False])
def test_swapped_rows_are_put_straight(by_name, run_cli):
    result = scopestore.compare(table(arena(by_name)))
    assert tally(result) == (16, 4, 20)
    assert result.reasons == scopestore.compare(arena(by_name)[::-1]).reasons
    assert "compare FILE#small FILE#large" in result.notes[0]
    assert scopestore.compare("votes.csv#small", "votes.csv#large").verdict == "new-better"
    for case in "01":
        shown = run_cli("compare", "votes.csv", "--case", case).output
        assert shown.index("large says") < shown.index("small says")


def test_names_that_have_columns_are_sides():
    rows = [
        row | {"gpt_output": "x", "t5_output": "y"} for row in votes(2, 3, 1, ("t5", "gpt", "tie"))
    ]
    assert "baseline gpt, t5 won 2 cases, lost 3" in scopestore.compare(rows).reasons[0]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["0", "1", "1"], "may stand for either side"),
        (["1", "2", "3"], "may stand for either side"),
        (["yes", "no"], "may stand for either side"),
        (["1", "1"], "1 may be the first side"),
        (["A", "B", "C"], "line 4, column 'winner': 'C' does not say"),
        (["A", "new"], "in two ways"),
        (["win", "loss"], "does not say which side"),
        (["", "N/A"], "holds no preference"),
    ],
)
def test_unclear_cells_are_refused(cells, cause, run_cli):
    name = table([{"id": f"c{n}", "winner": cell} for n, cell in enumerate(cells)])
    assert cause in run_cli("compare", name, exit=4).output


def test_a_third_system_is_refused():
    rows = [*arena(False), {"id": 99, "model_a": "tiny", "model_b": "large", "winner": "A"}]
    with pytest.raises(InvalidInput, match="name 3 systems"):
        scopestore.compare(rows)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"swapped": "true"}, "were swapped"),
        ({"preferred": "A"}, "several columns"),
        ({"model_a": "m", "model_b": "m"}, "on both sides"),
    ],
)
def test_the_advice_of_a_refusal_works(more, cause, run_cli):
    name = table([row | more for row in votes(2, 9)])
    refused = run_cli("compare", name, exit=4)
    assert cause in refused.output
    assert "B won 9 cases, lost 2" in run_cli("compare", name, *advice(refused)).output


def test_one_file_with_no_preferences(run_cli):
    name = table([{"id": row["id"], "pick": row["winner"]} for row in votes(2, 9)])
    assert "--column NAME=preference" in run_cli("compare", name, exit=2).output
    assert "B won 9" in run_cli("compare", name, "--column", "pick=preference").output
    with pytest.raises(WrongUsage, match="two sides"):
        scopestore.compare(table(votes(2, 9)) + "#A")
    with pytest.raises(WrongUsage, match="FILE#A"):
        scopestore.compare("votes.csv", options=Options(identity={"config.model": "m"}))
    scopestore.compare(
        "votes.csv#A", "votes.csv#B", options=Options(identity={"config.model": "m"})
    )


@pytest.mark.parametrize("own_ids", [False, True])
def test_several_raters_count_once(own_ids):
    rows = [
        {"id": f"{case}-{rater}" if own_ids else case, "question": f"Why {case}?", "rater": rater}
        | {"winner": "A" if rater == "cy" else "B"}
        for case in range(5)
        for rater in ("al", "bo", "cy")
    ]
    result = scopestore.compare(rows)
    assert (result.verdict, tally(result), result.slices) == ("tie", (0, 5, 5), [])
    assert "15 rows judge 5 cases" in result.context.warnings[0]


def test_rows_with_the_same_texts_are_one_case():
    rows = [
        row | {"prompt": f"Why {n // 3}?", "output_a": "x", "output_b": "y"}
        for n, row in enumerate(votes(0, 15))
    ]
    assert tally(scopestore.compare(rows)) == (0, 5, 5)
    assert tally(scopestore.compare(rows, options=Options(columns={"id": "id"}))) == (0, 15, 15)


def test_raters_need_an_id():
    rows = [{"rater": n % 3, "winner": "B"} for n in range(9)]
    with pytest.raises(InvalidInput, match="no column names the cases"):
        scopestore.compare(rows)
    result = scopestore.compare(rows, options=Options(columns={"rater": "detail"}))
    assert tally(result) == (0, 9, 9)


def test_other_columns():
    rows = [
        row
        | {"topic": "xy"[n % 2], "confidence": n / 30, "second_opinion": row["winner"]}
        | {"cost_a": 1, "cost_b": 2, "score_a": 3, "score_b": 4}
        for n, row in enumerate(votes(15, 15))
    ]
    result = scopestore.compare(rows)
    assert [(m.name, m.baseline, m.challenger) for m in result.metrics] == [
        ("win_rate", 0.5, 0.5),
        ("cost", 1, 2),
    ]
    assert (result.verdict, {part.slice for part in result.slices}) == ("tie", {"topic"})


def test_weights_and_clusters():
    rows = [
        row
        | {"doc_id": f"d{n // 10}", "weight": 1 + n // 30, "reference": "r"}
        | {"output_a": "x", "output_b": "y"}
        for n, row in enumerate([*votes(0, 30), {"id": "last", "winner": "A"}])
    ]
    (metric,) = scopestore.compare(table(rows)).metrics
    assert (metric.challenger, metric.change) == (30 / 32, "better")
    result = scopestore.compare(rows, options=Options(columns={"doc_id": "cluster"}))
    assert (result.verdict, result.metrics[0].p) == ("tie", 0.25)


def test_sides_of_two_tables_are_refused():
    one, other = table(votes(5, 5), "one.csv"), table(votes(2, 8), "other.csv")
    plain = table([{"id": f"c{n}", "win_rate": 1} for n in range(10)], "plain.csv")
    for old, new in [(f"{one}#B", f"{other}#B"), (f"{one}#A", f"{other}#B"), (f"{one}#A", plain)]:
        with pytest.raises(NotComparable, match="own opponent"):
            scopestore.compare(old, new)
    with pytest.raises(NotComparable, match="not repeats"):
        scopestore.compare([one, other])


@pytest.mark.parametrize(
    "row",
    [
        {"choice": "A", "correct": 1},
        {"choice": "A", "points": 3},
        {"winner": "A", "points": 3},
        {"winner": "A", "output_a": "x", "output_b": "y", "correct": 1},
        {"label": "A", "prediction": "B", "output_a": "x", "output_b": "y"},
        {"preference": 1},
        {"preference": 2, "output_1": "x", "output_2": "y"},
    ],
)
def test_a_table_with_a_score_of_its_own_is_one_run(row):
    run = scopestore.Run.from_rows([{"id": "a", **row}, {"id": "b", **row}])
    assert "win_rate" not in run.score_names()


def test_a_label_still_picks_a_variants_rows():
    name = table(
        [{"id": n, "variant": v, "choice": "B", "correct": n} for n in (0, 1) for v in "AB"]
    )
    assert scopestore.compare(f"{name}#A", f"{name}#B").metrics[0].name == "correct"


def test_it_is_stored_decided_on_and_recomputed(store, run_cli):
    name = table(votes(3, 20, 2))
    run_cli("import", f"{name}#A", "--baseline", "main", "--reason", "first")
    ids = {
        json.loads(run_cli("compare", *sides, "--format", "json").output)["id"]
        for sides in ([name], [f"{name}#A", f"{name}#B"], ["main", f"{name}#B"])
    }
    (comparison,) = ids
    run_cli("decide", comparison, "preferred", "--notes", "won more", "--promote", "main")
    run_cli("audit", "--recompute")
    assert "Read #B" in run_cli("import", name).output
    run_cli("compare", "main", exit=2)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "html"])
def test_every_format_gives_the_win_rate(form, run_cli):
    rows = [row | {"model_a": "<i>m</i>", "model_b": "n"} for row in votes(20, 3, 2)]
    shown = " ".join(run_cli("compare", table(rows), "--format", form).output.split())
    assert "won 3 cases, lost 20 and tied 2: a win rate of 16.0%" in shown.replace("\\", "")
    assert form in ("text", "json") or "<i>m" not in shown


def test_the_review_page(store):
    scopestore.import_results(f"{table(arena(False))}#large", store=store)
    result = scopestore.compare("votes.csv", store=store)
    sides = {"old": result.linked("baseline")[0], "new": result.linked("challenger")[0]}
    page = create_app(ReviewSession(store)).test_client().get("/compare", query_string=sides).text
    assert "small won 4 cases, lost 16" in page
    assert "large says 7" in re.sub("</?(del|ins)>", "", page)


def test_with_no_preference_few_are_not_a_tie():
    chance, alarms = random.Random(0), 0
    for _ in range(200):
        rows = []
        for case in range(chance.choice([5, 12, 30])):
            lean = chance.choice("AB")  # Raters tend to agree on a case.
            for rater in range(3):
                cell = lean if chance.random() < 0.7 else chance.choice(["A", "B", "tie"])
                rows.append({"id": case, "topic": "xy"[case % 2], "rater": rater, "winner": cell})
        alarms += scopestore.compare(rows).verdict != "tie"
    assert alarms <= 10

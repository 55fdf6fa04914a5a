"""Runs and comparisons as tables, files and notebook output."""

import csv
import io
import json
import pickle
import shutil
import sys
from html.parser import HTMLParser
from pathlib import Path

import duckdb
import polars
import pytest

import scopestore
from scopestore import InvalidInput, NotFound, Options, ResultTable, Run, compare, table
from scopestore.cli.table_output import emit_file
from scopestore.reports.notebook import run_html
from scopestore.workflows.compare import case_tables
from tests.builders import ERROR, repeats, run, shop, write

RESULTS = """id,trial,topic,correct,margin,latency_ms,output
b,1,math,1,-0.5,10,=SUM(A1)
a,1,code,0,2,20,"two
lines"
b,2,math,0,-3,30,-7
a,2,code,,1,40,@cmd
"""
OPTIONS = Options(columns={"topic": "slice", "margin": "score"})
COLUMNS = ["id", "repeat", "correct", "margin", "topic", "latency_ms", "output"]
ROWS = [
    ("b", 1, 1, -0.5, "math", 10, "=SUM(A1)"),
    ("a", 1, 0, 2, "code", 20, "two\nlines"),
    ("b", 2, 0, -3, "math", 30, "-7"),
    ("a", 2, None, 1, "code", 40, "@cmd"),
]
EXPECTED = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
HOSTILE = "<script>alert(1)</script>$x$"


@pytest.fixture
def main(store):
    results = write("results.csv", RESULTS)
    return scopestore.import_results(results, store=store, baseline="main", options=OPTIONS)


def changes(result, **arguments):
    return {row["id"]: row["change"] for row in result.table(**arguments).rows}


def tags_in(html):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update([tag, *dict(attributes)])
    parser.feed(html)
    return found


def test_a_row_for_each_case_and_repeat_from_any_source(store, main):
    stored = table("main", store=store)
    assert (stored.columns, stored.rows) == (COLUMNS, EXPECTED)
    assert table("results.csv", options=OPTIONS) == stored
    assert table(store.get(main), store=store) == stored
    scopestore.export("main", "main.json", store=store)
    assert table("main.json") == stored
    assert stored.to_polars().to_dicts() == EXPECTED
    assert stored.to_pandas().groupby("topic").margin.sum().to_dict() == {"code": 3, "math": -3.5}


def test_text_is_left_out_on_request_or_once_redacted(store, main):
    assert table("main", store=store, options=Options(details=False)).columns == COLUMNS[:-1]
    for details in list(store.ancestors(main, schema="case-details")):
        store.redact(details, reason="private")
    assert table("main", store=store).columns == COLUMNS[:-1]


def test_a_score_that_no_figure_counts_is_unknown_and_names_never_clash():
    cases = [
        {"id": "a", "scores": {"id": 1, "cost": 0.5}, "cost": 7, "slices": {"cost": ["x", "y"]}},
        {"id": "b", "scores": {"id": 1}, "outcome": "failed", "tokens": {"input": 2, "output": 3}},
    ]
    first, second = table({"schema": "scopestore.run/1", "cases": cases}).rows
    assert (first["id"], first["id_score"], first["outcome"]) == ("a", 1, "answered")
    assert (first["cost"], first["cost_slice"], first["cost_field"]) == (0.5, ["x", "y"], 7)
    assert (second["id_score"], second["input_tokens"], second["total_tokens"]) == (None, 2, 5)


def test_predictions_keep_their_columns_names():
    rows = [{"id": n, "y_true": "ab"[n % 2], "y_pred": "abba"[n]} for n in range(4)]
    frame = table(rows).to_polars()
    assert frame["y_pred"].to_list() == list("abba")
    assert frame["accuracy"].to_list() == [1, 1, 0, 0]
    assert not [name for name in frame.columns if "f1" in name]


def test_what_has_no_table_is_refused(store, main, monkeypatch):
    with pytest.raises(InvalidInput, match="document has no table"):
        table(store.put({"a": 1}), store=store)
    monkeypatch.setattr(case_tables, "MAX_TABLE_CELLS", 27)
    with pytest.raises(InvalidInput, match="more than 27 cells"):
        table("main", store=store)


def test_frames_take_mixed_columns_and_are_optional(monkeypatch):
    rows = [{"a": 1, "b": True, "c": 1}, {"a": "x", "b": None, "c": 0.5}, {"a": [2], "b": False}]
    mixed = ResultTable("abc", rows)
    assert mixed.to_polars().rows() == [("1", True, 1), ("x", None, 0.5), ("[2]", False, None)]
    assert mixed.to_pandas().b.mean() == 0.5
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InvalidInput, match="pip install pandas"):
        mixed.to_pandas()


def test_a_comparison_says_what_happened_to_each_case(store):
    old, new = run([1, 0, 1, 1, 1, 1]), run([0, 1, 1, ERROR, None, 1])
    new["cases"][-1]["id"] = "extra"
    store.put({"makes": "the store"})
    result = compare(old, new, store=store)
    assert [tuple(row.values()) for row in result.table().rows] == [
        ("c000", "regressed", 1, 0),
        ("c001", "improved", 0, 1),
        ("c002", "unchanged", 1, 1),
        ("c003", "failed", 1, None),
        ("c004", "unscored", 1, None),
        ("c005", "removed", 1, None),
        ("extra", "added", None, 1),
    ]
    assert result.table().columns == ["id", "change", "baseline_correct", "challenger_correct"]
    assert store.get(result.id).table(store=store) == result.table() == table(result)
    scopestore.export(result.id, "comparison.json", store=store)
    assert table(result.id, store=store) == table("comparison.json") == result.table()
    with pytest.raises(NotFound, match="store="):
        store.get(result.id).table()


def test_repeats_give_each_case_its_mean():
    result = compare(repeats([[1, 1], [1, 0], [1, 0], [1, 0]]), repeats([[0, 1], [0, 1]]))
    assert [tuple(row.values())[1:] for row in result.table().rows] == [
        ("regressed", 1, 0),
        ("flaky", 0.25, 1),
    ]


def test_cases_whose_ids_shifted_keep_their_own_text():
    def rows(*inputs):
        return [
            {"id": f"q{n}", "input": text, "output": f"on {text}", "correct": text != "new"}
            for n, text in enumerate(inputs)
        ]

    found = compare(rows("x", "y", "z"), rows("new", "x", "y", "z")).table().rows
    assert {(r["change"], r["baseline_output"], r["challenger_output"]) for r in found} == {
        ("added", None, "on new"),
        *(("unchanged", f"on {text}", f"on {text}") for text in "xyz"),
    }


def test_a_waived_loss_is_not_called_unchanged():
    write("scopestore.toml", '[[compare.waive]]\ncases = ["c000", "c001"]\nreason = "known"\n')
    result = compare(run([1, 0, 1, 1]), run([0, 1, 0, 1]))
    assert list(changes(result).values()) == ["waived", "improved", "regressed", "unchanged"]


def test_assessments_have_a_row_for_each_change():
    shutil.copytree(Path(__file__).parents[2] / "docs/examples/repo-scoping", "trees")
    result = compare(
        "trees/known-bad.json",
        "trees/corrected.yaml",
        profile="trees/profile.yaml",
        allow_unbound=True,
    )
    assert result.table().to_polars()["change"].to_list().count("moved") == 5
    assert "<td>coverage</td>" in result._repr_html_()
    assert compare(shop(), shop()).table().to_pandas().shape == (0, 4)


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(run_cli, main):
    printed = run_cli("export", "main", "--format", "csv").stdout_bytes
    rows = list(csv.DictReader(io.StringIO(printed.decode(), newline="")))
    assert [row["output"] for row in rows] == ["'=SUM(A1)", "two\nlines", "-7", "'@cmd"]
    assert [row["margin"] for row in rows] == ["-0.5", "2", "-3", "1"]
    assert run_cli("export", "main", "-o", "out.csv").stdout.strip() == main
    assert Path("out.csv").read_bytes() == printed


@pytest.mark.parametrize("text", ["-1+1", "+A1", "\t=1", "\r=1", "  =1", "\uff1d1", "-2\n=1"])
def test_no_id_header_or_slice_starts_a_formula(store, text):
    case = {"id": text, "scores": {text: 1}, "slices": {"s": text}}
    results = {"schema": "scopestore.run/1", "cases": [case]}
    scopestore.export(results, "out", format="csv", store=store)
    with Path("out").open(newline="", encoding="utf-8") as file:
        safe = f"'{text}"
        assert list(csv.reader(file)) == [["id", "repeat", safe, "s"], [safe, "1", "1", safe]]


def test_json_lines_and_parquet_hold_the_same_rows(run_cli, main):
    lines = run_cli("export", "main", "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == EXPECTED
    run_cli("export", "main", "--format", "parquet", "-o", "out.pq")
    assert polars.read_parquet("out.pq").to_dicts() == EXPECTED
    assert duckdb.read_parquet("out.pq").fetchall() == ROWS


def test_a_refused_table_leaves_the_file_alone(run_cli, store, main):
    write("out.csv", "mine")
    run_cli("export", "main", "-o", "out.csv", "--lineage", exit=2)
    run_cli("export", store.put([1]), "-o", "out.csv", exit=4)
    run_cli("export", "results.csv", "-o", "results.csv", exit=4)
    with pytest.raises(InvalidInput, match="Did you mean 'parquet'"):
        scopestore.export("main", "out.csv", format="parqet", store=store)
    assert (Path("out.csv").read_text(), Path("results.csv").read_text()) == ("mine", RESULTS)


def test_a_notebook_gets_small_escaped_output():
    def side(value):
        cases = [
            scopestore.Case(
                id=f"{HOSTILE}{n}", scores={HOSTILE: value}, slices={HOSTILE: str(n % 40)}
            )
            for n in range(2000)
        ]
        return Run(cases=cases, config={HOSTILE: HOSTILE * 500})

    result = compare(side(1), side(0))
    plain = {"div", "p", "strong", "span", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    for html in (result._repr_html_(), run_html(side(1)), result.table()._repr_html_()):
        assert tags_in(html) <= plain
        assert "&lt;script&gt;" in html
        assert "$x$" not in html
        assert len(html) < 9000
    assert "Old is better (blocking)" in result._repr_html_()
    assert "<td>100.0%</td>" in run_html(side(1))
    assert repr(result) == f"<RunComparison {result.id[7:17]}: old-better, blocking>"
    assert len(repr(result.table())) < 150


def test_a_terminal_gets_no_escapes_and_no_parquet(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    emit_file([b"id\r\n\x1b[2Ja\r\n"], "csv")
    assert capsys.readouterr().out == "id\n\\x1b[2Ja\n"
    with pytest.raises(InvalidInput, match="not for a terminal"):
        emit_file([b"PAR1"], "parquet")


def test_repeats_are_shown_in_a_notebook(store, main):
    html = scopestore.show(main, store=store)._repr_html_()
    assert "2 repeats" in html
    assert "<td>correct</td>" in html


def test_a_stored_comparison_has_its_text_even_in_another_process(store):
    old, new = ([{"id": "a", "correct": 1, "output": words}] for words in ("before", "after"))
    scopestore.import_results(old, store=store, baseline="main")
    result = compare("main", new, store=store)
    for one in (result, pickle.loads(pickle.dumps(result))):
        (row,) = one.table().rows
        assert (row["baseline_output"], row["challenger_output"]) == ("before", "after")


def test_a_table_is_not_exported_as_if_it_were_results(store, main):
    with pytest.raises(InvalidInput, match="not evidence"):
        scopestore.export(scopestore.list_records(store=store), "runs.csv", store=store)

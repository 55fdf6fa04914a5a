"""The same results, as people really save them."""

import json

import pytest

from scopestore import InvalidInput, NotFound, Options
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.loader import Loader
from tests.builders import run, write

CLEAN = "id,group,f1,cost\n007,a,0.5,1234.5\n7,b,0.25,2\nx,a,,3\n"
EXPECTED = [
    {"id": "007", "slices": {"group": "a"}, "scores": {"f1": 0.5}, "cost": 1234.5},
    {"id": "7", "slices": {"group": "b"}, "scores": {"f1": 0.25}, "cost": 2},
    {"id": "x", "slices": {"group": "a"}, "cost": 3},
]
ROWS = [
    {"id": "007", "group": "a", "f1": 0.5, "cost": 1234.5},
    {"id": 7, "group": "b", "f1": "0.25", "cost": 2},
    {"id": "x", "group": "a", "f1": float("nan"), "cost": 3},
]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "pipes.txt": CLEAN.replace(",", " | "),
    "semicolons.csv": SEMICOLONS,
    "grouped.csv": SEMICOLONS.replace("1234,5", "1.234,5"),
    "spaced.csv": SEMICOLONS.replace("1234,5", "1\u202f234,5"),
    "quoted-commas.csv": CLEAN.replace("0.5", '"0,5"').replace("0.25", '"0,25"'),
    "thousands.csv": CLEAN.replace("1234.5", '"$1,234.50"')
    .replace(",2\n", ",$2\n")
    .replace(",3", ",$3"),
    "percent.csv": CLEAN.replace("0.5", "50%").replace("0.25", "25 %"),
    "percent-header.csv": CLEAN.replace("f1", "F1 (%)").replace("0.5", "50").replace("0.25", "25"),
    "excel.csv": "\ufeffsep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Results, week 3\nTask,gsm8k,,\n\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "header-case.csv": CLEAN.replace("id,group,f1,cost", " ID , Group,F1,COST"),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "pandas-index.csv": ",id,group,f1,cost\n0,007,a,0.5,1234.5\n1,7,b,0.25,2\n2,x,a,NaN,3\n",
    "total.csv": CLEAN + "Total,,0.75,1239.5\n",
    "array.json": json.dumps(ROWS),
    "lines.jsonl": "\n".join(map(json.dumps, ROWS)),
    "nested.jsonl": "\n".join(map(json.dumps, EXPECTED)),
}


def read(*paths, **options):
    return Loader(None, Options(**options)).load(list(paths), RunSet).content


@pytest.mark.parametrize("name", SAME)
def test_gives_the_clean_files_cases(name):
    (imported,) = read(write(name, SAME[name])).runs
    assert imported.to_json()["cases"] == EXPECTED


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "id,f1\na,1\n\nb,oops\nc,0",
            "bad.csv, line 4, column 'f1': cannot read 'oops'",
        ),
        ("id,mystery\na,1\nb,error\nc,0", "line 3, column 'mystery'"),
        ("id,f1\na,true\nb,error\nc,false", "line 3, column 'f1'"),
        ('id,output,f1\na,"two\nlines",1\nb,x,inf', "line 4, column 'f1'"),
        ("id,f1\na,1e999\nb,1", "line 2.*cannot read"),
        ("id,f1\na,0.5\nb,pass\nc,1", "line 3.*cannot read"),
        ("id,f1\na,0\nb,ok\nc,1", "line 3.*cannot read"),
        ("id,score,n\na,4/5,1", "line 2.*cannot read"),
        ("id;f1\na;1,234\nb;2", "line 2.*'1,234' may have a decimal mark.*\n.*decimal=\",\""),
        ("id;f1\na;1.234\nb;2", "'1.234' may have a decimal mark"),
        ("id;f1\na;0.5\nb;0,5", "line 3.*decimal mark"),
        ("id,f1\na,50%\nb,50", "line 3.*not in the same unit"),
        ("id,f1\na,0,5\nb,1", "line 2: the row has 3 cells, and the header has 2"),
        ("id,f1,cost\na,1,2\nb,1", "line 3: the row has 2 cells"),
        ('id,f1\n"a,1\nb,1\n', "line 2: a quoted cell is not closed"),
        (
            "id,f1\na,1\nb,0\na,1",
            "line 4: case 'a' is also at line 2, and no column names a repeat",
        ),
        ("id,trial,f1\na,1,1\na,1,0", "also at line 2 with trial '1'"),
        ("id,f1\na,1\n,0", "line 3, column 'id': the row has no case id"),
        ("id,f1,F1\na,1,1", "2 columns are named 'f1'"),
        ("id,f1,cost\na,1,-2", "'-2' is negative"),
        ("a,1\nb,0", "not column names"),
        ("f1,loss\n1,2", "no column names the cases"),
        ("id,output\na,hello", "no column holds a score"),
        ("id,f1\n", "no rows"),
        ("", "empty"),
        ("some words", "not a table"),
    ],
)
def test_bad_tables_name_the_place_and_the_cause(text, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        read(write("bad.csv", text))
    assert caught.value.where.startswith("bad.csv")
    assert caught.value.hint


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"id": "a", "f1": 1}\n\n{"id": "b", "f1": "oops"}', "line 3, column 'f1'"),
        ('[{"id": "a", "f1": 1}, 5]', "row 2: expected an object"),
        ('[{"id": "a", "f1": 1, "f1": 0}]', "row 1: the key 'f1' appears twice"),
        ('{"schema": "scopestore.document/1", "content": 1}', "not a run: its type is document"),
    ],
)
def test_bad_json_rows(text, words):
    with pytest.raises(InvalidInput, match=words):
        read(write("bad.json", text))


@pytest.mark.parametrize(
    ("text", "options", "tokens"),
    [
        ("id;f1;tokens\na;1;1,234", {"decimal": "."}, 1234),
        ("id;f1;tokens\na;0,5;1.234", {}, 1234),
        ('id,f1,tokens\na,0.5,"1,234"', {}, 1234),
        ("id,f1,tokens\na,1,1.234", {}, 1.234),
    ],
)
def test_an_ambiguous_number_is_settled_by_the_table_or_the_user(text, options, tokens):
    assert read(write("a.csv", text), **options).runs[0].cases[0].tokens == {"total": tokens}


def test_a_case_called_mean_is_kept():
    assert len(read(write("a.csv", "id,correct\nadd,1\nsub,1\nmean,1")).runs[0].cases) == 3


@pytest.mark.parametrize("rows", ["a,1\nb,1\nAverage,1", "a,1\nb,0\nAccuracy,50%"])
def test_a_summary_row_is_not_a_case(rows):
    (imported,) = read(write("a.csv", f"id,correct\n{rows}")).runs
    assert (imported.cases.column("id"), imported.source.part) == (["a", "b"], "lines 1-3")


def test_long_cells_and_bare_quotes():
    assert len(read(write("a.csv", f"id,f1,output\na,1,{'x' * 300_000}\nb,0,y")).runs[0].cases) == 2
    assert (
        len(read(write("a.tsv", 'id\tf1\toutput\na\t1\t"so" he said\nb\t0\ty')).runs[0].cases) == 2
    )


def test_several_files_a_folder_and_a_glob_are_one_repeat_set():
    names = [write(f"runs/run{number}.csv", f"id,f1\na,{number}") for number in (1, 2, 10)]
    write("runs/notes.md", "not results")
    evidence = read(*names)
    assert sorted(run.cases[0].scores["f1"] for run in evidence.runs) == [1, 2, 10]
    assert read("runs").id == read("runs/run*.csv").id == read(*names[::-1]).id == evidence.id


def test_the_id_does_not_depend_on_the_files_name():
    assert read(write("a.csv", CLEAN)).id == read(write("other/b.csv", CLEAN)).id


def test_files_that_are_not_repeats():
    first, second = (write(f"{model}.csv", f"id,model,f1\na,{model},1") for model in "xy")
    with pytest.raises(InvalidInput, match=r"config\.model is 'x' in x.csv and 'y' in y.csv"):
        read(first, second)
    with pytest.raises(InvalidInput, match="given twice"):
        read(first, f"./{first}")
    with pytest.raises(NotFound, match="no file matches"):
        read("none/*.csv")


def test_a_run_record_is_taken_as_it_is(store):
    assert read(write("run.json", json.dumps(run([1, 0])))).id == store.put(run([1, 0]))


def test_an_error_names_a_file_whose_name_starts_like_the_place():
    with pytest.raises(InvalidInput) as caught:
        read(write("r", '[{"id": "a", "f1": 1}, 5]'))
    assert caught.value.where == "r, row 2"


def test_json_is_detected_after_any_amount_of_white_space():
    (imported,) = read(write("padded.txt", " " * 70_000 + json.dumps(ROWS))).runs
    assert imported.to_json()["cases"] == EXPECTED


def test_a_report_with_no_results_is_a_dead_shard_whatever_the_columns():
    paths = write("dead.xml", "<testsuite/>"), write("clean.csv", CLEAN)
    (imported,) = read(*paths, shards=True, columns={"f1": "score"}).runs
    assert imported.source.shards == [0, 3]

import csv
import json

import pytest

import scopestore
from scopestore import InvalidInput, canonical
from scopestore.importers import text_records
from scopestore.importers.table import delimited, plain_text, rows, table
from tests.builders import write


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_are_counted_by_rows_and_not_by_lines(monkeypatch, end):
    for module in (delimited, table):
        monkeypatch.setattr(module, "MAX_CELLS", 30)
    rows = ["id,correct,output", *(f'c{n},1,"two{end}lines"' for n in range(11))]
    assert len(delimited.table_from_text(end.join(rows[:-1])).places) == 10
    assert len(delimited.table_from_text(end.join(["id,ok", "a,1", *[","] * 40])).places) == 1
    with pytest.raises(InvalidInput, match="past the limit"):
        delimited.table_from_text(end.join(rows))


@pytest.fixture(params=[1_000, 2**30], ids=["csv limit as ours", "csv limit raised"])
def short_cells(monkeypatch, request):
    for module in (delimited, plain_text, rows):
        monkeypatch.setattr(module, "MAX_CELL_LENGTH", 1_000)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 20)
    monkeypatch.setattr(delimited, "_SAMPLE_CHARACTERS", 25)
    before = csv.field_size_limit(request.param)
    yield
    csv.field_size_limit(before)


@pytest.mark.parametrize(
    ("name", "start", "unit", "end", "where"),
    [
        ("a.csv", "id,correct,output\na,1,ok\nb,0,", "xx", "\n", "line 3"),
        ("a.csv", 'id,correct,output\na,1,ok\nb,0,"', "x\n", '"\n', "line 3"),
        ("a.jsonl", '{"id":"a","correct":1}\n{"id":"b","output":"', "xx", '"}\n', "line 2"),
    ],
)
def test_a_cell_past_the_limit_is_refused(short_cells, store, name, start, unit, end, where):
    scopestore.import_results(write(name, start + unit * 500 + end), store=store)
    for times in (501, 5_000):
        with pytest.raises(InvalidInput, match=f"{where}: .* is past the limit"):
            scopestore.import_results(write(name, start + unit * times + end), store=store)


def long_rows(letter, cases=30):
    return [{"id": f"c{n}", "correct": n % 2, "output": f"{n}{letter * 900}"} for n in range(cases)]


@pytest.fixture
def small_records(monkeypatch):
    monkeypatch.setattr(canonical, "MAX_BYTES", 20_000)
    monkeypatch.setattr(text_records, "PART_BYTES", 5_000)


@pytest.mark.parametrize(("letter", "cases"), [("x", 30), ("語", 10)])
def test_text_past_one_record_is_kept_in_several(small_records, store, tmp_path, letter, cases):
    given = long_rows(letter, cases)
    run_id = scopestore.import_results(given, store=store, baseline="main")
    parts = store.get(run_id).linked("details")
    assert len(parts) > 1
    texts = {id: text for part in parts for id, text in store.get(part).cases.items()}
    assert texts == {row["id"]: {"output": row["output"]} for row in given}
    backwards = scopestore.import_results(given[::-1], store=store)
    assert store.get(backwards).linked("details") == parts

    scopestore.push(str(tmp_path / "remote"), store=store)
    with scopestore.Store(tmp_path / "other") as other:
        scopestore.pull(str(tmp_path / "remote"), store=other)
        pair = scopestore.compare_case("main", given, "c9", store=other)
    assert json.dumps(pair.to_json(), ensure_ascii=False).count(given[9]["output"]) == 2


def test_text_that_fits_stays_in_one_record(small_records, store):
    run_id = scopestore.import_results(long_rows("x", 20), store=store)
    assert len(store.get(run_id).linked("details")) == 1

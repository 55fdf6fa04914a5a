"""Tables that come packed, in another encoding, as Parquet or as a workbook."""

import gzip
import json
import shutil
import sys
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import scopestore
from scopestore import InvalidInput, NotFound, Options
from tests.builders import TOOLS, write, write_json

FAULTS = Path(__file__).parents[1] / "data/containers"
ROWS = [
    {"id": "007", "language": "de", "correct": True, "f1": 0.125, "output": "café"},
    {"id": "b", "language": "de", "correct": False, "f1": None, "output": 'a,"b"\nc'},
    {"id": "c", "language": "en", "correct": True, "f1": 1.0, "output": "x"},
]
CSV = pl.DataFrame(ROWS).write_csv()


@pytest.fixture
def cases(store):
    def read(source, **options):
        stored = scopestore.import_results(source, store=store, options=Options(**options))
        return store.get(stored).to_json()["cases"]

    return read


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


SHEET = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]


@pytest.mark.parametrize(
    "arguments", [["r.jsonl.gz"], ["r.parquet"], ["r.xlsx"], ["r.csv", "--encoding", "cp1252"]]
)
def test_files_from_other_writers(arguments, run_cli):
    file, *flags = arguments
    printed = run_cli("compare", FAULTS / file, FAULTS / file, *flags, "--format=json").stdout
    (score,) = json.loads(printed)["metrics"]
    assert (score["cases"], score["baseline"]) == (6, pytest.approx(4 / 6))


def test_each_container_gives_the_csvs_cases(cases):
    pl.DataFrame(ROWS).write_parquet("a.parquet")
    titled = workbook("a.xlsx", results=[["Nightly run"], [], *SHEET], empty=[])
    expected = cases(write("a.csv", CSV))
    assert cases("a.parquet") == cases(titled) == expected
    for encoding in ("cp1252", "utf-16"):
        assert cases(write("b.csv", CSV.encode(encoding)), encoding=encoding) == expected


@pytest.mark.parametrize(
    "name",
    ["junit/pytest-baseline.xml", "inspect/single-baseline.json", "promptfoo/baseline.jsonl"],
)
def test_gzip_gives_the_id_of_its_content(name, store):
    write(f"packed/{Path(name).name}.gz", gzip.compress((TOOLS / name).read_bytes()))
    ids = {scopestore.import_results(source, store=store) for source in (TOOLS / name, "packed")}
    assert len(ids) == 1


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("layout", ["file-per-case/run", "file-per-trial/job", "flat", "nested"])
def test_packed_files_of_single_cases_give_the_id_of_their_content(layout, step, store):
    if "/" in layout:
        shutil.copytree(FAULTS.parent / "shapes" / layout, "run")
    else:
        write_json("run/summary.json", {"accuracy": 0.75, "total": 4})
        for n in range(4):
            write_json(
                f"run/{n}.json" if layout == "flat" else f"run/{n}/r.json", {"correct": n > 0}
            )
    plain = scopestore.import_results("run", store=store)
    for n, file in enumerate(sorted(Path("run").rglob("*.json"))[::step]):
        write(f"{file}.gz", gzip.compress(file.read_bytes()))
        if n != 1:  # `gzip --keep` leaves a copy, which is no second case.
            file.unlink()
    assert scopestore.import_results("run", store=store) == plain


def test_a_folder_with_plain_results_leaves_its_other_files_alone(cases):
    write("runs/a.csv", CSV)
    workbook("runs/summary.xlsx", totals=[["mean", 0.5]])
    assert cases("runs") == cases("runs/a.csv")


def test_the_advice_on_encodings_and_sheets_works(run_cli):
    file = write("a.csv", CSV.encode("cp1252"))
    assert "--encoding cp1252" in run_cli("show", file, exit=4).stderr
    assert "66.7%" in run_cli("show", file, "--encoding", "cp1252").stdout
    assert "not an encoding" in run_cli("show", file, "--encoding", "zip", exit=4).stderr
    file = workbook("a.xlsx", old=SHEET, new=SHEET[:2], notes=[["Some words"]])
    assert "'a.xlsx#old'" in run_cli("show", file, exit=4).stderr
    assert "66.7%" in run_cli("show", "a.xlsx#old").stdout


@pytest.mark.parametrize("name", ["r.jsonl.gz", "r.parquet", "r.xlsx"])
def test_a_file_that_is_cut_short(name, cases):
    with pytest.raises(InvalidInput, match="cut short or damaged") as error:
        cases(write(name, (FAULTS / name).read_bytes()[:-20]))
    assert error.value.where == name


def test_packed_input_obeys_the_limits(cases):
    with pytest.raises(InvalidInput, match="expands past the limit"):
        cases(write("a.csv.gz", gzip.compress(b"\n" * (2**26 + 2**22))))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", 1
    book.save("sparse.xlsx")
    pl.DataFrame({f"c{n}": [1] for n in range(2001)}).write_parquet("wide.parquet")
    for file in ("sparse.xlsx", "wide.parquet"):
        with pytest.raises(InvalidInput, match="past the limit"):
            cases(file)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("r.parquet", "arro3.io", "parquet"), ("r.xlsx", "python_calamine", "workbook")],
)
def test_a_missing_extra_is_named(name, module, extra, cases, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(NotFound, match=f"the {extra} extra"):
        cases(FAULTS / name)

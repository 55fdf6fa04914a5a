"""Small files that would take gigabytes."""

import gzip
import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import polars as pl
import pytest
from arro3.core import Array, DataType, Table, list_array
from arro3.io import write_parquet

import scopestore
from scopestore import InvalidInput
from scopestore.io import json_stream, parquet_limits, xml_text, yaml_text
from scopestore.io.toml_text import parse_toml
from tests.builders import TOOLS, load_json, write

MIB = 2**20


def archive(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for member, data in members.items():
            file.writestr(member, data)


def log(member):
    members = {"header.json": json.dumps({"eval": {"task": "t", "model": "m"}})}
    return lambda name: archive(name, members | {member: b"[" + b"{}," * 70 * MIB + b"{}]"})


def packed(start, row):
    return lambda name: write(name, gzip.compress(start + row * 40 * MIB, 1))


def workbook(cells, strings=""):
    def make(name):
        openpyxl.Workbook().save(name)
        with zipfile.ZipFile(name) as file:
            members = {member: file.read(member) for member in file.namelist()}
        sheet = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
        members["xl/worksheets/sheet1.xml"] = sheet
        archive(name, members | {"xl/sharedStrings.xml": f"<sst>{strings}</sst>"})

    return make


def repeated_text(*, in_a_list=False, **settings):
    def make(name):
        text = Array(["x" * 4 * MIB], DataType.string())
        column = text.cast(DataType.dictionary(DataType.int32(), text.type))
        column = column.take(Array([0] * 600, DataType.int32()))
        if in_a_list:
            column = list_array(Array([0, 600], DataType.int32()), column)
        table = Table.from_pydict({"output": column})
        write_parquet(table, name, dictionary_page_size_limit=2**30, **settings)

    return make


def merges(name):
    write(name, "a:\n" + "".join(f"  <<: {{k{n}: 1}}\n" for n in range(20_000)))


BOMBS = {
    "header.eval": log("header.json"),
    "sample.eval": log("samples/1.json"),
    "reductions.eval": log("reductions.json"),
    "rows.json.gz": packed(b"[", b"{},"),
    "rows.csv.gz": packed(b"id,correct\n", b"a,1\n"),
    "tests.xml.gz": packed(b"<testsuite>", b"<a/>"),
    "merges.yaml": merges,
    "rows.parquet": lambda name: pl.select(id=pl.repeat(True, 40_000_000)).write_parquet(name),
    "text.parquet": repeated_text(skip_arrow_metadata=True),
    "categories.parquet": repeated_text(),
    "list.parquet": repeated_text(in_a_list=True, skip_arrow_metadata=True),
    "text.xlsx": workbook(
        '<row><c t="s"><v>0</v></c></row>' * 100_000, f"<si><t>{'x' * 32_000}</t></si>"
    ),
    "sparse.xlsx": workbook('<row><c r="A1"><v>1</v></c><c r="AW1000000"><v>1</v></c></row>'),
}


@pytest.mark.parametrize("name", BOMBS)
def test_it_is_refused_by_a_limit_within_two_gigabytes(name, store):
    resource = pytest.importorskip("resource")
    BOMBS[name](name)
    done = subprocess.run(
        [sys.executable, "-m", "scopestore", "import", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, len(done.stderr.splitlines()), store.exists) == (4, 2, False)
    assert done.stderr.startswith(f"error: {name}")
    assert "the limit of" in done.stderr


@pytest.mark.parametrize("name", ["log.json", "log.eval"])
@pytest.mark.parametrize(("bulk", "fits"), [([{}] * 30_000, False), ('{\\"},' * 30_000, True)])
def test_a_sample_is_limited_by_its_values_and_not_its_prose(monkeypatch, store, name, bulk, fits):
    monkeypatch.setattr(json_stream, "MAX_INNER_VALUES", 20_000)
    monkeypatch.setattr(json_stream, "_CHUNK", 1_000)
    header = load_json(TOOLS / "inspect/single-baseline.json")
    sample = header.pop("samples")[0] | {"store": bulk}
    write("log.json", json.dumps(header | {"samples": [sample]}))
    archive("log.eval", {"header.json": json.dumps(header), "samples/1.json": json.dumps(sample)})
    if fits:
        assert len(store.get(scopestore.import_results(name, store=store)).cases) == 1
    else:
        with pytest.raises(InvalidInput, match="20,000 values"):
            scopestore.import_results(name, store=store)


def test_parquet_is_read_whole_in_small_batches(monkeypatch, store):
    rows = [{"id": f"c{n}", "topic": "ab"[n % 2], "correct": n % 3 == 0} for n in range(50)]
    pl.DataFrame(rows, {"id": str, "topic": pl.Categorical, "correct": bool}).write_parquet(
        "a.parquet"
    )
    monkeypatch.setattr(parquet_limits, "_BATCH_BYTES", 30)
    read, given = (scopestore.import_results(one, store=store) for one in ("a.parquet", rows))
    assert store.get(read).cases == store.get(given).cases


def test_the_first_merged_mapping_wins_and_an_own_key_over_all():
    (found,) = yaml_text.parse_yaml("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], <<: {c: 3, d: 3}, a: 0}")
    assert found.value == {"a": 0, "b": 1, "c": 2, "d": 3}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[" + "1," * 5_000 + "]", "keys and values"),
        ("{<<: " * 150 + "{" + "".join(f"k{n}: 1," for n in range(1_000)) + "}" * 151, "expand"),
        ("".join(f"%TAG !t{n}! tag:x\n" for n in range(1_001)) + "---\na: 1", "%TAG"),
    ],
    ids=["values", "nested merges", "directives"],
)
def test_yaml_limits(monkeypatch, text, words):
    monkeypatch.setattr(yaml_text, "MAX_VALUES", 4_000)
    monkeypatch.setattr(yaml_text, "MAX_ALIASED_VALUES", 4_000)
    with pytest.raises(InvalidInput, match=words):
        list(yaml_text.parse_yaml(text))


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}"])
def test_a_long_dotted_key_in_toml(form):
    assert parse_toml(form.format("a.'b' . \"c\"." * 20 + "d"))
    with pytest.raises(InvalidInput, match="200 levels"):
        parse_toml(form.format("a.'b' . \"c\"." * 100 + "d"))


def test_xml_with_too_many_elements(monkeypatch, run_cli):
    monkeypatch.setattr(xml_text, "MAX_XML_ELEMENTS", 10)
    for count, code in ((9, 0), (10, 4)):
        tests = "".join(f'<testcase name="t{n}"></testcase>' for n in range(count))
        run_cli("import", write("a.xml", f"<testsuite>{tests}</testsuite>"), exit=code)


def test_running_out_of_memory_is_an_error_that_names_the_file(monkeypatch, run_cli):
    def too_much(*_):
        return bytearray(2**62)

    monkeypatch.setattr(json.JSONDecoder, "raw_decode", too_much)
    said = run_cli("put", write("a.json", "[1]"), exit=4).stderr
    assert said.startswith("error: a.json: it does not fit in memory")

"""Files of any kind as records: storing them, and getting the same bytes back."""

import base64
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from blake3 import blake3
from hypothesis import given
from hypothesis import strategies as st

import scopestore
from scopestore import Attachment, InvalidInput, NotFound, attach
from scopestore.records.codec import decode, seal
from tests.builders import digest, run, tamper, write

PNG = b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(3000)
CARD = "\ufeff# Model card\r\n\r\nlicence: MIT  \r\n\tCafe\u0301".encode()


@pytest.fixture
def main(store):
    return scopestore.import_results(run([1, 0]), store=store, baseline="main")


@given(st.binary() | st.text().map(str.encode))
def test_any_bytes_survive_the_canonical_form(data):
    stored = decode(seal(Attachment.of("file", data)).data)
    assert (stored.data, stored.size) == (data, len(data))


@pytest.mark.parametrize("data", [PNG, CARD, b"", b'{"b": 1.0, "a": NaN}', "é".encode("utf-16")])
def test_get_gives_back_the_bytes_that_were_attached(store, main, run_cli, data):
    id = run_cli("attach", "main", write("in.json", data)).stdout.strip()
    run_cli("get", id, "-o", write("out", "an older and longer file" * 999))
    assert Path("out").read_bytes() == data
    assert run_cli("get", id, "-o", "-").stdout_bytes == data
    assert (store.get(id).data, store.get(id).links) == (data, {"subject": [main]})


def test_an_id_is_of_the_name_the_bytes_and_the_subject_and_not_of_the_folder(store, main):
    encoded = base64.b64encode(PNG).decode()
    canonical = (
        f'{{"base64":"{encoded}","links":{{"subject":["{main}"]}},"name":"roc.png",'
        '"schema":"scopestore.attachment/1"}'
    )
    files = [write("a/roc.png", PNG), Path(write("b/roc.png", PNG)), Attachment.of("roc.png", PNG)]
    ids = attach(store.get(main), *files, store=store)
    assert ids == [f"blake3:{blake3(canonical.encode()).hexdigest()}"] * 3


def test_put_parses_by_suffix_and_keeps_any_other_file_whole(store, run_cli):
    text = "# Model card\nlicence: MIT\n"
    names = ["card.md", "card", "card.json.gz", "card.YAML"]
    *kept, parsed = run_cli("put", *(write(name, text) for name in names)).stdout.split()
    assert [store.get(id).data for id in kept] == [text.encode()] * 3
    assert store.get(parsed).content == {"licence": "MIT"}
    assert run_cli("put", "-", stdin=text).stdout.strip() == parsed


def test_put_says_that_it_did_not_read_a_table(run_cli):
    assert "scopestore import" in run_cli("put", write("a.csv", "id,correct\na,1\n")).stderr
    assert not run_cli("put", write("roc.png", PNG)).stderr


def test_get_writes_any_other_record_as_it_prints_it(main, run_cli):
    for flags in ([], ["--raw"]):
        run_cli("get", "main", *flags, "-o", "out.json")
        assert Path("out.json").read_bytes() == run_cli("get", "main", *flags).stdout_bytes


@pytest.mark.parametrize(("target", "code"), [("folder", 4), ("no/such/file", 6)])
def test_get_refuses_what_it_cannot_write(main, run_cli, target, code):
    Path("folder").mkdir()
    assert target in run_cli("get", "main", "-o", target, exit=code).stderr


def test_saving_a_file_loads_no_record_class(store, main):
    (id,) = attach("main", write("roc.png", PNG), store=store)
    command = [sys.executable, "-X", "importtime", "-m", "scopestore", "get", id, "-o", "out"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "scopestore.records.file_bytes" in imports
    assert "scopestore.records.base" not in imports


@pytest.mark.parametrize(
    ("bad", "kind", "words"),
    [
        ("absent.png", NotFound, "no such file"),
        (".", InvalidInput, "folder"),
        ("large.bin", InvalidInput, "large.bin: the file is larger than 64 MiB"),
        (PNG, InvalidInput, "Attachment.of"),
        (Attachment(name="x", base64="no base64!"), InvalidInput, "not base64"),
        (Attachment(name="x", text="a", base64="YQ=="), InvalidInput, "either text or base64"),
        (Attachment(name="", text="a"), InvalidInput, "name is empty"),
    ],
    ids=["absent", "folder", "large", "bytes", "not base64", "both", "no name"],
)
def test_one_bad_file_stores_none(store, main, bad, kind, words):
    with Path("large.bin").open("wb") as large:
        large.truncate(64 * 2**20 + 1)
    with pytest.raises(kind, match=words):
        attach("main", write("roc.png", PNG), bad, store=store)
    assert not list(store.entries("attachment"))


def test_show_list_and_lineage_name_the_files(store, main, run_cli):
    plot, card = attach("main", write("roc.png", PNG), write("card.md", CARD), store=store)
    for command in (["show", "main"], ["list"], ["lineage", "main", "--down"]):
        printed = run_cli(*command).stdout
        assert "roc.png, 2.9 KiB" in printed
        assert f"card.md, {len(CARD)} bytes" in printed
    listed = json.loads(run_cli("show", "main", "--format", "json").stdout)["attachments"]
    assert [(one["id"], one["name"], one["size"]) for one in listed] == [
        (plot, "roc.png", len(PNG)),
        (card, "card.md", len(CARD)),
    ]
    assert "licence: MIT" in run_cli("show", card).stdout
    assert store.get(plot).base64[:20] not in run_cli("show", plot).stdout


def test_show_lists_the_newest_files_unless_it_is_full(store, main, run_cli):
    attach("main", *(Attachment.of(f"{n:02}.txt", "") for n in range(12)), store=store)
    printed = run_cli("show", "main").stdout
    assert "2 earlier files" in printed
    assert ("01.txt" in printed, "02.txt" in printed) == (False, True)
    assert "00.txt" in run_cli("show", "main", "--full").stdout


def test_a_name_and_a_text_cannot_drive_the_terminal(store, main, run_cli):
    (id,) = attach("main", Attachment(name="a\x1b[2Jb", text="c\x1b[2Jd"), store=store)
    assert "a\\x1b[2Jb" in run_cli("show", "main").stdout
    assert "c\\x1b[2Jd" in run_cli("show", id).stdout


def test_a_redacted_file_loses_its_name_and_bytes_for_good(store, main, run_cli):
    (id,) = attach("main", write("jane-doe.txt", "sk-leaked"), store=store)
    assert b"sk-leaked" in (store.path / "store.sqlite").read_bytes()
    run_cli("redact", id, "--reason", "a key")
    assert "was not stored again" in run_cli("attach", "main", "jane-doe.txt").stderr
    on_disk = (store.path / "store.sqlite").read_bytes()
    assert (b"sk-leaked" in on_disk, b"jane-doe" in on_disk) == (False, False)
    assert f"{id[7:17]}  redacted" in run_cli("show", "main").stdout
    run_cli("get", id, "-o", "out", exit=3)
    assert not Path("out").exists()
    assert store.verify().ok


def test_a_damaged_file_is_found_and_is_not_written(store, main, run_cli):
    (id,) = attach("main", write("a.txt", "right"), store=store)
    wrong = store.get_raw(id).replace(b"right", b"wrong")
    tamper(store, "UPDATE records SET body = ? WHERE hash = ?", wrong, digest(id))
    assert [damage.subject for damage in store.verify().damage] == [id]
    run_cli("get", id, "-o", "out", exit=6)
    assert not Path("out").exists()
    assert "damaged" in run_cli("show", "main").stdout


@pytest.mark.parametrize("how", [{}, {"history": True}, {"lineage": True}], ids=str)
def test_an_export_takes_attachments_along(store, main, how):
    plot, secret = attach("main", write("roc.png", PNG), write("key", "sk-leaked"), store=store)
    (unrelated,) = attach(store.put("other"), "roc.png", store=store)
    store.redact(secret, reason="a key")
    scopestore.export("main", "main.json", store=store, **how)
    with scopestore.Store("other") as other:
        assert scopestore.import_results("main.json", store=other) == main
        assert other.get(plot).data == PNG
        assert (other.entry(secret).state, unrelated in other) == ("redacted", False)
        assert other.verify().ok


def test_an_attachment_is_exported_with_its_subject(store, main):
    (plot,) = attach("main", write("roc.png", PNG), store=store)
    scopestore.export(plot, "plot.json", store=store)
    with scopestore.Store("other") as other:
        assert scopestore.import_results("plot.json", store=other) == plot
        assert (other.get(plot).data, main in other) == (PNG, True)

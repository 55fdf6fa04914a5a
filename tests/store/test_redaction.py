import os

import pytest

import scopestore
from scopestore import InvalidInput, NotFound
from tests.builders import document, tamper, write

SECRET = "hunter2-a-leaked-key"


def files(store):
    return b"".join(file.read_bytes() for file in store.path.iterdir())


def test_the_bytes_leave_every_file_and_the_links_stay(store):
    parent = store.put("parent")
    leaked = store.put(document(SECRET, parent=[parent]))
    child = store.put(document("child", parent=[leaked]))
    store.put_many(range(2000))  # Pages split, and rows move.
    assert SECRET.encode() in files(store)
    redaction = store.redact(leaked, reason="a key")
    assert SECRET.encode() not in files(store)
    assert (redaction.reason, redaction.subject_links) == ("a key", {"parent": [parent]})
    assert list(store.ancestors(child)) == [leaked, parent]
    assert store.put(document(SECRET, parent=[parent])) == leaked
    assert SECRET.encode() not in files(store)
    with pytest.raises(NotFound, match="was redacted"):
        store.get(leaked)
    assert (store.verify().ok, store.verify().redacted) == (True, [leaked])
    assert store.redact(leaked, reason="again") == redaction


def test_a_large_compressed_body_leaves_no_page_behind(store):
    leaked = store.put(os.urandom(200_000).hex())
    stored = files(store)
    samples = [stored[start : start + 40] for start in range(80_100, 200_000, 4096)]
    store.redact(leaked, reason="personal data")
    assert not any(sample in files(store) for sample in samples)


def test_comparisons_work_without_the_case_text(store, run_cli):
    write("a.csv", f"id,correct,output\na,1,{SECRET} here\nb,1,fine words")
    run_cli("import", "a.csv", "--baseline", "main")
    (details,) = store.get("main").linked("details")
    run_cli("redact", details, "--reason", "a key")
    assert "was redacted" in run_cli("import", "a.csv").stderr
    write("b.csv", "id,correct\na,0\nb,1")
    assert scopestore.compare("main", "b.csv", store=store).cases.regressed == ["a"]
    commands = ("compare main b.csv --case a", f"show {details}", "list --all", "lineage main")
    for command in (*commands, "why main", "audit --recompute", "verify"):
        assert SECRET not in run_cli(*command.split()).output
    assert SECRET.encode() not in files(store)


def test_every_other_type_can_go_and_every_command_still_answers(store, run_cli):
    rows = "id,trial,correct\na,1,{}\na,2,1"
    run_cli("import", write("a.csv", rows.format(0)), "--baseline", "main")
    run_cli("compare", "main", write("b.csv", rows.format(1)), "--promote")
    for entry in list(store.entries()):
        is_kept = entry.schema == scopestore.BaselineMove.SCHEMA
        run_cli("redact", entry.id, "--reason", "all of it", exit=4 * is_kept)
        for command in ("list --all --where kind=task", "list --all", "why main", "show main"):
            run_cli(*command.split())
        run_cli("lineage", "main~1", "--down")
        run_cli("audit", "--recompute")
    run_cli("verify")
    run_cli("compare", "main", "a.csv", exit=3)
    run_cli("baseline", "set", "other", "main", exit=3)
    run_cli("import", write("c.csv", "id,correct\nz,1"), "--baseline", "main")


def test_a_redaction_cannot_be_redacted_and_survives_a_repair(store):
    leaked = store.put(document(SECRET, parent=[parent := store.put("parent")]))
    with pytest.raises(InvalidInput, match="cannot be redacted"):
        store.redact(store.redact(leaked, reason="a key").id, reason="cover it up")
    tamper(store, "DELETE FROM edges")
    assert store.verify(repair=True).redacted == [leaked]
    assert (store.verify().ok, list(store.ancestors(leaked))) == (True, [parent])


def test_a_damaged_body_can_be_redacted(store):
    leaked = store.put(SECRET)
    tamper(store, "UPDATE records SET body = body || 'x'")
    store.redact(leaked, reason="a key")
    assert (store.verify().ok, SECRET.encode() in files(store)) == (True, False)

import difflib
import os
from pathlib import Path

import pytest

import scopestore
from scopestore import InvalidInput, Store, compare, export
from tests.builders import PAY, SHIP, document, run, shop, write


def results(name, passing):
    lines = (f"c{n},{t},{int(n < passing)},take {t} é {n}\n" for n in range(30) for t in (1, 2))
    return write(name, "id,trial,correct,output\n" + "".join(lines))


@pytest.fixture
def main(store):
    return scopestore.import_results(results("a.csv", 10), store=store, baseline="main")


def test_compare_gate_and_import_take_it_with_the_same_ids(store, main, run_cli):
    assert export("main", "b.json", store=store) == main
    assert run_cli("export", "a.csv").stdout == Path("b.json").read_text("utf-8")
    results("new.csv", 25)
    assert compare("b.json", "new.csv").id == compare("main", "new.csv", store=store).id
    rules = {"require": [{"metric": "correct", "at_least": 0.5}]}
    assert scopestore.gate(rules, "b.json", "new.csv").linked("baseline") == [main]
    write("crlf.json", Path("b.json").read_bytes().replace(b"\n", b"\r\n"))
    assert run_cli("--store", "other", "import", "crlf.json").stdout.strip() == main
    assert "take 2 é 7" in run_cli("compare", "b.json", "new.csv", "--case", "c7").stdout


def test_a_changed_case_is_one_line_and_the_ids(store):
    texts = []
    for values in ([1] * 500, [1] * 250 + [0] + [1] * 249):
        export(store.put(run(values)), "b.json", store=store)
        texts.append(Path("b.json").read_text().splitlines())
    added = [line for line in difflib.unified_diff(*texts, n=0) if line.startswith("+ ")]
    assert (len(added), added[-1].strip("+ ")) == (3, '{"id":"c250","scores":{"correct":0}},')


def test_any_record_and_any_number_survive(store):
    tree, odd = store.put_many([shop(PAY), {"cases": [1e21, 2**64 - 1, 1e-7, {}, []], "😀": ""}])
    with Store("other") as other:
        for record_id in (odd, tree):
            export(record_id, "x.json", store=store)
            assert scopestore.import_results("x.json", store=other) == record_id
    assert compare("x.json", shop(PAY, SHIP)).linked("baseline") == [tree]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"correct":0', '"correct":1', "not the record that its id stands for"),
        (' "records"', '<<<<<<< HEAD\n "records"', "not valid JSON"),
        ("export/1", "export/3", "Upgrade"),
        ('"subject": "blake3:', '"subject": "blake3:0', "is missing"),
    ],
)
def test_an_edited_export_is_refused(store, main, old, new, said):
    export("main", "b.json", store=store)
    write("b.json", Path("b.json").read_text("utf-8").replace(old, new, 1))
    with pytest.raises(InvalidInput, match=said):
        compare("b.json", "a.csv")


@pytest.mark.parametrize("option", ["lineage", "history"])
@pytest.mark.parametrize("damage", ["key", "null", "empty", "lost", "run", "earlier", "twice"])
def test_a_damaged_move_is_an_error(store, main, run_cli, option, damage):
    first = store.baseline_move("main").id
    compare("main", results("new.csv", 25), store=store, promote=True)
    export("main", "b.json", store=store, **{option: True})
    line = f' "move": "{store.baseline_move("main").id}",\n'
    damaged = {
        "key": line.replace("move", "mova"),
        "null": ' "move": null,\n',
        "empty": ' "move": "",\n',
        "lost": "",
        "run": f' "move": "{store.resolve("main")}",\n',
        "earlier": f' "move": "{first}",\n',
        "twice": line * 2,
    }
    write("bad.json", Path("b.json").read_text("utf-8").replace(line, damaged[damage]))
    assert "cannot be edited" in run_cli("--store", "other", "import", "bad.json", exit=4).stderr
    assert not Path("other").exists()
    run_cli("--store", "other", "import", "b.json")
    run_cli("--store", "other", "get", "main")


def test_what_links_to_a_move_exports_without_a_name(store, main, run_cli):
    note = store.put(document("a note", subject=[store.baseline_move("main").id]))
    export(note, "note.json", store=store, lineage=True)
    assert run_cli("--store", "other", "import", "note.json").stdout.strip() == note


def test_lineage_lets_an_auditor_ask_why(store, main, run_cli):
    compare("main", results("new.csv", 25), store=store, promote=True)
    store.redact(store.get(store.get(main).linked("run")[0]).linked("details")[0], reason="a key")
    run_cli("export", "main", "--lineage", "-o", "history.json")
    run_cli("--store", "auditor", "import", "history.json")
    assert run_cli("--store", "auditor", "why", "main").stdout == run_cli("why", "main").stdout
    run_cli("--store", "auditor", "audit", "--recompute")
    assert "Redacted" in run_cli("--store", "auditor", "verify").stdout
    run_cli("export", "main~1", "-o", "old.json")
    assert "take 1 é" not in Path("old.json").read_text("utf-8")
    with Store("third") as third:
        third.set_baseline("main", kept := third.put("its own"))
        assert compare("old.json", "history.json", store=third).context.stored
        scopestore.import_results("history.json", store=third)
        assert (third.resolve("main"), third.verify().ok) == (kept, True)


def test_it_replaces_neither_a_pipe_nor_its_own_input(run_cli):
    results = write("results.csv", "id,correct,output\na,1,private")
    os.mkfifo("pipe")
    for path in ("pipe", "./results.csv"):
        run_cli("export", results, "-o", path, exit=4)
    assert (Path("pipe").is_fifo(), Path(results).read_text()[:3]) == (True, "id,")


def test_no_details_drops_the_text_or_is_refused(run_cli):
    run_cli("import", write("results.csv", "id,correct,output\na,1,private"), "--baseline", "main")
    assert "private" not in run_cli("export", "results.csv", "--no-details").stdout
    run_cli("export", "main", "-o", "baseline.json")
    for ref in ("main", "baseline.json"):
        assert "private" not in run_cli("export", ref, "--no-details", exit=4).stdout

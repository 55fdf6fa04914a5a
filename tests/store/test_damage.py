import json

import pytest

from scopestore import StorageError
from tests.builders import digest, document, tamper


@pytest.fixture
def chain(store):
    """A record, one that rests on it, and a baseline with two moves on top."""
    root = store.put("root " * 200)
    child = store.put(document("child", parent=[root]))
    first, second = store.set_baseline("main", root), store.set_baseline("main", child)
    return root, child, first.id, second.id


def test_a_flipped_byte_in_the_file_is_found_with_all_that_rests_on_it(store, run_cli):
    root = store.put("a telling phrase")
    child = store.put(document("child", parent=[root]))
    move = store.set_baseline("main", child)
    store.close()
    file = store.path / "store.sqlite"
    file.write_bytes(file.read_bytes().replace(b"telling", b"tellinG"))
    report = json.loads(run_cli("verify", "--repair", "--format=json", exit=6).stdout)
    assert [(found["subject"], found["dependents"]) for found in report["damage"]] == [
        (root, [child])
    ]
    assert (report["affected_records"], report["affected_baselines"]) == (
        [child, move.id],
        ["main"],
    )
    store.put("a telling phrase")
    run_cli("verify")


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE edges SET relation = 'other' WHERE relation = 'parent'",
        "UPDATE edges SET target = 3 WHERE relation = 'parent'",
        "DELETE FROM edges",
        "INSERT INTO edges VALUES (99, 'parent', 1)",
        "UPDATE records SET schema = 'scopestore.run/1' WHERE n = 2",
        "UPDATE records SET schema = NULL WHERE n = 2",
        "UPDATE baselines SET move = (SELECT hash FROM records WHERE n = 3)",
        "UPDATE baselines SET move = (SELECT hash FROM records WHERE n = 1)",
        "UPDATE baseline_log SET move = zeroblob(32)",
        "DELETE FROM baseline_log WHERE n = 2",
        "DELETE FROM baseline_log",
        "DELETE FROM baselines",
    ],
)
def test_an_edited_index_is_found_and_repaired(store, chain, edit):
    root, child, first, second = chain
    tamper(store, edit)
    assert not store.verify().ok
    report = store.verify(repair=True)
    assert (report.ok, bool(report.repaired), report.heads) == (True, True, {"main": second})
    assert set(store.descendants(root)) == {child, first, second}


def test_a_deleted_record_is_found_and_healed(store, chain):
    root, child, first, _ = chain
    tamper(store, "DELETE FROM records WHERE hash = ?", digest(root))
    (lost,) = store.verify(repair=True).damage
    assert (lost.subject, lost.dependents) == (root, [child, first])
    store.put("root " * 200)
    assert store.verify(repair=True).ok
    assert list(store.ancestors(child)) == [root]


def test_a_deleted_record_that_nothing_links_to_is_found(store):
    store.put_many(["lonely", "later"])
    tamper(store, "DELETE FROM records WHERE n = 1")
    assert [found.problem for found in store.verify().damage] == ["1 of its rows were deleted"]


def test_an_end_that_was_cut_off_shows_only_against_an_id_kept_elsewhere(store, chain, run_cli):
    *_, first, second = chain
    tamper(store, "UPDATE baselines SET move = ?", digest(first))
    tamper(store, "DELETE FROM baseline_log WHERE n = 2")
    assert "not in the history" in run_cli("verify", "--expect", second, exit=6).stdout
    tamper(store, "DELETE FROM records WHERE n = 4")
    tamper(store, "DELETE FROM edges WHERE source = 4")
    run_cli("verify", "--expect", first)
    assert "does not hold" in run_cli("verify", "--expect", second, exit=6).stdout


def test_a_body_cannot_be_passed_off_as_left_on_a_remote(store, chain):
    tamper(store, "UPDATE records SET body = NULL, schema = NULL WHERE n = 1")
    assert chain[0] in [found.subject for found in store.verify().damage]
    with pytest.raises(StorageError):
        store.get(chain[0])


def test_a_ruined_page_does_not_hide_damage_after_it(store):
    ids = store.put_many(f"record {number} " + "x" * 300 for number in range(600))
    store.close()
    file = store.path / "store.sqlite"
    data = bytearray(file.read_bytes().replace(b"record 590 ", b"record 59O "))
    page = data.index(b"record 100 ") // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    file.write_bytes(data)
    assert ids[590] in [found.subject for found in store.verify().damage]


def test_a_rewound_name_is_neither_read_nor_moved(store, chain):
    tamper(store, "UPDATE baselines SET move = ?", digest(chain[2]))
    for use in (lambda: store.get("main"), lambda: store.set_baseline("main", chain[0])):
        with pytest.raises(StorageError, match="logged last"):
            use()

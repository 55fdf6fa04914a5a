import random
import tempfile
from contextlib import suppress
from pathlib import Path

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scopestore import Case, InvalidInput, NotFound, Run, ScopestoreError, StorageError, Store
from scopestore.records.codec import seal
from tests.builders import digest, document, json_values, run, tamper, write


@given(st.lists(json_values(st.integers(-(2**63), 2**64 - 1)), min_size=1, max_size=3))
def test_put_get_put_is_stable(values):
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        ids = store.put_many(values)
        records = list(map(store.get, ids))
        assert store.put_many(records) == ids
        assert store.put_many(record.content for record in records) == ids


def test_records_come_back_typed(store):
    stored = store.get(store.put(run([1] * 100)))
    assert isinstance(stored, Run)
    assert stored.cases[99] == Case(id="c099", scores={"correct": 1})
    assert store.get(store.put({"schema": "other/1"})).content == {"schema": "other/1"}


def test_neither_a_read_nor_a_refused_write_creates_a_store(store):
    assert "abcdef" not in store
    assert (store.baselines(), list(store.entries())) == ({}, [])
    with pytest.raises(InvalidInput):
        store.put(float("nan"))
    with pytest.raises(NotFound, match="does not hold"):
        store.put(document(1, about=["blake3:" + "1" * 64]))
    assert not store.path.exists()


def test_a_typed_record_is_checked_too(store):
    with pytest.raises(InvalidInput, match="expected text"):
        store.put(Run(cases=[Case(id=7)]))


def test_put_many_is_all_or_nothing(store):
    store.put(0)
    with pytest.raises(InvalidInput, match=r"values\[1\], \$\.x"):
        store.put_many([1, {"x": float("inf")}])
    assert len(list(store.entries())) == 1


def test_a_failed_transaction_leaves_nothing(store):
    def write_then_fail():
        with store.transaction():
            store.set_baseline("main", store.put(1))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_then_fail()
    assert (store.baselines(), list(store.entries())) == ({}, [])


def test_a_batch_may_link_forwards(store):
    later = seal("later").id
    first, _ = store.put_many([document(1, about=[later]), "later"])
    assert list(store.ancestors(first)) == [later]


def test_walks_visit_a_diamond_once(store):
    root = store.put("root")
    sides = store.put_many([document(side, parent=[root]) for side in "lr"])
    tip = store.put(document("tip", parent=sides))
    assert list(store.ancestors(tip)) == [*sides, root]
    assert list(store.descendants(root)) == [*sides, tip]


def test_entries_are_newest_first_across_batches(store):
    ids = store.put_many(range(600))
    run_id = store.put(run([1]))
    assert [entry.id for entry in store.entries("document")] == ids[::-1]
    assert [entry.id for entry in store.entries("run")] == [run_id]


def test_prefixes(store):
    by_prefix = {}
    for number, record_id in enumerate(seal(number).id for number in range(50_000)):
        if (other := by_prefix.setdefault(record_id[7:13], number)) != number:
            break
    first, second = store.put_many([other, number])
    assert store.resolve(first[7:18].upper()) == store.resolve(first[:20]) == first
    with pytest.raises(InvalidInput, match="ambiguous"):
        store.resolve(second[7:13])
    with pytest.raises(NotFound):
        store.resolve(first[7:12])


def test_the_store_is_found_from_below_or_by_name(store, monkeypatch):
    record_id = store.put(1)
    monkeypatch.chdir(Path(write("a/b/file", "")).parent)
    with Store() as found:
        assert record_id in found
    monkeypatch.setenv("SCOPESTORE", "elsewhere")
    assert Store().path == Path("elsewhere").absolute()


def test_a_folder_that_existed_is_not_hidden_from_git():
    with Store(".") as store:
        store.put(1)
    assert not Path(".gitignore").exists()


def test_a_newer_releases_record_can_be_put_again_only_where_it_is_held(store):
    newer = run([1], weather="fine")
    with pytest.raises(InvalidInput, match="unknown field"):
        store.put(newer)
    assert store.put(seal(newer)) == store.put(newer)


@pytest.mark.parametrize("content", ["small", "large " * 500])
@pytest.mark.parametrize(
    "damage", ["substr(body, 1, 20) || x'21' || substr(body, 22)", "NULL", "7"]
)
def test_damage_is_found_on_reading_and_healed_by_putting(store, content, damage):
    record_id = store.put(content)
    tamper(store, f"UPDATE records SET body = {damage}")
    with pytest.raises(StorageError, match="does not match its hash"):
        store.get(record_id)
    assert [found.subject for found in store.verify().damage] == [record_id]
    store.put(content)
    assert store.verify().ok


def test_verify_finds_missing_records_and_wrong_indexes(store):
    parent = store.put("parent")
    child = store.put(document("child", parent=[parent]))
    tamper(store, "UPDATE edges SET relation = 'other'")
    assert [found.problem for found in store.verify().damage] == ["its links are indexed wrongly"]
    tamper(store, "DELETE FROM records WHERE hash = ?", digest(parent))
    found = store.verify().damage[-1]
    assert (found.subject, found.problem, found.dependents) == (parent, "it is missing", [child])


def test_verify_finds_a_rewound_baseline(store):
    first = store.set_baseline("main", store.put(1))
    store.set_baseline("main", store.put(2))
    tamper(store, "UPDATE baselines SET move = ?", digest(first.id))
    assert [found.subject for found in store.verify().damage] == ["main"]


def test_verify_finds_a_lost_baseline_and_an_emptied_file(store):
    move = store.set_baseline("main", store.put(1))
    store.put(attrs.evolve(move, links={**move.links, "previous": [move.id]}))
    assert store.verify().ok  # A move that was only put is no damage.
    tamper(store, "DELETE FROM baselines")
    assert [found.subject for found in store.verify().damage] == ["main"]
    store.close()
    write(".scopestore/store.sqlite", "")
    assert not store.verify().ok


def test_a_flipped_bit_never_gives_a_wrong_record_or_a_raw_error(store):
    record_id = store.put(run([1] * 50))
    store.set_baseline("main", record_id)
    store.close()
    file = store.path / "store.sqlite"
    sound = file.read_bytes()
    used = [offset for offset, byte in enumerate(sound) if byte]
    for offset in random.Random(0).sample(used, 400):
        file.write_bytes(
            sound[:offset] + bytes([sound[offset] ^ 1 << offset % 8]) + sound[offset + 1 :]
        )
        with store:
            for use in (store.verify, store.baselines, lambda: store.entry(record_id)):
                with suppress(ScopestoreError):
                    use()
            with suppress(ScopestoreError):
                assert store.get("main").id == record_id


def test_put_many_refuses_what_would_be_stored_piecemeal(store):
    with pytest.raises(InvalidInput, match="list of values"):
        store.put_many({"a": 1})


def test_a_newer_format_is_refused_untouched(store):
    store.put(1)
    store.close()
    tamper(store, "PRAGMA user_version = 3")
    before = (store.path / "store.sqlite").read_bytes()
    with pytest.raises(StorageError, match="format 3"):
        store.put(2)
    assert (store.path / "store.sqlite").read_bytes() == before


def test_another_file_in_the_stores_place(store):
    write(".scopestore/store.sqlite", "not a database " * 100)
    with pytest.raises(StorageError, match="not a database"):
        store.put(1)

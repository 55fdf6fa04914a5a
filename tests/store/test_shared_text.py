"""Text that records repeat is stored once, and none of them is the less safe for it."""

from contextlib import suppress

import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from scopestore import StorageError, Store
from scopestore.store import pieces
from tests.builders import digest, tamper
from tests.support.texts import all_bytes, details, prose, rows, size

SECRET = "a-customers-name"


def test_a_night_costs_what_changed(store):
    store.put(details(0, cases=200))
    first = size(store)
    ids = [store.put(details(night, cases=200)) for night in range(1, 21)]
    assert size(store) - first < first / 4
    for night, record_id in enumerate(ids, start=1):
        assert store.get_raw(record_id) == rfc8785.dumps(details(night, cases=200))
    assert store.verify().ok


def test_inputs_are_shared_when_every_output_changes_and_cases_come_and_go(store):
    for night in range(10):
        cases = {
            f"c{n}": {"input": prose(n, 2000), "output": prose((night, n), 20)}
            for n in range(night, 200 + night)
        }
        store.put({"schema": "scopestore.case-details/1", "cases": cases})
    ((held,),) = rows(store, "SELECT sum(length(body)) FROM blocks")
    assert held < 1.5 * 210 * 1000  # Hex packs to half.


@settings(max_examples=60)
@given(st.lists(st.sampled_from([b'":', b'"', b":", b"x" * 100, b"y" * 509]), max_size=40))
def test_the_pieces_are_the_whole(parts):
    cut = list(pieces._cut(b"".join(parts)))
    assert b"".join(cut) == b"".join(parts)
    assert all(cut)


def test_pieces_with_one_fingerprint_are_not_confused(store, monkeypatch):
    monkeypatch.setattr(pieces, "_fingerprint", len)
    ids = store.put_many(map(details, range(3)))
    assert [store.get(id).to_json() for id in ids] == list(map(details, range(3)))


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE blocks SET body = substr(body, 1, 900) || x'00' || substr(body, 902) WHERE n = 1",
        "UPDATE blocks SET body = (SELECT body FROM blocks WHERE n = 2) WHERE n = 1",
        "UPDATE blocks SET body = 7 WHERE n = 1",
        "DELETE FROM blocks WHERE n = 1",
    ],
)
def test_verify_names_all_that_rests_on_a_damaged_block(store, edit):
    ids = [store.put(details(night)) for night in range(3)]
    run = store.put({"schema": "scopestore.run/1", "cases": [], "links": {"details": [ids[2]]}})
    store.set_baseline("main", run)
    tamper(store, edit)
    report = store.verify(repair=True)
    assert [found.subject for found in report.damage] == ids
    assert all("rests on block 1" in found.problem for found in report.damage)
    assert (report.affected_records[0], report.affected_baselines) == (run, ["main"])
    with pytest.raises(StorageError, match="does not match"):
        store.get(ids[1])

    later = store.put(details(3))
    assert store.get(later).to_json() == details(3)
    store.put_many(map(details, range(3)))
    assert store.verify().ok


def test_one_good_copy_heals_the_records_that_shared_its_text(store):
    store.put_many(map(details, range(3)))
    tamper(store, "DELETE FROM blocks WHERE n = 1")
    store.put(details(0))
    assert store.verify().ok


def test_a_damaged_body_takes_no_other_record_with_it(store):
    ids = store.put_many(map(details, range(3)))
    tamper(store, "UPDATE records SET body = substr(body, 1, 12) WHERE hash = ?", digest(ids[0]))
    assert [found.subject for found in store.verify().damage] == ids[:1]
    store.put(details(0))
    assert store.verify().ok


@pytest.mark.parametrize(
    "edit",
    ["DELETE FROM pieces", "UPDATE pieces SET start = start - 1", "UPDATE pieces SET block = 'x'"],
)
def test_the_index_of_pieces_is_only_a_hint(store, edit):
    store.put(details(0))
    tamper(store, edit)
    assert store.get(store.put(details(1))).to_json() == details(1)
    store.redact(store.put(details(2)), reason="to sweep")
    assert store.verify().ok


def test_shared_text_stays_until_the_last_record_with_it_is_redacted(store):
    leaks = [details(night, c5=SECRET + prose("rest")) for night in range(2)]
    first, second = store.put_many(leaks)
    clean = store.put(details(2))
    ((old_block,),) = rows(store, "SELECT body FROM blocks WHERE n = 1")
    store.redact(first, reason="personal data")
    assert store.get(second).to_json() == leaks[1]
    assert SECRET.encode() in all_bytes(store)
    assert prose(("night", 0)).encode() not in all_bytes(store)

    store.redact(second, reason="personal data")
    store.put_many(leaks)
    assert SECRET.encode() not in all_bytes(store)
    assert old_block[1000:1100] not in all_bytes(store)
    assert (store.get(clean).to_json(), store.verify().ok) == (details(2), True)
    store.redact(clean, reason="the last")
    assert rows(store, "SELECT n FROM blocks UNION SELECT block FROM pieces") == []


def test_a_wrong_index_never_makes_a_sweep_erase_text_that_is_in_use(store):
    kept, gone = store.put_many(map(details, range(2)))
    tamper(store, "UPDATE records SET schema = NULL WHERE hash = ?", digest(kept))
    store.redact(gone, reason="a key")
    assert store.verify(repair=True).ok
    assert store.get(kept).to_json() == details(0)


def test_a_write_that_is_rolled_back_leaves_no_text(store):
    with suppress(KeyboardInterrupt), store.transaction():
        store.put(details(0))
        raise KeyboardInterrupt
    with Store(store.path) as again:
        assert rows(again, "SELECT n FROM blocks") == []
        assert again.get(again.put(details(0))).to_json() == details(0)

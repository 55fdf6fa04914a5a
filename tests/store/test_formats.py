"""Stores of every released format. Never make one again: they stand for what users have."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import rfc8785
import zstandard

import scopestore
from scopestore import StorageError, Store, UnknownRecord
from scopestore.canonical import id_of
from tests.builders import digest, tamper, write_json
from tests.store.test_durability import NOBODY, in_a_child, posix
from tests.support.texts import details, rows, size

DATA = Path(__file__).parent.parent / "data"

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def copy_of(version, folder="old"):
    return Store(shutil.copytree(DATA / f"format-{version}", folder))


def version_of(store):
    return rows(store, "PRAGMA user_version")[0][0]


def assert_whole(store):
    expected = json.loads((store.path / "contents.json").read_text())
    report = store.verify()
    assert (report.ok, report.heads) == (True, expected["heads"])
    assert {entry.id: entry.schema for entry in store.entries()}.items() >= expected[
        "records"
    ].items()
    gone = [*expected["redacted"], *expected.get("pruned", ())]
    for record_id in expected["records"].keys() - gone:
        record = store.get(record_id)
        assert (record.id, isinstance(record, UnknownRecord)) == (record_id, False)
    assert report.redacted == expected["redacted"]
    assert scopestore.audit(store=store, recompute=True).ok


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_opens_whole_and_only_a_write_upgrades_it(version):
    with copy_of(version) as store:
        assert_whole(store)
        assert version_of(store) == version
        assert scopestore.compare("main~1", "main", store=store).verdict == "new-better"
        assert store.get(store.put(details(0))).to_json() == details(0)
        assert version_of(store) == 2
        assert_whole(store)


@posix
def test_a_read_only_store_of_format_1_opens():
    with tempfile.TemporaryDirectory() as folder:
        with copy_of(1, Path(folder, "writable")) as store:
            assert_whole(store)  # Loads all that the child needs.
            scopestore.prune(store=store, older_than="0")
        store = copy_of(1, Path(folder, "old"))
        (store.path / "store.sqlite").chmod(0o444)
        for path in (store.path, Path(folder)):
            path.chmod(0o555)

        def work():
            os.chdir(folder)
            if os.geteuid() == 0:  # File modes do not bind root.
                os.setuid(NOBODY)
            assert_whole(store)
            assert not scopestore.prune(store=store, older_than="0").applied
            with pytest.raises(StorageError, match="read-only"):
                store.put(details(0))

        assert in_a_child(work) == 0
        assert version_of(store) == 1


@posix
def test_a_kill_during_the_upgrade_leaves_format_1():
    store = copy_of(1)

    def work():
        with store.transaction():
            store.put(details(0, cases=3000))  # More than the cache, so pages reach the file.
            os.kill(os.getpid(), 9)

    assert in_a_child(work) == -9
    assert (store.path / "store.sqlite-journal").exists()
    assert_whole(store)
    assert version_of(store) == 1
    store.put(details(0))
    assert (version_of(store), store.verify().ok) == (2, True)


@posix
@pytest.mark.parametrize("room", [0, 4096, 20_000])
def test_a_full_disk_during_the_upgrade_leaves_format_1(room):
    import resource

    store = copy_of(1)
    limit, file = size(store) + room, write_json("a.json", details(0))
    done = subprocess.run(
        [sys.executable, "-m", "scopestore", "--store=old", "put", file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "space" in done.stderr) == (6, True)
    assert_whole(store)
    assert version_of(store) == 1


def test_prune_stores_once_the_text_that_format_1_stored_whole():
    store, ids = copy_of(1), []
    for night in range(20):
        data = rfc8785.dumps(details(night))
        ids.append(id_of(data))
        sql = "INSERT INTO records VALUES (NULL, ?, 'scopestore.case-details/1', 1e12, ?)"
        tamper(store, sql, digest(ids[-1]), zstandard.compress(data))
    before = size(store)
    assert scopestore.prune(store=store, older_than="1000y", yes=True).ids == []
    assert size(store) < before / 3
    assert [store.get(id).to_json() for id in ids] == list(map(details, range(20)))
    assert_whole(store)

"""Real processes and files, on a bad day."""

import json
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import scopestore
from scopestore import StorageError, Store
from scopestore.store import database_of
from tests.builders import run, write
from tests.support.crashes import survive

NOBODY = 65534

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_a_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    return child.exitcode


@posix
def test_nothing_acknowledged_is_lost_to_a_kill(store):
    acknowledged, _ = survive(store.path, rounds=6)
    assert acknowledged >= 18


@posix
def test_a_full_disk_refuses_the_write_and_keeps_the_rest(store):
    import resource

    move = store.set_baseline("main", store.put("kept"))
    room = (store.path / "store.sqlite").stat().st_size + 8192
    write("large.json", json.dumps(os.urandom(100_000).hex()))
    done = subprocess.run(
        [sys.executable, "-m", "scopestore", "put", "large.json", "--baseline", "main"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (6, "", 2)
    assert "space" in done.stderr
    assert (store.verify().ok, store.baselines()) == (True, {"main": move})


@posix
def test_a_read_only_store_reads_and_compares():
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        scopestore.import_results(run([1] * 20), store=store, baseline="main")
        scopestore.compare("main", run([1] * 20), store=store)  # Loads all that the child needs.
        store.close()
        before = (store.path / "store.sqlite").read_bytes()
        (store.path / "store.sqlite").chmod(0o444)
        store.path.chmod(0o555)

        def work():
            os.chdir(folder)
            if os.geteuid() == 0:  # File modes do not bind root.
                os.setuid(NOBODY)
            result = scopestore.compare("main", run([0] * 20), store=store)
            assert result.blocking
            assert result.context.warnings == ("Nothing was stored: the store is read-only.",)
            assert store.verify().ok
            with pytest.raises(StorageError, match="read-only"):
                store.put(1)

        assert in_a_child(work) == 0
        store.path.chmod(0o755)
        assert (store.path / "store.sqlite").read_bytes() == before


@posix
def test_a_store_is_used_across_fork_and_threads(store):
    store.put("before")

    def work(who):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda n: store.set_baseline("main", store.put([who, n])), range(6)))

    assert in_a_child(lambda: work("child")) == 0
    work("parent")
    assert (len(list(store.baseline_history("main"))), store.verify().ok) == (12, True)


def is_open(connection):
    try:
        connection.execute("SELECT 1")
    except sqlite3.ProgrammingError:
        return False
    return True


def test_a_dropped_store_closes_its_connection_once_its_results_are_dropped_too():
    store = Store("dropped")
    store.put("before it is closed and opened again")
    store.close()
    record_id = store.put("kept")
    connection, entries = database_of(store)._connection, [store.entries()]
    del store
    assert next(entries[0]).id == record_id
    assert is_open(connection)
    with ThreadPoolExecutor(1) as pool:  # Not the thread that opened it.
        pool.submit(entries.clear).result()
    assert not is_open(connection)


@posix
def test_a_child_that_drops_a_store_leaves_the_parents_connection_open():
    stores = [Store("dropped")]
    stores[0].put("kept")
    connection = database_of(stores[0])._connection

    def work():
        stores.clear()
        assert is_open(connection)

    assert in_a_child(work) == 0

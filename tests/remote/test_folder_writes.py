"""What a killed push leaves in a folder, and what a power cut would."""

import json
import os
import shutil
from pathlib import Path

import pytest

from scopestore import import_results, pull, push
from scopestore.io.file_system import FileSystem, syncable
from scopestore.remote import folder_batches
from scopestore.remote.layout import record_key
from tests.builders import document, write
from tests.support.killed_push import killed_push

BACKUP = Path("backup")
SIZES = pytest.mark.parametrize("size", [3, 200], ids=["one by one", "in a batch"])


def holding(text):
    return [file for file in BACKUP.rglob("*") if file.is_file() and text in file.read_bytes()]


def drafts():
    return sorted(BACKUP.rglob("*.part"))


class Disk:
    """Follows real calls, and keeps what POSIX promises to survive a power cut."""

    def __init__(self, monkeypatch):
        self.whole_files, self.names, self.syncs, self.checked = set(), set(), 0, 0
        self.events = {}
        fsync, sync, replace, link = os.fsync, FileSystem.sync, os.replace, os.link
        monkeypatch.setattr(os, "fsync", lambda fd: (fsync(fd), self.synced(fd)))
        monkeypatch.setattr(FileSystem, "sync", lambda own: (sync(own), self.all_synced()))
        monkeypatch.setattr(os, "replace", lambda a, b: (self.naming(a, b), replace(a, b)))
        monkeypatch.setattr(os, "link", lambda a, b: (self.naming(a, b), link(a, b)))

    def synced(self, descriptor):
        self.syncs += 1
        path = Path(f"/proc/self/fd/{descriptor}").readlink()
        if path.is_dir():
            self.names.update(list(path.iterdir()))
        else:
            self.whole_files.add(path)

    def all_synced(self):
        self.syncs += 1
        self.names.update(files := [BACKUP.resolve(), *BACKUP.resolve().rglob("*")])
        self.whole_files.update(files)

    def survives(self, key):
        return all(BACKUP.resolve() / part in self.names for part in (key, *Path(key).parents))

    def naming(self, draft, file):
        draft, file = Path(draft), Path(file)
        assert draft in self.whole_files
        if file.parent.parent.name == "records":
            record = json.loads(draft.read_bytes())
            links = record.get("links", {})
            assert all(self.survives(record_key(id)) for ids in links.values() for id in ids)
            if record["schema"] == "scopestore.receipt/1":
                assert self.survives(f"about/{links['subject'][0][7:]}/receipt/{file.name}")
            self.checked += 1
        elif file.name.isdigit():
            assert self.survives(record_key(draft.read_text().strip()))


@pytest.fixture
def disk(monkeypatch):
    if not Path("/proc/self/fd").is_dir():
        pytest.skip("it needs /proc")
    return Disk(monkeypatch)


@pytest.fixture
def batches():
    with syncable(Path()) as system:
        if system is None:
            pytest.skip("this file system is synced a file at a time")


def fill(store, size):
    import_results([{"id": "a", "correct": 1, "output": "text"}], store=store)
    first = store.put_many(range(size))
    second = store.put_many(document(n, parent=[id]) for n, id in enumerate(first))
    store.set_baseline("main", store.put(document("last", parent=second)))
    return len(list(store.entries()))


@SIZES
@pytest.mark.parametrize("commit_bytes", [5_000, 2**26])
def test_a_name_is_given_only_to_whole_bytes_after_all_that_they_link_to(
    store, clone, disk, monkeypatch, size, commit_bytes
):
    monkeypatch.setattr(folder_batches, "_COMMIT_BYTES", commit_bytes)
    count = fill(store, size)
    assert (push(BACKUP, store=store).records, disk.checked, drafts()) == (count, count, [])
    assert pull(BACKUP, store=clone("other")).records == count


@SIZES
@pytest.mark.parametrize("left", [0, 2])
def test_a_later_push_syncs_the_names_that_it_trusts(store, disk, size, left):
    """The first push is in another process, so none of its syncs are counted."""
    store.set_baseline("main", store.put(document("last", parent=store.put_many(range(size)))))
    killed_push("./backup", after_names=size + 2 - left)
    shutil.rmtree(BACKUP / "baselines", ignore_errors=True)  # As if it had died before the slot.
    assert push(BACKUP, store=store).baselines[0].state == "moved"


def test_many_records_take_few_syncs(store, batches, disk):
    store.put_many(range(2_000))
    push(BACKUP, store=store)
    assert disk.syncs < 300  # One for each folder, where each record took two.


def test_a_failed_sync_names_nothing(store, batches, run_cli, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    fill(store, 100)
    monkeypatch.setattr(FileSystem, "sync", fail)
    assert "Free some space" in run_cli("push", "./backup", exit=6).stderr
    assert holding(b"schema") == []


@SIZES
@pytest.mark.parametrize("apply", [False, True])
def test_a_redaction_removes_what_a_killed_push_left(store, size, apply):
    secret, *_ = store.put_many(["hunter2", *range(size)])
    store.put(document("child", parent=[secret]))
    killed_push("./backup")
    of_an_earlier_release = (BACKUP / record_key(secret)).with_name(".0123456789abcdef.part")
    write(of_an_earlier_release, store.get_raw(secret)[:-3])
    write(BACKUP / "records/.fedcba9876543210.part", store.get_raw(secret))
    store.redact(secret, reason="a password")
    push(BACKUP, store=store, apply_redactions=apply)
    assert (holding(b"hunter2"), drafts()) == ([], [])


def test_old_drafts_go_and_young_ones_stay(store):
    fill(store, 3)
    killed_push("./backup")
    places = ("", "records/ab", "baselines/main")
    planted = [write(BACKUP / place / ".0123456789abcdef.part", "x") for place in places]
    old, users_own = drafts(), write(BACKUP / ".notes.part", "x")
    assert len(old) > len(planted)
    push(BACKUP, store=store)
    assert set(drafts()) == {*old, users_own}
    for file in drafts():
        os.utime(file, (0, 0))
    push(BACKUP, store=store)
    assert drafts() == [users_own]


@SIZES
def test_a_running_push_outlives_a_redaction_and_obeys_it(store, clone, monkeypatch, size):
    secret, *others = store.put_many(["hunter2", *range(size)])
    redactor, replace, waiting = clone("redactor"), os.replace, [True]
    redactor.redact(redactor.put("hunter2"), reason="a password")

    def redact_first(draft, file):
        if Path(file).name == secret[7:] and waiting and waiting.pop():
            push(BACKUP, store=redactor, apply_redactions=True)
        replace(draft, file)

    monkeypatch.setattr(os, "replace", redact_first)
    push(BACKUP, store=store)
    assert (waiting, holding(b"hunter2"), drafts()) == ([], [], [])
    pull(BACKUP, store=(other := clone("other")))
    assert all(other.get_raw(id) == store.get_raw(id) for id in others)

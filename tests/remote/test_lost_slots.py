"""A remote that has lost the end of a history, or all of its names."""

import pytest

from scopestore import Conflict, NotFound, StorageError, pull, push
from scopestore.remote.layout import folder_of, slot_key

MAIN = folder_of("main")


@pytest.fixture
def behind(url, objects, store, clone):
    """A store that saw slot 1. `store` wrote slot 2, which is then lost."""
    store.set_baseline("main", store.put("old"))
    store.set_baseline("other", store.put("other"))
    push(url, store=store)
    pull(url, store=(behind := clone("behind")))
    store.set_baseline("main", store.put("new"))
    push(url, store=store)
    objects.delete(slot_key(MAIN, 2))
    return behind


@pytest.mark.parametrize("arguments", [[], ["main"], ["main", "--shallow"]])
@pytest.mark.parametrize("every_slot", [False, True])
def test_a_fresh_store_gets_no_old_baseline(url, objects, behind, run_cli, arguments, every_slot):
    if every_slot:
        objects.delete(slot_key(MAIN, 1))
    said = run_cli("--store", "fresh", "pull", url, *arguments, exit=6)
    assert f"{slot_key(MAIN, 2)} is missing" in said.stderr
    run_cli("--store", "fresh", "get", "main", exit=3)
    run_cli("--store", "fresh", "get", "other", exit=3 if arguments else 0)


def test_a_push_does_not_cover_the_loss_up(url, objects, store, behind, clone):
    for repair in (False, True):  # It has no good copy to repair with.
        with pytest.raises(StorageError, match="is missing"):
            push(url, store=behind, repair=repair)
    behind.set_baseline("main", behind.put("built on the old one"))
    with pytest.raises(StorageError, match="is missing"):
        push(url, store=behind)
    assert not objects.has(slot_key(MAIN, 2))
    push(url, store=store, repair=True)
    pull(url, "main", store=(fresh := clone("fresh")), shallow=True)
    assert fresh.get("main").content == "new"


def test_the_store_that_saw_the_slot_may_accept_the_loss(url, store, behind, clone):
    with pytest.raises(Conflict, match="rewound"):
        pull(url, store=store)
    pull(url, "main", store=store, resolve="theirs")
    push(url, store=store)
    pull(url, store=(fresh := clone("fresh")))
    assert fresh.get("main").content == "old"


def test_a_loss_with_no_good_copy_is_accepted_by_a_move(url, behind, clone):
    pull(url, "main", store=(rescuer := clone("rescuer")), resolve="theirs")
    rescuer.set_baseline("main", "main", reason="the last move is lost")
    push(url, store=rescuer, repair=True)
    pull(url, store=(fresh := clone("fresh")))
    assert fresh.baseline_move("main").reason == "the last move is lost"


def test_records_without_baselines_get_a_warning(url, objects, store, clone, run_cli):
    store.set_baseline("main", store.put("some"))
    push(url, store=store)
    assert pull(url, store=clone("before")).warnings == []
    with pytest.raises(NotFound) as absent:
        pull(url, "trunk", store=clone("before"))
    assert "Warning" not in str(absent.value)
    for key, _ in list(objects.keys("baselines")):
        objects.delete(key)
    assert "nothing under baselines/" in run_cli("--store", "fresh", "pull", url).stdout
    said = run_cli("--store", "ci", "pull", url, "main", "--shallow", exit=3)
    assert "nothing under baselines/" in said.stderr

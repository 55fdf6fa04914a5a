"""Deletions and renames travel, and conflict, as moves do."""

import pytest

import scopestore
from scopestore import Conflict, NotFound, StorageError, compare, pull, push
from scopestore.remote import Remote
from scopestore.remote.layout import folder_of
from tests.builders import PAY, ROUTE, shop, table
from tests.support.nightly import grow, results

WAYS = {"full": {}, "named": {}, "shallow": {"shallow": True}}


@pytest.fixture
def other(url, store, clone):
    grow(store, 4)
    push(url, store=store)
    pull(url, store=(other := clone("other")))
    return other


def states(transfer):
    return {found.name: found.state for found in transfer.baselines}


@pytest.mark.parametrize("way", WAYS)
def test_a_deletion_and_a_restoration_travel(url, store, other, clone, way):
    names, target = [] if way == "full" else ["main"], store.resolve("main")
    store.delete_baseline("main", reason="a typo", by="Ann")
    push(url, *names, store=store)
    fresh = clone("fresh")
    for receiver in (other, fresh):
        (found,) = pull(url, *names, store=receiver, **WAYS[way]).baselines
        assert (found.state, found.deleted, found.target) == ("moved", True, None)
        assert (receiver.baselines(), receiver.verify().ok) == ({}, True)
        with pytest.raises(NotFound, match=r"deleted by Ann .*a typo"):
            receiver.resolve("main")
    assert states(pull(url, *names, store=other)) == dict.fromkeys(names, "same")
    fresh.set_baseline("main", target)
    assert len(compare("main", results(9), store=fresh, save=False).linked("history")) == 4
    push(url, *names, store=fresh)
    pull(url, store=store)
    assert store.resolve("main") == target


@pytest.mark.parametrize(
    ("way", "name"),
    [("full", None), *((w, n) for w in WAYS if w != "full" for n in ("main", "trunk"))],
)
def test_either_name_carries_a_rename(url, store, other, clone, way, name):
    names, before = [name] if name else [], compare("main", results(9), store=store, save=False)
    store.rename_baseline("main", "trunk")
    push(url, *names, store=store)
    for receiver in (other, clone("fresh")):
        pull(url, *names, store=receiver, **WAYS[way])
        assert (list(receiver.baselines()), receiver.verify().ok) == (["trunk"], True)
        assert receiver.baselines(deleted=True)["main"].renamed_to == "trunk"
        assert compare("trunk", results(9), store=receiver, save=False).id == before.id


def test_renames_in_a_row_travel_and_a_reused_name_stays_out(url, store, other):
    store.rename_baseline("main", "second")
    store.rename_baseline("second", "third")
    assert list(states(push(url, "main", store=store))) == ["third", "second", "main"]
    pull(url, "main", store=other)
    assert list(other.baselines()) == ["third"]
    store.set_baseline("main", store.put("something else"))
    assert set(states(push(url, "third", store=store))) == {"third"}


def test_a_rename_in_a_shallow_store_stays_shallow(url, other, clone):
    pull(url, "main", store=(ci := clone("ci")), shallow=True)
    ci.rename_baseline("main", "trunk")
    with pytest.raises(NotFound, match="needs a full pull"):
        scopestore.audit("trunk", store=ci)
    push(url, store=ci)
    pull(url, store=other)
    assert len(list(other.baseline_history("trunk"))) == 5


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_deletion_conflicts_with_a_promotion(url, store, other, run_cli, side):
    compare("main", results(9), store=other, promote=True)
    push(url, store=other)
    store.delete_baseline("main", by="Ann")
    for command in ("push", "pull"):
        assert "deleted, by Ann" in run_cli(command, url, exit=5).stdout
    run_cli("pull", url, "main", "--resolve", side)
    push(url, store=store)
    pull(url, store=other)
    assert ("main" in store, "main" in other) == (side == "theirs",) * 2
    assert (other.verify().ok, scopestore.audit(store=other).ok) == (True, True)


def test_the_old_name_stays_while_the_new_one_is_taken(url, store, other):
    other.set_baseline("trunk", other.put("a colleague's"))
    push(url, store=other)
    store.rename_baseline("main", "trunk")
    with pytest.raises(Conflict) as conflict:
        push(url, store=store)
    assert states(conflict.value.result) == {"trunk": "diverged", "main": "waiting"}
    pull(url, store=other)
    assert "main" in other
    pull(url, "trunk", store=store, resolve="ours")
    push(url, store=store)
    pull(url, store=other)
    assert (list(other.baselines()), other.resolve("trunk~3")) == (
        ["trunk"],
        other.resolve("main~2"),
    )


def test_a_push_that_dies_in_a_rename_leaves_both_names(url, store, other, monkeypatch):
    store.rename_baseline("main", "trunk")
    claim, claimed = Remote.claim, []

    def dying(remote, folder, *arguments):
        if claimed:
            raise StorageError("cut off")
        claimed.append(folder)
        return claim(remote, folder, *arguments)

    monkeypatch.setattr(Remote, "claim", dying)
    with pytest.raises(StorageError, match="cut off"):
        push(url, store=store)
    pull(url, store=other)
    assert (claimed, list(other.baselines())) == ([folder_of("trunk")], ["main", "trunk"])


def test_a_retired_seed_goes_with_an_assessment(url, store, clone):
    store.set_baseline("main", store.put(shop(PAY)))
    bad = shop(PAY, ROUTE)
    scopestore.add_seed("words", bad, store=store, capability=ROUTE["name"], explanation="words")
    push(url, "main", store=store)
    pull(url, "main", store=(other := clone("other")), shallow=True)
    assert compare("main", bad, store=other).linked("seed")
    store.delete_baseline("known-bad/words")
    push(url, "main", store=store)
    pull(url, "main", store=other, shallow=True)
    assert not compare("main", bad, store=other).linked("seed")


def test_the_ci_recipe_neither_passes_nor_starts_afresh(url, store, other, run_cli):
    store.delete_baseline("main")
    push(url, store=store)
    ci, file = ["--store", "ci"], table("results.csv", [0] * 50)
    assert "main is deleted." in run_cli(*ci, "pull", url, "main", "--shallow").stdout
    run_cli(*ci, "compare", "main", file, "--fail-on-regression", exit=3)
    run_cli(*ci, "import", file, "--baseline", "main", "--if-absent", exit=3)
    run_cli(*ci, "push", url)
    pull(url, store=other)
    assert "main" not in other

"""Deleting, restoring and renaming baselines, and what everything else makes of that."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import scopestore
from scopestore import Conflict, InvalidInput, NotFound, StorageError, Store, audit, compare
from scopestore.store import baselines
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession
from tests.builders import PAY, PROFILE, ROUTE, SHIP, run, shop, table
from tests.support.nightly import grow, results

GOOD, BAD = shop(PAY, SHIP), shop(PAY, SHIP, ROUTE)


def rules_broken(store, *names):
    return [(finding.rule, finding.name) for finding in audit(*names, store=store).findings]


def history_of(store, name):
    return compare(name, results(99), store=store, save=False).linked("history")


@pytest.mark.parametrize(
    "command",
    [
        "get main",
        "show main~0",
        "compare main new.csv --fail-on-regression",
        "compare main~1 new.csv --promote",
        "import new.csv --baseline main",
        "import new.csv --baseline main --if-absent",
        "baseline set main new.csv --if-absent",
        "decide main~1 preferred --promote main",
        "baseline delete main",
        "baseline rename main trunk",
        "export main --history",
        "flaky main",
        "audit main",
    ],
)
def test_a_deleted_name_is_refused_with_who_why_and_the_way_back(store, run_cli, command):
    grow(store, 1)
    target = store.resolve("main")
    deletion = store.delete_baseline("main", reason="a typo", by="Ann <ann@example.org>")
    table("new.csv", [1] * 50)
    if "main~1 new.csv" in command:
        command = command.replace("new.csv", target)
    said = run_cli(*command.split(), exit=3).stderr
    assert f"deleted by Ann on {deletion.at[:10]}: 'a typo'" in said
    assert f"scopestore baseline set main {target[7:17]}" in said
    assert store.baselines(deleted=True) == {"main": deletion}


def test_a_deleted_name_is_not_listed_and_keeps_its_history(store, run_cli):
    grow(store, 4)
    target, history = store.resolve("main"), history_of(store, "main")
    run_cli("baseline", "delete", "main", "--reason", "a typo")
    assert ("main" in store, store.baselines(), store.resolve("main~1")) == (False, {}, target)
    assert "main" not in run_cli("baseline", "list").stdout + run_cli("list").stdout
    assert "mean" not in run_cli("get", "mian", exit=3).stderr
    assert "deleted: a typo" in run_cli("baseline", "list", "--deleted").stdout
    assert "deleted: a typo" in run_cli("baseline", "log", "main").stdout
    assert "deleted" in run_cli("why", "main").stdout
    assert next(scopestore.score_history("main", "correct", store=store)).value is None
    assert scopestore.case_history("main", "c01", store=store).history[0].result == "unknown"
    assert scopestore.standing(target, store=store).word == "superseded"

    run_cli("baseline", "set", "main", "main~1")
    assert (store.resolve("main"), history_of(store, "main")) == (target, history)
    assert "restored" in run_cli("why", "main").stdout
    assert scopestore.standing(target, store=store).word == "baseline"
    with pytest.raises(NotFound, match="main~1 is a deletion"):
        store.resolve("main~1")
    assert (store.verify().ok, rules_broken(store)) == (True, [])


def test_what_is_refused_changes_nothing(store):
    for act in (lambda: store.delete_baseline("a"), lambda: store.rename_baseline("a", "b")):
        with pytest.raises(NotFound):
            act()
    assert not store.exists
    first, second = store.put(1), store.put(2)
    for name, target in [("a", first), ("a", second), ("b", first)]:
        store.set_baseline(name, target)
    before = store.verify().heads
    for error, act in [
        (Conflict, lambda: store.delete_baseline("a", expect=first)),
        (Conflict, lambda: store.rename_baseline("a", "c", expect=first)),
        (Conflict, lambda: store.rename_baseline("a", "b")),
        (Conflict, lambda: store.rename_baseline("a", "a")),
        (NotFound, lambda: store.delete_baseline("a~1")),
        (NotFound, lambda: store.delete_baseline(second)),
        (InvalidInput, lambda: store.rename_baseline("a", "abcdef")),
        (InvalidInput, lambda: store.rename_baseline("a", "known-bad/a")),
        (InvalidInput, lambda: store.rename_baseline("a", "profile/a")),
    ]:
        with pytest.raises(error):
            act()
    assert store.verify().heads == before
    store.delete_baseline("a", expect=second)
    with pytest.raises(Conflict, match="was deleted"):
        store.set_baseline("a", first, expect=second)


def test_a_rename_is_all_or_nothing(store, monkeypatch):
    move, stand_at = store.set_baseline("old", store.put(1)), baselines.stand_at

    def failing(database, name, move_id):
        if name == "new":
            raise StorageError("the disk is full")
        stand_at(database, name, move_id)

    monkeypatch.setattr(baselines, "stand_at", failing)
    with pytest.raises(StorageError):
        store.rename_baseline("old", "new")
    assert (store.baselines(), len(list(store.entries()))) == ({"old": move}, 2)


def test_of_racing_renames_one_wins(store):
    store.set_baseline("old", store.put(1))

    def rename(number):
        with Store(store.path) as own:
            try:
                return own.rename_baseline("old", f"new-{number}", by="racer").name
            except NotFound:
                return None

    with ThreadPoolExecutor(8) as pool:
        (winner,) = filter(None, pool.map(rename, range(8)))
    assert list(store.baselines()) == [winner]


def test_the_history_follows_a_rename(store, run_cli):
    grow(store, 5)
    targets = [move.target for move in store.baseline_history("main")]
    history = history_of(store, "main")
    run_cli("baseline", "rename", "main", "trunk", "--reason", "as in git")
    assert "renamed to 'trunk'" in run_cli("get", "main", exit=3).stderr
    assert [store.resolve(f"trunk~{back}") for back in range(6)] == [targets[0], *targets]
    assert history_of(store, "trunk") == history
    for command in (
        "baseline log trunk",
        "baseline log trunk --metric correct",
        "why trunk --full",
    ):
        said = run_cli(*command.split()).stdout
        assert ("trunk~5" in said, "main~" in said, "renamed from" in said) == (True, False, True)
    assert json.loads(run_cli("why", "trunk", "--format", "json").stdout)[0]["decision"] is None
    assert scopestore.standing("trunk", store=store).word == "baseline"

    compare("trunk", results(7), store=store, promote=True)
    store.rename_baseline("trunk", "main")
    assert history_of(store, "main") == [*history, store.resolve("main")]
    assert (audit("main", store=store).moves, rules_broken(store)) == (9, [])
    assert store.verify().ok


@pytest.mark.parametrize("flag", ["lineage", "history"])
def test_an_export_carries_the_history_from_before(store, flag):
    grow(store, 4)
    store.delete_baseline("main")
    store.set_baseline("main", "main~1")
    store.rename_baseline("main", "trunk")
    scopestore.export("trunk", "out.json", store=store, **{flag: True})
    with Store("other") as other:
        scopestore.import_results("out.json", store=other)
        assert (list(other.baselines()), other.verify().ok) == (["trunk"], True)
        assert len(history_of(other, "trunk")) == 4
    assert history_of(store, "out.json") == history_of(store, "trunk")


def test_a_slide_outlasts_a_rename_and_a_deletion(store):
    grow(store, 8)
    lost = [f"c{number:02}" for number in range(5)]
    for step in range(1, 8):
        compare("main", results(10 + step, lost[:step]), store=store, promote=True, history=False)
    turns = [turn.move for turn in scopestore.slide("main", store=store).turns]
    store.rename_baseline("main", "trunk")
    store.delete_baseline("trunk")
    assert scopestore.slide("trunk", store=store) is None
    store.set_baseline("trunk", "trunk~1")
    slide = scopestore.slide("trunk", store=store)
    assert (slide.name, [turn.move for turn in slide.turns]) == ("trunk", turns)
    assert all(store.baseline_move(turn.ref).id == turn.move for turn in slide.turns)


def test_a_rollback_stays_one_after_a_rename(store):
    grow(store, 6)
    store.set_baseline("main", "main~2")
    history = history_of(store, "main")
    store.rename_baseline("main", "trunk")
    assert (len(history), history_of(store, "trunk")) == (4, history)


def test_no_deletion_or_rename_hides_a_move_from_the_audit(store):
    good, bad = store.put(run([1, 1])), store.put(run([0, 0]))
    for name in ("a", "b", "c", "d"):
        store.set_baseline(name, good)
    store.set_baseline("a", bad)
    store.delete_baseline("a")
    store.set_baseline("b", bad)
    store.rename_baseline("b", "b2")
    store.delete_baseline("c")
    store.set_baseline("c", bad)
    store.delete_baseline("d")
    store.set_baseline("stand-in", bad)
    store.rename_baseline("stand-in", "d")
    assert rules_broken(store) == [("no-decision", name) for name in ("b2", "c", "d", "a")]
    assert audit(store=store).deleted == ["a", "b", "stand-in"]


def test_a_rename_overrules_no_rejection(store):
    target = store.put(run([1, 0]))
    scopestore.decide(target, "rejected", store=store, by="Ann")
    store.set_baseline("main", target, allow_rejected=True, reason="for now")
    scopestore.decide(target, "rejected", store=store, by="Bob")
    findings = [finding.problem for finding in audit(store=store).findings]
    store.rename_baseline("main", "trunk")
    assert scopestore.standing(target, store=store).word == "rejected"
    assert [finding.problem for finding in audit(store=store).findings] == findings


def test_deleting_its_name_retires_a_seed(store, run_cli):
    def add(assessment):
        pattern = {"capability": ROUTE["name"], "explanation": "Only words."}
        return scopestore.add_seed("words", assessment, store=store, **pattern)

    seed, bad = add(BAD), store.put(BAD)
    assert compare(GOOD, BAD, store=store).linked("seed") == [seed]
    run_cli("baseline", "rename", "known-bad/words", "known-bad/other", exit=4)
    run_cli("baseline", "delete", "known-bad/words")
    assert compare(GOOD, BAD, store=store).linked("seed") == []
    assert scopestore.show(bad, store=store).seeds == []
    add(shop(PAY, ROUTE))  # Another seed under the name does not bring the first back.
    store.set_baseline("main", bad)
    assert add(BAD) == seed
    with pytest.raises(InvalidInput, match="known to be bad"):
        store.set_baseline("other", bad)
    assert audit(store=store).ok


def test_a_profile_goes_only_with_a_reason_and_never_unseen(store):
    first = scopestore.set_profile(PROFILE, store=store)
    with pytest.raises(InvalidInput, match="reason="):
        store.delete_baseline("profile/shop")
    store.delete_baseline("profile/shop", reason="out of date", by="Ann")
    result = compare(GOOD, BAD, store=store)
    assert result.linked("profile") == []
    assert "No profile applies: profile/shop was deleted by Ann." in result.context.warnings
    with pytest.raises(InvalidInput, match="reason="):
        scopestore.set_profile(PROFILE | {"forbidden": []}, store=store)
    assert scopestore.set_profile(PROFILE, store=store) == first == store.resolve("profile/shop")


def test_the_page_shows_deleted_and_renamed_names(store):
    grow(store, 3)
    store.rename_baseline("main", "trunk")
    store.set_baseline("mian", "trunk")
    store.delete_baseline("mian", reason="<b>typo</b>")
    client = create_app(ReviewSession(store)).test_client()
    assert "Deleted or renamed:" in client.get("/?kind=everything").text
    assert "was renamed to" in client.get("/baseline/main").text
    assert "trunk~3" in client.get("/baseline/trunk").text
    page = client.get("/baseline/mian").text
    assert ("scopestore baseline set mian" in page, "<b>typo" in page) == (True, False)
    assert {client.get(f"/record/{e.id}").status_code for e in store.entries()} == {200}


def test_what_the_first_release_reads_of_these_moves(store):
    """It ignores new fields, refuses new relations, and goes by the `target` link."""
    grow(store, 2)
    last = store.baseline_move("main")
    seed = scopestore.add_seed("s", BAD, store=store, capability=ROUTE["name"], explanation="no")
    store.rename_baseline("main", "trunk")
    store.delete_baseline("known-bad/s")
    for move in map(store.get, store.entries("baseline-move")):
        assert move.links.keys() <= {"target", "previous", "decision"}
        assert {store.get(id).name for id in move.linked("previous")} <= {move.name}
    heads = store.baselines() | store.baselines(deleted=True)
    assert {name: move.links["target"] for name, move in heads.items()} == {
        "main": [last.id],
        "trunk": [last.target],
        "known-bad/s": [seed],
    }
    with pytest.raises(InvalidInput):
        compare(last.id, results(3), store=store)


@pytest.mark.parametrize(
    "fields", [{"deleted": True}, {"renamed_to": "b"}, {"last_target": "x"}, {"renamed_from": "b"}]
)
def test_half_a_deletion_or_rename_is_no_record(store, fields):
    move = store.set_baseline("a", store.put(1))
    with pytest.raises(InvalidInput):
        store.put(move.to_json() | fields)

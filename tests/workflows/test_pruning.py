import json
from datetime import UTC, datetime, timedelta

import pytest

import scopestore
from scopestore import NotFound, StorageError, render
from scopestore.errors import WrongUsage
from scopestore.workflows.upkeep.ages import time_ago
from tests.builders import digest, document, tamper, write
from tests.support.nightly import grow, results
from tests.support.texts import prose, size


def wordy(night, **columns):
    return [row | {"output": prose((night, row["id"]))} | columns for row in results(night)]


def let_pass(store, days):
    tamper(store, "UPDATE records SET stored_ms = stored_ms - ?", days * 86_400_000)


def text_of(store, ref):
    return next(store.ancestors(ref, relation="details"))


def states(store, *ids):
    return [store.entry(id).state for id in ids]


def test_it_says_what_would_go_and_acts_only_with_yes(store, run_cli):
    old = [scopestore.import_results(wordy(night), store=store) for night in range(10)]
    let_pass(store, 100)
    young = scopestore.import_results(wordy(10), store=store)
    before = (store.path / "store.sqlite").read_bytes()
    plan = scopestore.prune(store=store)
    assert {run.id for run in plan.runs} == set(old)
    assert (len(plan.texts), plan.younger_runs, plan.applied) == (10, 1, False)
    assert json.loads(run_cli("prune", "--format=json").stdout)["bytes"] == plan.bytes
    assert "Would free about" in run_cli("prune").stdout
    assert (store.path / "store.sqlite").read_bytes() == before

    done = scopestore.prune(store=store, yes=True)
    assert len(before) - size(store) == pytest.approx(plan.bytes, rel=0.15)
    assert (done.ids, done.file_bytes) == (plan.ids, size(store))
    assert states(store, old[0], young, text_of(store, young)) == ["pruned", "held", "held"]
    assert (store.verify().ok, store.verify().pruned) == (True, 20)
    assert "was pruned" in run_cli("get", old[0], exit=3).stderr
    assert render(scopestore.prune(store=store)).startswith("Nothing from before")


def test_history_why_and_recomputing_are_as_before(store, run_cli):
    grow(store, 8, text=True)
    broken = results(9, [f"c{n:02}" for n in range(12)], text=True)
    scopestore.compare("main", broken, store=store, promote=True)
    write("new.json", json.dumps(results(10, ["c01"], text=True)))
    commands = [
        "why main",
        "why main --case c01",
        "baseline log main --metric correct",
        "flaky main",
        "audit --recompute",
        "compare main new.json --no-store --format json",
    ]
    before = [run_cli(*command.split()).stdout for command in commands]
    done = scopestore.prune(store=store, older_than="0", yes=True)
    assert (len(done.texts), done.runs) == (8, [])
    assert [run_cli(*command.split()).stdout for command in commands] == before
    assert states(store, text_of(store, "main"), text_of(store, "main~1")) == ["held", "pruned"]


def test_a_run_stays_for_whatever_links_to_it(store):
    ids = [scopestore.import_results(results(night), store=store) for night in range(8)]
    scopestore.compare(ids[0], ids[1], store=store)
    scopestore.decide(ids[2], "rejected", store=store)
    store.put(document("a note", about=[ids[3]]))
    scopestore.import_results(results(8), store=store, baseline="main", links={"parent": ids[4]})
    scopestore.import_results(results(9), store=store, links={"parent": ids[5]})
    scopestore.prune(store=store, older_than="0", yes=True)
    assert states(store, *ids[:7]) == ["held"] * 5 + ["pruned"] * 2


def test_a_repeat_set_goes_or_stays_with_its_runs(store):
    kept, gone = (
        scopestore.import_results(wordy(n, trial=1) + wordy(n + 1, trial=2), store=store)
        for n in (0, 2)
    )
    store.set_baseline("main", kept)
    scopestore.prune(store=store, older_than="0", yes=True)
    assert set(states(store, kept, *store.ancestors(kept))) == {"held"}
    assert set(states(store, gone, *store.ancestors(gone))) == {"pruned"}


def test_the_same_results_imported_again_are_young_again(store):
    scopestore.import_results(wordy(0), store=store)
    let_pass(store, 100)
    assert len(scopestore.prune(store=store).ids) == 2
    scopestore.import_results(wordy(0), store=store)
    assert scopestore.prune(store=store).ids == []


def test_importing_again_brings_it_back(store):
    run = scopestore.import_results(wordy(0), store=store)
    scopestore.prune(store=store, older_than="0", yes=True)
    with pytest.raises(NotFound, match="was pruned"):
        store.set_baseline("main", run)
    assert scopestore.import_results(wordy(0), store=store, baseline="main") == run
    assert scopestore.table("main", store=store).rows[0]["output"] == prose((0, "c00"))


def test_a_lost_link_stops_it_and_a_pruned_record_survives_a_repair(store):
    needed = scopestore.import_results(wordy(0), store=store, baseline="main")
    scopestore.import_results(wordy(1), store=store, baseline="main")
    tamper(store, "DELETE FROM edges")
    with pytest.raises(StorageError, match="nothing was pruned"):
        scopestore.prune(store=store, older_than="0", yes=True)
    store.verify(repair=True)
    spare = scopestore.import_results(wordy(2), store=store)
    text = text_of(store, spare)
    scopestore.prune(store=store, older_than="0", yes=True)
    tamper(store, "DELETE FROM edges")
    assert store.verify(repair=True).ok
    assert (states(store, needed, spare), text_of(store, spare)) == (["held", "pruned"], text)


def test_a_move_cannot_be_passed_off_as_pruned(store):
    move = store.set_baseline("main", store.put(1))
    stub = "pruned:" + json.dumps([move.schema, move.links])
    tamper(store, "UPDATE records SET body = ? WHERE hash = ?", stub, digest(move.id))
    assert move.id in [found.subject for found in store.verify().damage]


def test_what_was_pruned_can_be_redacted_so_that_it_never_comes_back(store):
    run = scopestore.import_results(wordy(0), store=store)
    scopestore.prune(store=store, older_than="0", yes=True)
    store.redact(text_of(store, run), reason="personal data")
    scopestore.import_results(wordy(0), store=store)
    assert (states(store, run, text_of(store, run)), store.verify().ok) == (
        ["held", "redacted"],
        True,
    )


@pytest.mark.parametrize(
    ("text", "days"),
    [("0", 0), ("30", 30), ("36h", 1.5), ("90 Days", 90), ("8w", 56), ("6mo", 180), ("1y", 365)],
)
def test_ages(text, days):
    assert abs(datetime.now(UTC) - time_ago(text) - timedelta(days)) < timedelta(minutes=10)


@pytest.mark.parametrize("text", ["", "6m", "30s", "-1d", "old", "2026-01-01", timedelta(-1)])
def test_what_is_no_age(text):
    with pytest.raises(WrongUsage):
        time_ago(text)


@pytest.mark.parametrize("names", [(), ("main",)])
def test_a_pull_brings_it_back_and_passes_over_what_was_never_pushed(store, names):
    for night in range(2):
        scopestore.import_results(wordy(night), store=store, baseline="main")
    scopestore.push("./backup", store=store)
    scopestore.decide(scopestore.import_results(wordy(2), store=store), "rejected", store=store)
    scopestore.import_results(wordy(3), store=store)
    scopestore.prune(store=store, older_than="0", yes=True)
    assert store.verify().pruned == 4
    assert scopestore.pull("./backup", *names, store=store).records == 1
    assert scopestore.table("main~1", store=store).rows[0]["output"] == prose((0, "c00"))
    assert (store.verify().ok, store.verify().pruned) == (True, 3)


def test_a_push_stops_at_what_was_pruned_first_unless_that_is_given_up(store, run_cli):
    scopestore.import_results(wordy(0), store=store, baseline="main")
    scopestore.push("./backup", store=store)
    for night in (1, 2):
        scopestore.import_results(wordy(night), store=store, baseline="main")
    scopestore.prune(store=store, older_than="0", yes=True)
    assert "--redact-pruned" in run_cli("push", "./backup", exit=3).stderr

    run_cli("push", "./backup", "--redact-pruned")
    texts = [text_of(store, f"main~{back}") for back in range(3)]
    assert states(store, *texts) == ["held", "redacted", "pruned"]
    with scopestore.Store("fresh") as fresh:
        scopestore.pull("./backup", store=fresh)
        assert (states(fresh, *texts), fresh.verify().ok) == (["held", "redacted", "held"], True)


def test_a_redaction_from_elsewhere_reaches_what_is_pruned_here(store):
    for night in range(2):
        scopestore.import_results(wordy(night), store=store, baseline="main")
    scopestore.push("./backup", store=store)
    scopestore.prune(store=store, older_than="0", yes=True)
    with scopestore.Store("other") as other:
        scopestore.pull("./backup", store=other)
        other.redact(text_of(other, "main~1"), reason="personal data")
        scopestore.push("./backup", store=other, apply_redactions=True)
    scopestore.pull("./backup", store=store, apply_redactions=True)
    assert states(store, text_of(store, "main~1")) == ["redacted"]


def test_every_report_says_that_a_run_was_pruned(store, run_cli):
    run = scopestore.import_results(wordy(0), store=store)
    scopestore.prune(store=store, older_than="0", yes=True)
    for command in (["list"], ["show", run], ["lineage", run]):
        assert "pruned" in run_cli(*command).stdout
    assert scopestore.export_dataset("evals", store=store).skipped == [run]

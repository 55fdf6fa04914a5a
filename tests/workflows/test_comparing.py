from pathlib import Path

import pytest

import scopestore
from scopestore import Conflict, InvalidInput, NotComparable, NotFound, Options, compare
from scopestore.workflows.loading.receipts import receipts_of
from tests.builders import run, table, write


@pytest.fixture(autouse=True)
def _results():
    table("before.csv", [1] * 20)
    table("after.csv", [0] * 10 + [1] * 10)


def test_two_files_need_no_store_and_create_none(store):
    assert compare(Path("before.csv"), "after.csv", store=store).verdict == "old-better"
    assert not store.path.exists()


def test_the_id_is_the_same_with_and_without_a_store(store):
    alone = compare("before.csv", "after.csv")
    scopestore.import_results("before.csv", store=store, baseline="main")
    result = compare("main", "after.csv", store=store)
    assert result.id == alone.id
    assert store.get(result.id) == result
    assert store.get(result.linked("challenger")[0]).cases[0].scores == {"correct": 0}


def test_receipts_say_who_when_and_where(store, git, monkeypatch):
    git("commit", "--allow-empty", "-m", "start")
    monkeypatch.delenv("GITHUB_RUN_ID", raising=False)
    monkeypatch.setenv("CI_JOB_URL", "https://ci.example.org/7")
    run_id = scopestore.import_results(Path("before.csv").absolute(), store=store, baseline="main")
    (imported,) = receipts_of(store, run_id)
    assert (imported.files, imported.ci_job) == (["before.csv"], "https://ci.example.org/7")
    assert (imported.code.commit, imported.code.branch) == (git("rev-parse", "HEAD"), "trunk")
    (compared,) = receipts_of(store, compare("main", "after.csv", store=store).id)
    assert compared.linked("via") == [store.baselines()["main"].id]


def test_a_dirty_tree_is_a_warning_and_no_part_of_the_id(store, git):
    write("prompt.txt", "one")
    git("add", ".")
    git("commit", "-m", "start")
    table("after.csv", [1] * 20)  # New results alone do not make a tree dirty.
    clean = compare("before.csv", "after.csv")
    write("prompt.txt", "two")
    dirty = compare("before.csv", "after.csv")
    assert clean.context.warnings == ()
    assert "working tree is dirty" in scopestore.render(dirty)
    assert dirty.id == clean.id
    scopestore.import_results("before.csv", store=store, baseline="main")
    git("commit", "-am", "two")
    (warning,) = compare("main", "after.csv", store=store).context.warnings
    assert "baseline was imported from a dirty" in warning


def test_the_report_gives_the_baselines_age(store):
    store.set_baseline("main", store.put(run([1] * 20, recorded_at="2001-01-01T00:00:00Z")))
    assert "years old" in scopestore.render(compare("main", "after.csv", store=store))


def test_nothing_is_stored_if_asked_or_refused(store):
    scopestore.import_results("before.csv", store=store, baseline="main")
    other = store.put("other")
    before = list(store.entries())
    compare("main", "after.csv", store=store, save=False)
    with pytest.raises(NotComparable):
        compare("main", write("x.csv", "id,correct\nx,1"), store=store)
    with pytest.raises(Conflict):
        scopestore.import_results("after.csv", store=store, baseline="main", expect=other)
    assert list(store.entries()) == before


def test_moving_a_baseline_keeps_how_its_scores_are_judged(store):
    first, second, third = (
        write(f"{n}.csv", "id,edits\n" + "".join(f"{i},{n}\n" for i in range(20)))
        for n in (2, 1, 9)
    )
    scopestore.import_results(
        first, store=store, baseline="main", options=Options(better={"edits": "lower"})
    )
    compared = compare("main", second, store=store)
    assert [scopestore.import_results(second, store=store, baseline="main")] == compared.linked(
        "challenger"
    )
    assert compare("main", third, store=store).verdict == "old-better"


def test_a_challenger_of_nothing_but_errors_blocks():
    rows = [{"id": f"c{number:03}", "error": "quota"} for number in range(20)]
    assert compare("before.csv", rows).blocking


def test_a_damaged_store_does_not_stop_two_files(store):
    write(".scopestore/store.sqlite", "not a database " * 100)
    assert compare("before.csv", "after.csv", store=store, save=False).blocking


def test_a_word_that_is_a_name_and_a_file(store):
    scopestore.import_results("before.csv", store=store, baseline="main")
    table("main", [0] * 20)
    with pytest.raises(InvalidInput, match="both a ref"):
        compare("main", "after.csv", store=store)
    assert compare("main~0", "./main", store=store).verdict == "old-better"


def test_refusals(store):
    with pytest.raises(NotFound, match="no such file"):
        compare("before.csv", "missing.csv", store=store)
    with pytest.raises(NotComparable, match="its type is document"):
        compare(store.put("a note"), "after.csv", store=store)
    with pytest.raises(InvalidInput, match="already stored"):
        compare(
            "before.csv",
            store.put(run([1])),
            store=store,
            options=Options(identity={"config.a": 1}),
        )


def test_rows_with_repeats_and_repeat_set_records(store):
    rows = [{"id": "a", "trial": trial, "correct": trial} for trial in (0, 1)]
    repeat_set = store.get(scopestore.import_results(rows, store=store))
    result = compare(repeat_set, rows, store=store)
    assert (result.baseline.repeats, result.cases.flaky) == (2, ["a"])
    assert result.linked("baseline") == result.linked("challenger")

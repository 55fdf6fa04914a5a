"""What a report must not leave a stranger wondering about."""

import re

import pytest
from scipy.stats import binomtest

import scopestore
from tests.builders import PAY, PROFILE, ROUTE, SHIP, run, shop, table, write


def test_a_side_has_all_its_cases_although_some_were_edited(run_cli):
    for name, edited in (("old.csv", 0), ("new.csv", 6)):
        rows = (f"c{n},1,question {n}{'?' * (n < edited)}" for n in range(80))
        write(name, "\n".join(["id,correct,input", *rows]))
    report = run_cli("compare", "old.csv", "new.csv").stdout
    assert re.findall(r"^(?:Old|New) .*?, (\d+) cases", report, re.MULTILINE) == ["80", "80"]


def test_the_verdict_and_the_tally_count_the_same_regressed_cases():
    def rows(is_new):
        return [
            {
                "id": f"c{n}",
                "trial": trial,
                "correct": int(n not in (0, 10) or trial > 1),  # So c0 is flaky too.
                "judge": (1 if is_new and n < 4 else 4) + (n + trial) % 3 / 10,
            }
            for n in range(20)
            for trial in range(1, 5)
        ]

    options = scopestore.Options(better={"judge": "higher"})
    report = scopestore.render(scopestore.compare(rows(False), rows(True), options=options))
    assert "4 cases regressed on judge" in report
    assert "Cases    4 regressed, 1 flaky" in report


def test_a_piped_log_keeps_its_words_and_tells_close_scores_apart(store, run_cli):
    reason = "the retriever now reads the whole manual, and no longer only its table of contents"
    for right in (94, 97):
        results = run([1] * right + [0] * (100 - right))
        scopestore.import_results(results, store=store, baseline="main", reason=reason)
    log = run_cli("baseline", "log", "main", "--metric", "correct").stdout
    assert reason in " ".join(log.split())
    assert re.findall("[·●]+", log) == ["··········●", "●··········"]


def test_a_known_bad_assessment_stands_so(store, run_cli):
    bad = store.put(shop(PAY, ROUTE))
    pattern = ["--capability", "Route LLM Requests", "--explanation", "Only words."]
    run_cli("seed", "add", "routing", bad, *pattern)
    assert "Standing   known-bad" in run_cli("show", bad).stdout
    run_cli("baseline", "delete", "known-bad/routing")
    assert scopestore.standing(bad, store=store).word == "challenger"


def test_every_row_of_a_report_is_a_name_that_metric_takes(store, run_cli):
    scopestore.set_profile(PROFILE, store=store)
    store.set_baseline("trees", store.put(shop(PAY, SHIP)))
    results = write("a.csv", "id,correct,cost,latency_ms,total_tokens\na,1,0.5,20,9\nb,0,1,30,7")
    run_cli("import", results, "--baseline", "runs")
    for name, fewest in (("trees", 6), ("runs", 4)):
        _, *rows = run_cli("compare", name, name).stdout.split("\n\n")[1].splitlines()
        assert len(rows) >= fewest
        for row in rows:
            run_cli("baseline", "log", name, "--metric", row.split()[0])


def test_a_long_path_keeps_its_end(run_cli):
    path = table("some-experiments/2026-autumn/with-the-longer-prompt/second-try/after.csv", [1])
    report = run_cli("compare", table("before.csv", [1]), path).stdout
    assert "New      …/2026-autumn/with-the-longer-prompt/second-try/after.csv (" in report


def test_why_lists_the_earlier_moves_that_someone_explained(store, run_cli):
    for move in range(9):
        reason = "the new model" if move == 2 else None
        results = run([1, 0], recorded_at=f"2026-03-0{move + 1}")
        scopestore.import_results(results, store=store, baseline="main", reason=reason)
    assert re.search(r"main~6 .* the new model", run_cli("why", "main").stdout)


def test_a_recall_of_zero_rests_on_its_own_class_alone():
    rows = [{"id": n, "y_true": int(n < 212), "y_pred": 0} for n in range(569)]
    shown = scopestore.show(rows, options=scopestore.Options(metrics=["recall"]))
    wilson = binomtest(0, 212).proportion_ci(method="wilson")
    assert shown.measures["recall"].interval == pytest.approx(list(wilson))

"""promptfoo's named scores, failed graders, repeats and stated counts."""

import pytest

import scopestore
from scopestore import InvalidInput
from tests.builders import TOOLS, load_json, write_json


def row(name="a", *, test=None, **fields):
    given = {"success": True, "provider": {"id": "m"}, "prompt": {}, "namedScores": {}}
    return given | {"testCase": {"description": name, **(test or {})}} | fields


def read(store, *rows, repeat=1):
    results = {"version": 3, "stats": {}, "results": rows}
    path = write_json("out.json", {"results": results, "runtimeOptions": {"repeat": repeat}})
    record = store.get(scopestore.import_results(path, store=store))
    return [store.get(id) for id in record.linked("run")] or [record]


@pytest.mark.parametrize(
    ("assertion", "score", "better"),
    [
        ({"type": "llm-rubric", "metric": "toxicity"}, 0.2, "higher"),
        ({"type": "python", "metric": "toxicity"}, 1, "higher"),
        ({"type": "python", "metric": "toxicity", "threshold": 0.1}, 0.2, "higher"),
        ({"type": "python", "metric": "toxicity"}, 0.2, "lower"),
        ({"type": "python"}, 0.2, "lower"),
    ],
)
def test_an_assertions_grade_is_better_higher_under_any_name(store, assertion, score, better):
    graded = {"componentResults": [{"pass": True, "score": score, "assertion": assertion}]}
    (run,) = read(store, row(namedScores={"toxicity": score}, gradingResult=graded))
    assert run.metrics["toxicity"].better == better


def test_a_grader_that_failed_inside_a_set_leaves_the_scores_unknown(store):
    graded = {"componentResults": [{"componentResults": [{"metadata": {"graderError": True}}]}]}
    (run,) = read(store, row("a", success=False, score=0, gradingResult=graded), row("b"))
    assert [case.scores for case in run.cases] == [None, {"pass": 1}]


@pytest.mark.parametrize(("rows", "partial"), [(3, None), (2, True)])
def test_a_tests_own_repeats_overrule_the_flag(store, rows, partial):
    runs = read(store, row("a"), *[row("b", test={"options": {"repeat": 3}})] * rows)
    assert [[case.id for case in run.cases] for run in runs] == [["a", "b"], *[["b"]] * (rows - 1)]
    assert {run.partial for run in runs} == {partial}


def test_rows_that_do_not_give_the_stated_count_are_refused(store):
    output = load_json(TOOLS / "promptfoo/baseline.json")
    output["results"]["prompts"][0]["metrics"] |= {"testPassCount": 50, "testFailCount": 4}
    with pytest.raises(InvalidInput, match=r"states a mean of 0\.925926 for 'pass'"):
        scopestore.import_results(write_json("out.json", output), store=store)

"""Each tool's real files against the tool's own figures."""

import json

import pytest

import scopestore
from scopestore import Options
from tests.builders import TOOLS, load_json


def pairs():
    for tool in ("inspect", "lm-eval", "promptfoo", "junit"):
        for number, pair in enumerate(load_json(TOOLS / tool / "expected.json")["pairs"]):
            yield pytest.param(tool, pair, id=f"{tool}-{number}")


def path_of(tool, pair, side):
    if tool == "lm-eval":
        return str(TOOLS / tool / side)
    label = f"#{pair['columns'][side]['provider']}" if "columns" in pair else ""
    return str(TOOLS / tool / pair[side]) + label


@pytest.mark.parametrize(("tool", "pair"), list(pairs()))
def test_the_case_lists(tool, pair):
    cases = scopestore.compare(*(path_of(tool, pair, s) for s in ("baseline", "challenger"))).cases
    prefix = f"{pair['task']}/" if "task" in pair else ""
    unlisted = {name for name, o in pair.get("outcomes", {}).items() if "xpass" in o.values()}
    for name in ("regressed", "improved", "flaky", "errored", "added", "removed"):
        found = getattr(cases, "failed" if name == "errored" else name)
        assert {case for case in found if case.startswith(prefix)} == {
            f"{prefix}{case}" for case in pair.get(name, ())
        } - unlisted


@pytest.mark.parametrize("side", ["baseline", "challenger"])
@pytest.mark.parametrize(("tool", "pair"), list(pairs()))
def test_the_tools_own_totals(run_cli, tool, pair, side):
    shown = json.loads(run_cli("show", path_of(tool, pair, side), "--format", "json").stdout)
    expected = {name: sides[side] for name, sides in pair["metrics"].items()}
    if tool == "lm-eval":
        expected = {f"{pair['task']}/{n.removesuffix(',none')}": v for n, v in expected.items()}
    elif "xpassed" in expected:  # The report holds an xpass as a plain pass.
        expected["passed"] += expected.pop("xpassed")
    elif "tests" in expected:
        assert expected.pop("tests") == shown["cases"]
        expected["passed"], expected["failed"] = expected.pop("pass"), expected.pop("fail")
    for name, value in expected.items():
        (total,) = shown["reported"][name]
        assert total["value"] == pytest.approx(value, abs=1e-9)
        assert total["over"]


def test_each_denominator_is_stated(run_cli):
    inspect = run_cli("show", TOOLS / "inspect/single-challenger.json").stdout
    assert "17 scored cases, errors left out" in inspect
    promptfoo = run_cli("show", TOOLS / "promptfoo/challenger.json").stdout
    assert "54 results, errors counted as fails" in promptfoo


def test_perplexity_is_tested_and_equals_the_reported_one():
    result = scopestore.compare(TOOLS / "lm-eval/baseline", TOOLS / "lm-eval/challenger")
    figure = next(f for f in result.metrics if f.name == "support_ppl/word_perplexity")
    assert (figure.baseline, figure.challenger) == pytest.approx((20.91328526, 12.78864531))
    assert figure.primary
    assert not result.reported


@pytest.mark.parametrize(
    ("answers", "run", "qrels", "level"),
    [
        ("out.test.aq", "results.test", "qrels.test", 1),
        ("out.test.aqc", "results.trunc", "qrels.test", 1),
        ("out.test.aql", "results.test", "qrels.rel_level", 2),
    ],
)
def test_trec_evals_figures(corpus, store, answers, run, qrels, level):
    folder = corpus / "trec"
    options = Options(qrels=folder / qrels, relevance_level=level)
    stored = store.get(scopestore.import_results(folder / run, store=store, options=options))
    found = {(name, case.id): value for case in stored.cases for name, value in case.scores.items()}
    found |= {(name, "all"): total["value"] for name, total in stored.reported.items()}
    lines = (line.split() for line in (folder / answers).read_text().splitlines())
    expected = {(name, query): value for name, query, value in lines if (name, query) in found}
    assert len(expected) >= 7 * 3
    assert {key: f"{found[key]:.4f}" for key in expected} == expected

"""Small files of each tool that are easy to misread, against the right result for each."""

import shutil

import pytest

import scopestore
from tests.builders import TOOLS, load_json

FAULTS = TOOLS.parent / "tool-faults"
EXPECTED = load_json(FAULTS / "expected.json")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_right_result(run_cli, name):
    shutil.copytree(FAULTS / name, ".", dirs_exist_ok=True)
    case = EXPECTED[name]
    run_cli(*case["args"], exit=case["exit"][-1])
    if "cases" in case:
        result = scopestore.compare(*case["args"][1:3])
        assert {metric.cases for metric in result.metrics} == {case["cases"]}

"""Importers from other packages, built and installed for real from the example in the docs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from scopestore import RunDraft, Sample
from scopestore.importers import formats, registry
from scopestore.importers.building import build_runs
from tests.builders import table, write

PAGE = (Path(__file__).parents[2] / "docs/shapes.md").read_text("utf-8")
SECTION = PAGE.partition("## Adding a format in Python")[2]
MODULE, ENTRY_POINT = re.findall(r"```(?:python|toml)\n(.*?)```", SECTION, re.DOTALL)
SOURCE = Path(__file__).parents[2] / "src"  # Another checkout may be the installed one.
PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "checks-importer"
version = "1.0"

[tool.hatch.build.targets.wheel]
only-include = ["checks_importer.py"]
"""
BEFORE = "# checks\nlogin PASS 0.4\nsearch PASS 1.5\nexport FAIL 2\n"
AFTER = "# checks\nlogin FAIL 0.4\nsearch PASS 1.5\nexport FAIL 2\n"


def install(folder, module=MODULE, entry_point=ENTRY_POINT):
    """Install the package in a folder, and return a way to run scopestore beside it."""
    write(folder / "source/checks_importer.py", module)
    write(folder / "source/pyproject.toml", PROJECT + entry_point)
    flags = ["--quiet", "--no-index", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, folder / "source"], check=True)

    def scopestore(*arguments, exit=0):
        done = subprocess.run(
            [sys.executable, "-m", "scopestore", *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [folder / "site", SOURCE]))},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == exit, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    return scopestore


@pytest.fixture(scope="module")
def scopestore(tmp_path_factory):
    return install(tmp_path_factory.mktemp("package"))


def test_its_files_are_detected_and_judged(scopestore):
    sides = write("before.log", BEFORE), write("after.log", AFTER)
    flags = ["--deterministic", "--fail-on-regression", "--format=json"]
    result = json.loads(scopestore("compare", *sides, *flags, exit=11))
    assert result["cases"]["regressed"] == ["login"]
    assert (result["metrics"][0]["name"], result["metrics"][0]["better"]) == ("pass", "higher")


def test_help_labels_and_folders_follow_the_table(scopestore):
    write("runs/1.checks", BEFORE)
    write("runs/2.checks", AFTER)
    assert "checks" in scopestore("import", "--help")
    assert "3 cases, 2 repeats from a checks log" in scopestore("import", "runs")
    assert "a checks log" in scopestore("import", write("prose.txt", "Some words."), exit=4)


def test_its_name_overrules_detection(scopestore):
    file = write("untitled.log", BEFORE.replace("# checks", "results"))
    assert "from a checks log" in scopestore("import", file, "--from", "checks")


def test_its_crash_names_the_importer_and_the_file(scopestore):
    printed = scopestore("import", write("bad.log", "# checks\nlogin\n"), exit=4)
    assert "bad.log: the importer 'checks' failed: ValueError" in printed


def test_a_run_that_could_not_be_opened_again_is_refused(scopestore):
    printed = scopestore("import", write("bad.log", "# checks\nlogin PASS -1\n"), exit=4)
    assert "latency_ms" in printed
    assert not Path(".scopestore").exists()


def test_its_runs_open_where_it_is_not_installed(scopestore, run_cli):
    scopestore("import", write("before.log", BEFORE), "--baseline", "main")
    assert "66.7%" in run_cli("show", "main").stdout


@pytest.mark.parametrize(
    ("module", "entry_point", "reason"),
    [
        ("import not_installed", ENTRY_POINT, "ModuleNotFoundError"),
        (MODULE, ENTRY_POINT.replace("checks =", "junit ="), "a built-in format has that name"),
    ],
    ids=["does not load", "takes a built-in name"],
)
def test_an_unusable_package_is_named_and_can_be_bypassed(tmp_path, module, entry_point, reason):
    scopestore = install(tmp_path / "package", module, entry_point)
    assert reason in scopestore("import", table("a.csv", [1]), exit=4)
    assert "Read 1 case" in scopestore("import", "a.csv", "--from", "csv")


def test_each_built_in_entry_has_its_own_name():
    assert [registry.importer_named(name).name for name in formats.BUILT_IN] == [*formats.BUILT_IN]


def test_a_draft_takes_what_people_would_write():
    samples = (Sample(id=n, scores={"pass": True}, slices={"size": n}) for n in range(2))
    (built,) = build_runs(RunDraft(samples, system="small"))
    assert (built.system, built.run.cases[1].slices) == (("small",), {"size": "1"})

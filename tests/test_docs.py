"""The README and the docs, run as they are written."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import grimp
import pytest
import yaml

import scopestore
from scopestore.cli import cli
from scopestore.config import load_config
from tests.builders import shop, write

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
MARK = "--- next step ---\n"


@pytest.fixture(autouse=True)
def _examples(monkeypatch):
    shutil.copytree(ROOT / "docs/examples", ".", dirs_exist_ok=True)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_console(block, shell):
    """Each command must succeed, and print what the page shows, where it shows anything."""
    steps = STEP.findall(block)
    script = "".join(
        command.replace("\n> ", "\n") + f"[ $? = 0 ] || exit 1; printf -- '{MARK}'\n"
        for command, _ in steps
    )
    done = subprocess.run(
        [shell, "-o", "pipefail", "-c", script], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    for (command, shown), printed in zip(steps, done.stdout.split(MARK), strict=False):
        fits = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        assert fits or not shown, f"{command}printed:\n{printed}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_on_a_page(page, shell, request):
    if page.name in ("assessments.md", "retrieval.md"):  # They run in a clone of the project.
        for part in ("src", "docs"):
            shutil.copytree(ROOT / part, part, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        shutil.copy(ROOT / "pyproject.toml", ".")
        git = request.getfixturevalue("git")
        git("add", ".")
        git("commit", "-m", "the project")
    if page.name == "tools.md":
        shutil.copytree(ROOT / "tests/data/tools", ".", dirs_exist_ok=True)
    namespace = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(block, namespace)
        else:
            run_console(block, shell)


def test_the_readmes_first_screen_is_a_real_report(shell):
    blocks = re.findall(r"```(?:sh|text)\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    results = "python sentences.py 1 > before.csv; python sentences.py 2 > after.csv\n"
    assert blocks[1] in subprocess.check_output(
        [shell, "-c", results + blocks[0]], encoding="utf-8"
    )


def test_the_demo_shows_a_regression_under_a_better_total(shell):
    printed = subprocess.check_output([shell, "demo.sh"], encoding="utf-8")
    assert "correct rose" in printed
    assert "regressed: vitamin-c" in printed
    alone, with_history = printed.split("new.csv --fail-on-regression\n")[1:]
    assert alone.startswith("Tie")
    assert "refund-1 passed in all of the last 11 runs, and fails now" in with_history


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_sample_files_load():
    samples = re.findall(
        r"```(?:toml|yaml)\n(.*?)```",
        (ROOT / "docs/assessment-files.md").read_text("utf-8"),
        re.DOTALL,
    )
    config, profile, seed = samples
    assert load_config(write("sample.toml", config)).assess.engine.components == {"scanner": "3"}
    write("repo-scoping/seed.yaml", seed)
    bad = "repo-scoping/known-bad.json"
    assert scopestore.compare(
        bad, bad, config="repo-scoping/scopestore.toml", allow_unbound=True
    ).challenger.known_bad
    assert len(scopestore.compare(write("p.yaml", profile), shop()).challenger.missing) == 4


def run_job(recipe, event, evaluation, shell, **variables):
    """A workflow's own commands, in a fresh checkout. Gives the first failing step's exit code."""
    workflow = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)
    folder, code = Path(tempfile.mkdtemp(dir=Path.cwd())), 0
    subprocess.run(["git", "clone", "--quiet", "origin.git", folder], check=True)
    write(folder / "evaluate", f"#!/bin/sh\npython {evaluation}\n").chmod(0o755)
    variables = os.environ | variables | {"GITHUB_STEP_SUMMARY": "../summary.md"}
    Path("summary.md").write_text("")
    for step in yaml.safe_load(workflow[recipe])["jobs"]["evaluate"]["steps"]:
        condition = step.get("if", "")
        is_due = event in condition or "event_name" not in condition
        is_due &= not code or "!cancelled()" in condition
        is_due &= "hashFiles" not in condition or (folder / "report.md").exists()
        if is_due and step.get("name") not in (None, "Install", "Comment"):
            done = subprocess.run([shell, "-e", "-c", step["run"]], cwd=folder, env=variables)
            code = code or done.returncode
    return code, Path("summary.md").read_text("utf-8")


@pytest.mark.parametrize("recipe", [0, 1], ids=["bucket", "committed file"])
def test_a_ci_recipe_from_the_first_run_to_the_merge(recipe, shell, git, request):
    git("add", "sentences.*")
    git("commit", "-m", "the project")
    git("clone", "--bare", ".", "origin.git")
    remote = {"REMOTE": request.getfixturevalue("bucket")} if recipe == 0 else {}

    def job(event, version):
        return run_job(recipe, event, f"sentences.py {version}", shell, **remote)

    assert job("pull_request", 1)[0] == 3
    assert job("push", 1)[0] == 0
    code, summary = job("pull_request", 2)
    assert (code, "New is better" in summary) == (0, True)
    assert job("push", 2)[0] == 0
    # The first version is a loss only if the merge moved the baseline.
    code, summary = job("pull_request", 1)
    assert (code, "Old is better" in summary) == (11, True)
    assert job("push", 1)[0] == 11
    assert "Tie" in job("pull_request", 2)[1]
    assert job("push", 2)[0] == 0
    if remote:
        scopestore.pull(remote["REMOTE"], store=(store := request.getfixturevalue("store")))
        assert scopestore.audit(store=store, recompute=True).ok
        assert len(list(store.baseline_history("main"))) == 2


@pytest.mark.parametrize("recipe", [0, 1], ids=["bucket", "committed file"])
def test_a_ci_recipe_judges_with_history(recipe, shell, git, request):
    git("add", "support_bot.py")
    git("commit", "-m", "the project")
    git("clone", "--bare", ".", "origin.git")
    remote = {"REMOTE": request.getfixturevalue("bucket")} if recipe == 0 else {}
    for merge in range(5):
        assert run_job(recipe, "push", f"support_bot.py {merge}", shell, **remote)[0] == 0
    change = "support_bot.py 5 --new-prompt"
    for event in ("pull_request", "push"):
        code, summary = run_job(recipe, event, change, shell, **remote)
        assert (code, "`refund-1` passed in all of the last 5 runs" in summary) == (11, True)


def commands(group, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_documented():
    reference = (ROOT / "docs/cli.md").read_text("utf-8")
    for name, command in commands(cli):
        assert f"`{name}" in reference
        assert f"Example: scopestore {name}" in command.help
        for option in (param for param in command.params if isinstance(param, click.Option)):
            assert f"`{option.opts[0]}" in reference


def test_every_public_name_loads_and_is_documented():
    reference = (ROOT / "docs/python.md").read_text("utf-8")
    for name in scopestore.__all__:
        assert getattr(scopestore, name).__doc__
        assert name in reference


def test_the_retrieval_example_expects_the_real_imports_and_headings():
    graph = grimp.build_graph("scopestore", cache_dir=None)
    for case in yaml.safe_load(Path("retrieval/cases/imports.yaml").read_text("utf-8")):
        paths = [item["id"] if isinstance(item, dict) else item for item in case["required"]]
        target, *others = (".".join(Path(path).with_suffix("").parts[1:]) for path in paths)
        assert set(others) == graph.find_modules_that_directly_import(target)
    for case in yaml.safe_load(Path("retrieval/cases/pages.yaml").read_text("utf-8")):
        assert f"# {case['note']}\n" in (ROOT / case["required"][0]).read_text("utf-8")

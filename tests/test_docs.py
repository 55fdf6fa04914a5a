"""The README and the docs, run as they are written."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest
import yaml

import scopestore
from scopestore.config import load_config
from scripts.command_reference import commands, reference
from tests.builders import shop, write

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
SENTENCES = "python sentences.py 1 > before.csv; python sentences.py 2 > after.csv\n"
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
    if page == PAGES[0]:
        subprocess.run([shell, "-c", SENTENCES], check=True)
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
    assert blocks[1] in subprocess.check_output(
        [shell, "-c", SENTENCES + blocks[0]], encoding="utf-8"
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


def test_the_manual_lists_every_page():
    contents = (ROOT / "docs/README.md").read_text("utf-8")
    pages = {page.name for page in (ROOT / "docs").glob("*.md")} - {"README.md"}
    assert set(re.findall(r"\]\(([\w-]+\.md)", contents)) == pages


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


def test_the_command_reference_is_what_help_prints():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "Run `make docs`."


def test_every_command_has_an_example():
    for name, command in commands():
        assert f"Example: scopestore {name}" in command.help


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

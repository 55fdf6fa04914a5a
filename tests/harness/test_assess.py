"""`assess`, with real engines in a real repository."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scopestore import InvalidInput, Store, assess
from tests.builders import PAY, PROFILE, ROUTE, SHIP, node, write

GOOD = [node("Sell", PAY, SHIP)]


@pytest.fixture
def project(git):
    """Commit an engine, its configuration and a profile."""

    def set_up(code=None, prints=GOOD, settings="", engine='path = "."\nversion = "1.4"'):
        write("engine.py", code or f"print({json.dumps(prints)!r})")
        write("profile.json", json.dumps(PROFILE))
        Path("src").mkdir(exist_ok=True)
        for module in ("pay", "ship", "wrap"):
            write(f"src/{module}.py", "")
        write(
            "scopestore.toml",
            f'[assess]\nslug = "shop"\nprofile = "profile.json"\n{settings}\n'
            f"[assess.engine]\ncommand = {json.dumps([sys.executable, 'engine.py'])}\n{engine}",
        )
        git("add", ".")
        git("commit", "-m", "engine", "--allow-empty")

    return set_up


def test_the_loop(project, run_cli, git, store):
    git("remote", "add", "origin", "https://user:secret@example.org/shop.git")
    project(
        prints={"candidates": GOOD, "engine": {"commit": "a claim", "components": {"scanner": "7"}}}
    )
    git("tag", "v1.4")
    assert "There is no baseline" in run_cli("assess", "--baseline", "main").stdout
    first = store.get("main")
    assert first.to_json()["engine"] == {
        "version": "1.4",
        "commit": git("rev-parse", "HEAD"),
        "tag": "v1.4",
        "dirty": False,
        "components": {"scanner": "7", "generator": "1.4", "ruleset": "1.4", "schema": "1.4"},
    }
    assert (first.target.source, first.target.branch) == ("https://example.org/shop.git", "trunk")
    assert assess(store=store).id == first.id

    project(prints=[node("Sell", PAY, SHIP, node("Gift Wrap", cites=["src/wrap.py"]))])
    assert "Old is better" not in run_cli("assess", "--fail-on-regression").stdout
    project(prints=[node("Sell", PAY, SHIP, ROUTE)])
    run_cli("assess")
    run_cli("assess", "--fail-on-regression", "--baseline", "main", exit=11)
    assert store.resolve("main") == first.id


def test_identity_is_taken_before_the_engine_runs(project, store):
    project(f"open('litter', 'w'); print({json.dumps(GOOD)!r})")
    assert assess(store=store).assessment.dirty == []
    assert assess(store=store).assessment.dirty == ["engine", "target"]


def test_the_store_never_makes_a_tree_dirty(project):
    project()
    Path("evidence").mkdir()  # A folder that exists gets no .gitignore.
    with Store("evidence") as store:
        assert [assess(store=store).assessment.dirty for _ in range(2)] == [[], []]


def test_an_engine_from_a_wheel_has_its_commit_in_the_configuration(project, store, run_cli):
    project(engine='package = "pytest"')
    unbound = assess(store=store)
    assert (unbound.assessment.missing_identity, unbound.comparison) == (
        ["engine.commit", "engine.dirty"],
        None,
    )
    assert "unbound" in run_cli("assess").stderr
    run_cli("assess", "--fail-on-regression", exit=4)
    project(engine='package = "pytest"\ncommit = "abc1234"')
    engine = assess(store=store).comparison.challenger.engine
    assert (engine.version, engine.commit) == (pytest.__version__, "abc1234")
    project(engine='package = "pytest"\ncommit = "abc1234"\nversion = "0.1"')
    with pytest.raises(InvalidInput, match="as configured"):
        assess(store=store)


def test_a_model_takes_part_only_when_asked(project, store):
    code = "import json, os, sys; mode = os.environ['SCOPESTORE_MODE']\n"
    code += "print(json.dumps([{'name': mode, 'flags': sys.argv[1:]}]))"
    project(
        code,
        engine='path = "."\nversion = "1"\nllm_arguments = ["--llm"]\nprompt_file = "profile.json"',
    )
    plain, assisted = (assess(store=store, with_llm=flag).assessment for flag in (False, True))
    assert plain.mode == plain.candidates[0].name == "deterministic-only"
    assert "prompt" not in plain.engine.components
    assert (assisted.mode, assisted.missing_identity) == ("llm-assisted", [])
    assert assisted.candidates[0].attributes == {"flags": ["--llm"]}
    project(prints={"candidates": GOOD, "mode": "llm-assisted"})
    with pytest.raises(InvalidInput, match="with_llm=True"):
        assess(store=store)


def test_a_clone_under_any_name_is_held_to_its_profile(project, run_cli):
    project(prints=[node("Sell", PAY, SHIP, ROUTE)])
    write("scopestore.toml", Path("scopestore.toml").read_text().replace('slug = "shop"', ""))
    run_cli("assess", "--fail-on-regression", exit=11)
    write("old.json", json.dumps([ROUTE]))
    export = ("assess", "--from", "old.json", "--allow-unbound", "--fail-on-regression")
    run_cli(*export, exit=11)
    assert "not for fork" in run_cli(*export, "--set", "target.slug=fork", exit=4).stderr


def test_an_engines_own_spellings(project, store):
    feature = {"name": "Charge", "evidence": [str(Path("src/pay.py").resolve())]}
    tree = [{"name": "Sell", "nodes": [feature]}]
    project(
        prints={
            "candidate_tree": tree,
            "approved_tree": tree,
            "engine": {"components": {"scanner": 3}},
        }
    )
    found = assess(store=store).assessment
    assert found.approved == found.candidates
    assert found.candidates[0].children[0].sources[0].path == "src/pay.py"
    assert found.engine.components["scanner"] == "3"
    project(prints={"abilities": ["Sell"], "capabilities": ["Hidden"]})
    with pytest.raises(InvalidInput, match="both abilities and capabilities"):
        assess(store=store)


def test_the_file_that_takes_the_report_is_no_change(project, store):
    project()
    with Path("report.md").open("w") as report:
        command = [sys.executable, "-m", "scopestore", "assess", "--baseline", "main"]
        subprocess.run(command, stdout=report, stderr=subprocess.DEVNULL, check=True)
    assert store.get("main").dirty == []


def test_agentic_review(project, store):
    project(prints={"candidates": GOOD, "approved": GOOD})
    pending = assess(store=store, agentic_review=True).assessment
    assert (pending.review.status, pending.approved, pending.mode) == (
        "pending",
        None,
        "deterministic-only",
    )
    code = "import json, sys; tree = json.load(sys.stdin)['candidates']\n"
    code += "print(json.dumps({'approved': tree, 'rejected': ['X'], 'notes': 'fine'}))"
    project(settings=f"reviewer = {json.dumps([sys.executable, '-c', code])}")
    done = assess(store=store, agentic_review=True).assessment
    assert (done.mode, done.approved, done.review.notes) == (
        "agent-reviewed",
        done.candidates,
        "fine",
    )
    assert done.rejected[0].name == "X"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("sys.exit(3)", "exited with 3"),
        ("time.sleep(60)", "did not finish within 1 s"),
        ("print('Scanning...')", "not valid JSON"),
        ("pass", "nothing at all"),
        ("print('{\"a\": 1}')", "not a tree"),
        ("print('[{\"name\": 5}]')", "expected text"),
        ('print(\'[{"name": "A", "childern": []}]\')', "Did you mean 'children'"),
    ],
)
def test_a_failing_engine_stores_nothing(project, run_cli, store, code, words):
    noise = "import sys, time\n"
    noise += "print('early\\n' * 99 + 'last \\x1b[2Jwords', file=sys.stderr, flush=True)\n"
    project(noise + code, settings="timeout = 1" if "sleep" in code else "")
    message = run_cli("assess", exit=4).stderr
    assert words in message
    assert "| last \\x1b[2Jwords" in message
    assert len(message.splitlines()) < 20
    assert not store.exists


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
def test_no_child_is_left_behind(project, store):
    project(
        "import subprocess; child = subprocess.Popen(['sleep', '60'])\n"
        "print([child.pid], file=open('pid', 'w')); print('[]')"
    )
    assess(store=store)
    command = Path(f"/proc/{json.loads(Path('pid').read_text())[0]}/cmdline")
    for _ in range(100):
        if not (command.exists() and command.read_bytes()):
            return
        time.sleep(0.05)
    pytest.fail("the engine's child is still running")


def test_an_export_is_only_what_the_user_gives(project, run_cli, store):
    project()
    write("old.json", json.dumps({"nodes": GOOD}))
    identity = [
        "--set",
        "engine.version=2",
        "--set",
        "engine.dirty=false",
        "--set",
        "target.slug=shop",
    ]
    first, second = (
        json.loads(run_cli("assess", "--from", "old.json", *identity, "--format=json").stdout)
        for _ in range(2)
    )
    assert first["id"] == second["id"]
    assert first["missing_identity"] == ["engine.commit"]
    assert store.get(first["id"]).engine.components["scanner"] == "2"


@pytest.mark.parametrize(
    ("name", "text", "code", "words"),
    [
        ("scopestore.toml", "[assess.engine]\ncomand = 'x'", 4, "Did you mean 'command'"),
        ("scopestore.toml", "[assess", 4, "not valid TOML"),
        ("scopestore.toml", "[assess]\ntimeout = 0", 4, "timeout"),
        (
            "pyproject.toml",
            "[tool.scopestore.assess.engine]\ncommand = 'no-such-program'",
            4,
            "cannot start",
        ),
        ("pyproject.toml", "[project]", 3, "no engine is configured"),
    ],
)
def test_bad_configuration(run_cli, name, text, code, words):
    write(name, text)
    assert words in run_cli("assess", exit=code).stderr


def test_another_repository_must_be_passed_to_the_engine(project, run_cli):
    project()
    Path("other").mkdir()
    assert "{target}" in run_cli("assess", "other", exit=4).stderr


def test_cited_files_are_looked_up(project, store):
    there = ["src/pay.py:12", "./src/pay.py::charge", "src/", "src/*.py", "https://example.org/a"]
    missing = ["../elsewhere.py", "lib/*.py", "src/gone.py"]
    project(prints=[node("Sell", node("Take Payments", cites=there + missing))])
    assert assess(store=store).assessment.target.missing_files == missing

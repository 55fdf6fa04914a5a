"""The GitHub Action's own step, against MinIO, a local git remote and a stand-in for `gh`."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import scopestore
from tests.builders import load_json, write, write_json
from tests.conftest import require

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
RECIPES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)
PULL_REQUEST = {"number": 7, "head": {"repo": {"full_name": "team/project"}}}


@pytest.fixture
def job(project, shell):
    """Run the action's last step as a runner would. Return its exit code and the job's summary."""
    here = Path.cwd()
    programs = {"bin/gh": f"{ROOT}/tests/support/gh.py", "temp/scopestore/bin/python": ""}
    for name, script in programs.items():
        Path(write(name, f'#!/bin/sh\nexec "{sys.executable}" {script} "$@"\n')).chmod(0o755)
    write_json("comments.json", [])

    def run(event, evaluation, variables=None, pull_request=PULL_REQUEST, **inputs):
        defaults = {name: spec.get("default") for name, spec in ACTION["inputs"].items()}
        worked_out = {"promote": str(event == "push").lower(), "token": "can-write"}
        inputs = defaults | worked_out | {"results": "results.csv"} | inputs
        step = ACTION["runs"]["steps"][-1]
        own = {key: inputs[re.search(r"inputs\.(\w+)", v)[1]] for key, v in step["env"].items()}
        write_json("event.json", {} if event == "push" else {"pull_request": pull_request})
        runner = {
            "PATH": f"{here / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "COMMENTS": here / "comments.json",
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_ACTOR": "someone",
            "GITHUB_BASE_REF": "" if event == "push" else "trunk",
            "GITHUB_EVENT_PATH": here / "event.json",
            "GITHUB_OUTPUT": here / write("outputs", ""),
            "GITHUB_REPOSITORY": "team/project",
            "GITHUB_STEP_SUMMARY": here / write("summary.md", ""),
            "RUNNER_ENVIRONMENT": "github-hosted",
            "RUNNER_TEMP": here / "temp",
        }
        if event == "push":
            project.merge()
        done = subprocess.run(
            [shell, "-eo", "pipefail", "-c", step["run"]],
            cwd=project.checkout(evaluation),
            env=os.environ | runner | own | (variables or {}),
        )
        assert f"exit-code={done.returncode}\n" in Path("outputs").read_text()
        return done.returncode, Path("summary.md").read_text("utf-8")

    return run


def test_from_the_first_run_to_a_merge_that_blocks(job, home, store):
    def outcome(event, version, words):
        code, summary = job(event, f"sentences.py {version}", **home)
        assert words in summary
        return code

    assert outcome("pull_request", 1, "Nothing was judged") == 3
    assert outcome("push", 1, "these results are its first") == 0
    assert outcome("pull_request", 2, "New is better") == 0
    assert outcome("push", 2, "now points at these results") == 0
    # The first version is a loss only if the merge moved the baseline.
    assert outcome("pull_request", 1, "Old is better") == 11
    assert outcome("push", 1, "stays where it is") == 11
    assert outcome("pull_request", 2, "Tie") == 0
    if "remote" in home:
        scopestore.pull(home["remote"], store=store)
        assert scopestore.audit(store=store, recompute=True).ok
        assert len(list(store.baseline_history("main"))) == 2


def test_it_judges_with_history(job, home):
    for merge in range(5):
        assert job("push", f"support_bot.py {merge}", **home)[0] == 0
    for event in ("pull_request", "push"):
        code, summary = job(event, "support_bot.py 5 --new-prompt", **home)
        assert (code, "`refund-1` passed in all of the last 5 runs" in summary) == (11, True)


def test_it_updates_only_its_own_comment(job):
    job("push", "sentences.py 1", file="baseline.json")
    others = [
        {"url": "#issuecomment-0", "viewerDidAuthor": False, "body": "<!-- scopestore: main -->"},
        {"url": "#issuecomment-1", "viewerDidAuthor": True, "body": "<!-- scopestore: other -->"},
    ]
    write_json("comments.json", others)
    job("pull_request", "sentences.py 1", file="baseline.json")
    later = {"url": "#issuecomment-3", "viewerDidAuthor": True, "body": "Another workflow's."}
    write_json("comments.json", [*load_json("comments.json"), later])
    job("pull_request", "sentences.py 2", file="baseline.json")
    *first, own, last = load_json("comments.json")
    assert (first, last) == (others, later)
    assert own["body"].startswith("<!-- scopestore: main -->\n### 🟢 New is better")


def test_a_token_that_cannot_comment_changes_no_result(job):
    job("push", "sentences.py 1", file="baseline.json")
    inputs = {"file": "baseline.json", "token": "read-only"}
    assert job("pull_request", "sentences.py 2", **inputs)[0] == 0
    assert job("pull_request", "sentences.py 2", options="--deterministic", **inputs)[0] == 11


@pytest.mark.parametrize(
    ("actor", "source", "advice"),
    [("dependabot[bot]", "team/project", "Dependabot secrets"), ("someone", "a/fork", "a fork")],
)
def test_a_run_without_secrets_fails_and_says_what_to_do(job, actor, source, advice):
    variables = {"GITHUB_ACTOR": actor, "AWS_ACCESS_KEY_ID": "", "AWS_SKIP_SIGNATURE": "true"}
    pull_request = {"number": 7, "head": {"repo": {"full_name": source}}}
    code, summary = job(
        "pull_request", "sentences.py 1", variables, pull_request, remote="s3://b/p"
    )
    assert (code, advice in summary) == (6, True)


def test_inputs_never_reach_a_shell(job):
    touch = f"$(touch {Path('taken').absolute()})"
    assert job("push", "sentences.py 1", file="b.json", results=touch, options=f"'{touch}'")[0] == 2
    assert not Path("taken").exists()
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_actionlint_passes_the_action_and_the_recipes(git):
    require(shutil.which("actionlint"), "actionlint is not on PATH; conda-forge has it")
    shutil.copy(ROOT / "action.yml", ".")
    # It checks steps only in a workflow, so the action's own are put into one.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    own = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflows = [json.dumps({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"own": own}})]
    workflows += [recipe for recipe in RECIPES if "runs-on" in recipe]
    for number, workflow in enumerate(workflows):
        write(f".github/workflows/{number}.yml", re.sub(r"OWNER/scopestore@\S+", "./", workflow))
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (len(workflows), done.stdout + done.stderr, done.returncode) == (3, "", 0)


def test_the_gitlab_recipe(project, bucket, shell):
    (recipe,) = (yaml.safe_load(text)["evaluate"] for text in RECIPES if "script:" in text)
    script = recipe["script"][-1].replace("s3://evidence/support-bot", bucket)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for rule, version, code in ((1, 2, 0), (0, 1, 11)):
        folder = project.checkout(f"sentences.py {version}")
        variables = os.environ | {"PATH": path} | recipe["rules"][rule].get("variables", {})
        assert subprocess.run([shell, "-c", script], cwd=folder, env=variables).returncode == code
    assert b"<failure" in (folder / recipe["artifacts"]["reports"]["junit"]).read_bytes()

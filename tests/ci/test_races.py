"""Merges whose jobs overlap."""

import subprocess
import sys
from pathlib import Path

import pytest

import scopestore
from scopestore.workflows.ci import checking
from tests.builders import write
from tests.support.nightly import grow, results


def arguments(home):
    return ["ci", "results.csv", "--promote", *(f"--{key}={value}" for key, value in home.items())]


def run_job(folder, home):
    command = [sys.executable, "-m", "scopestore", *arguments(home)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def moves_of_main(project, home, store):
    if "remote" in home:
        scopestore.pull(home["remote"], store=store)
    else:
        scopestore.import_results(project.checkout("sentences.py 1") / home["file"], store=store)
    return len(list(store.baseline_history("main")))


@pytest.fixture
def during_the_comparison(monkeypatch):
    """Have something happen once, after a job has fetched its baseline and before it publishes."""

    def arrange(happening):
        compare, waiting = checking.compare, [happening]

        def late(*sides, **settings):
            if waiting:
                waiting.pop()()
            return compare(*sides, **settings)

        monkeypatch.setattr(checking, "compare", late)

    return arrange


def test_a_lost_race_is_judged_again_against_the_winner(
    project, home, store, run_cli, monkeypatch, during_the_comparison
):
    assert run_job(project.checkout("support_bot.py 0"), home).returncode == 0
    project.merge()
    earlier = project.checkout("support_bot.py 1")
    project.merge()
    later = project.checkout("support_bot.py 2")
    during_the_comparison(lambda: run_job(earlier, home).check_returncode())
    with monkeypatch.context() as patched:
        patched.chdir(later)
        assert "now points at these results" in run_cli(*arguments(home)).stdout
    assert moves_of_main(project, home, store) == 3


def test_a_merge_that_lands_meanwhile_is_kept(project, run_cli, monkeypatch, during_the_comparison):
    home, here = {"file": "baseline.json"}, Path.cwd()
    run_job(project.checkout("sentences.py 1"), home).check_returncode()

    def land():
        with monkeypatch.context() as patched:
            patched.chdir(here)
            project.git("pull", project.origin, "trunk")
            project.git("add", write("feature.txt", "new"))
            project.git("commit", "-m", "a feature")
            project.git("push", project.origin, "trunk")

    during_the_comparison(land)
    monkeypatch.chdir(project.checkout("sentences.py 2"))
    run_cli(*arguments(home))
    assert project.git("status", "--porcelain") == "?? results.csv"
    subjects = project.git("--git-dir", project.origin, "log", "--format=%s", "-2").splitlines()
    assert subjects == ["Add a run to the history of main [scopestore] [skip ci]", "a feature"]
    assert project.git("--git-dir", project.origin, "show", "trunk:feature.txt") == "new"


def test_a_slow_job_does_not_undo_a_later_merge(project, home, store):
    run_job(project.checkout("sentences.py 1"), home).check_returncode()
    project.merge()
    slow = project.checkout("sentences.py 1")
    project.merge()
    run_job(project.checkout("sentences.py 2"), home).check_returncode()
    done = run_job(slow, home)
    assert (done.returncode, "A later merge has moved" in done.stdout) == (0, True)
    assert moves_of_main(project, home, store) == 2


def test_a_branch_that_refuses_the_push_is_an_error_and_no_race(project):
    hook = write(project.origin / "hooks/pre-receive", "#!/bin/sh\necho protected >&2; exit 1\n")
    hook.chmod(0o755)
    done = run_job(project.checkout("sentences.py 1"), {"file": "baseline.json"})
    assert (done.returncode, "protected" in done.stderr) == (6, True)


def test_a_remote_that_lost_its_baselines_is_not_started_afresh(project, store):
    store.put({"a": 1})
    scopestore.push(remote := str(Path("shared").absolute()), store=store)
    assert run_job(project.checkout("sentences.py 1"), {"remote": remote}).returncode == 3


def test_a_baseline_that_has_slid_fails_the_merge_and_says_why(store):
    grow(store, 8, text=True)
    lost = [f"c{number:02}" for number in range(5)]
    for step in range(1, 8):
        new = results(10 + step, lost[:step], text=True)
        scopestore.compare("main", new, store=store, promote=True, history=False)
    scopestore.push("./shared", store=store)
    checked = scopestore.ci(results(30, lost, text=True), remote="./shared", promote=True)
    assert (checked.event, checked.comparison.passed) == ("kept", True)
    assert scopestore.render(checked, "markdown").startswith("main has slid")
    with pytest.raises(scopestore.BlockingRegression, match="has slid"):
        checked.assert_ok()


def test_a_slow_job_does_not_bring_back_what_a_later_merge_reverted(project, bucket):
    home = {"remote": bucket}
    run_job(project.checkout("sentences.py 1"), home).check_returncode()
    project.merge()
    slow = project.checkout("sentences.py 2")
    project.merge()
    run_job(project.checkout("sentences.py 1"), home).check_returncode()
    assert "A later merge has moved" in run_job(slow, home).stdout

"""Pull requests that change the committed baseline themselves."""

from pathlib import Path

import pytest

from tests.builders import table

CHECK = ("ci", "results.csv", "--file", "baseline.json")
GOOD, BAD = [1] * 30, [0] * 20 + [1] * 10


@pytest.fixture(autouse=True)
def _first_merge(project, run_cli, monkeypatch):
    project.git("remote", "add", "origin", project.origin)
    table("results.csv", GOOD)
    run_cli(*CHECK, "--promote")
    project.git("pull", "origin", "trunk")
    monkeypatch.setenv("GITHUB_BASE_REF", "trunk")
    table("results.csv", BAD)


def accept_the_loss(run_cli):
    run_cli("import", "baseline.json", "--baseline", "main")
    run_cli("compare", "main", "results.csv")
    run_cli("decide", "results.csv", "preferred", "--notes", "Worth it.", "--promote", "main")
    run_cli("export", "main", "--history", "-o", "baseline.json")


def test_an_accepted_loss_passes_and_is_told(run_cli):
    accept_the_loss(run_cli)
    report = " ".join(run_cli(*CHECK).stdout.split())
    assert "moves the baseline main itself: Worth it. Without that: correct fell" in report


def test_a_baseline_that_was_replaced_or_deleted_hides_no_loss(run_cli):
    run_cli("export", "results.csv", "-o", "baseline.json")
    assert "does not carry on the history" in run_cli(*CHECK, exit=11).stdout
    Path("baseline.json").unlink()
    run_cli(*CHECK, exit=11)


def test_a_slow_job_does_not_undo_a_loss_that_a_later_merge_accepted(project, run_cli, monkeypatch):
    slow = project.checkout("sentences.py 1")
    table(slow / "results.csv", [0, *GOOD[1:]])
    accept_the_loss(run_cli)
    project.git("commit", "baseline.json", "-m", "Accept a loss")
    project.git("push", "origin", "trunk")
    monkeypatch.chdir(slow)
    assert "A later merge has moved" in run_cli(*CHECK, "--promote").stdout


def test_a_path_through_a_link_is_the_same_baseline(run_cli):
    Path("link").symlink_to(".")
    run_cli("ci", "results.csv", "--file", "link/baseline.json", "--promote", exit=11)

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from scopestore import Store
from scopestore.cli import cli

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")

CORPUS = os.environ.get("SCOPESTORE_CORPUS") and Path(os.environ["SCOPESTORE_CORPUS"]).resolve()


def require(available, reason):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """No test sees the developer's store, repository or git settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SCOPESTORE", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


@pytest.fixture
def corpus():
    require(CORPUS and CORPUS.is_dir(), "SCOPESTORE_CORPUS does not name the test data's folder")
    return CORPUS


@pytest.fixture
def git():
    require(shutil.which("git"), "git is not installed")

    def run(*arguments):
        done = subprocess.run(["git", *arguments], check=True, capture_output=True, text=True)
        return done.stdout.strip()

    run("init", "--initial-branch=trunk")
    run("config", "user.name", "tester")
    run("config", "user.email", "tester@example.org")
    return run


@pytest.fixture
def shell():
    require(shutil.which("bash"), "bash is not installed")
    return shutil.which("bash")


@pytest.fixture
def store():
    with Store(".scopestore") as opened:
        yield opened


@pytest.fixture
def run_cli():
    """Run a command and check its exit code. An uncaught exception fails the test."""

    def run(*arguments, exit=0, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result

    return run

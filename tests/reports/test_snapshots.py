"""The whole output of the main reports, replayed from the transcripts in snapshots/.

After a change that is meant, run these with SCOPESTORE_UPDATE_SNAPSHOTS=1 and read the diff.
"""

import os
import shlex
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import time_machine
from click.testing import CliRunner

from scopestore.cli import cli
from tests.builders import TOOLS

SNAPSHOTS = Path(__file__).parent / "snapshots"
EXAMPLES = Path(__file__).parents[2] / "docs/examples"
START = datetime(2027, 3, 1, 9, tzinfo=ZoneInfo("UTC"))
CI_VARIABLES = [
    "GITHUB_RUN_ID",
    "CI_JOB_URL",
    "BUILDKITE_BUILD_URL",
    "CIRCLE_BUILD_URL",
    "BUILD_URL",
]


@pytest.fixture
def inputs(monkeypatch):
    """The examples and the tools' files, with nothing about this machine or its user."""
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    shutil.copytree(TOOLS, "tools")
    monkeypatch.setenv("LOGNAME", "tester")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in CI_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def output_of(command):
    program, *arguments = shlex.split(command)
    if program == "cd":
        os.chdir(arguments[0])
        return ""
    if program == "python":
        *arguments, _, file = arguments
        Path(file).write_bytes(subprocess.check_output([sys.executable, *arguments]))
        return ""
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    output = result.output.replace(f"{Path.cwd()}{os.sep}", "")
    if result.exit_code:
        output += f"[exit {result.exit_code}]\n"
    return output


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("snapshot", sorted(SNAPSHOTS.glob("*.txt")), ids=lambda path: path.stem)
def test_reports_read_as_they_did(snapshot):
    expected = snapshot.read_text("utf-8")
    commands = [line[2:] for line in expected.splitlines() if line.startswith("$ ")]
    steps = []
    for number, command in enumerate(commands):
        now = START + timedelta(minutes=number)
        for path in Path().rglob("*"):  # A baseline's age can come from its file's.
            os.utime(path, (START.timestamp(), START.timestamp()))
        with time_machine.travel(now, tick=False):
            steps.append(f"$ {command}\n{output_of(command)}")
    printed = "\n".join(steps)
    if os.environ.get("SCOPESTORE_UPDATE_SNAPSHOTS"):
        snapshot.write_text(printed, "utf-8")
    assert printed == expected

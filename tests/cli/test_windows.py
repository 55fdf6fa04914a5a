"""What differs on Windows, with that system's name given to the code that asks for it."""

import os
import sys
from types import SimpleNamespace

import click.core
import pytest

from scopestore import cli
from scopestore.harness import process
from tests.builders import table


def test_a_quoted_glob_stays_one_side(monkeypatch, capsys):
    for name in ("old.csv", "new/1.csv", "new/2.csv"):
        table(name, [1, 0])
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["scopestore", "compare", "old.csv", "new/*.csv"])
    monkeypatch.setattr(cli, "gc", SimpleNamespace(disable=list, freeze=list))
    monkeypatch.setattr(cli, "quiet_interrupts", pytest.MonkeyPatch.context)
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main()
    assert "2 cases x 2 repeats" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("platform", "command", "words"),
    [
        ("win32", r"C:\venv\python.exe tools\run.py", [r"C:\venv\python.exe", r"tools\run.py"]),
        ("win32", r'"C:\My Tools\run" \\host\a#1', [r"C:\My Tools\run", r"\\host\a#1"]),
        ("linux", r"my\ tool 'a b' c#d", ["my tool", "a b", "c#d"]),
    ],
)
def test_a_command_keeps_its_backslashes_on_windows(monkeypatch, platform, command, words):
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform=platform))
    assert process.split_command(command) == words

"""Write docs/commands.md from each command's `--help`. A test fails while that page is stale."""

from collections.abc import Iterator
from pathlib import Path

import click
from click.testing import CliRunner

from scopestore.cli import cli
from scopestore.cli.help import COMMAND_GROUPS

PAGE = Path(__file__).parent.parent / "docs/commands.md"
WIDTH = 96

OPENING = """\
# Commands

This page is what `--help` prints, and `make docs` writes it. [The command line](cli.md) has the
exit codes and what holds for every command.
"""


def commands(names: str = " ".join(COMMAND_GROUPS.values())) -> Iterator[tuple[str, click.Command]]:
    for name in names.split():
        command = cli.get_command(click.Context(cli), name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {own}", below) for own, below in command.commands.items())
        elif command:
            yield name, command


def help_of(*words: str) -> str:
    arguments = [*words, "--help"]
    printed = CliRunner().invoke(cli, arguments, prog_name="scopestore", terminal_width=WIDTH)
    return f"```text\n{printed.output}```\n"


def reference() -> str:
    parts = [OPENING, help_of()]
    for title, names in COMMAND_GROUPS.items():
        parts.append(f"## {title}\n")
        for name, _ in commands(names):
            parts += [f"### {name}\n", help_of(*name.split())]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")

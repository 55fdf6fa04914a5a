"""`--help`, with commands and options in groups by job."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

# Each command has a module of its name.
COMMAND_GROUPS = {
    "Judge results": "compare rank gate show ci",
    "Keep a baseline": "import baseline decide review why flaky audit",
    "Share": "push pull export",
    "Look after the store": "list lineage get put attach recording verify prune redact schema",
    "Evaluate an engine or a retriever": "assess profile seed blame eval-retrieval",
}

# An option that is in no group is the command's own, and comes first.
_OPTION_GROUPS = {
    "Judging": "--fail-on-regression --fail-on --deterministic --history --subset --pair-by "
    "--primary --better --tolerance",
    "Assessments": "--profile --tree --allow-unbound",
    "Moving a baseline": "--baseline --promote --reason --expect --if-absent --allow-dirty "
    "--allow-rejected --allow-incomplete",
    "Predictions": "--metric --task --positive",
    "Reading files": "--set --column --missing --split-by --shards --from --rows --decimal "
    "--encoding --qrels --relevance-level --details",
    "Output": "--format --full --junit",
    "Store and settings": "--store --no-store --config --help",
}
_GROUP_OF = {flag: title for title, flags in _OPTION_GROUPS.items() for flag in flags.split()}
_MOST_UNGROUPED = 8

Rows = list[tuple[str, str]]


class GroupedCommand(click.Command):
    """`own` names the options that mean something else here than in their usual group."""

    def __init__(self, *arguments: Any, own: Iterable[str] = (), **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._own = set(own)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [one for one in self.get_params(ctx) if isinstance(one, click.Option)]
        groups: dict[str, Rows] = {title: [] for title in ("Options", *_OPTION_GROUPS)}
        for one in options:
            flag = max(one.opts, key=len)
            is_own = flag in self._own or len(options) <= _MOST_UNGROUPED
            if row := one.get_help_record(ctx):
                groups["Options" if is_own else _GROUP_OF.get(flag, "Options")].append(row)
        write_groups(formatter, groups)


class Subcommands(click.Group):
    command_class = GroupedCommand

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_groups(formatter, {"Commands": [summary(one) for one in self.commands.values()]})


def command(name: str | None = None, *, own: Iterable[str] = ()) -> Callable[..., GroupedCommand]:
    return click.command(name, cls=GroupedCommand, own=own)


def group() -> Callable[..., Subcommands]:
    return click.group(cls=Subcommands)


def summary(one: click.Command) -> tuple[str, str]:
    """Return a command's name and its whole first sentence, which Click would cut short."""
    return one.name or "", one.get_short_help_str(limit=200)


def write_groups(formatter: click.HelpFormatter, groups: Mapping[str, Rows]) -> None:
    for title, rows in groups.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)

"""The options that pick records, which `list` and `export --dataset` share."""

from datetime import datetime, time

import click

from scopestore.cli.options import CommandFunction, KeyValue
from scopestore.errors import WrongUsage

FILTERS = ("where", "since", "until", "branch", "commit", "bounds")


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    from scopestore.workflows.query.listing import moment

    try:
        return moment(text, time.max if option.name == "until" else time.min)
    except WrongUsage:
        raise click.BadParameter(f"{text!r} is not like 2026-03-01 or 2026-03-01T09:30") from None


_OPTIONS = (
    click.option(
        "--where",
        type=KeyValue(),
        multiple=True,
        metavar="PATH=VALUE",
        help="Such as config.model=small.",
    ),
    click.option("--since", callback=_moment, metavar="DATE", help="Stored on or after."),
    click.option("--until", callback=_moment, metavar="DATE", help="Stored on or before."),
    click.option("--branch", metavar="NAME", help="Recorded on this git branch."),
    click.option("--commit", metavar="HASH", help="Recorded on the commit that starts so."),
    click.option(
        "--figure",
        "bounds",
        multiple=True,
        metavar="BOUND",
        help="Runs within a bound, such as 'correct>=90%'.",
    ),
)


def filter_options(command: CommandFunction) -> CommandFunction:
    for add in reversed(_OPTIONS):
        command = add(command)
    return command

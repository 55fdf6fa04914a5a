"""What `push` and `pull` have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.output import progress, reported_anyway
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.workflows.sharing.transfer import Transfer

places_argument = click.argument("words", nargs=-1, metavar="[URL] [NAME]...")
redactions_option = click.option(
    "--apply-redactions", is_flag=True, help="Remove redacted bodies on the receiving side."
)


def transfer(
    copy: Callable[..., "Transfer"], words: tuple[str, ...], output: str, **settings: Any
) -> None:
    from scopestore.remote import is_address
    from scopestore.workflows.sharing.transfer import Transfer

    def report(result: Transfer) -> None:
        emit_result(result, output)

    if any(map(is_address, words[1:])):
        raise click.UsageError("The URL comes first, and there is only one.")
    arguments = words if words and is_address(words[0]) else (None, *words)
    with reported_anyway(Transfer, report), progress() as step:
        result = copy(*arguments, progress=step, **settings)
    report(result)

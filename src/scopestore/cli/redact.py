from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.options import pass_store
from scopestore.cli.output import emit

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.argument("ref")
@click.option("--reason", required=True, metavar="TEXT", help="Why. Leave the secret out of it.")
@pass_store
def redact(store: Store, ref: str, reason: str) -> None:
    """Remove a record's content for good. Prints the id of the redaction.

    The record's id and links stay. Inputs and outputs are in a run's case-details, whose id
    `scopestore lineage RUN` shows.

    Example: scopestore redact 4be1c07a --reason "an API key in an output"
    """
    from scopestore.reports.checks import redaction_text
    from scopestore.reports.page import Page
    from scopestore.workflows.upkeep import redacting

    result = redacting.redact(store, ref, reason)
    emit(result.redaction.id)
    click.echo(redaction_text(result, Page()), err=True)

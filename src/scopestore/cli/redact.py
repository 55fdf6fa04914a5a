from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import command
from scopestore.cli.options import format_option, pass_store
from scopestore.cli.output import emit, emit_json
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("ref", required=False)
@click.option("--reason", metavar="TEXT", help="Why. Leave the secret out of it.")
@click.option(
    "--matching", metavar="TEXT", help="List the records that hold this. - reads standard input."
)
@click.option("--yes", is_flag=True, help="With --matching: redact them all.")
@format_option()
@pass_store
def redact(
    store: Store, ref: str | None, reason: str | None, matching: str | None, yes: bool, output: str
) -> None:
    """Remove content for good: one record's, or that of all that hold a text.

    Ids and links stay. For one record it prints the id of the redaction. Inputs and outputs are in
    a run's case-details, whose id `scopestore lineage RUN` shows.

    Example: scopestore redact --matching "$LEAKED" --reason "an API key" --yes
    """
    if matching is not None and ref is None:
        _redact_matching(store, matching, reason, yes, output)
    elif matching is not None or ref is None:
        raise click.UsageError("Give either REF or --matching TEXT, in quotes if it has spaces.")
    elif reason is None:
        raise click.UsageError("Missing option '--reason'.")
    else:
        _redact_one(store, ref, reason, output)


def _redact_one(store: Store, ref: str, reason: str, output: str) -> None:
    from scopestore.records.results import identified_json
    from scopestore.reports.page import Page
    from scopestore.reports.upkeep import redaction_text
    from scopestore.workflows.upkeep import redacting

    result = redacting.redact(store, ref, reason)
    if output == "json":
        emit_json(identified_json(result.redaction))
    else:
        emit(result.redaction.id)
    click.echo(redaction_text(result, Page()), err=True)


def _redact_matching(store: Store, text: str, reason: str | None, yes: bool, output: str) -> None:
    from scopestore.io.files import read_text
    from scopestore.workflows.upkeep.matching import redact_matching

    if text == "-":
        text = read_text("-").text.rstrip("\r\n")
    result = redact_matching(text, store=store, reason=reason, yes=yes)
    emit_result(result, output)
    result.assert_ok()

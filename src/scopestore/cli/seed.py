from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import group
from scopestore.cli.options import pass_store
from scopestore.cli.output import emit

if TYPE_CHECKING:
    from scopestore.store import Store


@group()
def seed() -> None:
    """Keep known-bad assessments. Their mistakes then cannot return."""


@seed.command()
@click.argument("name")
@click.argument("assessment")
@click.option(
    "--capability", metavar="NAME", help="The bad one. Default: what the profile forbids."
)
@click.option("--explanation", "--reason", metavar="TEXT", help="Why it is bad.")
@click.option("--feature", "features", multiple=True, metavar="NAME", help="Default: all under it.")
@click.option("--evidence", multiple=True, metavar="PATH", help="Default: what only it cites.")
@pass_store
def add(store: Store, name: str, assessment: str, **pattern: Any) -> None:
    """Mark an assessment as bad, name the seed known-bad/NAME, and print its id.

    `scopestore baseline delete known-bad/NAME` retires it.

    Example: scopestore seed add providers 4be1c07a --capability "Route Requests" --reason "words"
    """
    from scopestore.workflows.assessment.seeds import add_seed

    emit(add_seed(name, assessment, store=store, **pattern))

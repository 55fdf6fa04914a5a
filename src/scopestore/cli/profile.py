from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import group
from scopestore.cli.options import pass_store
from scopestore.cli.output import emit

if TYPE_CHECKING:
    from scopestore.store import Store


@group()
def profile() -> None:
    """Draft and store the tree that a repository should have."""


@profile.command()
@click.argument("assessment")
@pass_store
def init(store: Store, assessment: str) -> None:
    """Print a draft profile, in YAML, that expects what an assessment found.

    Example: scopestore profile init main > profile.yaml
    """
    from scopestore.reports.profile import draft_text
    from scopestore.workflows.assessment.profiles import init_profile

    emit(draft_text(init_profile(assessment, store=store)))


@profile.command("set")
@click.argument("file")
@click.option("--reason", metavar="TEXT", help="Why the stored profile changes.")
@click.option("--decision", metavar="REF", help="A stored record that says why.")
@pass_store
def set_(store: Store, file: str, **why: Any) -> None:
    """Store a profile as profile/TARGET, linked to the one it replaces, and print its id.

    Example: scopestore profile set profile.yaml --reason "export was split out"
    """
    from scopestore.workflows.assessment.profiles import set_profile

    emit(set_profile(file, store=store, **why))

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import config_option, format_option, pass_store
from scopestore.cli.output import progress
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--recompute", is_flag=True, help="Work each stored verdict out again.")
@config_option
@format_option()
@pass_store
def audit(store: Store, names: tuple[str, ...], output: str, **settings: Any) -> None:
    """Check that baselines moved by the rules. Exits 11 on a finding.

    Example: scopestore audit main --recompute
    """
    from scopestore.errors import AUDIT_FINDING
    from scopestore.workflows.audit import auditing

    with progress() as step:
        result = auditing.audit(*names, store=store, progress=step, **settings)
    emit_result(result, output)
    if not result.ok:
        raise SystemExit(AUDIT_FINDING)

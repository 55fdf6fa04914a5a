from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import format_option, pass_store
from scopestore.cli.output import emit, emit_json, page, progress

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.option("--repair", is_flag=True, help="Rebuild the indexes, if there is damage.")
@click.option("--expect", multiple=True, metavar="ID", help="Fail unless this is still there.")
@format_option()
@pass_store
def verify(store: Store, output: str, **settings: Any) -> None:
    """Check every hash, link, index and baseline; exit 6 on damage.

    Example: scopestore verify --expect 4be1c07a
    """
    from scopestore.errors import StorageError
    from scopestore.reports.checks import check_json, verification_text

    with progress() as step:
        result = store.verify(progress=step, **settings)
    if output == "json":
        emit_json(check_json(result))
    else:
        emit(verification_text(result, page()))
    if not result.ok:
        raise SystemExit(StorageError.exit_code)

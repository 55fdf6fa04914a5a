from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.options import format_option, pass_store
from scopestore.cli.output import emit, emit_json, page, progress
from scopestore.errors import StorageError

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@format_option()
@pass_store
def verify(store: Store, output: str) -> None:
    """Check every hash, link and baseline; exit 6 on damage.

    Example: scopestore verify
    """
    from scopestore.reports.history import verification_json, verification_text

    with progress() as step:
        result = store.verify(step)
    if output == "json":
        emit_json(verification_json(result))
    else:
        emit(verification_text(result, page()))
    if not result.ok:
        raise SystemExit(StorageError.exit_code)

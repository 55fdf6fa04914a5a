from __future__ import annotations

from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import KeyValue, format_option, pass_store
from scopestore.cli.output import emit, emit_json, note, page

if TYPE_CHECKING:
    from scopestore.store import Store


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    """An ISO date or time, local unless it has a zone. A date covers its whole day."""
    if text is None:
        return None
    try:
        if len(text) > len("2026-03-01"):
            return datetime.fromisoformat(text).astimezone()
        edge = time.max if option.name == "until" else time.min
        return datetime.combine(date.fromisoformat(text), edge).astimezone()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not like 2026-03-01 or 2026-03-01T09:30") from None


@click.command("list")
@click.option("--schema", "schemas", multiple=True, metavar="TYPE", help="Such as run.")
@click.option(
    "--where",
    type=KeyValue(),
    multiple=True,
    metavar="PATH=VALUE",
    help="Such as config.model=small.",
)
@click.option("--since", callback=_moment, metavar="DATE", help="Stored on or after.")
@click.option("--until", callback=_moment, metavar="DATE", help="Stored on or before.")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also receipts, moves, case text and the runs of repeat sets.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help="At most N; 0 for no limit. Default: 20 in text, no limit in JSON.",
)
@format_option()
@pass_store
def list_(store: Store, output: str, limit: int | None, **filters: Any) -> None:
    """List records, newest first.

    Example: scopestore list --schema run --where config.model=small-2
    """
    from itertools import islice

    from scopestore.reports.listing import listing_json, listing_text
    from scopestore.workflows.query.listing import Query, list_records

    found = list_records(store, Query(**filters))
    shown = islice(found, (20 if limit is None and output == "text" else limit) or None)
    if output == "json":
        emit_json(listing_json(shown))
    elif text := listing_text(shown, page()):
        emit(text)
    else:
        note("No record matches." if store.exists else f"There is no store at {store.path}")
    if next(found, None):
        note("There are more; --limit 0 lists them all.")

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.help import group
from scopestore.cli.options import format_option, pass_store, reading_options
from scopestore.cli.output import emit, emit_json, note, page

if TYPE_CHECKING:
    from scopestore.importers.options import Options
    from scopestore.store import Store


@group()
def recording() -> None:
    """List, store or discard unfinished recordings."""


@recording.command("list")
@format_option()
@pass_store
def list_(store: Store, output: str) -> None:
    """List what scopestore.record has logged and not yet stored.

    Example: scopestore recording list
    """
    from scopestore.reports.recordings import recordings_text
    from scopestore.workflows.recording.unfinished import recordings

    found = recordings(store=store)
    if output == "json":
        emit_json([one.to_json() for one in found])
    elif found:
        emit(recordings_text(found, page()))
    else:
        note("Nothing is unfinished." if store.exists else f"There is no store at {store.path}")


@recording.command("store")
@click.argument("name")
@pass_store
@reading_options
def store_(store: Store, name: str, options: Options) -> None:
    """Store a recording as a partial run, and print its id.

    It can then no longer be resumed. One whose loop had ended is stored as complete.

    Example: scopestore recording store nightly
    """
    from scopestore.reports.columns import import_note
    from scopestore.reports.page import Page
    from scopestore.workflows.loading.stored_runs import run_set_of
    from scopestore.workflows.recording.unfinished import store_recording

    run_id = store_recording(name, store=store, options=options)
    emit(run_id)
    click.echo(import_note({"": run_set_of(store, run_id)}, Page()), err=True)


@recording.command()
@click.argument("name")
@pass_store
def discard(store: Store, name: str) -> None:
    """Delete a recording and what it logged.

    Example: scopestore recording discard nightly
    """
    from scopestore.measures.figures import counted
    from scopestore.workflows.recording.unfinished import discard_recording

    note(f"Discarded {name}, with {counted(discard_recording(name, store=store), 'row')}.")

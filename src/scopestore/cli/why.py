from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scopestore.cli.options import format_option, full_option, pass_store
from scopestore.cli.output import emit, emit_json, page

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
@click.argument("name")
@click.option("--case", metavar="ID", help="Find the move at which this case began to fail.")
@format_option()
@full_option
@pass_store
def why(store: Store, name: str, case: str | None, output: str, full: bool) -> None:
    """Tell how a baseline got where it is. Shows moves, decisions, verdicts, runs and commits.

    Example: scopestore why main --case vitamin-c
    """
    from itertools import islice

    from scopestore.reports import why as report
    from scopestore.reports.listing import describer
    from scopestore.workflows.baselines import history, slides, trends

    if case is not None:
        found = trends.case_history(name, case, store=store)
        if output == "json":
            emit_json(report.case_history_json(found))
        else:
            emit(report.case_history_text(found, describer(store), page(), full))
        return
    moves, slide = history.why(name, store=store), slides.slide(name, store=store)
    if output == "json":
        emit_json([report.move_details_json(details, slide) for details in moves])
    else:
        shown = list(islice(moves, None if full else report.MOVES_ON_A_SCREEN + 1))
        emit(report.why_text(shown, slide, describer(store), page(), full))

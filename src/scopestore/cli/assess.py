from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    KeyValue,
    fail_option,
    format_option,
    full_option,
    pass_store,
    promotion_options,
    tree_options,
)
from scopestore.cli.output import (
    emit_comparison,
    exit_unless_ok,
    note,
    note_result_move,
    progress,
    reported_anyway,
)
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store
    from scopestore.workflows.assessment.assessing import Assessed


@command(own=["--from", "--set"])
@click.argument("path", required=False)
@click.option("--from", "from_file", metavar="FILE", help="Take an analysis that has already run.")
@click.option(
    "--set",
    "identity",
    type=KeyValue(),
    multiple=True,
    metavar="KEY=VALUE",
    help="With --from: its identity, such as engine.version=1.4.0.",
)
@click.option("--with-llm", is_flag=True, help="Let the engine use a model.")
@click.option("--agentic-review", is_flag=True, help="Hand the candidates to the reviewer.")
@click.option("--against", metavar="REF", help="Compare with this, not the configured baseline.")
@tree_options
@format_option("markdown")
@full_option
@fail_option
@promotion_options
@pass_store
def assess(
    store: Store,
    identity: tuple[tuple[str, str], ...],
    output: str,
    full: bool,
    fail_on_regression: bool,
    **settings: Any,
) -> None:
    """Run an engine on a repository, and judge its tree.

    --baseline does not move past a failed comparison with what it points at.

    Example: scopestore assess --fail-on-regression
    """
    from scopestore.importers.identity import typed
    from scopestore.workflows.assessment import assessing

    settings["against"] = settings["against"] or None  # As from a variable that CI leaves empty.
    fail_on_regression = fail_on_regression or bool(settings["fail_on"])
    report = partial(_report, store, output, full)
    with reported_anyway(assessing.Assessed, report), progress() as step:
        result = assessing.assess(
            store=store,
            identity={key: typed(text) for key, text in identity},
            only_if_passed=fail_on_regression,
            progress=step,
            **settings,
        )
    report(result)
    was_refused = settings["baseline"] and result.move is None
    if was_refused:
        note(f"Baseline {settings['baseline']} stays where it is.")
    if fail_on_regression or was_refused:
        exit_unless_ok(result)
    if refusal := result.not_compared:
        note(f"Not compared: {refusal.problem}. {refusal.hint}")
    elif not result.comparison:
        note("Not compared: there is no baseline, profile or seed.")
    note_result_move(result.move, result.id)


def _report(store: Store, output: str, full: bool, result: Assessed) -> None:
    note(f"Stored assessment {result.id}")
    if result.comparison:
        emit_comparison(result.comparison, output, full, store)
    else:
        emit_result(result, output, full)

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.options import (
    KeyValue,
    fail_option,
    format_option,
    full_option,
    pass_store,
    promotion_options,
    take_promotion,
    tree_options,
)
from scopestore.cli.output import (
    emit,
    emit_comparison,
    emit_json,
    exit_unless_ok,
    note,
    note_move,
    page,
    progress,
)

if TYPE_CHECKING:
    from scopestore.store import Store


@click.command()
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

    With --fail-on-regression, --baseline moves only if the assessment passes.

    Example: scopestore assess --fail-on-regression
    """
    from scopestore.importers.identity import typed
    from scopestore.reports.record import record_json, record_text
    from scopestore.workflows.assessment import assessing
    from scopestore.workflows.baselines.promotion import store_and_promote
    from scopestore.workflows.query.showing import show_stored

    promotion = take_promotion(settings)
    with progress() as step:
        given = {key: typed(text) for key, text in identity}
        result = assessing.assess(store=store, identity=given, progress=step, **settings)
    note(f"Stored assessment {result.id}")
    if result.comparison:
        emit_comparison(result.comparison, output, full, store)
    elif output == "json":
        emit_json(record_json(show_stored(store, result.id)))
    elif output == "markdown":
        emit(f"Stored assessment `{result.id}`. It was not compared.")
    else:
        emit(record_text(show_stored(store, result.id), page(), full))
    if fail_on_regression:
        exit_unless_ok(result)
    if not result.comparison:
        refusal = result.not_compared
        why = (
            f"{refusal.problem}. {refusal.hint}"
            if refusal
            else "there is no baseline, profile or seed."
        )
        note(f"Not compared: {why}")
    note_move(store_and_promote(store, [], [result.id], promotion).move, result.id)

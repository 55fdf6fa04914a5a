from __future__ import annotations

import gc
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    KeyValue,
    allow_incomplete_option,
    config_option,
    fail_option,
    format_option,
    full_option,
    history_option,
    no_store_option,
    pass_store,
    promotion_options,
)
from scopestore.cli.output import (
    emit,
    exit_unless_ok,
    note,
    note_result_move,
    progress,
    reported_anyway,
)
from scopestore.cli.reporting import emit_result

if TYPE_CHECKING:
    from scopestore.store import Store


def _budgets(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    words = [word.strip() for word in text.split(",")] if text is not None else None
    # 6,000 is one number with a separator, and not the budgets 6 and 0.
    if words and not all(word.isdecimal() and word == str(int(word[:18])) for word in words):
        raise click.BadParameter(f"{text!r} is not like 6000 or 6000,700,300")
    return None if words is None else list(map(int, words))


@command("eval-retrieval", own=["--set"])
@click.argument("cases", required=False)
@click.option("--retriever", metavar="COMMAND", help="A command, or module:function.")
@click.option("--budget", callback=_budgets, metavar="N[,N...]", help="Run at each token budget.")
@click.option("--jobs", type=int, metavar="N", help="Cases at a time. Default: 1.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For each case. Default: 60.")
@click.option("--repeat", type=int, metavar="N", help="Run everything N times. Default: 1.")
@click.option(
    "--set",
    "identity",
    type=KeyValue(),
    multiple=True,
    metavar="KEY=VALUE",
    help="Add identity, such as config.variant=bm25.",
)
@click.option("--against", metavar="REF", help="Compare the run with this baseline.")
@history_option
@config_option
@format_option("markdown")
@full_option
@fail_option
@click.option("--fail-on-case", is_flag=True, help="Exit 11 if any case fails or errors.")
@no_store_option
@promotion_options
@allow_incomplete_option
@pass_store
def eval_retrieval(
    store: Store,
    identity: tuple[tuple[str, str], ...],
    output: str,
    full: bool,
    fail_on_regression: bool,
    no_store: bool,
    **settings: Any,
) -> None:
    """Run cases against a retriever, and store the run.

    CASES is a YAML file or a folder of them. The retriever gets a case as JSON on standard input,
    and prints its items as a JSON array. With --fail-on-regression or --fail-on-case, --baseline
    moves only if the run passes.

    Example: scopestore eval-retrieval cases --retriever "python search.py" --against main
    """
    from scopestore.importers.identity import typed
    from scopestore.reports.comparison.waivers import suggestion_text
    from scopestore.workflows import retrieval

    fail_on_regression = fail_on_regression or bool(settings["fail_on"])
    gc.enable()  # A retriever that runs in this process may make cycles.
    if fail_on_regression and settings["against"] is None:
        raise click.UsageError("--fail-on-regression needs a baseline: add --against NAME.")
    report = partial(emit_result, output=output, full=full)
    with reported_anyway(retrieval.Retrieved, report), progress() as step:
        result = retrieval.eval_retrieval(
            store=store,
            identity={key: typed(text) for key, text in identity},
            save=not no_store,
            only_if_passed=fail_on_regression,
            progress=step,
            **settings,
        )
    report(result)
    if output == "text" and result.comparison:
        emit(suggestion_text(result.comparison))
    by_policy = result.comparison and result.comparison.context.fail_on
    was_refused = settings["baseline"] and result.move is None
    if was_refused:
        note(f"Baseline {settings['baseline']} stays where it is.")
    if fail_on_regression or by_policy or was_refused or result.case_failure:
        exit_unless_ok(result)
    note_result_move(result.move, result.id)

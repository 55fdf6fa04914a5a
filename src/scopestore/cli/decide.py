from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import allow_options, format_option, pass_store, reason_option
from scopestore.cli.output import emit, emit_json, note, note_move

if TYPE_CHECKING:
    from scopestore.store import Store


@command()
@click.argument("ref")
@click.argument(
    "judgement", type=click.Choice(["preferred", "tied", "rejected", "superseded", "needs-human"])
)
@click.option(
    "--side", type=click.Choice(["old", "new"]), default="new", help="What is judged. Default: new."
)
@click.option("--notes", metavar="TEXT", help="Why. Default: the reason.")
@click.option("--by", metavar="NAME", help="Who decides. Default: git's user.")
@click.option("--agent", is_flag=True, help="The decider is a program, not a person.")
@click.option("--supersedes", multiple=True, metavar="REF", help="Replace this outcome too.")
@click.option("--settle", is_flag=True, help="Replace every outcome that disagrees.")
@click.option("--promote", metavar="NAME", help="Move this baseline to what is judged.")
@reason_option
@allow_options
@format_option()
@pass_store
def decide(store: Store, ref: str, judgement: Any, output: str, **settings: Any) -> None:
    """Record a judgement, and print its id.

    REF is a comparison, or a run or assessment to judge on its own. To prefer the baseline, use
    `preferred --side old`.

    Example: scopestore decide 4be1c07a preferred --notes "fewer refusals" --promote main
    """
    from scopestore.canonical import short_id
    from scopestore.measures.figures import counted
    from scopestore.reports.history import way_back
    from scopestore.workflows.baselines import deciding
    from scopestore.workflows.baselines.rejection import rejection_of
    from scopestore.workflows.baselines.standing import standing

    outcome = deciding.decide(ref, judgement, store=store, **settings)
    now = standing(outcome.subject, store=store)
    if output == "json":
        emit_json({"id": outcome.id, **outcome.to_json(), "standing": now.word})
    else:
        emit(outcome.id)
    if settings["promote"]:
        note_move(store.baseline_move(settings["promote"]), outcome.subject)
    else:
        note(f"{short_id(outcome.subject)} now stands {now.word}.")
    for head in store.baselines().values():
        if head.target in outcome.linked("subject") and (rejection := rejection_of(store, head)):
            note(f"{head.name} still points at {short_id(head.target)}. {way_back(rejection)}")
    if outcome.accepts:
        fallen = counted(len(outcome.accepts), "case")
        note(f"This accepts {fallen} that fell, so no slide counts them.")
    if others := [short_id(id) for id in now.unsettled if id != outcome.id]:
        note(f"Still unsettled: {', '.join(others)}. --settle overrules that.")

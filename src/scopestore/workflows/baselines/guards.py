"""What stops a promotion. `promote` calls each of these.

The guards that bind `Store.set_baseline` too are in `store.guards`.
"""

from collections.abc import Iterator, Sequence

from scopestore.canonical import short_id
from scopestore.comparison.history.wording import slide_in_words, way_out
from scopestore.errors import BlockingRegression, Conflict, InvalidInput, quoted
from scopestore.measures.figures import counted
from scopestore.option_names import option
from scopestore.records.base import kind_of
from scopestore.records.cases import Cases
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.history import BaselineMove, Outcome
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store
from scopestore.workflows.baselines.slides import slide_at
from scopestore.workflows.baselines.standing import standing
from scopestore.workflows.loading.receipts import receipts_of
from scopestore.workflows.loading.stored_runs import find_run_set


def refuse_moved(name: str, head: BaselineMove | None, since: BaselineMove | None) -> None:
    """Refuse a name that has moved since it was read, even if it moved back."""
    if head != since:
        now = f", to {short_id(head.target)}" if head else ""
        raise _judge_again(name, f"has moved since it was read{now}")


def refuse_grounds(
    store: Store,
    name: str,
    head: BaselineMove | None,
    target: str,
    grounds: Comparison | Outcome | Selection,
) -> None:
    """Refuse grounds that are too thin, or are not about what the name points at."""
    if isinstance(grounds, Selection):
        if head and head.target not in (*grounds.linked("baseline"), target):
            problem = f"points at {short_id(head.target)}, which is not what was judged"
            raise _judge_again(name, problem)
        return
    is_persons = isinstance(grounds, Outcome) and grounds.decider == "person"
    for comparison in comparisons_of(store, grounds):
        _refuse_partial(comparison, name, target)
        if not is_persons:
            _refuse_for_an_agent(comparison)
    judged = grounds.linked("subject" if isinstance(grounds, Outcome) else "baseline")
    if head and head.target not in judged:
        problem = f"points at {short_id(head.target)}, which is not what was compared"
        raise _compare_again(name, target, problem)


def comparisons_of(store: Store, grounds: Comparison | Outcome | Selection) -> list[Comparison]:
    if isinstance(grounds, Comparison):
        return [grounds]
    linked = map(store.get, grounds.linked("comparison"))
    return [record for record in linked if isinstance(record, Comparison)]


def refuse_moved_since(store: Store, head: BaselineMove, target: str, comparison: str) -> None:
    """Refuse a name that has moved since a comparison read it, as its receipts show."""
    moves = (store.find(id) for one in receipts_of(store, comparison) for id in one.linked("via"))
    read_at = [move for move in moves if isinstance(move, BaselineMove) and move.name == head.name]
    if read_at and head not in read_at:
        problem = f"has moved since the comparison, and points at {short_id(head.target)}"
        raise _compare_again(head.name, target, problem)


def refuse_hollow(store: Store, target: str, run_set: RunSet | None) -> None:
    """Refuse runs that scored under half of their cases. Nothing could be judged against them."""
    if kind_of(store.entry(target).schema) not in ("run", "repeat-set"):
        return
    if (run_set := run_set or find_run_set(store, target)) is None:
        return
    cases, scored, failed = set(), set(), set()
    for run in run_set.runs:
        columns = run.cases.column("id"), run.cases.column("outcome"), *_results(run.cases)
        for case, outcome, *results in zip(*columns, strict=True):
            cases.add(case)
            if outcome == "failed":
                failed.add(case)
            elif any(result is not None for result in results):
                scored.add(case)
    if 2 * len(scored) >= len(cases) or not (failed or run_set.score_names):
        return
    problem = f"only {len(scored):,} of {counted(len(cases), 'case')} have a score"
    if failed == cases and not scored:
        problem = "every case ended in an error"
    raise InvalidInput(
        f"{problem}, so this run cannot be a baseline",
        hint="Fix what failed, and run it again. To make it one all the same, import it with "
        f"{option('allow_incomplete', True)}.",
    )


def _results(cases: Cases) -> Iterator[Sequence[object]]:
    """Yield the columns of scores, and of what formulas are worked out from."""
    yield from map(cases.scores, cases.score_names())
    yield from map(cases.column, ("prediction", "probability", "parts"))


def refuse_slide(
    store: Store, head: BaselineMove, target: str, grounds: Comparison | Outcome | Selection
) -> None:
    """Refuse to build on a baseline that has slid, unless a person decides so."""
    if isinstance(grounds, Outcome):
        is_agents = grounds.decider == "agent"
        slide = slide_at(store, head, find_run_set(store, target)) if is_agents else None
    else:
        slide = grounds.slide if isinstance(grounds, Selection) else grounds.context.slide
    if slide:
        raise BlockingRegression(
            f"{slide_in_words(slide)}, so it stays where it is", hint=way_out(slide)
        )


def refuse_unsettled(store: Store, target: str, decision: str | None) -> None:
    """Refuse a target for which a human is called, or whose outcomes disagree with `decision`."""
    if others := [id for id in standing(target, store=store).unsettled if id != decision]:
        raise Conflict(
            f"{short_id(target)} needs a human: see outcome {short_id(others[-1])}",
            hint=f"The baseline stays, unless a person decides with {option('settle', True)}.",
        )


def unbound_sides(comparison: Comparison) -> list[str]:
    """Return the sides that are assessments for which no engine release answers."""
    if not isinstance(comparison, AssessmentComparison):
        return []
    sides = {"baseline": comparison.baseline, "challenger": comparison.challenger}
    return [name for name, side in sides.items() if side and side.missing_identity]


def _refuse_partial(comparison: Comparison, name: str, target: str) -> None:
    if isinstance(comparison, RunComparison) and comparison.settings.subset:
        raise InvalidInput("a subset is never promoted", hint="Run and compare the whole suite.")
    if comparison.incomplete:
        raise InvalidInput(
            "the evidence is incomplete, so it cannot be promoted",
            hint="Run the whole suite. If the suite itself has changed, use "
            f"`scopestore baseline set {name} {short_id(target)} --reason TEXT`.",
        )


def _refuse_for_an_agent(comparison: Comparison) -> None:
    if comparison.blocking or comparison.verdict == "old-better":
        raise InvalidInput("the comparison is blocking", hint="Only a person can overrule that.")
    if unbound_sides(comparison):
        hint = "Bind both assessments, or let a person decide."
        raise InvalidInput("a comparison of unbound evidence has no verdict", hint=hint)


def _judge_again(name: str, problem: str) -> Conflict:
    hint = f"See `scopestore baseline log {name}`, and judge against it again."
    return Conflict(f"baseline {quoted(name)} {problem}", hint=hint)


def _compare_again(name: str, target: str, problem: str) -> Conflict:
    hint = f"Nothing was decided. Run `scopestore compare {name} {short_id(target)}`."
    return Conflict(f"baseline {quoted(name)} {problem}", hint=hint)

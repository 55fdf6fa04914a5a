"""What a reviewer starts from: baselines, undecided comparisons, and records to pick."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import attrs

from scopestore.errors import Unavailable
from scopestore.records.history import BaselineMove
from scopestore.records.profiles import Profile
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.baselines.standing import is_settled
from scopestore.workflows.query.levels import MetricLevel
from scopestore.workflows.query.listing import is_main

KINDS = {
    "evidence": ("run", "repeat-set", "assessment", "profile"),
    "runs": ("run", "repeat-set"),
    "assessments": ("assessment", "profile"),
    "verdicts": ("comparison", "selection"),
    "decisions": ("outcome",),
    "everything": (),
}


@attrs.frozen
class RecentMoves:
    """Some moves of a name, newest first, and each score's level at each of them."""

    name: str
    moves: list[BaselineMove]
    scores: dict[str, list[MetricLevel]]
    has_more: bool


def history(
    store: Store, name: str, levels: Callable[[str], dict[str, MetricLevel]], skip: int, most: int
) -> RecentMoves:
    moves: list[BaselineMove] = []
    with suppress(Unavailable):  # After a shallow pull, what is here is still worth seeing.
        moves.extend(islice(store.baseline_history(name), skip, skip + most + 1))
    found = [{} if move.deleted else levels(move.target) for move in moves[:most]]
    names = dict.fromkeys(score for at in found for score, level in at.items() if level.is_score)
    scores = {score: [at.get(score, MetricLevel(None)) for at in found] for score in names}
    return RecentMoves(name, moves[:most], scores, len(moves) > most)


def undecided(store: Store) -> Iterator[Entry]:
    """Comparisons with no decision, or a disputed one, newest first."""
    for entry in store.entries("comparison"):
        if entry.state == "held" and _asks(store, entry.id) and not is_settled(store, entry.id):
            yield entry


def _asks(store: Store, comparison: str) -> bool:
    """A record set against itself leaves nothing to decide, nor does a profile that was met."""
    steps = list(store.links(comparison, depth=1, relation=("baseline", "challenger")))
    if any(step.schema == Profile.SCHEMA for step in steps):
        return bool(getattr(store.get(comparison), "blocking", True))
    return len({step.id for step in steps}) > 1


def search(store: Store, kind: str, words: str, about: Callable[[str], str]) -> Iterator[Entry]:
    """Records that have every word in their id or their description, newest first."""
    wanted = words.casefold().split()
    for entry in store.entries(*KINDS[kind]):
        if kind == "everything" or is_main(store, entry):
            text = f"{entry.id} {entry.schema} {about(entry.id)}".casefold() if wanted else ""
            if all(word in text for word in wanted):
                yield entry

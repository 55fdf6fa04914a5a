"""What a reviewer starts from: a baseline's recent moves and cases, and records to pick."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import attrs

from scopestore.comparison.history.case_grid import CaseGrid, case_grid
from scopestore.comparison.history.promoted import PromotedRuns
from scopestore.errors import Unavailable
from scopestore.io import PathLike
from scopestore.records.history import BaselineMove
from scopestore.records.profiles import Profile
from scopestore.records.slides import Slide
from scopestore.store import Store
from scopestore.store.catalogue import Entry
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.baselines.slides import settings_for, slide_in
from scopestore.workflows.loading.receipts import first_stored
from scopestore.workflows.loading.windows import window_at
from scopestore.workflows.query.levels import MetricLevel

# The records other than runs, which have a table of their own.
KINDS = {
    "assessments": ("assessment", "profile"),
    "verdicts": ("comparison", "selection"),
    "decisions": ("outcome",),
    "everything": (),
}

Levels = Callable[[str], Mapping[str, MetricLevel]]


@attrs.frozen
class RecentMoves:
    """Some moves of a name, newest first, and each score's level at each of them."""

    name: str
    moves: list[MoveDetails]
    scores: dict[str, list[MetricLevel]]


@attrs.frozen
class RecentCases:
    """What the cases of a name's last runs show. Only runs with a primary score have a `grid`."""

    slide: Slide | None = None
    grid: CaseGrid | None = None


def moves_at_hand(store: Store, name: str, most: int | None = None) -> list[BaselineMove]:
    """Return a name's moves, newest first. After a shallow pull, those that are here."""
    history, moves = store.baseline_history(name), list[BaselineMove]()
    with suppress(Unavailable):
        moves.extend(islice(history, most))
    return moves


def recent_moves(
    store: Store, name: str, moves: Sequence[BaselineMove], levels: Levels
) -> RecentMoves:
    found = [{} if move.deleted else levels(move.target) for move in moves]
    names = dict.fromkeys(score for at in found for score, level in at.items() if level.is_score)
    scores = {score: [at.get(score, MetricLevel(None)) for at in found] for score in names}
    return RecentMoves(name, [MoveDetails(move, store) for move in moves], scores)


def recent_cases(
    store: Store, head: BaselineMove, score: str, config: PathLike | None
) -> RecentCases:
    """Return a name's slide, and its cases on this primary score, or else on the first."""
    window = None if head.deleted else window_at(store, head)
    if window is None or not window.stops:
        return RecentCases()
    settings = settings_for(store, window, config)
    runs = PromotedRuns(window, settings)
    scores = sorted(runs.scores, key=lambda one: one.name != score)
    return RecentCases(
        slide_in(window, settings, None), case_grid(runs, scores[0]) if scores else None
    )


def search(store: Store, kind: str, words: str, about: Callable[[str], str]) -> Iterator[Entry]:
    """Yield the records that have every word in their id or their description, newest first."""
    wanted = words.casefold().split()
    for entry in store.entries(*KINDS[kind]):
        text = f"{entry.id} {entry.schema} {about(entry.id)}".casefold() if wanted else ""
        if all(word in text for word in wanted):
            yield entry


def old_and_new(store: Store, ids: Sequence[str]) -> list[str]:
    """Order two records for a comparison: a profile or a baseline first, or else the earlier."""
    named = {move.target for move in store.baselines().values()}

    def newness(record_id: str) -> tuple[object, ...]:
        is_profile = store.entry(record_id).schema == Profile.SCHEMA
        return not is_profile, record_id not in named, first_stored(store, record_id)

    return sorted(ids, key=newness)

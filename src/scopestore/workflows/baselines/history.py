"""`why`: the moves of a baseline, each with its decision, its comparison and its evidence."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs

from scopestore.records.assessments import Assessment
from scopestore.records.base import Record, set_fields
from scopestore.records.comparison import Comparison
from scopestore.records.history import BaselineMove, Outcome
from scopestore.records.results import Result, identified_json, plain, turn_json
from scopestore.records.runs import Code, RepeatSet, Run
from scopestore.records.selections import Selection
from scopestore.records.slides import Slide
from scopestore.store import Store, StoreLike, as_store, database_of
from scopestore.store.partial import require_history
from scopestore.workflows.baselines.slides import slide
from scopestore.workflows.loading.receipts import code_of, receipts_of


@attrs.frozen
class MoveDetails:
    """One move. The rest is read when it is asked for, and is None if absent or redacted."""

    move: BaselineMove
    _store: Store = attrs.field(repr=False, eq=False)

    @cached_property
    def _before(self) -> BaselineMove | None:
        before = self.move.earlier and self._store.find(self.move.earlier)
        return before if isinstance(before, BaselineMove) else None

    @property
    def replaced(self) -> str | None:
        """The id that the name last pointed at before."""
        return self._before.target if self._before else None

    @property
    def restores(self) -> bool:
        """Whether it brought a deleted name back."""
        return bool(self._before and self._before.deleted and not self.move.deleted)

    @property
    def decision_id(self) -> str | None:
        return (
            None
            if self.move.is_deletion_or_rename
            else next(iter(self.move.linked("decision")), None)
        )

    @cached_property
    def decision(self) -> Record | None:
        """An outcome, a gate's selection, or whatever else was given as the reason."""
        return self._store.find(self.decision_id) if self.decision_id else None

    @cached_property
    def grounds(self) -> Comparison | Selection | None:
        """What the decision rested on. A redacted outcome still links to it."""
        found = self.decision
        if self.decision_id and (found is None or isinstance(found, Outcome)):
            linked = self._store.ancestors(self.decision_id, depth=1, relation="comparison")
            found = next(map(self._store.find, linked), None)
        return found if isinstance(found, Comparison | Selection) else None

    @cached_property
    def target(self) -> Record | None:
        return self._store.find(self.move.target)

    @property
    def runs(self) -> list[str]:
        if isinstance(self.target, RepeatSet):
            return self.target.linked("run")
        return [self.move.target] if isinstance(self.target, Run) else []

    @cached_property
    def code(self) -> Code | None:
        """The commit that the evidence names, or else the one that it was imported at."""
        if isinstance(self.target, Assessment):
            commit = self.target.engine.commit if self.target.engine else None
            return Code(commit=commit, dirty=bool(self.target.dirty))
        runs = [run for run in map(self._store.find, self.runs) if isinstance(run, Run)]
        return code_of(runs, list(receipts_of(self._store, self.move.target)))


def move_details_json(details: MoveDetails, slide: Slide | None = None) -> dict[str, Any]:
    move, decision, grounds = details.move, details.decision, details.grounds
    decision_json = None
    if details.decision_id:
        decision_json = {"id": details.decision_id}
        if decision and decision is not grounds:  # The grounds are large, and summed up below.
            decision_json |= decision.to_json()
    results = ("method", "verdict", "blocking", "incomplete", "reasons", "winner", "links")
    said = {key: getattr(grounds, key) for key in results if hasattr(grounds, key)}
    return {
        "move": identified_json(move),
        "target": move.target,
        "replaced": details.replaced,
        "decision": decision_json,
        "comparison": grounds and {"id": grounds.id, **said},
        "runs": details.runs,
        "code": set_fields(details.code) or None,
        **turn_json(slide, move.id),
    }


class MoveHistory(Result, Iterator[MoveDetails]):
    """An iterator of a baseline's moves, newest first. Each is read as it is reached."""

    def __init__(self, name: str, store: Store) -> None:
        self.name, self.store = name, store
        self._rest = self.from_the_start()

    def __repr__(self) -> str:
        return f"MoveHistory({self.name!r})"

    def __next__(self) -> MoveDetails:
        return next(self._rest)

    def from_the_start(self) -> Iterator[MoveDetails]:
        """Return every move, however far the iteration has come."""
        return (MoveDetails(move, self.store) for move in self.store.baseline_history(self.name))

    @cached_property
    def slide(self) -> Slide | None:
        return slide(self.name, store=self.store)

    def to_json(self) -> Any:
        return [plain(move_details_json(details, self.slide)) for details in self.from_the_start()]


def why(name: str, *, store: StoreLike) -> MoveHistory:
    """Return a baseline's moves, newest first, each with `decision`, `grounds`, `runs` and `code`.

    Args:
        name: The baseline, which may be deleted.
        store: A store, or the path of its folder.

    Raises:
        NotFound: There is no such baseline, or a shallow pull left its history on the remote.
    """
    store = as_store(store)
    moves = MoveHistory(name, store)
    require_history(database_of(store), "why", name)
    return moves

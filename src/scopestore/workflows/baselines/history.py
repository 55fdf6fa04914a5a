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
from scopestore.workflows.baselines.outcomes import given_reason
from scopestore.workflows.baselines.rejection import Rejection, rejection_of
from scopestore.workflows.baselines.slides import slide
from scopestore.workflows.loading.labels import with_labels
from scopestore.workflows.loading.receipts import code_of, receipts_of
from scopestore.workflows.loading.windows import about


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
        found = self._store.find(self.decision_id) if self.decision_id else None
        return with_labels(self._store, found) if isinstance(found, Selection) else found

    @cached_property
    def grounds(self) -> Comparison | Selection | None:
        """What the decision rested on. A redacted outcome still links to it."""
        found = self.decision
        if self.decision_id and (found is None or isinstance(found, Outcome)):
            linked = self._store.ancestors(self.decision_id, depth=1, relation="comparison")
            found = next(map(self._store.find, linked), None)
        return found if isinstance(found, Comparison | Selection) else None

    @cached_property
    def _others(self) -> list[Outcome]:
        """People's outcomes on the target, oldest first, other than the decision itself."""
        if self.move.is_deletion_or_rename:
            return []
        said = about(self._store, self.move.target, Outcome)
        return [one for one in said if one.id != self.decision_id and one.decider == "person"]

    @cached_property
    def _superseded(self) -> set[str]:
        return {id for outcome in self._others for id in outcome.linked("supersedes")}

    @property
    def is_withdrawn(self) -> bool:
        """Whether a later outcome has replaced the decision, and not just said the same again."""
        return self.decision_id in self._superseded and not any(
            one.favours(self.move.target) for one in self.since
        )

    @property
    def before(self) -> list[Outcome]:
        """What was noted for the target before the move, as when it was promoted in two steps."""
        own_notes = self.decision.notes if isinstance(self.decision, Outcome) else None
        return [
            one
            for one in self._others
            if one.time <= self.move.time
            and one.id not in self._superseded
            and one.subject == self.move.target
            and one.favours(one.subject)
            and one.notes not in (None, own_notes)
        ]

    @property
    def since(self) -> list[Outcome]:
        """What was said later of the target itself, or of it against what it replaced."""
        return [
            one
            for one in self._others
            if one.time > self.move.time
            and one.id not in self._superseded
            and one.subject in (self.move.target, self.replaced)
        ]

    @property
    def notes(self) -> str | None:
        """The words that best say why it moved: a person's notes, or a reason that was given."""
        decision = self.decision if isinstance(self.decision, Outcome) else None
        if decision and decision.decider == "person" and decision.notes:
            return decision.notes
        return self.given_reason or next((one.notes for one in reversed(self.before)), None)

    @property
    def given_reason(self) -> str | None:
        """The move's reason, unless it only puts the decision into words."""
        return given_reason(self._store, self.move)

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
        "said_before": list(map(identified_json, details.before)),
        "said_since": list(map(identified_json, details.since)),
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

    @cached_property
    def rejection(self) -> Rejection | None:
        """Set if the name points at a record that has been rejected since."""
        return rejection_of(self.store, next(self.store.baseline_history(self.name)))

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

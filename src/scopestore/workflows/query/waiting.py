"""The comparisons that still wait for a decision."""

from collections import defaultdict
from collections.abc import Iterator

from scopestore.records.comparison import Comparison
from scopestore.records.history import BaselineMove, Outcome
from scopestore.records.profiles import Profile
from scopestore.store import Store, database_of, lineage
from scopestore.store.catalogue import Entry
from scopestore.workflows.baselines.standing import is_unsettled
from scopestore.workflows.loading.windows import live_outcomes


def waiting_comparisons(store: Store) -> Iterator[Entry]:
    """Yield the newest comparison of each pair of records that nobody has decided on.

    A challenger that was promoted or rejected by any route waits no longer, nor does one that is
    gone.
    """
    database = database_of(store)
    olds = dict(lineage.held_links(database, Comparison.SCHEMA, "baseline"))
    news = dict(lineage.held_links(database, Comparison.SCHEMA, "challenger"))
    profiles = {entry.id for entry in store.entries(Profile.SCHEMA)}
    answers, seen = _Answers(store), set()
    for entry in store.entries(Comparison.SCHEMA):
        old, new = olds.get(entry.id), news.get(entry.id)
        if old is None or new is None or old == new or (old, new) in seen:
            continue
        seen.add((old, new))
        if old in profiles and not getattr(store.get(entry.id), "blocking", True):
            continue  # The profile was met.
        if not answers.has_one(entry, old, new) and store.entry(new).state == "held":
            yield entry


class _Answers:
    """What has become of challengers. Most have no outcome and no move, and cost no query."""

    def __init__(self, store: Store) -> None:
        self._store, database = store, database_of(store)
        self._judged = {id for _, id in lineage.held_links(database, Outcome.SCHEMA, "subject")}
        self._arrivals: dict[str, list[str]] = defaultdict(list)
        for move, target in lineage.held_links(database, BaselineMove.SCHEMA, "target"):
            self._arrivals[target].append(move)

    def has_one(self, comparison: Entry, old: str, new: str) -> bool:
        said = live_outcomes(self._store, new) if new in self._judged else []
        answers = [one for one in said if _answers(one, old, new)]
        if not answers:
            return self._was_promoted(comparison, old, new)
        people = [one for one in said if one.decider == "person"]
        if any(one.rejects(new) and not is_unsettled(one, people) for one in people):
            return True  # Whatever CI had made of it.
        if not any(is_unsettled(one, said) for one in answers):
            return True
        by_hand = (move for move in self._moves_to(new) if not move.linked("decision"))
        return any(move.time >= answers[-1].time for move in by_hand)

    def _was_promoted(self, comparison: Entry, old: str, new: str) -> bool:
        """Whether a name of the old side went on to the new, or any name if the old has none."""
        moves = self._moves_to(new)
        # A verdict of needs-review that was promoted is itself the decision, and goes on waiting.
        if not moves or any(comparison.id in move.linked("decision") for move in moves):
            return False
        at_old = {move.name: move.time for move in self._moves_to(old)}
        return not at_old or any(
            move.name in at_old and move.time >= min(at_old[move.name], comparison.stored_at)
            for move in moves
        )

    def _moves_to(self, target: str) -> list[BaselineMove]:
        found = map(self._store.find, self._arrivals.get(target, ()))
        return [move for move in found if isinstance(move, BaselineMove)]


def _answers(outcome: Outcome, old: str, new: str) -> bool:
    """Whether an outcome is about this pair, or rules the challenger out whatever it met."""
    rules_out = outcome.subject == new and outcome.judgement in ("rejected", "superseded")
    return rules_out or set(outcome.linked("subject")) == {old, new}

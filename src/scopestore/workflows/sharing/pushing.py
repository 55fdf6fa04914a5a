"""`push`: records first, and then the names that point at them."""

from collections.abc import Iterable, Sequence
from contextlib import closing

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Damaged
from scopestore.io.progress import Progress, no_progress
from scopestore.io.spilling_set import SpillingSet
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove, Outcome
from scopestore.remote import Slot
from scopestore.remote.layout import folder_of
from scopestore.store import Store, catalogue, database_of, objects, partial
from scopestore.store.names import listed_names
from scopestore.workflows.sharing.histories import Histories
from scopestore.workflows.sharing.scope import profile_and_seed_prefixes, with_lineage
from scopestore.workflows.sharing.sending import Sender
from scopestore.workflows.sharing.transfer import NameResult, PathLike, Transfer, remote_at, workers

_FEW_RECORDS = 300  # Up to this many are asked about one by one, where more take a listing.


def push(
    url: PathLike | None = None,
    *names: str,
    store: Store,
    apply_redactions: bool = False,
    repair: bool = False,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Transfer:
    """Send a remote what it lacks: everything, or the lineage of some baselines.

    Raises Conflict if a name has diverged or the remote was rewound; all else is still sent.
    `repair` reads each record back, replaces what is damaged, and restores lost moves.
    """
    database_of(store).require()
    remote, database, heads = remote_at(url, config), database_of(store), _heads(store, names)
    progress("Connecting")
    remote.open_to_write()
    ids: Iterable[str] = catalogue.ids_in_order(database)
    total = catalogue.size(database)
    if names:
        total = len(ids := with_lineage(store, [move.id for move in heads]))
    is_listed = total > _FEW_RECORDS and not (repair or partial.is_shallow(database))
    progress("Listing the remote")
    result = Transfer("push", remote.address)
    with closing(SpillingSet(remote.records() if is_listed else ())) as present, workers() as pool:
        sender = Sender(database, remote, pool, result, present, is_listed, repair)
        sender.send_redactions(progress, apply=apply_redactions)
        sender.send(ids, total, progress)
    histories = Histories(database, remote, partial.is_shallow(database))
    for move in heads:
        progress(f"Moving {move.name}")
        try:
            found = _push_name(histories, move, repair)
        except Damaged as error:
            found = NameResult(move.name, "damaged")
            result.damage.append(error.message)
        result.baselines.append(attrs.evolve(found, target=move.target))
    result.raise_if_unfinished(url)
    return result


def _heads(store: Store, names: Sequence[str]) -> list[BaselineMove]:
    """Read before any record, so that a move made meanwhile is not named before it is sent."""
    heads = {name: next(store.baseline_history(name)) for name in names}
    prefixes = tuple(
        p for move in heads.values() for p in profile_and_seed_prefixes(store, move.target)
    )
    others = listed_names(database_of(store))
    more = [name for name in others if not names or name.startswith(prefixes)]
    return [*({name: next(store.baseline_history(name)) for name in more} | heads).values()]


def _push_name(histories: Histories, move: BaselineMove, repair: bool) -> NameResult:
    remote, name, folder = histories.remote, move.name, folder_of(move.name)
    while True:  # Each round that is lost has seen the remote advance.
        last = sound = histories.last_slot(folder)
        while repair and sound and not (sound.move and remote.has(sound.move)):
            sound = remote.slot(folder, sound.number - 1)
        theirs = histories.move_in(folder, sound).id if sound else None
        rewound = histories.rewound(name, last)
        if rewound and not repair:
            return rewound
        found = histories.compare(name, move.id, theirs, trust_slots=not rewound)
        if found.state != "ahead" and (found.state != "same" or sound == last):
            if last and found.state != "diverged":
                histories.remember(name, last)
            return found
        if objection := _objection(histories, move):
            return NameResult(name, "disputed", detail=f"see outcome {short_id(objection)}")
        number = last.number + 1 if last else 1
        if remote.claim(folder, number, move.id):
            histories.remember(name, Slot(number, move.id))
            return NameResult(name, "moved")


def _objection(histories: Histories, move: BaselineMove) -> str | None:
    """An outcome that stood in the way of a move, though the store that made it could not see."""
    remote, database = histories.remote, histories.database
    found = map(remote.get, remote.outcomes_about(move.target))
    records = {sealed.id: decode(sealed.data) for sealed in found if sealed}
    outcomes = {id: said for id, said in records.items() if isinstance(said, Outcome)}
    superseded = {id for said in outcomes.values() for id in said.linked("supersedes")}
    own = [outcomes[id] for id in move.linked("decision") if id in outcomes]
    for id, said in outcomes.items():
        if id in superseded or said.time > move.time:
            continue
        is_doubt = said.judgement == "needs-human" or any(map(said.contradicts, own))
        is_unseen = objects.state(database, id) != "held"
        if (said.rejects(move.target) and not move.rejected) or (own and is_doubt and is_unseen):
            return id
    return None

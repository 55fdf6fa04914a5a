"""`push`: records first, and then the names that point at them."""

from collections.abc import Iterable, Sequence
from contextlib import closing

from scopestore.canonical import short_id
from scopestore.errors import Damaged
from scopestore.git import current_user
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.io.spilling_set import SpillingSet
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove, Outcome
from scopestore.remote import Remote, Slot
from scopestore.remote.layout import folder_of
from scopestore.store import (
    Store,
    StoreLike,
    as_store,
    baselines,
    catalogue,
    database_of,
    objects,
    partial,
)
from scopestore.store.database import Database
from scopestore.store.names import listed_names
from scopestore.store.redaction import redact_all
from scopestore.workflows.sharing.histories import Histories
from scopestore.workflows.sharing.renames import with_renames
from scopestore.workflows.sharing.scope import profile_and_seed_prefixes, with_lineage
from scopestore.workflows.sharing.sending import Sender
from scopestore.workflows.sharing.transfer import NameResult, Transfer, remote_at, workers

_FEW_RECORDS = 300  # Up to this many are asked about one by one, where more take a listing.


def push(
    url: PathLike | None = None,
    *names: str,
    store: StoreLike,
    apply_redactions: bool = False,
    repair: bool = False,
    redact_pruned: bool = False,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Transfer:
    """Send a remote what it lacks: everything, or the lineage of some baselines.

    Args:
        url: `s3://bucket/prefix`, `file:///folder` or a path. By default, the configured remote.
        *names: The baselines to send. An assessment takes the profiles and seeds along, and
            either name of a rename takes the other.
        store: A store, or the path of its folder.
        apply_redactions: Erase the remote's copies of records that were redacted here.
        repair: Read each record back, replace what is damaged, and restore lost moves.
        redact_pruned: Redact what is to be sent, was pruned here, and is not on the remote.
        config: The file of settings. By default, the nearest at or above the working directory.
        progress: Called with each step, and the share of it that is done.

    Returns:
        What was copied, and where each baseline stands.

    Raises:
        NotFound: There is no such store or baseline, or no remote is named.
        Unavailable: A record is needed that neither the store nor the remote holds.
        InvalidInput: The address or the settings are not valid.
        Conflict: A name has diverged, was rewound on the remote, or points at what the remote
            knows to be rejected or to need a human. All else is still sent, as the error's
            `result` says.
        StorageError: The remote or the store is damaged, or cannot be used.
    """
    store = as_store(store)
    database_of(store).require()
    remote, database, heads = remote_at(url, config), database_of(store), _heads(store, names)
    progress("Connecting")
    remote.open_to_write()
    ids: Iterable[str]
    if names:
        ids = with_lineage(store, [move.id for move in heads])
        total = len(ids)
    else:
        ids = catalogue.ids_in_order(database)
        total = catalogue.size(database)
    if redact_pruned:
        _redact_pruned(database, remote, set(ids) if names else None)
    is_listed = total > _FEW_RECORDS and not (repair or partial.is_shallow(database))
    progress("Listing the remote")
    result = Transfer("push", remote.address)
    with closing(SpillingSet(remote.records() if is_listed else ())) as present, workers() as pool:
        sender = Sender(database, remote, pool, result, present, is_listed, repair)
        sender.send_redactions(progress, apply=apply_redactions)
        sender.send(ids, total, progress)
    histories = Histories(database, remote, partial.is_shallow(database))
    stuck: set[str] = set()
    for move in _new_names_first(heads):
        progress(f"Moving {move.name}")
        try:
            found = _push_name(histories, move, repair, must_wait=move.renamed_to in stuck)
        except Damaged as error:
            found = NameResult(move.name, "damaged")
            result.damage.append(error.message)
        if found.state not in ("same", "moved", "behind"):
            stuck.add(move.name)
        result.add_name(found, move, is_named=move.name in names)
    result.raise_if_unfinished(url)
    return result


def _redact_pruned(database: Database, remote: Remote, among: set[str] | None) -> None:
    """Redact the pruned records that a remote lacks, so that what links to them can be sent."""
    pruned = objects.ids_where(database, objects.IS_PRUNED)
    if lost := [id for id in pruned if (among is None or id in among) and not remote.has(id)]:
        redact_all(database, lost, by=current_user(), reason="pruned before it was pushed")


def _heads(store: Store, names: Sequence[str]) -> list[BaselineMove]:
    """Return the latest move of each name to push, with the profiles and seeds that go along.

    Call it before reading any record, so that a move made meanwhile is not named before it is sent.
    """
    named = {name: next(store.baseline_history(name)) for name in names}
    if names:
        named = with_renames(named, lambda name: baselines.head(database_of(store), name), store)
    prefixes: tuple[str, ...] = ()
    for move in named.values():
        prefixes += profile_and_seed_prefixes(store, move.target)
    heads = {
        name: next(store.baseline_history(name))
        for name in listed_names(database_of(store))
        if not names or name.startswith(prefixes)
    }
    return list((heads | named).values())


def _new_names_first(heads: Sequence[BaselineMove]) -> list[BaselineMove]:
    """Order moves so that a push that dies in a rename leaves both names, and never neither."""
    renamed = sorted((move for move in heads if move.renamed_to), key=lambda move: move.time)
    return [*(move for move in heads if not move.renamed_to), *reversed(renamed)]


def _push_name(
    histories: Histories, move: BaselineMove, repair: bool, *, must_wait: bool
) -> NameResult:
    """Claim the remote's next slot for a move, if the move follows what is there."""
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
        if folder in histories.losses and not _makes_good(move, theirs, found, repair):
            histories.refuse_loss(folder, last)
        if found.state != "ahead" and (found.state != "same" or sound == last):
            if last and found.state != "diverged":
                histories.remember(name, last)
            return found
        if must_wait:
            return NameResult(name, "waiting")
        if objection := _objection(histories, move):
            return NameResult(name, "disputed", detail=f"see outcome {short_id(objection)}")
        number = last.number + 1 if last else 1
        if remote.claim(folder, number, move.id):
            histories.remember(name, Slot(number, move.id))
            return NameResult(name, "moved")


def _makes_good(move: BaselineMove, theirs: str | None, found: NameResult, repair: bool) -> bool:
    """Whether a move may take the place of lost slots: by a repair, or as a chosen side."""
    sides = move.linked("previous")
    return found.state == "ahead" and (repair or (len(sides) > 1 and theirs in sides))


def _objection(histories: Histories, move: BaselineMove) -> str | None:
    """Return the id of an outcome on the remote that stands in the way of a move, if any.

    The store that made the move may not have been able to see it.
    """
    remote, database = histories.remote, histories.database
    if move.deleted:
        return None
    move = baselines.last_choice(database, move)
    found = map(remote.get, remote.outcomes_about(move.target))
    records = {sealed.id: decode(sealed.data) for sealed in found if sealed}
    outcomes = {id: outcome for id, outcome in records.items() if isinstance(outcome, Outcome)}
    superseded = {id for outcome in outcomes.values() for id in outcome.linked("supersedes")}
    own = [outcomes[id] for id in move.linked("decision") if id in outcomes]
    for id, outcome in outcomes.items():
        if id in superseded or outcome.time > move.time:
            continue
        is_doubt = outcome.judgement == "needs-human" or any(map(outcome.contradicts, own))
        is_unseen = objects.state(database, id) != "held"
        if outcome.rejects(move.target) and not move.rejected:
            return id
        if own and is_doubt and is_unseen:
            return id
    return None

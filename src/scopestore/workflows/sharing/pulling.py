"""`pull`: records first, and then the names that point at them. And `verify --from`."""

from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from typing import Literal

from scopestore.canonical import ID_PATTERN, short_id
from scopestore.errors import Conflict, Damaged, NotFound, WrongUsage, quoted
from scopestore.git import current_user
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.io.spilling_set import SpillingSet
from scopestore.option_names import option
from scopestore.records.history import BaselineMove, timestamp
from scopestore.records.runs import RepeatSet, Run
from scopestore.records.windows import MOST_RUNS
from scopestore.remote import Slot
from scopestore.remote.layout import folder_of, readable
from scopestore.store import (
    Store,
    StoreLike,
    as_store,
    baselines,
    database_of,
    objects,
    partial,
)
from scopestore.store.names import check_name
from scopestore.store.verify import Verification
from scopestore.workflows.loading.windows import recent_moves, recent_refusals
from scopestore.workflows.sharing.fetching import Fetcher
from scopestore.workflows.sharing.histories import Histories
from scopestore.workflows.sharing.renames import with_renames
from scopestore.workflows.sharing.scope import evidence_in, profile_and_seed_prefixes
from scopestore.workflows.sharing.transfer import NameResult, Transfer, remote_at, workers

ConflictSide = Literal["ours", "theirs"]
Heads = dict[str, tuple[Slot, BaselineMove]]

_RUNS = (Run.SCHEMA, RepeatSet.SCHEMA)
_NO_BASELINES = (
    "The remote has records, and nothing under baselines/. If it had baselines, run "
    "`scopestore push --repair` from a store that has them."
)


def pull(
    url: PathLike | None = None,
    *names: str,
    store: StoreLike,
    shallow: bool = False,
    resolve: ConflictSide | None = None,
    reason: str | None = None,
    apply_redactions: bool = False,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Transfer:
    """Bring what the store lacks from a remote: everything, or the lineage of some baselines.

    Args:
        url: `s3://bucket/prefix`, `file:///folder` or a path. By default, the configured remote.
        *names: The baselines to bring. An assessment brings the profiles and seeds too, and
            either name of a rename brings the other.
        store: A store, or the path of its folder.
        shallow: Bring only the last runs of each name, without case text or attachments.
        resolve: The side to keep, `ours` or `theirs`, where a name has diverged or was rewound.
        reason: Why that side is kept.
        apply_redactions: Erase this store's copies of records that were redacted elsewhere.
        config: The file of settings. By default, the nearest at or above the working directory.
        progress: Called with each step, and the share of it that is done.

    Returns:
        What was copied, and where each baseline stands.

    Raises:
        WrongUsage: `resolve` is not a side, or `reason` is given without it.
        InvalidInput: A name, the address or the settings are not valid.
        NotFound: No remote is named, there is none at the address, or it has no such baseline.
        Conflict: A name moved here during the pull. Or one has diverged or was rewound, and
            `resolve` picks no side: all else is then still brought, as the error's `result` says.
        StorageError: The remote or the store cannot be used. If it is only that objects on the
            remote are damaged, all else is still brought, as the error's `result` says.
    """
    store = as_store(store)
    if resolve not in (None, "ours", "theirs") or (reason is not None and resolve is None):
        hint = f"Add {option('resolve', 'ours')} or {option('resolve', 'theirs')}."
        raise WrongUsage("no side is picked", hint=hint)
    for name in names:
        check_name(name)
    remote, database = remote_at(url, config), database_of(store)
    progress("Connecting")
    remote.open_to_read()
    result, histories = Transfer("pull", remote.address), Histories(database, remote, shallow)
    # Names are read before any record, so that all that they point at is there to be found.
    folders = list(map(folder_of, names)) or remote.baseline_folders()
    heads = _heads(histories, folders, result, accept_loss=bool(names) and resolve == "theirs")
    if not (heads or result.damage) and remote.has_only_records():
        result.warnings.append(_NO_BASELINES)
    for name in names:
        if name not in heads and name not in histories.seen and not result.damage:
            hint = f"Create it with `scopestore import RESULTS --baseline {name}`, and push."
            hint = " ".join([*(f"Warning: {text}" for text in result.warnings), hint])
            raise NotFound(f"no baseline named {quoted(name)}", where=remote.address, hint=hint)
    with workers() as pool:
        fetcher = Fetcher(database, remote, pool, result, progress, [], apply_redactions)
        if names or shallow:
            _fetch_names(store, fetcher, heads, shallow)
            heads |= _fetch_other_names(store, fetcher, histories, heads)
            folders = _profile_and_seed_folders(store, fetcher, heads)
            profiles_and_seeds = _heads(histories, folders, result)
            _fetch_names(store, fetcher, profiles_and_seeds, shallow)
            heads |= profiles_and_seeds
        else:
            _fetch_everything(fetcher)
        fetcher.fetch_redactions()
    if not (names or shallow or result.damage) and store.exists:
        partial.unmark(database)
    elif not (shallow or result.damage):
        partial.mark(database, list(heads), shallow=False)
    for name in sorted({*heads, *(names or histories.seen)}):
        try:
            found = _pull_name(store, histories, name, heads.get(name), resolve, reason)
        except Damaged as error:
            found = NameResult(name, "damaged")
            result.damage.append(error.message)
        result.add_name(found, baselines.head(database, name), is_named=name in names)
    result.raise_if_unfinished(url)
    return result


def heal(
    url: PathLike, *, store: StoreLike, expect: Sequence[str] = (), progress: Progress = no_progress
) -> Verification:
    """Verify and repair a store, with good copies from a remote. No name moves.

    Args:
        url: `s3://bucket/prefix`, `file:///folder` or a path.
        store: A store, or the path of its folder.
        expect: Ids that the store must hold, as for `Store.verify`.
        progress: Called with each step, and the share of it that is done.

    Returns:
        The verification afterwards: `repaired` is what was healed, and `damage` what is left.

    Raises:
        NotFound: There is no such store, or no remote at the address.
        InvalidInput: The address is not valid, or `expect` holds a name and not an id.
        StorageError: The remote cannot be read, or the store cannot be written.
    """
    store = as_store(store)
    remote, database = remote_at(url, None), database_of(store)
    remote.open_to_read()
    found = store.verify(repair=True, expect=expect, progress=progress)
    damaged = [damage.subject for damage in found.damage if ID_PATTERN.fullmatch(damage.subject)]
    if not (damaged or found.deleted_rows):
        return found
    was_partial, result = partial.is_partial(database), Transfer("pull", remote.address)
    with workers() as pool:
        fetcher = Fetcher(database, remote, pool, result, progress, [partial.EVERYTHING])
        fetcher.fetch(damaged, optional=True)
        if not was_partial:
            if found.deleted_rows:  # Nothing says what they held, so all that is lacking comes.
                _fetch_everything(fetcher)
            else:
                _fetch_linked(fetcher)
    partial.unmark(database, partial.EVERYTHING)
    left = store.verify(repair=True, expect=expect, progress=progress)
    remaining = {damage.subject for damage in left.damage}
    healed = [damage for damage in found.damage if damage.subject not in remaining]
    left.repaired = [*found.repaired, *healed]
    return left


def _heads(
    histories: Histories, folders: Sequence[str], result: Transfer, *, accept_loss: bool = False
) -> Heads:
    """Return the last slot and move of the name in each folder. Damage goes to `result`."""
    heads: Heads = {}
    for folder in folders:
        try:
            slot = histories.last_slot(folder)
            if not (slot and accept_loss):
                histories.refuse_loss(folder, slot)
            if slot:
                move = histories.move_in(folder, slot)
                heads[move.name] = slot, move
        except Damaged as error:
            result.damage.append(error.message)
    return heads


def _fetch_other_names(store: Store, fetcher: Fetcher, histories: Histories, heads: Heads) -> Heads:
    """Fetch the other name of each rename among `heads`, and return those."""
    read: Heads = {}

    def head_of(name: str) -> BaselineMove | None:
        read.update(_heads(histories, [folder_of(name)], fetcher.result))
        return read[name][1] if name in read else None

    moves = with_renames({name: move for name, (_, move) in heads.items()}, head_of, store)
    others = {name: read[name] for name in moves if name not in heads}
    _fetch_names(store, fetcher, others, histories.shallow)
    return others


def _profile_and_seed_folders(store: Store, fetcher: Fetcher, heads: Heads) -> list[str]:
    """Return the remote's folders of the profiles and seeds that must come with `heads`."""
    prefixes: set[str] = set()
    for _, move in heads.values():
        if move.target in store:
            prefixes.update(map(readable, profile_and_seed_prefixes(store, move.target)))
    if not prefixes:
        return []
    others = set(fetcher.remote.baseline_folders()) - set(map(folder_of, heads))
    return sorted(folder for folder in others if folder.startswith(tuple(prefixes)))


def _fetch_names(store: Store, fetcher: Fetcher, heads: Heads, shallow: bool) -> None:
    about = {} if shallow or not heads else fetcher.remote.about_all()
    for name, (_, move) in heads.items():
        fetcher.marks = [name]
        if shallow:
            _fetch_evidence(store, fetcher, [move.id])
            if _is_of_runs(store, move):
                _fetch_window(store, fetcher, name, move)
            elif move.is_deletion_or_rename and move.earlier:  # It says why the name points there.
                fetcher.fetch(filter(fetcher.lacks, [move.earlier]))
        else:
            fetcher.follow([move.id], lambda id: about.get(id, ()))


def _fetch_evidence(store: Store, fetcher: Fetcher, ids: Sequence[str]) -> None:
    """Fetch records, a move's target and a repeat set's runs, and nothing that a run links to."""
    while ids:
        fetcher.fetch(filter(fetcher.lacks, dict.fromkeys(ids)))
        ids = evidence_in(store, ids)


def _is_of_runs(store: Store, move: BaselineMove) -> bool:
    return move.target in store and store.entry(move.target).schema in _RUNS


def _fetch_window(store: Store, fetcher: Fetcher, name: str, head: BaselineMove) -> None:
    """Fetch the last moves of a name, their runs without text, and what was said about both."""
    fetcher.marks, moves = [name], []
    for move in recent_moves(store, head):
        moves.append(move)
        if move.earlier and len(moves) < MOST_RUNS:
            fetcher.fetch(filter(fetcher.lacks, [move.earlier]))
    subjects = dict.fromkeys(id for move in moves for id in (move.id, move.target))
    events = chain.from_iterable(fetcher.pool.map(fetcher.remote.events_about, subjects))
    fetcher.fetch(filter(fetcher.lacks, dict.fromkeys(events)), optional=True)
    blocked = (id for one in recent_refusals(store, moves) for id in one.linked("blocked"))
    _fetch_evidence(store, fetcher, [*(move.target for move in moves), *blocked])


def _fetch_everything(fetcher: Fetcher) -> None:
    """Fetch every record that the store lacks, with redactions last.

    They come in the order written, which keeps `list` much as it is elsewhere.
    """
    fetcher.marks = [partial.EVERYTHING]
    fetcher.progress("Listing the remote")
    redactions = set(chain.from_iterable(fetcher.redactions.values()))
    listed = (pair for pair in fetcher.remote.records() if pair[0] not in redactions)
    with closing(SpillingSet(pair for pair in listed if fetcher.lacks(pair[0]))) as wanted:
        fetcher.fetch(wanted, len(wanted))
    fetcher.fetch(filter(fetcher.lacks, fetcher.redactions))
    _fetch_linked(fetcher)


def _fetch_linked(fetcher: Fetcher) -> None:
    """Fetch the records that stored ones link to, until none is left on the remote."""
    while waiting := list(filter(fetcher.lacks, partial.left_on_remote(fetcher.database))):
        fetcher.fetch(waiting)


def _pull_name(
    store: Store,
    histories: Histories,
    name: str,
    head: tuple[Slot, BaselineMove] | None,
    resolve: ConflictSide | None,
    reason: str | None,
) -> NameResult:
    """Move one name to the remote's head where that is safe, or as `resolve` says."""
    database = database_of(store)
    rewound = histories.rewound(name, head[0] if head else None)
    if head is None or (rewound and not resolve):
        return rewound or NameResult(name, "damaged")
    slot, theirs = head
    if not _is_whole(store, theirs):
        return NameResult(name, "damaged")
    ours = baselines.head(database, name)
    found = histories.compare(name, ours.id if ours else None, theirs.id, trust_slots=not rewound)
    is_disputed = found.state == "diverged" or (rewound and found.state == "ahead")
    if found.state == "behind":
        _advance(store, ours, theirs)
        found = NameResult(name, "moved")
    elif ours and resolve and is_disputed:
        sides = (ours, theirs) if resolve == "ours" else (theirs, ours)
        _advance(store, ours, _resolution(*sides, reason))
        found = NameResult(name, "resolved")
    histories.remember(name, slot)
    return found


def _is_whole(store: Store, move: BaselineMove) -> bool:
    """Whether a move is held, and none of its target and runs is still to be fetched."""
    database = database_of(store)
    if objects.state(database, move.id) != "held":
        return False
    evidence = [move.target, *evidence_in(store, [move.target])]
    return all(objects.state(database, id) not in ("remote", "pruned") for id in evidence)


def _resolution(chosen: BaselineMove, other: BaselineMove, reason: str | None) -> BaselineMove:
    """Return a move that joins two histories, and leaves the name as `chosen` does."""
    kept, dropped = (
        "the deletion" if move.deleted else short_id(move.target) for move in (chosen, other)
    )
    return BaselineMove(
        name=chosen.name,
        at=timestamp(),
        by=current_user(),
        reason=reason or f"kept {kept} over {dropped}",
        dirty=chosen.dirty,
        rejected=chosen.rejected,
        deleted=chosen.deleted,
        last_target=chosen.last_target,
        renamed_to=chosen.renamed_to,
        links={"target": chosen.linked("target"), "previous": [chosen.id, other.id]},
    )


def _advance(store: Store, old: BaselineMove | None, new: BaselineMove) -> None:
    """Put a name at `new`, or raise Conflict if it no longer stands at `old`."""
    with store.transaction():
        if baselines.head(database_of(store), new.name) != old:
            raise Conflict(f"{quoted(new.name)} moved here during the pull", hint="Pull again.")
        baselines.stand_at(database_of(store), new.name, store.put(new))

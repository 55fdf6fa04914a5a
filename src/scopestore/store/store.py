"""The store, as a program sees it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from scopestore.errors import InvalidInput, Unavailable, WrongUsage, quoted
from scopestore.git import current_user
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import Record, Sealed
from scopestore.records.codec import decode, is_plainly_valid, record_type, seal, validate
from scopestore.records.history import BaselineMove, Redaction
from scopestore.store import (
    baselines,
    catalogue,
    deletion,
    lineage,
    objects,
    redaction,
    refs,
    verify,
)
from scopestore.store import repair as repairing
from scopestore.store.catalogue import Entry
from scopestore.store.database import Database
from scopestore.store.lineage import Step
from scopestore.store.links import LinksLike, resolve_links, with_links
from scopestore.store.names import check_name, listed_names
from scopestore.store.raw import RawStore
from scopestore.store.refs import Ref, ref_text
from scopestore.store.relations import KnownRelations
from scopestore.store.verify import Verification

Names = str | Collection[str]


class Store(RawStore):
    """Immutable records by id, and baselines by name, in one folder.

    With no path it is the folder that SCOPESTORE names, or else the nearest `.scopestore` at or
    above the working directory. The first write creates it; a read never does. Threads and
    processes may share it. A `ref` is a name, `name~2`, an id, a unique prefix of an id, or the
    record itself. A `relation` is built in, or one that some stored record links under.

    Any method raises StorageError if the file is damaged, or cannot be read or written. One that
    takes a ref raises InvalidInput for a prefix that starts more than one id.

    Args:
        path: The store's folder.
    """

    def put(self, value: object, *, links: LinksLike | None = None) -> str:
        """Store a record, or any other JSON as a document, and return its id.

        Args:
            value: A record, its JSON form, or any other JSON value.
            links: Links to add: a ref, a record or a list of them by relation, as in
                `{"prompt": ref}`. They are part of the id.

        Raises:
            InvalidInput: The value is not JSON, is too large, or is not a valid record.
            NotFound: It links to a record that this store does not hold.
        """
        return self.put_many([value], links=links)[0]

    def put_many(self, values: Iterable[object], *, links: LinksLike | None = None) -> list[str]:
        """Store all of the values or none, and return their ids in order.

        Args:
            values: Values as `put` takes them. They may link to one another in any order.
            links: Links to add to each of them, as for `put`.

        Raises:
            InvalidInput: `put` would refuse one of them, or `values` is a string or a mapping.
            NotFound: One links to a record that is neither held nor among them.
        """
        if isinstance(values, str | Mapping):
            raise InvalidInput("put_many takes a list of values", hint="For one value, use put.")
        added = resolve_links(self, links)
        pending = list(values)
        sealed: list[Sealed] = []
        try:
            for value in pending:
                sealed.append(self.check(with_links(value, added) if added else value))
        except InvalidInput as error:
            if len(pending) > 1:
                error.within(f"values[{len(sealed)}]")
            raise error from None
        if sealed:
            objects.write(self._database, sealed)
        return [record.id for record in sealed]

    def check(self, value: object) -> Sealed:
        """Validate a value as `put` does, without storing it.

        Args:
            value: A record, its JSON form, or any other JSON value.

        Returns:
            Its id and canonical bytes, which `put` takes without checking them again.

        Raises:
            InvalidInput: The value is not JSON, is too large, or is not a valid record.
        """
        if isinstance(value, Sealed):
            return value
        sealed = seal(value)
        if is_plainly_valid(value):
            return sealed
        try:
            validate(sealed.data, strict=not isinstance(value, Record))
        except InvalidInput:
            # What a newer release stored here may be put again as it is.
            if not objects.knows(self._database, sealed.id):
                raise
        return sealed

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the writes in a `with` block all or nothing. Other writers wait meanwhile.

        Raises:
            StorageError: The store is read-only, or another writer holds it for 30 seconds.
        """
        with self._database.transaction():
            yield

    def get(self, ref: Ref) -> Record:
        """Return the typed record, checked against its hash.

        Args:
            ref: The record.

        Raises:
            NotFound: The ref stands for nothing.
            Unavailable: The record was redacted, or a pull left it on the remote.
            StorageError: The stored bytes do not match the id.
        """
        return decode(self.get_raw(ref))

    def find(self, ref: Ref) -> Record | None:
        """Return the typed record, or None if it was redacted or left on a remote.

        Args:
            ref: The record.

        Raises:
            NotFound: The ref stands for nothing.
            StorageError: The stored bytes do not match the id.
        """
        try:
            return self.get(ref)
        except Unavailable:
            return None

    def entry(self, ref: Ref) -> Entry:
        """Return a record's id, schema and state, and when this store first held it.

        Args:
            ref: The record.

        Raises:
            NotFound: The ref stands for nothing.
        """
        return catalogue.entry(self._database, self.resolve(ref))

    def entries(self, *schemas: str) -> Iterator[Entry]:
        """Yield the entries of the stored records, newest first.

        Args:
            *schemas: Keep only these, each written as `run` or as `scopestore.run/1`.

        Raises:
            NotFound: A schema is unknown.
        """
        return catalogue.entries(self._database, _schemas(schemas))

    def ancestors(
        self, ref: Ref, *, depth: int | None = None, relation: Names = (), schema: Names = ()
    ) -> Iterator[str]:
        """Yield the ids that a record links to, directly or not, nearest first.

        Args:
            ref: The record to start from.
            depth: The most links to follow in a row. By default there is no limit.
            relation: Follow only links of this relation, or of these.
            schema: Yield only records of this schema, or of these. The walk still passes others.

        Raises:
            NotFound: The ref stands for nothing, or a relation or a schema is unknown.
        """
        return _reached(self.links(ref, depth=depth, relation=relation), schema)

    def descendants(
        self, ref: Ref, *, depth: int | None = None, relation: Names = (), schema: Names = ()
    ) -> Iterator[str]:
        """Yield the ids that link to a record, directly or not, nearest first.

        Args:
            ref: The record to start from.
            depth: The most links to follow in a row. By default there is no limit.
            relation: Follow only links of this relation, or of these.
            schema: Yield only records of this schema, or of these. The walk still passes others.

        Raises:
            NotFound: The ref stands for nothing, or a relation or a schema is unknown.
        """
        return _reached(self.links(ref, down=True, depth=depth, relation=relation), schema)

    def links(
        self, ref: Ref, *, down: bool = False, depth: int | None = None, relation: Names = ()
    ) -> Iterator[Step]:
        """Yield each link on the way to a record's ancestors, nearest first.

        Args:
            ref: The record to start from.
            down: Walk to its descendants instead.
            depth: The most links to follow in a row. By default there is no limit.
            relation: Follow only links of this relation, or of these.

        Raises:
            NotFound: The ref stands for nothing, or a relation is unknown.
        """
        way: lineage.Way = "descendants" if down else "ancestors"
        start, relations = [self.resolve(ref)], each_once(relation)
        self._relations.check(relations)
        return lineage.walk(self._database, start, way, depth=depth, relations=relations)

    def backlinks(self, ref: Ref, relation: str, schema: str | None = None) -> list[str]:
        """Return the ids that link straight to a record under one relation, oldest first.

        Args:
            ref: The record that is linked to.
            relation: The name of the link.
            schema: Keep only records of this schema.

        Raises:
            NotFound: The ref stands for nothing, or the relation or the schema is unknown.
        """
        schema = schema and record_type(schema).SCHEMA
        start = self.resolve(ref)
        self._relations.check([relation])
        return lineage.neighbours(self._database, start, "descendants", relation, schema)

    @cached_property
    def _relations(self) -> KnownRelations:
        return KnownRelations(self._database)

    def set_baseline(
        self,
        name: str,
        ref: Ref,
        *,
        reason: str | None = None,
        expect: Ref | None = None,
        if_absent: bool = False,
        allow_dirty: bool = False,
        allow_rejected: bool = False,
        decision: Ref | None = None,
        by: str | None = None,
    ) -> BaselineMove:
        """Point a name at a record, and return the move that the name then stands at.

        Args:
            name: The baseline, which is created if it is new, and restored if it was deleted.
            ref: The record to point it at.
            reason: Why it moves.
            expect: Move it only if it stands at this record or move.
            if_absent: Leave a name that exists where it is, and refuse one that was deleted.
            allow_dirty: Accept an assessment that came from uncommitted changes.
            allow_rejected: Accept a record that stands rejected. This takes a `reason`.
            decision: The ref of the record that says why.
            by: Who moves it. By default, git's user.

        Raises:
            NotFound: `ref`, `expect` or `decision` stands for nothing, or `if_absent` meets a
                deleted name.
            Unavailable: The record was redacted, or a pull left it on the remote.
            Conflict: The name does not stand at `expect`.
            InvalidInput: The name is malformed, or kept for another kind of record; the record is
                known to be bad, or is dirty or rejected without the allowance; or a profile does
                not link to the one that it replaces and to a decision.
        """
        check_name(name)
        target = self.resolve(ref)
        terms = baselines.MoveTerms(
            by=by or current_user(),
            reason=reason,
            expected=None if expect is None else self.resolve(expect),
            if_absent=if_absent,
            allow_dirty=allow_dirty,
            allow_rejected=allow_rejected,
            decision=None if decision is None else self.resolve(decision),
            may_restore=True,
        )
        return baselines.move(self._database, name, target, terms)

    def delete_baseline(
        self,
        name: str,
        *,
        reason: str | None = None,
        expect: Ref | None = None,
        by: str | None = None,
    ) -> BaselineMove:
        """Delete a name, and return that move. Its history stays, and `set_baseline` restores it.

        Args:
            name: The baseline. Deleting a name under `known-bad/` retires its seed.
            reason: Why. A profile needs one.
            expect: Delete it only if it stands at this record or move.
            by: Who deletes it. By default, git's user.

        Raises:
            NotFound: There is no such name, or it is deleted already.
            Conflict: The name does not stand at `expect`.
            InvalidInput: It is a profile's name, and there is no reason.
        """
        expected = None if expect is None else self.resolve(expect)
        return deletion.delete(
            self._database, name, by=by or current_user(), reason=reason, expected=expected
        )

    def rename_baseline(
        self,
        old: str,
        new: str,
        *,
        reason: str | None = None,
        expect: Ref | None = None,
        by: str | None = None,
    ) -> BaselineMove:
        """Give a baseline and its history another name, and return the move of that name.

        Args:
            old: The baseline, which is deleted in the same transaction.
            new: A name that is unused, or deleted.
            reason: Why.
            expect: Rename it only if it stands at this record or move.
            by: Who renames it. By default, git's user.

        Raises:
            NotFound: There is no baseline `old`, or it is deleted.
            Conflict: There is a baseline `new`, or `old` does not stand at `expect`.
            InvalidInput: `new` is malformed, or either name is a seed's or a profile's.
        """
        check_name(new)
        expected = None if expect is None else self.resolve(expect)
        return deletion.rename(
            self._database, old, new, by=by or current_user(), reason=reason, expected=expected
        )

    def baselines(self, *, deleted: bool = False) -> dict[str, BaselineMove]:
        """Return each name with its latest move.

        Args:
            deleted: Return the names that were deleted or renamed instead.
        """
        heads = (baselines.head(self._database, name) for name in listed_names(self._database))
        return {move.name: move for move in heads if move and bool(move.deleted) == deleted}

    def baseline_move(self, ref: Ref) -> BaselineMove | None:
        """Return the move that a ref by name stands for, or None for an id or a prefix.

        Args:
            ref: Such as `main` or `main~2`.

        Raises:
            NotFound: There is no such name, its history does not reach that far back, or the move
                is a deletion.
        """
        ref = ref_text(ref)
        if not refs.is_named(ref):
            return None
        return baselines.read_move(self._database, *refs.move_at(self._database, ref))

    def baseline_history(self, name: str) -> Iterator[BaselineMove]:
        """Yield the moves of a name, newest first, and then those from before it was renamed.

        Args:
            name: The baseline, which may be deleted.

        Raises:
            NotFound: There is no such name.
            Unavailable: The iteration reaches a move that a shallow pull left on the remote.
        """
        if not baselines.head(self._database, name):
            raise refs.no_such_baseline(self._database, name)
        return baselines.history(self._database, name)

    def redact(self, ref: Ref, *, reason: str) -> Redaction:
        """Remove a record's content for good. Its id and links stay, and no put brings it back.

        Args:
            ref: The record.
            reason: Why. It is stored, so it must not hold the secret itself.

        Returns:
            The record of the redaction; the earlier one if it was redacted already.

        Raises:
            NotFound: The ref stands for nothing.
            Unavailable: A pull left the record on the remote.
            InvalidInput: The reason is blank, the record is a move or a redaction, or a
                transaction is open.
            StorageError: The body is gone, but the file could not be rewritten to clear traces.
        """
        return redaction.redact(self._database, self.resolve(ref), by=current_user(), reason=reason)

    def verify(
        self,
        *,
        repair: bool = False,
        expect: Ref | Collection[Ref] = (),
        progress: Progress = no_progress,
    ) -> Verification:
        """Hash every record again, and check links, indexes and baseline histories.

        Args:
            repair: Rebuild the indexes if there is damage.
            expect: Ids that were kept elsewhere. Each must be held, and a move must be in its
                name's history.
            progress: Called with each step, and the share of it that is done.

        Returns:
            What was checked and all the damage found, which is reported and not raised.

        Raises:
            NotFound: There is no store at this path.
            InvalidInput: `expect` holds a name and not an id.
        """
        self._database.require()
        expected = each_once(expect, ref_text)
        found = verify.verify(self._database, expected, progress)
        if found.ok or not repair:
            return found
        repairing.repair(self._database, progress)
        left = verify.verify(self._database, expected, progress)
        remaining = {(damage.subject, damage.problem) for damage in left.damage}
        left.repaired = [
            damage for damage in found.damage if (damage.subject, damage.problem) not in remaining
        ]
        left.deleted_rows = found.deleted_rows
        return left


StoreLike = Store | PathLike


def as_store(store: StoreLike) -> Store:
    """Return the store itself, or the one in a folder. That one closes when it is dropped."""
    if isinstance(store, Store):
        return store
    if not isinstance(store, str | os.PathLike):
        problem = f"{quoted(store)} is not a store"
        raise WrongUsage(problem, hint="Give a scopestore.Store, or the path of its folder.")
    return Store(store)


def as_optional_store(store: StoreLike | None) -> Store | None:
    return None if store is None else as_store(store)


def database_of(store: Store) -> Database:
    """Return a store's database, for the parts of scopestore that need more than `Store` offers."""
    return store._database


def each_once(given: object, as_text: Callable[[Any], str] = str) -> list[str]:
    """Return one name or ref, or several, as a list of strings with none repeated."""
    # An entry and a step are tuples, and each stands for one record.
    if isinstance(given, str) or hasattr(given, "id") or not isinstance(given, Iterable):
        return [as_text(given)]
    return list(dict.fromkeys(map(as_text, given)))


def _schemas(names: Names) -> Sequence[str]:
    return each_once([record_type(name).SCHEMA for name in each_once(names)])


def _reached(steps: Iterable[Step], schema: Names) -> Iterator[str]:
    """Yield each id that a walk reaches, once, keeping only the schemas named if any are."""
    wanted = _schemas(schema)
    return (step.id for step in steps if not step.again and (not wanted or step.schema in wanted))

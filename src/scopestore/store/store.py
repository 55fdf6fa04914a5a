"""The store, as a program sees it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from scopestore.errors import InvalidInput, Unavailable
from scopestore.git import current_user
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import Record
from scopestore.records.codec import Sealed, decode, is_plainly_valid, record_type, seal, validate
from scopestore.records.history import BaselineMove, Redaction
from scopestore.store import (
    baselines,
    catalogue,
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
from scopestore.store.names import check_name, listed_names
from scopestore.store.raw import RawStore
from scopestore.store.verify import Verification

Names = str | Collection[str]


class Store(RawStore):
    """Immutable records by id, and baselines by name, in one folder.

    With no path it is the folder that SCOPESTORE names, or else the nearest `.scopestore` at or
    above the working directory. The first write creates it; a read never does. Threads and
    processes may share it. A `ref` is a name, `name~2`, an id, or a unique prefix of an id.
    """

    def put(self, value: object) -> str:
        """Store a record, or any other JSON as a document, and return its id."""
        return self.put_many([value])[0]

    def put_many(self, values: Iterable[object]) -> list[str]:
        """Store all of the values or none, and return their ids in order."""
        if isinstance(values, str | Mapping):
            raise InvalidInput("put_many takes a list of values", hint="For one value, use put.")
        pending = list(values)
        sealed: list[Sealed] = []
        try:
            for value in pending:
                sealed.append(self.check(value))
        except InvalidInput as error:
            raise error.within(f"values[{len(sealed)}]" if len(pending) > 1 else "") from None
        if sealed:
            objects.write(self._database, sealed)
        return [record.id for record in sealed]

    def check(self, value: object) -> Sealed:
        """Validate a value as `put` does. `put` takes the result without checking it again."""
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
        """Make the writes in a block all or nothing. Other writers wait meanwhile."""
        with self._database.transaction():
            yield

    def get(self, ref: str) -> Record:
        """The typed record, checked against its hash."""
        return decode(self.get_raw(ref))

    def find(self, ref: str) -> Record | None:
        """As `get`, but None for a record that was redacted or left on a remote."""
        try:
            return self.get(ref)
        except Unavailable:
            return None

    def entry(self, ref: str) -> Entry:
        """A record's id and schema, and when this store first held it."""
        return catalogue.entry(self._database, self.resolve(ref))

    def entries(self, *schemas: str) -> Iterator[Entry]:
        """The entries of all records, or of the schemas named (`run` will do), newest first."""
        return catalogue.entries(self._database, _schemas(schemas))

    def ancestors(
        self, ref: str, *, depth: int | None = None, relation: Names = (), schema: Names = ()
    ) -> Iterator[str]:
        """The ids that a record links to, directly or not, nearest first.

        The walk follows only links of a `relation`, and yields only records of a `schema`.
        """
        return _reached(self.links(ref, depth=depth, relation=relation), schema)

    def descendants(
        self, ref: str, *, depth: int | None = None, relation: Names = (), schema: Names = ()
    ) -> Iterator[str]:
        """As `ancestors`, for the ids that link to a record."""
        return _reached(self.links(ref, down=True, depth=depth, relation=relation), schema)

    def links(
        self, ref: str, *, down: bool = False, depth: int | None = None, relation: Names = ()
    ) -> Iterator[Step]:
        """Each link on the way to the ancestors, or with `down` the descendants, nearest first."""
        way: lineage.Way = "descendants" if down else "ancestors"
        start, relations = [self.resolve(ref)], _listed(relation)
        return lineage.walk(self._database, start, way, depth=depth, relations=relations)

    def backlinks(self, ref: str, relation: str, schema: str | None = None) -> list[str]:
        """The ids that link straight to a record under one relation, oldest first."""
        schema = schema and record_type(schema).SCHEMA
        start = self.resolve(ref)
        return lineage.neighbours(self._database, start, "descendants", relation, schema)

    def set_baseline(
        self,
        name: str,
        ref: str,
        *,
        reason: str | None = None,
        expect: str | None = None,
        if_absent: bool = False,
        allow_dirty: bool = False,
        allow_rejected: bool = False,
        decision: str | None = None,
        by: str | None = None,
    ) -> BaselineMove:
        """Point a name at a record, and return the move that the name then stands at.

        With `expect`, raise Conflict unless the name stands at that record or move. With
        `if_absent`, leave a name that exists where it is. An assessment from uncommitted changes
        takes `allow_dirty`, and one that is known to be bad is refused. What stands rejected takes
        `allow_rejected` and a reason. `decision` is the ref of the record that says why, and `by`
        is git's user by default.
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
        )
        return baselines.move(self._database, name, target, terms)

    def baselines(self) -> dict[str, BaselineMove]:
        """Each name with its latest move."""
        return {name: self._move_at(name) for name in listed_names(self._database)}

    def baseline_move(self, ref: str) -> BaselineMove | None:
        """The move behind `name` or `name~2`; None for an id or a prefix."""
        return self._move_at(ref) if refs.is_named(ref) else None

    def _move_at(self, ref: str) -> BaselineMove:
        return baselines.read_move(self._database, *refs.move_at(self._database, ref))

    def baseline_history(self, name: str) -> Iterator[BaselineMove]:
        """The moves of a name, newest first."""
        if not baselines.head(self._database, name):
            raise refs.no_such_baseline(self._database, name)
        return baselines.history(self._database, name)

    def redact(self, ref: str, *, reason: str) -> Redaction:
        """Remove a record's content for good. Its id and links stay, and no put brings it back."""
        return redaction.redact(self._database, self.resolve(ref), by=current_user(), reason=reason)

    def verify(
        self, *, repair: bool = False, expect: Names = (), progress: Progress = no_progress
    ) -> Verification:
        """Hash every record again, and check links, indexes and baseline histories.

        `repair` rebuilds the indexes if there is damage. `expect` has ids that were kept elsewhere:
        each must be held, and a move must be in its name's history.
        """
        self._database.require()
        found = verify.verify(self._database, _listed(expect), progress)
        if found.ok or not repair:
            return found
        repairing.repair(self._database, progress)
        left = verify.verify(self._database, _listed(expect), progress)
        remaining = {(damage.subject, damage.problem) for damage in left.damage}
        left.repaired = [one for one in found.damage if (one.subject, one.problem) not in remaining]
        left.deleted_rows = found.deleted_rows
        return left


def database_of(store: Store) -> Database:
    """For the rest of scopestore, which needs more than `Store` promises to programs."""
    return store._database


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _schemas(names: Names) -> Sequence[str]:
    return _listed([record_type(name).SCHEMA for name in _listed(names)])


def _reached(steps: Iterable[Step], schema: Names) -> Iterator[str]:
    wanted = _schemas(schema)
    return (step.id for step in steps if not step.again and (not wanted or step.schema in wanted))

"""Refusing a misspelt relation, since a walk along it would pass for empty."""

from collections.abc import Collection

from scopestore.records.codec import RECORD_TYPES
from scopestore.records.relations import BUILT_IN_RELATIONS, is_a_slip, no_such_relation
from scopestore.store.database import Database


class KnownRelations:
    """The built-in relations, and those that users have linked under in one store."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known = set(BUILT_IN_RELATIONS)
        for kind in RECORD_TYPES.values():
            self._known.update(kind.RELATIONS or (), kind.REQUIRED_RELATIONS)

    def check(self, relations: Collection[str]) -> None:
        if self._known.issuperset(relations):
            return
        # No index leads with the relation, so this reads every link: once, unless it is a typo.
        rows = self._database.rows("SELECT DISTINCT relation FROM edges", [], str)
        self._known = self._known | {relation for (relation,) in rows}
        for relation in relations:
            # Any other word may be a program's own relation, which nothing links under yet.
            if relation not in self._known and _is_misspelt(str(relation), self._known):
                raise no_such_relation(relation, self._known)


def _is_misspelt(relation: str, known: Collection[str]) -> bool:
    return relation.lower().removesuffix("s") in known or is_a_slip(relation, known)

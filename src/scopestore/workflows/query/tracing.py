"""`lineage`: the records around one record, and the links between them."""

from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from scopestore.records.codec import record_type
from scopestore.records.results import Result
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.lineage import Step
from scopestore.store.refs import Ref
from scopestore.store.store import Names, each_once


@attrs.frozen
class Trace(Result):
    """A walk along links from `root`, whose `steps` are nearest first."""

    root: str
    schema: str
    down: bool
    steps: list[Step] = attrs.field(repr=False)
    store: Store = attrs.field(repr=False, eq=False)

    @property
    def ids(self) -> list[str]:
        """Each record that was reached, once."""
        return [step.id for step in self.steps if not step.again]

    def to_json(self) -> Any:
        near, far = ("target", "source") if self.down else ("source", "target")
        return {
            "id": self.root,
            "direction": "descendants" if self.down else "ancestors",
            "records": [
                {"id": step.id, "schema": step.schema or None, "depth": step.depth}
                for step in self.steps
                if not step.again
            ],
            "links": [
                {near: step.origin, "relation": step.relation, far: step.id} for step in self.steps
            ],
        }


def lineage(
    ref: Ref,
    *,
    store: StoreLike,
    down: bool = False,
    depth: int | None = None,
    relation: Names = (),
    schema: Names = (),
) -> Trace:
    """Return what a record rests on, or what rests on it.

    Args:
        ref: A ref, or a stored record.
        store: A store, or the path of its folder.
        down: Walk to what links to it, and not to what it links to.
        depth: The most links to follow in a row. By default there is no limit.
        relation: Follow only links of this relation, or of these.
        schema: Keep only records of this schema, or of these. The walk still passes others.

    Raises:
        NotFound: The ref stands for nothing, or a relation or a schema is unknown.
    """
    store = as_store(store)
    root = store.entry(ref)
    wanted = {record_type(name).SCHEMA for name in each_once(schema)}
    steps: Iterable[Step] = store.links(root.id, down=down, depth=depth, relation=relation)
    return Trace(root.id, root.schema, down, list(_only(steps, wanted) if wanted else steps), store)


def _only(steps: Iterable[Step], schemas: set[str]) -> Iterator[Step]:
    """Yield the lineage with only these schemas.

    A hidden record's children attach to its nearest visible ancestor.
    """
    stand_in: dict[str, str] = {}
    drawn = set()
    for step in steps:
        origin = stand_in.get(step.origin, step.origin)
        if step.schema not in schemas:
            stand_in.setdefault(step.id, origin)
        elif (origin, step.id) not in drawn:
            drawn.add((origin, step.id))
            relation = step.relation if origin == step.origin else f"… {step.relation}"
            yield step._replace(origin=origin, relation=relation)

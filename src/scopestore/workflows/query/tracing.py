"""`lineage`: the records around one record, and the links between them."""

from collections.abc import Iterable, Iterator, Sequence

import attrs

from scopestore.records.codec import record_type
from scopestore.store import Store
from scopestore.store.lineage import Step


@attrs.frozen
class Trace:
    root: str
    schema: str
    down: bool
    steps: list[Step]


def trace(
    store: Store,
    ref: str,
    *,
    down: bool = False,
    depth: int | None = None,
    relations: Sequence[str] = (),
    schemas: Sequence[str] = (),
) -> Trace:
    root = store.entry(ref)
    wanted = {record_type(name).SCHEMA for name in schemas}
    steps: Iterable[Step] = store.links(root.id, down=down, depth=depth, relation=relations)
    return Trace(root.id, root.schema, down, list(_only(steps, wanted) if wanted else steps))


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

"""Two trees as one list of rows, with partners in the same row."""

from collections.abc import Iterator

import attrs

from scopestore.comparison.assessments.matching import Matching
from scopestore.measures.flat_tree import ROOT


@attrs.frozen
class AlignedRow:
    """One row of two trees side by side.

    Each node is in one row. A moved node has a row in each place, and `twin` is its partner.
    """

    depth: int
    old: int | None
    new: int | None
    twin: int | None = None


def side_by_side(matching: Matching) -> Iterator[AlignedRow]:
    """Yield the rows depth first. What is under a moved node stands at its new place."""
    return _below(matching, ROOT, ROOT, 0)


def _below(
    matching: Matching, old: int | None, new: int | None, depth: int
) -> Iterator[AlignedRow]:
    olds = [] if old is None else matching.old.children[old]
    news = [] if new is None else matching.new.children[new]
    staying = set(olds).intersection(map(matching.backward.get, news))
    rows = [
        (matching.old.name(node), AlignedRow(depth, node, None, matching.forward.get(node)))
        for node in olds
        if node not in staying
    ]
    for node in news:
        before = matching.backward.get(node)
        if before in staying:
            row = AlignedRow(depth, before, node)
        else:
            row = AlignedRow(depth, None, node, twin=before)
        rows.append((matching.new.name(node), row))
    for _, row in sorted(rows, key=lambda named: named[0].casefold()):
        yield row
        if row.new is not None:
            yield from _below(matching, matching.backward.get(row.new), row.new, depth + 1)
        elif row.twin is None:
            yield from _below(matching, row.old, None, depth + 1)

"""Two trees as rows with marks: a row for each pair of nodes, and for each node that is missing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import attrs

from scopestore.comparison.assessments.matching import Matching
from scopestore.comparison.assessments.side_by_side import AlignedRow, side_by_side
from scopestore.measures.figures import listed
from scopestore.measures.flat_tree import ROOT, Tree
from scopestore.records.assessments import Node
from scopestore.records.tree_comparison import Absent, AssessedSide, AssessmentComparison
from scopestore.reports.comparison.tree_view import FAULTS
from scopestore.reports.text import clipped

Mark = tuple[str, str]  # A word, and what explains it.
Flags = dict[tuple[str, ...], list[Mark]]

_UNEXPLAINED = {
    "relabelled": "Nothing accounts for its other kind or label.",
    "other-evidence": "Nothing accounts for its other evidence.",
}


@attrs.frozen
class Cell:
    node: Node
    kind: str
    path: list[str]
    marks: list[Mark]


@attrs.frozen
class TreeRow:
    """A node on both sides, or on one.

    A moved node has two rows: `elsewhere` is the other, and `other_parent` its parent there.
    """

    number: int
    depth: int
    old: Cell | None
    new: Cell | None
    elsewhere: int | None = None
    other_parent: str = ""

    @cached_property
    def marks(self) -> set[str]:
        return {mark for cell in (self.old, self.new) if cell for mark, _ in cell.marks}

    @property
    def counted_marks(self) -> set[str]:
        """Its marks, but for a move that is counted at the node's new place."""
        return self.marks if self.new else self.marks - {"moved"}

    @cached_property
    def names(self) -> list[str]:
        return [cell.node.name for cell in (self.new, self.old) if cell]


def tree_rows(result: AssessmentComparison, matching: Matching) -> list[TreeRow]:
    pairings = list(side_by_side(matching))
    old_rows = {pairing.old: number for number, pairing in enumerate(pairings)}
    new_rows = {pairing.new: number for number, pairing in enumerate(pairings)}
    old_flags, new_flags = _flags(result.baseline), _flags(result.challenger)
    for path, mark in _verdict_marks(result):
        new_flags[tuple(path)].append(mark)
    rows = []
    for number, pairing in enumerate(pairings):
        old, new = _cells(matching, pairing, old_flags, new_flags)
        row = TreeRow(number, pairing.depth, old if result.baseline else None, new)
        if pairing.twin is not None:
            places, tree = (old_rows, matching.old) if new else (new_rows, matching.new)
            parent = _parent(tree, pairing.twin)
            row = attrs.evolve(row, elsewhere=places[pairing.twin], other_parent=parent)
        rows.append(row)
    return _with_missing(rows, result.challenger.missing, matching.new, new_rows)


def _with_missing(
    rows: list[TreeRow], missing: Sequence[Absent], tree: Tree, row_of: dict[int | None, int]
) -> list[TreeRow]:
    """Put each missing node under its nearest ancestor in the profile that has a row."""
    numbered = list(enumerate(missing, len(rows)))
    own_rows = {tuple(node.path): number for number, node in numbered}
    below: dict[int | None, list[tuple[int, Absent]]] = defaultdict(list)

    def home(path: Sequence[str]) -> int | None:
        for end in range(len(path) - 1, 0, -1):
            if tuple(path[:end]) in own_rows:
                return own_rows[tuple(path[:end])]
            if found := tree.named([path[end - 1]]):
                return row_of[found[0]]
        return None

    def missing_rows(parent: int | None, depth: int) -> Iterator[TreeRow]:
        for number, node in below.get(parent, ()):
            why = "The baseline has it." if node.lost else ""
            cell = Cell(Node(name=node.path[-1]), node.kind, node.path, [("missing", why)])
            yield TreeRow(number, depth, None, cell)
            yield from missing_rows(number, depth + 1)

    for number, node in numbered:
        below[home(node.path)].append((number, node))
    placed = [one for row in rows for one in (row, *missing_rows(row.number, row.depth + 1))]
    return [*placed, *missing_rows(None, 0)]


def _cells(
    matching: Matching, pairing: AlignedRow, old_flags: Flags, new_flags: Flags
) -> tuple[Cell | None, Cell | None]:
    old, new = pairing.old, pairing.new
    before = pairing.twin if old is None else old
    after = pairing.twin if new is None else new
    if before is None or after is None:
        marks = [("added" if before is None else "removed", "")]
    else:
        marks = list(_differences(matching, before, after, moved=pairing.twin is not None))
    old_cell = new_cell = None
    if old is not None:
        # Marks go on the new side, except where this row has no node there.
        gone = [mark for mark in marks if new is None and mark[0] in ("removed", "moved")]
        old_cell = _cell(matching.old, old, gone, old_flags)
    if new is not None:
        new_cell = _cell(matching.new, new, marks, new_flags)
    return old_cell, new_cell


def _differences(matching: Matching, old: int, new: int, moved: bool) -> Iterator[Mark]:
    before, after = matching.old.nodes[old], matching.new.nodes[new]
    doubt = "The match is doubtful." if old in matching.doubtful else ""
    renamed = before.name != after.name
    if renamed and moved:  # The old name is in another row.
        yield "renamed", f"It was “{before.name}”. {doubt}"
        yield "moved", ""
    elif renamed:
        yield "renamed", doubt
    elif moved:
        yield "moved", doubt
    if edits := list(_edits(matching, old, new, moved)):
        yield "edited", " ".join(edits)


def _edits(matching: Matching, old: int, new: int, moved: bool) -> Iterator[str]:
    before, after = matching.old.nodes[old], matching.new.nodes[new]
    kinds = matching.old.kinds[old], matching.new.kinds[new]
    if kinds[0] != kinds[1] and (before.kind != after.kind or not moved):
        yield f"Its kind went from {kinds[0]} to {kinds[1]}."
    if before.utility != after.utility:
        yield f"Its label went from {before.utility or 'none'} to {after.utility or 'none'}."
    was, now = matching.old.cited[old], matching.new.cited[new]
    if was - now:
        yield f"It no longer cites {listed(sorted(was - now))}."
    if now - was:
        yield f"It now cites {listed(sorted(now - was))}."
    if was == now and _roles(before) != _roles(after):
        yield "Its sources have other roles."
    if before.description != after.description:
        yield "Its description changed."


def _roles(node: Node) -> set[tuple[str, str | None]]:
    return {(source.path, source.role) for source in node.sources or ()}


def _verdict_marks(result: AssessmentComparison) -> Iterable[tuple[list[str], Mark]]:
    """Yield what counts against the challenger's nodes, even where a node itself is as it was."""
    for loss in result.losses or ():
        if loss.kind == "expected-evidence":
            yield loss.path, ("worse sources", "It lacks the evidence that the profile expects.")
        elif loss.kind in FAULTS:
            yield loss.path, ("worse sources", f"It {FAULTS[loss.kind]}.")
    for change in result.unexplained or ():
        if change.change in _UNEXPLAINED:
            yield change.path, ("unexplained", _UNEXPLAINED[change.change])
    for node in result.challenger.capabilities:
        if node.disputed:
            yield node.path, ("disputed", f"It claims {node.claimed}; it is {node.derived}.")


def _flags(side: AssessedSide | None) -> Flags:
    flags: Flags = defaultdict(list)
    if side is None:
        return flags
    marked = {
        "forbidden": side.forbidden,
        "known bad": side.known_bad,
        "near match": side.near_matches or [],
    }
    for mark, found in marked.items():
        for flag in found:
            flags[tuple(flag.path)].append((mark, flag.explanation))
    for node in side.misplaced:
        home = f"It belongs under “{node.belongs_under[-1]}”." if node.belongs_under else ""
        flags[tuple(node.path)].append(("misplaced", home))
    return flags


def _cell(tree: Tree, node: int, marks: list[Mark], flags: Flags) -> Cell:
    path = tree.path(node)
    return Cell(tree.nodes[node], tree.kinds[node], path, [*flags.get(tuple(path), ()), *marks])


def _parent(tree: Tree, node: int) -> str:
    return "the top" if tree.parent[node] == ROOT else clipped(tree.name(tree.parent[node]), 60)

"""What the view of two assessments shows: aligned rows, marked, with the unchanged folded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

import attrs

from scopestore.comparison.assessments.matching import Matching
from scopestore.comparison.assessments.side_by_side import AlignedRow, side_by_side
from scopestore.measures.figures import listed
from scopestore.measures.flat_tree import ROOT, Tree
from scopestore.records.assessments import Node
from scopestore.records.tree_comparison import AssessedSide
from scopestore.reports.comparison.tree_view import CHANGE_KINDS, ReportSection, TreeView
from scopestore.reports.text import clipped

CHANGES, ALL = "changes", "all"

_MARKS = (
    "forbidden",
    "known bad",
    "near match",
    "misplaced",
    "removed",
    "added",
    "renamed",
    "moved",
    "edited",
)

Flags = dict[tuple[str, ...], list[tuple[str, str]]]


@attrs.frozen
class Cell:
    """A node, with its marks and what explains each."""

    node: Node
    kind: str
    path: list[str]
    marks: list[tuple[str, str]]


@attrs.frozen
class TreeRow:
    """A node on both sides, or on one.

    A moved node has two rows: `elsewhere` is the other, and `other_parent` its parent there.
    """

    number: int
    depth: int
    old: Cell | None
    new: Cell | None
    elsewhere: int | None
    other_parent: str

    @cached_property
    def marks(self) -> set[str]:
        return {mark for cell in (self.old, self.new) if cell for mark, _ in cell.marks}

    @cached_property
    def names(self) -> list[str]:
        return [cell.node.name for cell in (self.new, self.old) if cell]


@attrs.frozen
class Fold:
    """Adjacent rows that the filter does not match, shown as one line."""

    rows: Sequence[TreeRow]

    @property
    def depth(self) -> int:
        return min(row.depth for row in self.rows)

    @property
    def names(self) -> str:
        depth = self.depth
        return listed([clipped(row.names[0], 40) for row in self.rows if row.depth == depth])


@attrs.frozen
class TreesPage:
    view: TreeView
    matching: Matching | None

    @cached_property
    def sections(self) -> list[ReportSection]:
        """The sections to list above the trees. Changes are left out if the rows show them."""
        sections = self.view.sections()
        if not self.rows:
            return sections
        return [section for section in sections if section.kind not in CHANGE_KINDS]

    @cached_property
    def rows(self) -> list[TreeRow]:
        if self.matching is None:
            return []
        pairings = list(side_by_side(self.matching))
        old_rows = {pairing.old: number for number, pairing in enumerate(pairings)}
        new_rows = {pairing.new: number for number, pairing in enumerate(pairings)}
        result = self.view.comparison
        flags = _flags(result.baseline), _flags(result.challenger)
        rows = []
        for number, pairing in enumerate(pairings):
            old, new = self._cells(self.matching, pairing, *flags)
            places, tree = (old_rows, self.matching.old) if new else (new_rows, self.matching.new)
            twin = pairing.twin
            other = (None, "") if twin is None else (places[twin], _parent(tree, twin))
            rows.append(TreeRow(number, pairing.depth, old, new, *other))
        return rows

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of nodes under each filter. A moved node has two rows, and counts once."""
        counted = (row for row in self.rows if row.new or row.elsewhere is None)
        marks = Counter(mark for row in counted for mark in row.marks)
        return {mark: marks[mark] for mark in _MARKS if marks[mark]}

    @property
    def tabs(self) -> dict[str, int | None]:
        """The filters to offer, each with the count to show beside it, if any."""
        if not self.counts:
            return {ALL: None}
        return {CHANGES: None, **self.counts, ALL: None}

    @property
    def usual_filter(self) -> str:
        return CHANGES if self.counts else ALL

    def lines(self, show: str, words: str) -> list[TreeRow | Fold]:
        """Return the rows that match, under their ancestors, with stretches of others folded."""
        wanted = words.strip().casefold()
        if show == ALL and not wanted:
            return list(self.rows)
        shown, needed = set(), -1  # Backwards, so that each row is met before its ancestors.
        for row in reversed(self.rows):
            if _matches(row, show, wanted) or row.depth <= needed:
                shown.add(row.number)
                needed = row.depth - 1
        lines: list[TreeRow | Fold] = []
        for is_shown, group in groupby(self.rows, lambda row: row.number in shown):
            rows = list(group)
            lines += rows if is_shown else _folds(rows)
        return lines

    def _cells(
        self, matching: Matching, pairing: AlignedRow, old_flags: Flags, new_flags: Flags
    ) -> tuple[Cell | None, Cell | None]:
        old, new = pairing.old, pairing.new
        before = pairing.twin if old is None else old
        after = pairing.twin if new is None else new
        if before is None or after is None:
            marks = [("added" if before is None else "removed", "")]
        else:
            marks = list(_differences(matching, before, after, moved=pairing.twin is not None))
        old_cell = new_cell = None
        if old is not None and not self.view.alone:
            # Marks go on the new side, except where this row has no node there.
            gone = [mark for mark in marks if new is None and mark[0] in ("removed", "moved")]
            old_cell = _cell(matching.old, old, gone, old_flags)
        if new is not None:
            new_cell = _cell(matching.new, new, marks, new_flags)
        return old_cell, new_cell


def _matches(row: TreeRow, show: str, wanted: str) -> bool:
    """Whether a row passes the filter and the search. A search finds unchanged nodes too."""
    if wanted and not any(wanted in name.casefold() for name in row.names):
        return False
    if show == CHANGES:
        return bool(row.marks or wanted)
    return show == ALL or show in row.marks


def _folds(rows: list[TreeRow]) -> Iterator[TreeRow | Fold]:
    """Fold rows together. A fold ends where its branch does, to stand under the right parent."""
    start = 0
    for end in range(1, len(rows) + 1):
        if end == len(rows) or rows[end].depth < rows[start].depth:
            yield Fold(rows[start:end]) if end - start > 1 else rows[start]
            start = end


def _differences(matching: Matching, old: int, new: int, moved: bool) -> Iterator[tuple[str, str]]:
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
    said = (before.description, before.utility, matching.old.cited[old])
    if said != (after.description, after.utility, matching.new.cited[new]):
        yield "edited", ""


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


def _cell(tree: Tree, node: int, marks: list[tuple[str, str]], flags: Flags) -> Cell:
    path = tree.path(node)
    return Cell(tree.nodes[node], tree.kinds[node], path, [*flags.get(tuple(path), ()), *marks])


def _parent(tree: Tree, node: int) -> str:
    return "the top" if tree.parent[node] == ROOT else clipped(tree.name(tree.parent[node]), 60)

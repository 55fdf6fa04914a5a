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
from scopestore.reports.comparison.tree_view import ReportSection, TreeView
from scopestore.reports.text import clipped

CHANGES, ALL = "changes", "all"

_MARKS = ("forbidden", "known bad", "misplaced", "removed", "added", "renamed", "moved", "edited")
_IN_THE_TREE = ("Removed", "Added", "Renamed", "Moved")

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
    """For a moved node, `elsewhere` is its other row and `other_parent` its parent there."""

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
        """What the rows cannot show, or must not be missed."""
        return [
            one for one in self.view.sections() if not self.rows or one.title not in _IN_THE_TREE
        ]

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
        """The nodes under each filter. A moved node has two rows, and counts once."""
        counted = (row for row in self.rows if row.new or row.elsewhere is None)
        marks = Counter(mark for row in counted for mark in row.marks)
        return {mark: marks[mark] for mark in _MARKS if marks[mark]}

    @property
    def usual_filter(self) -> str:
        return CHANGES if self.counts else ALL

    def lines(self, show: str, words: str) -> list[TreeRow | Fold]:
        """The rows that match, under their ancestors. Stretches of others are folded."""
        wanted = words.strip().casefold()
        if show == ALL and not wanted:
            return list(self.rows)
        matches = [
            (show == ALL or (bool(row.marks or wanted) if show == CHANGES else show in row.marks))
            and (not wanted or any(wanted in name.casefold() for name in row.names))
            for row in self.rows
        ]
        shown, needed = set(), -1  # Backwards, so that each row is met before its ancestors.
        for row in reversed(self.rows):
            if matches[row.number] or row.depth <= needed:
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
        before, after = (pairing.twin if node is None else node for node in (old, new))
        if before is None or after is None:
            marks = [("added" if before is None else "removed", "")]
        else:
            marks = list(_differences(matching, before, after, moved=pairing.twin is not None))
        left = [mark for mark in marks if new is None and mark[0] in ("removed", "moved")]
        return (
            None if old is None or self.view.alone else _cell(matching.old, old, left, old_flags),
            None if new is None else _cell(matching.new, new, marks, new_flags),
        )


def _folds(rows: list[TreeRow]) -> Iterator[TreeRow | Fold]:
    """A fold ends where its branch does, so that it stands under the right parent."""
    start = 0
    for end in range(1, len(rows) + 1):
        if end == len(rows) or rows[end].depth < rows[start].depth:
            yield Fold(rows[start:end]) if end - start > 1 else rows[start]
            start = end


def _differences(matching: Matching, old: int, new: int, moved: bool) -> Iterator[tuple[str, str]]:
    before, after = matching.old.nodes[old], matching.new.nodes[new]
    doubt = "The match is doubtful." * (old in matching.doubtful)
    if before.name != after.name:
        yield "renamed", f"It was “{before.name}”. {doubt}" if moved else doubt
    if moved:
        yield "moved", doubt * (before.name == after.name)
    said = (before.description, before.utility, matching.old.cited[old])
    if said != (after.description, after.utility, matching.new.cited[new]):
        yield "edited", ""


def _flags(side: AssessedSide | None) -> Flags:
    flags: Flags = defaultdict(list)
    for mark, found in (
        (("forbidden", side.forbidden), ("known bad", side.known_bad)) if side else ()
    ):
        for flag in found:
            flags[tuple(flag.path)].append((mark, flag.explanation))
    for node in side.misplaced if side else ():
        home = f"It belongs under “{node.belongs_under[-1]}”." if node.belongs_under else ""
        flags[tuple(node.path)].append(("misplaced", home))
    return flags


def _cell(tree: Tree, node: int, marks: list[tuple[str, str]], flags: Flags) -> Cell:
    path = tree.path(node)
    return Cell(tree.nodes[node], tree.kinds[node], path, [*flags.get(tuple(path), ()), *marks])


def _parent(tree: Tree, node: int) -> str:
    return "the top" if tree.parent[node] == ROOT else clipped(tree.name(tree.parent[node]), 60)

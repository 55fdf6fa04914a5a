"""What the view of two assessments shows: its rows filtered, with the others folded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

import attrs

from scopestore.comparison.assessments.matching import Matching
from scopestore.measures.figures import listed
from scopestore.reports.comparison.tree_view import ReportSection, TreeView
from scopestore.reports.html.tree_rows import TreeRow, tree_rows
from scopestore.reports.text import clipped

CHANGES, ALL = "changes", "all"

_MARKS = (
    *("forbidden", "known bad", "near match", "missing", "worse sources", "misplaced"),
    *("disputed", "unexplained", "removed", "added", "renamed", "moved", "edited"),
)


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
        return self.view.sections()

    @cached_property
    def rows(self) -> list[TreeRow]:
        return tree_rows(self.view.comparison, self.matching) if self.matching else []

    @cached_property
    def marks(self) -> list[str]:
        found = {mark for row in self.rows for mark in row.marks}
        return [mark for mark in _MARKS if mark in found]

    @property
    def usual_filter(self) -> str:
        return CHANGES if self.marks else ALL

    def found(self, words: str) -> list[TreeRow]:
        wanted = words.strip().casefold()
        return [row for row in self.rows if _matches(row, ALL, wanted)]

    def tabs(self, words: str) -> dict[str, int | None]:
        """Return the filters to offer, each with how many of its nodes a search finds."""
        counts = Counter(mark for row in self.found(words) for mark in row.counted_marks)
        if not self.marks:
            return {ALL: None}
        return {CHANGES: None, **{mark: counts[mark] for mark in self.marks}, ALL: None}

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
        if not shown:
            return []
        lines: list[TreeRow | Fold] = []
        for is_shown, group in groupby(self.rows, lambda row: row.number in shown):
            rows = list(group)
            lines += rows if is_shown else _folds(rows)
        return lines

    def ancestors(self, line: TreeRow | Fold) -> list[TreeRow]:
        """Return the rows that a line stands under, from the top, to head a later page."""
        first = line.rows[0] if isinstance(line, Fold) else line
        above: list[TreeRow] = []
        for row in self.rows:
            del above[row.depth :]
            if row is first:
                break
            above.append(row)
        return above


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

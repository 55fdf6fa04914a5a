"""What every report of a comparison of assessments says, before any of it is laid out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import attrs

from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.tree_comparison import (
    Absent,
    AssessedSide,
    AssessmentComparison,
    Flag,
    Misplaced,
    TreeChange,
)
from scopestore.reports.assessment import maker, subject
from scopestore.reports.text import age, clipped, named

# By kind of section. A kind is also the class name of its tests in a JUnit report.
_TITLES = {
    "forbidden": "Forbidden",
    "known-bad": "Known bad",
    "near-match": "Near matches",
    "lost": "Lost",
    "worse-sources": "Worse sources",
    "missing": "Missing",
    "still-missing": "Still missing",
    "misplaced": "Misplaced",
    "claim-and-evidence-disagree": "Claim and evidence disagree",
    "found-by-evidence-alone": "Found by evidence alone",
    "without-the-evidence-expected": "Without the evidence expected",
    "weak-sources": "Weak sources",
    "unexplained": "Unexplained",
    "removed": "Removed",
    "added": "Added",
    "renamed": "Renamed",
    "moved": "Moved",
}
FAULTS = {
    "no-evidence": "cites nothing",
    "no-native-source": "cites no native source",
    "missing-file": "cites a file that the target does not have",
    "cites-everything": "cites most of the other capabilities' files",
}
CHANGE_KINDS = ("removed", "added", "renamed", "moved")


@attrs.frozen
class ReportSection:
    kind: str
    items: list[str]
    concerning: bool = True
    nodes: int | None = None  # Where an item may stand for several.

    @property
    def title(self) -> str:
        return _TITLES[self.kind]

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.nodes or len(self.items):,})"


@attrs.frozen
class TreeView:
    comparison: AssessmentComparison

    @property
    def alone(self) -> bool:
        """Whether one assessment was checked against a profile, with no baseline."""
        return self.comparison.baseline is None

    @property
    def measures(self) -> list[tuple[str, str, str, str, str]]:
        """Each measure's name, old and new value, `better`, `worse` or nothing, and meaning."""
        rows: list[tuple[str, str, str, str, str]] = []
        for measure in self.comparison.measures:
            show = Notation(percent=measure.is_share, places=1 if measure.is_share else 0).value
            old = "" if self.alone else show(measure.baseline)
            word = measure.change if measure.change in ("better", "worse") else ""
            rows.append((measure.name, old, show(measure.challenger), word, measure.label))
        return rows

    def sections(self) -> list[ReportSection]:
        """Return the findings and the changes to the tree, without the sections that are empty."""
        new = self.comparison.challenger
        lost = [_absent(node) for node in new.missing if node.lost]
        missing = [_absent(node) for node in new.missing if node.lost is None]
        disputed = [
            f"{_name(node.path)} claims {node.claimed}; its evidence says {node.derived}"
            for node in new.capabilities
            if node.disputed
        ]
        inferred = [
            f"{_name(node.path)} is taken to be {_name(node.expected)}" for node in new.inferred
        ]
        sections = [
            ReportSection("forbidden", list(map(self._flag, new.forbidden))),
            ReportSection("known-bad", list(map(self._flag, new.known_bad))),
            ReportSection("near-match", list(map(self._flag, new.near_matches or ()))),
            ReportSection("lost", lost),
            ReportSection("worse-sources", self._worse()),
            ReportSection(
                "missing" if self.alone else "still-missing", missing, concerning=self.alone
            ),
            ReportSection("misplaced", list(map(_misplaced, new.misplaced))),
            ReportSection("claim-and-evidence-disagree", disputed),
            ReportSection("found-by-evidence-alone", inferred),
            ReportSection("without-the-evidence-expected", list(map(_path, new.unsupported))),
            ReportSection("weak-sources", self._still_weak(), concerning=self.alone),
            ReportSection("unexplained", self._unexplained()),
            *map(self._changes, CHANGE_KINDS),
        ]
        return [section for section in sections if section.items]

    def facts(self) -> list[tuple[str, str]]:
        """Return what was compared, each fact with its label."""
        return [*self._evidence_facts(), *self._side_facts(), *self._setting_facts()]

    def background(self) -> list[tuple[str, str]]:
        """Return the facts other than the two sides, which HTML shows at the top."""
        return [*self._evidence_facts(), *self._setting_facts()]

    def _evidence_facts(self) -> Iterator[tuple[str, str]]:
        cites_sources = any(side.source_refs.get("nothing", 1) < 1 for side in self._sides)
        if not cites_sources:
            return
        utilities = [
            Counter("disputed" if node.disputed else node.utility for node in side.capabilities)
            for side in self._sides
        ]
        yield "Utility", self._tallies(utilities)
        yield "Sources", self._tallies([side.source_refs for side in self._sides], percent=True)

    def _side_facts(self) -> Iterator[tuple[str, str]]:
        result, context = self.comparison, self.comparison.context
        if result.baseline:
            since = [age(context.baseline_since)] if context.baseline_since else []
            yield "Old", self._side("baseline", result.baseline, context.baseline_label, *since)
        yield "New", self._side("challenger", result.challenger, context.challenger_label)

    def _setting_facts(self) -> Iterator[tuple[str, str]]:
        result = self.comparison
        if result.dimensions_changed:
            yield "Changed", ", ".join(result.dimensions_changed)
        profiles = result.linked("profile")
        profile = named(result.context.profile_label, profiles[0]) if profiles else "no profile"
        yield "Against", f"{profile}, {counted(len(result.linked('seed')), 'seed')}"

    @property
    def _sides(self) -> list[AssessedSide]:
        return [side for side in (self.comparison.baseline, self.comparison.challenger) if side]

    def _tallies(self, sides: Sequence[Mapping[str, float]], percent: bool = False) -> str:
        """List each figure on both sides, or once if equal: `repo-owned 8 → 9, mention-only 1`."""
        show = Notation(percent, 0).value
        names = dict.fromkeys(name for side in sides for name, value in side.items() if value)
        figures = (
            (name, dict.fromkeys(show(side.get(name, 0)) for side in sides)) for name in names
        )
        return ", ".join(f"{name} {' → '.join(values)}" for name, values in figures) or "none"

    def _side(self, relation: str, side: AssessedSide, label: str, *more: str) -> str:
        name = named(label, self.comparison.linked(relation)[0])
        made = maker(side.engine, side.mode, side.missing_identity, spell_out=True)
        return "; ".join(
            [name, made, subject(side.target), ", ".join([counted(side.nodes, "node"), *more])]
        )

    def _flag(self, flag: Flag) -> str:
        only = f" (in the {flag.trees[0]} only)" if self.comparison.tree not in flag.trees else ""
        return f"{_path(flag.path)}{only}: {flag.explanation}"

    def _worse(self) -> list[str]:
        """List the losses in sources. Those against the profile have sections of their own."""
        weak = self.comparison.challenger.weak_sources or ()
        files = {(found.fault, *found.path): found.files for found in weak}
        return [
            _fault(loss.path, loss.kind, files.get((loss.kind, *loss.path)))
            for loss in self.comparison.losses or ()
            if loss.kind not in ("misplaced", "expected-evidence")
        ]

    def _still_weak(self) -> list[str]:
        lost = {(loss.kind, *loss.path) for loss in self.comparison.losses or ()}
        return [
            _fault(weak.path, weak.fault, weak.files)
            for weak in self.comparison.challenger.weak_sources or ()
            if (weak.fault, *weak.path) not in lost
        ]

    def _unexplained(self) -> list[str]:
        """List the unexplained changes, unless the lists of changes say the same or it blocks."""
        result = self.comparison
        found = result.unexplained or []
        only_in_tree = all(one.change in CHANGE_KINDS for one in found)
        if result.blocking or (only_in_tree and len(found) == len(result.changes)):
            return []
        return [f"{_path(one.path)} ({one.change.replace('-', ' ')})" for one in found]

    def _changes(self, kind: str) -> ReportSection:
        """Return the section for one kind of change. An added or removed subtree is one item."""
        changes = [change for change in self.comparison.changes if change.change == kind]
        if kind in ("renamed", "moved"):
            return ReportSection(kind, list(map(_pair, changes)), concerning=False)
        paths = [tuple(change.old_path or change.new_path or ()) for change in changes]
        known = set(paths)
        tops = Counter(_top(path, known) for path in paths)
        items = [_subtree(top, size) for top, size in tops.items()]
        return ReportSection(kind, items, concerning=False, nodes=len(changes))


def _fault(path: Sequence[str], kind: str, files: Sequence[str] | None) -> str:
    which = f": {listed([clipped(file, 120) for file in files])}" if files else ""
    return f"{_path(path)} {FAULTS[kind]}{which}"


def _absent(node: Absent) -> str:
    return f"{_path(node.path)} ({node.kind})"


def _misplaced(node: Misplaced) -> str:
    text = f"{_name(node.path)} is under {_parent(node.path)}"
    if node.belongs_under:
        text += f", and belongs under {_name(node.belongs_under)}"
    return text


def _subtree(top: Sequence[str], size: int) -> str:
    if size > 1:
        return f"{_path(top)}, with {size - 1:,} more"
    return _path(top)


def _top(path: tuple[str, ...], listed: set[tuple[str, ...]]) -> tuple[str, ...]:
    """Climb from a path for as long as its parent is listed too."""
    while path[:-1] in listed:
        path = path[:-1]
    return path


def _pair(change: TreeChange) -> str:
    old, new = change.old_path or [], change.new_path or []
    if change.change == "renamed":
        said = f"{_name(old)} → {_name(new)}"
    else:
        said = f"{_name(new)}: from {_parent(old)} to {_parent(new)}"
    return f"{said} (doubtful)" if change.doubtful else said


def _name(path: Sequence[str]) -> str:
    return f'"{clipped(path[-1], 120)}"'


def _parent(path: Sequence[str]) -> str:
    return _name(path[:-1]) if len(path) > 1 else "the top"


def _path(path: Sequence[str]) -> str:
    return " > ".join(clipped(name, 120) for name in path)

"""What every report of a comparison of assessments says, before any of it is laid out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import attrs

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation, counted
from scopestore.records.tree_comparison import AssessedSide, AssessmentComparison, Flag, TreeChange
from scopestore.reports.assessment import maker, subject
from scopestore.reports.text import age, clipped


@attrs.frozen
class ReportSection:
    title: str
    items: list[str]
    concerning: bool = True
    nodes: int | None = None  # Where an item may stand for several.

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.nodes or len(self.items):,})"


@attrs.frozen
class TreeView:
    comparison: AssessmentComparison

    @property
    def alone(self) -> bool:
        return self.comparison.baseline is None

    @property
    def measures(self) -> list[tuple[str, str, str, str]]:
        """Label, old, new, and `better` or `worse` if so."""
        rows: list[tuple[str, str, str, str]] = []
        for measure in self.comparison.measures:
            show = Notation(measure.is_share, int(measure.is_share)).value
            old = "" if self.alone else show(measure.baseline)
            word = measure.change if measure.change in ("better", "worse") else ""
            rows.append((measure.label, old, show(measure.challenger), word))
        return rows

    def sections(self) -> list[ReportSection]:
        new = self.comparison.challenger
        absent = {True: "Lost", None: "Missing" if self.alone else "Still missing"}
        sections = [
            ReportSection("Forbidden", list(map(self._flag, new.forbidden))),
            ReportSection("Known bad", list(map(self._flag, new.known_bad))),
            *(
                ReportSection(
                    title,
                    [f"{_path(a.path)} ({a.kind})" for a in new.missing if a.lost is lost],
                    lost or self.alone,
                )
                for lost, title in absent.items()
            ),
            ReportSection(
                "Misplaced",
                [
                    f"{_name(m.path)} is under {_parent(m.path)}"
                    + (f", and belongs under {_name(m.belongs_under)}" if m.belongs_under else "")
                    for m in new.misplaced
                ],
            ),
            ReportSection(
                "Claim and evidence disagree",
                [
                    f"{_name(c.path)} claims {c.claimed}; its evidence says {c.derived}"
                    for c in new.capabilities
                    if c.disputed
                ],
            ),
            ReportSection(
                "Found by evidence alone",
                [
                    f"{_name(found.path)} is taken to be {_name(found.expected)}"
                    for found in new.inferred
                ],
            ),
            ReportSection("Without the evidence expected", list(map(_path, new.unsupported))),
            *map(self._changes, ("removed", "added", "renamed", "moved")),
        ]
        return [section for section in sections if section.items]

    def facts(self) -> Iterator[tuple[str, str]]:
        result, context = self.comparison, self.comparison.context
        if any(side.source_refs.get("nothing", 1) < 1 for side in self._sides):
            yield (
                "Utility",
                self._tallies(
                    [
                        Counter("disputed" if c.disputed else c.utility for c in s.capabilities)
                        for s in self._sides
                    ]
                ),
            )
            yield "Sources", self._tallies([side.source_refs for side in self._sides], percent=True)
        if result.baseline:
            since = [age(context.baseline_since)] if context.baseline_since else []
            yield "Old", self._side("baseline", result.baseline, context.baseline_label, *since)
        yield "New", self._side("challenger", result.challenger, context.challenger_label)
        if result.dimensions_changed:
            yield "Changed", ", ".join(result.dimensions_changed)
        profile = [_named(context.profile_label, id) for id in result.linked("profile")] or [
            "no profile"
        ]
        yield "Against", f"{profile[0]}, {counted(len(result.linked('seed')), 'seed')}"

    @property
    def _sides(self) -> list[AssessedSide]:
        return [side for side in (self.comparison.baseline, self.comparison.challenger) if side]

    def _tallies(self, sides: Sequence[Mapping[str, float]], percent: bool = False) -> str:
        """`repo-owned 8 → 9, mention-only 0 → 1`."""
        show = Notation(percent, 0).value
        names = dict.fromkeys(name for side in sides for name, value in side.items() if value)
        figures = (
            (name, dict.fromkeys(show(side.get(name, 0)) for side in sides)) for name in names
        )
        return ", ".join(f"{name} {' → '.join(values)}" for name, values in figures) or "none"

    def _side(self, relation: str, side: AssessedSide, label: str, *more: str) -> str:
        name = _named(label, self.comparison.linked(relation)[0])
        made = maker(side.engine, side.mode, side.missing_identity, spell_out=True)
        return "; ".join(
            [name, made, subject(side.target), ", ".join([counted(side.nodes, "node"), *more])]
        )

    def _flag(self, flag: Flag) -> str:
        only = f" (in the {flag.trees[0]} only)" if self.comparison.tree not in flag.trees else ""
        return f"{_path(flag.path)}{only}: {flag.explanation}"

    def _changes(self, kind: str) -> ReportSection:
        """A whole subtree that came or went is one item."""
        changes = [change for change in self.comparison.changes if change.change == kind]
        if kind in ("renamed", "moved"):
            return ReportSection(kind.capitalize(), list(map(_pair, changes)), concerning=False)
        paths = [tuple(change.old_path or change.new_path or ()) for change in changes]
        listed = set(paths)
        tops = Counter(_top(path, listed) for path in paths)
        items = [
            _path(top) + f", with {size - 1:,} more" * (size > 1) for top, size in tops.items()
        ]
        return ReportSection(kind.capitalize(), items, concerning=False, nodes=len(changes))


def _top(path: tuple[str, ...], listed: set[tuple[str, ...]]) -> tuple[str, ...]:
    while path[:-1] in listed:
        path = path[:-1]
    return path


def _pair(change: TreeChange) -> str:
    old, new = change.old_path or [], change.new_path or []
    if change.change == "renamed":
        said = f"{_name(old)} → {_name(new)}"
    else:
        said = f"{_name(new)}: from {_parent(old)} to {_parent(new)}"
    return said + " (doubtful)" * bool(change.doubtful)


def _named(label: str, record_id: str) -> str:
    return f"{clipped(label, 60)} ({short_id(record_id)})" if label else short_id(record_id)


def _name(path: Sequence[str]) -> str:
    return f'"{clipped(path[-1], 120)}"'


def _parent(path: Sequence[str]) -> str:
    return _name(path[:-1]) if len(path) > 1 else "the top"


def _path(path: Sequence[str]) -> str:
    return " > ".join(clipped(name, 120) for name in path)

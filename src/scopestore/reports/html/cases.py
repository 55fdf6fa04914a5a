"""The cases of two runs: which there are under each filter, and one with its figures and text."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

import attrs

from scopestore.reports import case as case_report
from scopestore.reports.comparison.view import RunView
from scopestore.reports.html.diffs import Marked, marked
from scopestore.workflows.compare.case_pairs import CasePairs

ALL = "all"

_MOST_REPEATS, _SCORES_IN_BRIEF = 20, 3


@attrs.frozen
class TextRow:
    """One text of a case in some repeats. A side is None where they lack the case.

    Where every repeat has the same text, it `is_shared`, and `old` holds it.
    """

    name: str
    repeat: str
    old: Marked | None
    new: Marked | None
    is_shared: bool = False

    @property
    def length(self) -> int:
        return sum(len(text) for side in (self.old, self.new) for text, _ in side or ())


@attrs.frozen
class CaseRow:
    id: str
    groups: list[str]
    slices: list[str]
    brief: list[tuple[str, str, str]]
    figures: list[tuple[str, str, str]]
    ranks: list[tuple[str, ...]]
    texts: list[TextRow]


@attrs.frozen
class CaseList:
    view: RunView
    pairs: CasePairs | None

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The ids under each filter. The first is the one to open on."""
        groups = self.view.case_groups
        listed = {group.title: group.ids for group in groups if group.concerning}
        if waived := self._waived():
            listed["waived"] = waived
        listed |= {group.title: group.ids for group in groups}
        changed = dict.fromkeys(case for ids in listed.values() for case in ids)
        every_id = self.pairs.ids if self.pairs else ()
        return listed | {ALL: list(changed | dict.fromkeys(every_id))}

    @property
    def slices(self) -> dict[str, set[str]]:
        return self.pairs.slices if self.pairs else {}

    def matching(self, part: str, words: str) -> dict[str, list[str]]:
        """Return the ids in each group that are in a slice, if one is named, and have the words."""
        wanted = words.strip().casefold()
        if not (part or wanted):
            return self.groups
        among = self.slices.get(part, set()) if part else self.groups[ALL]
        kept = {id for id in among if wanted in id.casefold()}
        return {title: [id for id in ids if id in kept] for title, ids in self.groups.items()}

    def case(self, case_id: str, *, with_text: bool = True) -> CaseRow:
        groups = [title for title, ids in self._members.items() if case_id in ids]
        ranks = self._ranks.get(case_id, [])
        if self.pairs is None:
            return CaseRow(case_id, groups, [], [], [], ranks, [])
        pair = self.pairs.pair(case_id)
        figures = list(case_report.figures(pair))
        brief = [row for row in figures if row[0] in self._in_brief]
        brief = sorted(brief, key=lambda row: row[1] == row[2])[:_SCORES_IN_BRIEF]
        fields = case_report.texts(pair) if with_text else ()
        texts = [row for field in fields for row in _text_rows(field)]
        return CaseRow(case_id, groups, self._slices_of[case_id], brief, figures, ranks, texts)

    def _waived(self) -> list[str]:
        waived = self.view.comparison.waived or ()
        lists = (ids for one in waived for ids in (one.regressed, one.errored, one.missing))
        return list(dict.fromkeys(case for ids in lists for case in ids or ()))

    @cached_property
    def _in_brief(self) -> set[str]:
        primary = (metric.name for metric in self.view.comparison.metrics if metric.primary)
        return {"outcome", "label", "prediction", *primary}

    @cached_property
    def _slices_of(self) -> dict[str, list[str]]:
        by_case = defaultdict(list)
        for label, members in self.slices.items():
            for case in members:
                by_case[case].append(label)
        return by_case

    @cached_property
    def _members(self) -> dict[str, set[str]]:
        return {title: set(ids) for title, ids in self.groups.items() if title != ALL}

    @cached_property
    def _ranks(self) -> dict[str, list[tuple[str, ...]]]:
        by_case = defaultdict(list)
        for case, *cells in self.view.ranks(moved_only=False):
            by_case[case].append(tuple(cells))
        return dict(by_case)


def _text_rows(field: case_report.Field) -> Iterator[TextRow]:
    """Yield a row for each distinct pair of texts, labelled with the repeats that have it."""
    if field.shared is not None:
        yield TextRow(field.name, "", _unmarked(field.shared), None, is_shared=True)
        return
    paired = list(_paired(list(field.old), list(field.new)))
    labels_of = defaultdict(list)
    for label, old, new in paired:
        labels_of[field.old.get(old or ""), field.new.get(new or "")].append(label)
    labels_of.pop((None, None), None)
    for (old, new), labels in list(labels_of.items())[:_MOST_REPEATS]:
        label = ", ".join(labels) if len(paired) > 1 else ""
        if label and all(map(str.isdigit, labels)):
            label = f"repeats {label}" if len(labels) > 1 else f"repeat {label}"
        if old is not None and new is not None:
            yield TextRow(field.name, label, *marked(old, new))
        else:
            yield TextRow(field.name, label, _unmarked(old), _unmarked(new))


def _unmarked(text: str | None) -> Marked | None:
    return None if text is None else marked(text, text)[0]


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield a label for each pair of repeats to set side by side, and each one's own.

    A side that ran once is set against each repeat of the other. Repeats are paired by label
    where one side has all of the other's, and otherwise in order.
    """
    if len(old) == 1:
        yield from ((label, old[0], label) for label in new)
    elif len(new) == 1:
        yield from ((label, label, new[0]) for label in old)
    elif not (set(old) <= set(new) or set(new) <= set(old)):
        for pair in zip_longest(old, new):
            yield " → ".join(filter(None, pair)), *pair
    else:
        yield from ((label, label, label) for label in max(old, new, key=len))

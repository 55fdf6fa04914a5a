"""A comparison as a JUnit report for a CI test panel. It fails where the comparison blocks."""

from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

import attrs

from scopestore.records.comparison import Comparison
from scopestore.reports.comparison import frame, waivers
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.comparison.view import Line, RunView
from scopestore.reports.comparison.view_choice import view_of
from scopestore.reports.formats import ReportSettings
from scopestore.reports.text import printable

_MOST_IN_A_GROUP = 1_000
_NOT_IN_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}


@attrs.frozen
class _Check:
    group: str
    name: str
    message: str
    result: str | None = None  # The element that says why it is no pass.


def junit_report(comparison: Comparison, settings: ReportSettings) -> str:
    view = view_of(comparison)
    details = _run_checks(view) if isinstance(view, RunView) else _tree_checks(view)
    checks = [*_overall(comparison, view), *details]
    tally = Counter(check.result for check in checks)
    counts = {"tests": len(checks), "failures": tally["failure"], "errors": tally["error"]}
    totals = {name: str(count) for name, count in counts.items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", name="scopestore", skipped=str(tally["skipped"]), attrib=totals
    )
    for check in checks:
        test = ElementTree.SubElement(
            suite, "testcase", classname=f"scopestore.{check.group}", name=_text(check.name)
        )
        lines = list(map(_text, check.message.split("\n")))
        attributes = {"message": lines[0]} if check.result else {}
        body = ElementTree.SubElement(test, check.result or "system-out", attributes)
        body.text = "\n".join(lines)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, "unicode")


def _overall(result: Comparison, view: RunView | TreeView) -> Iterator[_Check]:
    facts = (f"{label}: {fact}" for label, fact in view.facts())
    headline = frame.headline(result, alone=isinstance(view, TreeView) and view.alone)
    said = [" ".join([f"{headline}.", *result.reasons]), *frame.warnings(result), *facts]
    said += (f"Waived: {line}" for line in waivers.waived_lines(result))
    kind = None
    if result.blocking:
        kind = "failure"
    elif not result.passed:
        kind = "error"
    yield _Check("comparison", "verdict", "\n".join(map(printable, said)), kind)


def _run_checks(view: RunView) -> Iterator[_Check]:
    for group, lines in (("scores", view.metrics), ("slices", view.slices)):
        for line in lines[:_MOST_IN_A_GROUP]:
            failed = line.word == "worse" and not line.is_resource
            yield _Check(group, line.label, _figures(line), "failure" if failed else None)
    for cases in view.case_groups:
        if not cases.concerning:
            continue
        kind: str | None = "skipped"
        if cases.kind in ("regressed", "newly-errored"):
            kind = "failure" if view.comparison.blocking else None
        for case in cases.ids[:_MOST_IN_A_GROUP]:
            message = " ".join([cases.title, cases.moves.get(case, "")]).strip()
            yield _Check(f"cases.{cases.kind}", case, message, kind)


def _tree_checks(view: TreeView) -> Iterator[_Check]:
    for name, old, new, word, _ in view.measures:
        figures = f"{old} → {new}" if old else new
        yield _Check("measures", name, f"{figures} {word}".rstrip())
    kind = "failure" if view.comparison.blocking else None
    for section in view.sections():
        if section.concerning:
            for item in section.items[:_MOST_IN_A_GROUP]:
                yield _Check(section.kind, item, section.title, kind)


def _figures(line: Line) -> str:
    parts = (
        f"{line.old} → {line.new}",
        line.change,
        f"noise {line.noise}" if line.noise else "",
        line.word,
    )
    return ", ".join(filter(None, parts))


def _text(value: str) -> str:
    return printable(value).translate(_NOT_IN_XML)

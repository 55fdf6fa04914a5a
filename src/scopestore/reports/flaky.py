"""The cases of a baseline that come and go, and those that have never passed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scopestore.measures.figures import counted, listed
from scopestore.records.windows import FEWEST_RUNS, MOST_RUNS
from scopestore.reports.page import Page, TableRow
from scopestore.reports.track_records import LEGEND, strip

if TYPE_CHECKING:
    from scopestore.comparison.history.flakiness import Flakiness, FlakyCase

_MOST_ROWS, _MOST_NAMES = 15, 8


def flaky_text(found: "Flakiness", page: Page, full: bool) -> str:
    scope = f"the last {counted(found.runs, 'run')} of {found.name}"
    flaky = f"{len(found.flaky):,} of {counted(found.cases, 'case')}"
    page.paragraph(f"Flaky on {found.score} in {scope}: {flaky}.", "bold")
    if found.runs < FEWEST_RUNS:
        page.paragraph(f"That history is too short: it takes {FEWEST_RUNS} runs to flip twice.")
    if found.flaky:
        page.gap()
        _table(page, found, full)
    page.gap()
    _names(page, "Changed once", found.changed, full)
    _names(page, "Never passed", found.never_passed, full)
    if found.other_scores:
        page.gap()
        page.paragraph(f"For {listed(found.other_scores)}, add --score NAME.", "dim")
    return str(page)


def _table(page: Page, found: "Flakiness", full: bool) -> None:
    shown = found.flaky if full else found.flaky[:_MOST_ROWS]
    legend = LEGEND if found.pass_fail else "oldest first"
    rows = [TableRow(("", "flips", "passed", legend), "dim")]
    for case in shown:
        passed = "" if case.passes is None else f"{case.passes} of {case.runs}"
        marks = strip(case.results[-MOST_RUNS:], found.better, pass_fail=found.pass_fail)
        rows.append(TableRow((case.id, str(case.flips), passed, marks)))
    page.table(rows, "<>><")
    if len(shown) < len(found.flaky):
        page.line(f"and {len(found.flaky) - len(shown):,} more (--full)", "dim")


def _names(page: Page, title: str, cases: Sequence["FlakyCase"], full: bool) -> None:
    if cases:
        ids = [case.id for case in cases]
        page.paragraph(listed(ids, len(ids) if full else _MOST_NAMES), label=f"{title}  ")

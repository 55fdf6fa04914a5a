"""Which engine releases made a measure or a capability worse."""

from collections.abc import Sequence

from scopestore.canonical import short_id
from scopestore.comparison.assessments.capability_state import CapabilityState
from scopestore.measures.figures import Notation, counted
from scopestore.records.tree_comparison import TreeMeasure
from scopestore.reports.assessment import maker, subject
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import dirty_mark
from scopestore.workflows.assessment.blaming import AssessedRelease, Blame

_MOST_FALLS, _MOST_ROWS = 5, 15
_OF_CLAIMS = {"grounded_claims", "native_claims"}


def blame_text(blame: Blame, page: Page, full: bool) -> str:
    """Write the releases that made it worse and then the history, both newest first."""
    falls = blame.made_worse[::-1]
    by_id = {release.id: release for release in blame.history}
    if not falls:
        what = f'"{blame.capability}"' if blame.capability else blame.measure or "any measure"
        among = counted(len(blame.history), "assessment")
        page.paragraph(f"No release made {what} worse, in {among}.", "bold")
    shown = falls if full else falls[:_MOST_FALLS]
    for release in shown:
        _write_fall(page, by_id[release.previous or ""], release)
    if len(shown) < len(falls):
        page.line(f"and {len(falls) - len(shown):,} earlier (--full)", "dim")
    page.gap()
    _write_history(page, blame, full)
    page.gap()
    if blame.unbound:
        page.paragraph(f"Left out: {counted(len(blame.unbound), 'unbound assessment')}.", "dim")
    for warning in blame.warnings:
        page.paragraph(warning, label="Warning  ")
    return str(page)


def _write_fall(page: Page, earlier: AssessedRelease, release: AssessedRelease) -> None:
    page.paragraph(f"Worse with {maker(release.engine, release.mode, ())}", "bold")
    for name in release.worse:
        if earlier.capability and release.capability:
            said = f'"{name}": {_state(earlier.capability)} → {_state(release.capability)}'
        else:
            said = f"{name}: {_value(earlier.measures[name])} → {_value(release.measures[name])}"
        page.paragraph(said, label="  ")
    if not _OF_CLAIMS.isdisjoint(release.worse):
        page.paragraph(
            "Here every claim counts. `compare` counts those that both have.", label="  "
        )
    if release.target_changed:
        page.paragraph(
            f"The target changed, and may be the cause: {subject(release.target)}.", label="  "
        )
    page.line(f"  scopestore compare {short_id(earlier.id)} {short_id(release.id)}", "dim")


def _write_history(page: Page, blame: Blame, full: bool) -> None:
    newest_first = blame.history[::-1]
    shown = newest_first if full else newest_first[:_MOST_ROWS]
    several_modes = len({release.mode for release in shown}) > 1
    several_engines = len({release.engine.name for release in shown}) > 1
    followed = blame.measure or ("state" if blame.capability else "worse on")
    rows = [TableRow(("assessment", "engine", "commit", "mode", followed, ""), "dim")]
    for release in shown:
        engine = release.engine
        name = f"{engine.name or 'engine'} " if several_engines else ""
        cells = (
            short_id(release.id),
            f"{name}{engine.version}",
            (engine.commit or "")[:7] + dirty_mark(engine.dirty),
            (release.mode or "unknown") if several_modes else "",
            *_followed(blame, release),
        )
        rows.append(TableRow(cells))
    page.table(rows, "<<<<<<", flexible=4, wrap=True)
    if len(shown) < len(newest_first):
        page.line(f"and {len(newest_first) - len(shown):,} earlier (--full)", "dim")


def _followed(blame: Blame, release: AssessedRelease) -> Sequence[str]:
    """Return the cells for what is followed: how it stands, and whether that is worse."""
    word = "worse" if release.worse else ""
    if release.capability:
        return _state(release.capability), word
    if blame.measure is None:
        return ", ".join(release.worse), ""
    found = release.measures.get(blame.measure)
    return (_value(found) if found else "unknown"), word


def _value(measure: TreeMeasure) -> str:
    notation = Notation(percent=measure.is_share, places=1 if measure.is_share else 0)
    return notation.value(measure.challenger)


def _state(state: CapabilityState) -> str:
    if not state.present:
        return "missing" if state.expected else "absent"
    return ", ".join([*(state.faults or ["found"]), counted(state.features, "feature")])

"""The head and the foot that every report of a comparison has."""

from collections.abc import Iterable, Iterator

from scopestore.canonical import short_id
from scopestore.records.comparison import Comparison, DimensionChange
from scopestore.records.run_sets import differing_keys
from scopestore.reports.comparison import waivers
from scopestore.reports.markup import text
from scopestore.reports.page import Page
from scopestore.reports.text import brief, clipped

Facts = Iterable[tuple[str, str]]

LABEL_WIDTH = 9
WORD_STYLES = {"worse": "red", "better": "green", "changed": "yellow", "waived": "yellow"}

# Words, colour and mark.
_VERDICTS = {
    "new-better": ("New is better", "green", "🟢"),
    "old-better": ("Old is better", "red", "🔴"),
    "tie": ("Tie", "", "⚪"),
    "needs-review": ("Needs review", "yellow", "🟡"),
}
_MOST_CHANGES = 8
_LONGEST_SUGGESTION = 10_000
_ALONE = {"old-better": "Fails its checks", "tie": "Passes its checks"}


def headline(result: Comparison, *, alone: bool = False) -> str:
    """Put the verdict into words. `alone` is for an assessment checked with no baseline."""
    words = _VERDICTS[result.verdict][0]
    if alone:
        words = _ALONE.get(result.verdict, words)
    flags = []
    if result.blocking:
        flags.append("blocking")
    if result.incomplete:
        flags.append("incomplete")
    if result.incomplete and not result.blocking:
        words = "Cannot tell"
    return f"{words} ({', '.join(flags)})" if flags else words


def changed_dimensions(result: Comparison) -> Iterator[tuple[str, str]]:
    if changes := dimensions_in_words(result.dimensions):
        yield "Changed", changes


def dimensions_in_words(dimensions: Iterable[DimensionChange]) -> str:
    """Return each change with its old and new value, or nothing if there is none."""
    changes = [
        f"{name}: {clipped(brief(old), 60)} → {clipped(brief(new), 60)}"
        for dimension in dimensions
        for name, old, new in _differences(dimension.name, dimension.baseline, dimension.challenger)
    ]
    listed = "; ".join(changes[:_MOST_CHANGES])
    if len(changes) > _MOST_CHANGES:
        listed += f" and {len(changes) - _MOST_CHANGES:,} more"
    return listed


def _differences(name: str, old: object, new: object) -> Iterator[tuple[str, object, object]]:
    """Yield the name and both values. Of two objects, yield only the members that differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in differing_keys(old, new):
            yield from _differences(f"{name}.{key}", old.get(key), new.get(key))
    else:
        yield name, old, new


def text_head(result: Comparison, page: Page, *, alone: bool = False) -> None:
    page.line(headline(result, alone=alone), f"bold {_VERDICTS[result.verdict][1]}")
    for reason in result.reasons:
        page.paragraph(reason, label="  ")
    page.gap()


def text_foot(result: Comparison, facts: Facts, page: Page) -> str:
    for line in waivers.waived_lines(result):
        page.paragraph(line, label="Waived".ljust(LABEL_WIDTH))
    for warning in warnings(result):
        page.paragraph(warning, "yellow", label="Warning".ljust(LABEL_WIDTH))
    page.gap()
    for label, fact in _with_notes(result, facts):
        page.paragraph(fact, "dim", label=label.ljust(LABEL_WIDTH))
    if result.context.stored:
        page.line(f"{'Stored':<{LABEL_WIDTH}}as comparison {short_id(result.id)}", "dim")
    return str(page)


def markdown_head(result: Comparison, most: int, *, alone: bool = False) -> Iterator[str]:
    sentences = max(most // 2, 3)
    yield f"### {_VERDICTS[result.verdict][2]} {headline(result, alone=alone)}\n"
    yield from (f"- {text(reason)}" for reason in result.reasons[:sentences])
    yield ""
    yield from (f"> ⚠️ {text(warning, 800)}\n" for warning in warnings(result)[:sentences])
    yield from (f"> **Waived:** {text(line)}\n" for line in waivers.waived_lines(result)[:most])


def markdown_foot(result: Comparison, facts: Facts) -> Iterator[str]:
    yield from (f"- **{label}:** {text(fact, 800)}" for label, fact in _with_notes(result, facts))
    suggested = "\n".join(waivers.suggestion_lines(result))
    if suggested and len(suggested) <= _LONGEST_SUGGESTION:
        # No line of it starts with a backtick, so none can end the block.
        yield f"\n{waivers.suggestion_title(result)}\n\n```toml\n{suggested}\n```"
    yield f"\n<sub>scopestore comparison {short_id(result.id)}</sub>"


def warnings(result: Comparison) -> list[str]:
    return [*result.warnings, *result.context.warnings]


def notes(result: Comparison) -> list[str]:
    return [*result.notes, *result.context.notes]


def _with_notes(result: Comparison, facts: Facts) -> Facts:
    return [*facts, *(("Note", note) for note in notes(result))]

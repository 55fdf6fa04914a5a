"""A comparison as a pull-request comment."""

import re
from collections.abc import Iterator, Sequence

from scopestore.canonical import short_id
from scopestore.reports.comparison.view import CaseGroup, Line, View
from scopestore.reports.text import clipped, printable

MAX_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.

_MARKS = {"new-better": "🟢", "old-better": "🔴", "needs-review": "🟡", "tie": "⚪"}
_MOST_ROWS = 40
_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")
# Mentions, issue numbers, addresses and emoji are linked or replaced after escapes are read.
_LINKIFIED = re.compile(
    r"(?<!\w)@|@(?=[\w-]+\.\w)|#(?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE
)


def markdown_report(view: View) -> str:
    """As many rows and cases as fit, and the verdict in any case."""
    most = _MOST_ROWS
    while len((report := "\n".join(_blocks(view, most))).encode()) > MAX_BYTES and most > 1:
        most //= 2
    return report


def text(value: str, length: int = 400) -> str:
    """Prose that may hold users' words."""
    escaped = _SYNTAX.sub(r"\\\g<0>", clipped(printable(value), length))
    return _LINKIFIED.sub(r"\g<0>&#8203;", escaped)


def code(value: str) -> str:
    """An id or a name, as a code span."""
    value = clipped(printable(value), 160)
    fence = "`" * (1 + max(map(len, re.findall(r"`+", value)), default=0))
    padding = " " if value.strip("` ") != value and value.strip() else ""
    return f"{fence}{padding}{value or ' '}{padding}{fence}"


def _blocks(view: View, most: int) -> Iterator[str]:
    result = view.comparison
    yield f"### {_MARKS[result.verdict]} {view.headline}\n"
    yield from (f"- {text(reason)}" for reason in result.reasons[: max(most // 2, 3)])
    yield ""
    yield from (f"> ⚠️ {text(warning)}\n" for warning in view.warnings[: max(most // 2, 3)])
    metrics = view.metrics
    if len(metrics) > most:
        metrics = sorted(metrics, key=lambda line: (line.word != "worse", not line.word))
    yield from _table("Score", metrics, most)
    if real := [line for line in view.slices if line.word]:
        yield from _table("Slice", real, most)
    if quiet := [line for line in view.slices if not line.word]:
        title = f"Slices within their noise ({len(quiet):,})"
        yield from _folded(title, _table("Slice", quiet, most), is_open=False)
    yield f"**Cases:** {view.tally}.\n"
    for group in view.case_groups:
        title = f"{group.title.capitalize()} ({len(group.ids):,})"
        yield from _folded(title, _cases(group, most), group.concerning and len(group.ids) <= 10)
    yield from (f"- **{label}:** {text(fact, 800)}" for label, fact in view.facts())
    yield f"\n<sub>scopestore comparison {short_id(result.id)}</sub>"


def _table(title: str, lines: Sequence[Line], most: int) -> Iterator[str]:
    yield f"| {title} | Cases | Old | New | Change | Noise | 95% interval | |"
    yield "|:--|--:|--:|--:|--:|--:|--:|:--|"
    for line in lines[:most]:
        label = code(line.label).replace("|", "\\|")
        figures = (line.cases, line.old, line.new, line.change, line.noise)
        interval, word = line.interval.replace("..", " to "), line.word and f"**{line.word}**"
        yield f"| {' | '.join([label, *figures, interval, word])} |"
    yield _more(len(lines) - most)


def _cases(group: CaseGroup, most: int) -> Iterator[str]:
    for case in group.ids[:most]:
        yield f"- {code(case)}" + (f" ({text(group.moves[case])})" if case in group.moves else "")
    yield _more(len(group.ids) - most)


def _more(hidden: int) -> str:
    return f"\n…and {hidden:,} more; `--format json` has them all.\n" if hidden > 0 else ""


def _folded(title: str, body: Iterator[str], is_open: bool) -> Iterator[str]:
    yield f"<details{' open' * is_open}><summary>{title}</summary>\n"
    yield from body
    yield "</details>\n"

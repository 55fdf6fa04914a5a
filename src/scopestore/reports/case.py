"""One case side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import attrs

from scopestore.measures.formulas.inputs import class_name
from scopestore.records.cases import is_estimate, total_of
from scopestore.reports.markup import code, fitted
from scopestore.reports.page import Page, TableRow, wrapped
from scopestore.reports.text import brief, clipped, estimate_mark, json_text
from scopestore.workflows.compare.case_pairs import Attempt, CasePair

_FIRST = ("input", "question", "choices", "prompt", "expected", "output")
_MOST_LINES = 12
_LABEL_WIDTH = 14


@attrs.frozen
class Field:
    """One named text of a case, once per repeat on each side.

    If every repeat of both sides has the same text, `old` holds it once and `new` is None.
    """

    name: str
    old: list[str]
    new: list[str] | None = None


def figures(pair: CasePair) -> Iterator[tuple[str, str, str]]:
    """Yield each figure's name with its old and new values, in the order of the repeats."""
    old, new = (
        [_figures(attempt) for attempt in side] for side in (pair.baseline, pair.challenger)
    )
    for name in dict.fromkeys(name for values in (*old, *new) for name in values):
        first, second = (" ".join(values.get(name, "-") for values in side) for side in (old, new))
        yield name, first or "absent", second or "absent"


def texts(pair: CasePair) -> Iterator[Field]:
    """Yield the texts of a case: those in `_FIRST`, then the others by name."""
    attempts = [*pair.baseline, *pair.challenger]
    names = sorted({name for attempt in attempts for name in attempt.text})
    for name in sorted(names, key=lambda name: (*_FIRST, name).index(name)):
        old, new = (
            [_text(a.text.get(name)) for a in side] for side in (pair.baseline, pair.challenger)
        )
        distinct = {*old, *new}
        if len(distinct) == 1:
            yield Field(name, list(distinct))
        else:
            yield Field(name, old, new)


def case_text(pair: CasePair, page: Page, full: bool) -> str:
    page.line(pair.id, "bold")
    own_ids = {attempt.case.id for attempt in pair.challenger} - {pair.id}
    for own_id in sorted(own_ids):
        page.paragraph(f"The challenger calls it {own_id}.", "dim")
    slices = next(filter(None, (a.case.slices for a in (*pair.baseline, *pair.challenger))), None)
    if slices:
        page.paragraph(brief(slices), "dim")
    width = max((page.width - _LABEL_WIDTH - 4) // 2, 12)
    rows = [TableRow((pair.provenance.ljust(_LABEL_WIDTH), "old", "new"), "dim")]
    for name, *sides in figures(pair):
        rows += _side_by_side(name, *(_wrapped([side], width, full) for side in sides))
    for field in texts(pair):
        if field.new is None:
            page.gap()
            for number, line in enumerate(_wrapped(field.old, page.width - _LABEL_WIDTH - 2, full)):
                label = "" if number else clipped(field.name, _LABEL_WIDTH)
                page.line(f"{label:<{_LABEL_WIDTH}}  {line}")
        else:
            columns = (_wrapped(side, width, full) for side in (field.old, field.new))
            rows += [TableRow(("", "", "")), *_side_by_side(field.name, *columns)]
    page.gap()
    page.table(rows, "<<<", flexible=2)
    if not any(texts(pair)):
        page.gap()
        page.paragraph("No text was kept for this case.", "dim")
    return str(page)


def case_markdown(pair: CasePair) -> str:
    def cell(values: Sequence[str], most: int) -> str:
        lines = _wrapped(values, 150, full=True)
        shown = [code(line) for line in lines[:most]]
        if len(lines) > most:
            shown.append("…")
        return "<br>".join(shown).replace("|", "\\|")

    def blocks(most: int) -> Iterator[str]:
        yield f"### {code(pair.id)}\n\n| {pair.provenance} | Old | New |\n|:--|:--|:--|"
        fields = [*(Field(name, [old], [new]) for name, old, new in figures(pair)), *texts(pair)]
        for field in fields[:most]:
            new = "the same" if field.new is None else cell(field.new, most)
            yield f"| {cell([field.name], 1)} | {cell(field.old, most)} | {new} |"

    return fitted(blocks)


def _figures(attempt: Attempt) -> dict[str, str]:
    case = attempt.case
    amounts = {
        **(case.scores or {}),
        "latency_ms": case.latency_ms,
        "cost": case.cost,
        "tokens": total_of(case.tokens),
        "probability": case.probability,
        "weight": case.weight,
    }
    words = {
        "outcome": "error" if case.outcome == "failed" else case.outcome,
        "cached": "yes" if case.cached else None,
        "cluster": case.cluster,
    }
    if case.label is not None and not case.parts:  # With parts, it is the digest of a text.
        words["label"] = class_name(case.label)
    if case.prediction is not None:
        words["prediction"] = class_name(case.prediction)
    for name, parts in (case.parts or {}).items():
        if len(parts) == 2:
            words[name] = f"{parts[0]:.6g}/{parts[1]:.6g}"
    return {name: word for name, word in words.items() if word} | {
        name: f"{estimate_mark(is_estimate(name, case.estimated))}{amount:.6g}"
        for name, amount in amounts.items()
        if amount is not None
    }


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and all(
        isinstance(member, str | int | float) for member in value.values()
    ):
        return "\n".join(f"{name}: {member}" for name, member in value.items())
    return json_text(value)


def _wrapped(by_repeat: Sequence[str], width: int, full: bool) -> list[str]:
    """Wrap each distinct text once. If repeats differ, a text starts with its repeats' numbers."""
    repeats_of: dict[str, list[str]] = {}
    for number, text in enumerate(by_repeat, 1):
        repeats_of.setdefault(text, []).append(str(number))
    lines = []
    for text, numbers in repeats_of.items():
        if text and len(repeats_of) > 1:
            text = f"[{','.join(numbers)}] {text}"
        own = [part for line in text.splitlines() for part in wrapped(line.expandtabs(4), width)]
        cut = len(own) - _MOST_LINES
        if cut > 1 and not full:
            own = [*own[:_MOST_LINES], f"… {cut:,} more lines (--full)"]
        lines += own
    return lines


def _side_by_side(name: str, old: Sequence[str], new: Sequence[str]) -> list[TableRow]:
    label = [clipped(name, _LABEL_WIDTH)]
    return [TableRow(cells) for cells in zip_longest(label, old, new, fillvalue="")]

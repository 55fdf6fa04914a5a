"""One case side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import attrs

from scopestore.measures.formulas.inputs import class_name
from scopestore.records.cases import is_estimate, total_of
from scopestore.reports.markup import code, fitted
from scopestore.reports.page import Page, TableRow, wrapped
from scopestore.reports.text import brief, clipped, estimate_mark, json_text, provenance_mark
from scopestore.workflows.compare.case_pairs import Attempt, CasePair

_FIRST = ("input", "question", "choices", "prompt", "expected", "output")
_MOST_LINES = 12
_LABEL_WIDTH = 14


GAP = "-"

ByRepeat = dict[str, str | None]  # By the repeat's label. None where a repeat lacks the case.


@attrs.frozen
class Field:
    """One named text of a case on each side. `shared` is the text, if every repeat has the same."""

    name: str
    old: ByRepeat
    new: ByRepeat

    @property
    def shared(self) -> str | None:
        distinct = {*self.old.values(), *self.new.values()} - {None}
        return distinct.pop() if len(distinct) == 1 else None


def figures(pair: CasePair) -> Iterator[tuple[str, str, str]]:
    """Yield each figure's name with its old and new values, in the repeats' places."""
    sides = pair.with_gaps()
    if any(len(side) > 1 for side in sides):
        yield "repeats", ", ".join(sides[0]), ", ".join(sides[1])
    old, new = (
        [_figures(attempt) if attempt else {} for attempt in side.values()] for side in sides
    )
    for name in dict.fromkeys(name for values in (*old, *new) for name in values):
        first, second = (" ".join(values.get(name, GAP) for values in side) for side in (old, new))
        yield name, first if pair.baseline else "absent", second if pair.challenger else "absent"


def texts(pair: CasePair) -> Iterator[Field]:
    """Yield the texts of a case: those in `_FIRST`, then the others by name."""
    attempts = [*pair.baseline, *pair.challenger]
    names = sorted({name for attempt in attempts for name in attempt.text})
    for name in sorted(names, key=lambda name: (*_FIRST, name).index(name)):
        old, new = (
            {label: _text(one.text.get(name)) if one else None for label, one in side.items()}
            for side in pair.with_gaps()
        )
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
    rows = [TableRow((provenance_mark(pair.provenance).ljust(_LABEL_WIDTH), "old", "new"), "dim")]
    for name, *sides in figures(pair):
        rows += _side_by_side(name, *(_wrapped(side, width, full) for side in sides))
    for field in texts(pair):
        if field.shared is not None:
            page.gap()
            lines = _wrapped(field.shared, page.width - _LABEL_WIDTH - 2, full)
            for number, line in enumerate(lines):
                label = "" if number else clipped(field.name, _LABEL_WIDTH)
                page.line(f"{label:<{_LABEL_WIDTH}}  {line}")
        else:
            columns = (_each_repeat(side, width, full) for side in (field.old, field.new))
            rows += [TableRow(("", "", "")), *_side_by_side(field.name, *columns)]
    page.gap()
    page.table(rows, "<<<", flexible=2)
    if not any(texts(pair)):
        page.gap()
        page.paragraph("No text was kept for this case.", "dim")
    return str(page)


def case_markdown(pair: CasePair) -> str:
    def cell(value: str | ByRepeat, most: int) -> str:
        lines = _each_repeat({"": value} if isinstance(value, str) else value, 150, full=True)
        shown = [code(line) for line in lines[:most]]
        if len(lines) > most:
            shown.append("…")
        return "<br>".join(shown).replace("|", "\\|")

    def blocks(most: int) -> Iterator[str]:
        yield f"### {code(pair.id)}\n"
        yield f"| {provenance_mark(pair.provenance)} | Old | New |\n|:--|:--|:--|"
        rows = [(name, cell(old, most), cell(new, most)) for name, old, new in figures(pair)]
        for field in texts(pair):
            if field.shared is None:
                rows.append((field.name, cell(field.old, most), cell(field.new, most)))
            else:
                rows.append((field.name, cell(field.shared, most), "the same"))
        for name, old, new in rows[:most]:
            yield f"| {cell(name, 1)} | {old} | {new} |"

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


def _each_repeat(by_repeat: ByRepeat, width: int, full: bool) -> list[str]:
    """Wrap each distinct text once. If repeats differ, a text starts with its repeats' labels."""
    labels_of: dict[str | None, list[str]] = {}
    for label, text in by_repeat.items():
        labels_of.setdefault(text, []).append(label)
    lines = []
    for text, labels in labels_of.items():
        if text:
            labelled = f"[{', '.join(labels)}] {text}" if len(labels_of) > 1 else text
            lines += _wrapped(labelled, width, full)
    return lines


def _wrapped(text: str, width: int, full: bool) -> list[str]:
    lines = [part for line in text.splitlines() for part in wrapped(line.expandtabs(4), width)]
    cut = len(lines) - _MOST_LINES
    if cut > 1 and not full:
        return [*lines[:_MOST_LINES], f"… {cut:,} more lines (--full)"]
    return lines


def _side_by_side(name: str, old: Sequence[str], new: Sequence[str]) -> list[TableRow]:
    label = [clipped(name, _LABEL_WIDTH)]
    return [TableRow(cells) for cells in zip_longest(label, old, new, fillvalue="")]

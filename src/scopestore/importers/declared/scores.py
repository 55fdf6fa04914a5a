"""The scores in a row of a declared format, and which way each is better."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any
from unicodedata import normalize

from scopestore.config import FormatEntry
from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.shapes import paths
from scopestore.importers.table import cells
from scopestore.importers.table.stand_ins import is_among
from scopestore.importers.values import figure
from scopestore.option_names import option
from scopestore.records.runs import Direction, Metric

StandIns = Mapping[str, list[str]]  # By score, the values that the user says mean unknown.

_LONGEST_WORD = 40


def named_values(value: Any, wanted: Mapping[str, str]) -> dict[str, Any]:
    """Return the value at each path by name. The name `*` is what the path's stars stood for."""
    found: dict[str, Any] = {}
    for name, path in wanted.items():
        if name != "*":
            found[name] = paths.first(value, path)
            continue
        for match in paths.matches(value, path):
            own = names.column_name(normalize("NFC", ".".join(match.stars)))
            label, number = own, 1
            while label in found:
                number += 1
                label = f"{own}_{number}"
            found[label] = match.value
    return found


def scores_in(entry: FormatEntry, row: Any, stand_ins: StandIns) -> dict[str, float | None]:
    """Return the scores that a row has, with None for one of the user's stand-ins.

    One with several paths is the lowest of their values, or else the entry's `disagreement`.
    """
    scores: dict[str, float | None] = {}
    for name, wanted in entry.scores.items():
        if name == "*":
            continue
        parts = [wanted] if isinstance(wanted, str) else wanted
        given = {path: paths.first(row, path) for path in parts}
        if any(_stands_in(value, name, stand_ins) for value in given.values()):
            scores[name] = None
            continue
        values = [_strict_score(entry, value, name, path) for path, value in given.items()]
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            continue
        if entry.disagreement is not None and len(set(known)) > 1:
            scores[name] = entry.disagreement
        else:
            scores[name] = min(known)
    if isinstance(pattern := entry.scores.get("*"), str):
        for name, value in named_values(row, {"*": pattern}).items():
            score = _score(entry, value)
            if score is not None and not any(fnmatchcase(name, p) for p in entry.ignore):
                scores.setdefault(name, None if _stands_in(value, name, stand_ins) else score)
    return scores


def _stands_in(value: Any, score: str, stand_ins: StandIns) -> bool:
    if not stand_ins or not isinstance(value, str | int | float):
        return False
    own = stand_ins.get(names.matching(score, stand_ins) or "", [])
    return bool(own) and is_among(str(value), own)


def _strict_score(entry: FormatEntry, value: Any, name: str, path: str) -> float | None:
    score = _score(entry, value)
    if score is not None or value is None or isinstance(value, float) or _is_missing(entry, value):
        return score
    if isinstance(value, str) and cells.is_unknown(value):
        return None
    is_word = isinstance(value, str) and len(value) <= _LONGEST_WORD and value.isprintable()
    as_unknown = option("Options.missing", {name: value if is_word else "VALUE"})
    raise InvalidInput(
        f"cannot read {quoted(value)} at {quoted(path)} as a score",
        hint=f"If it stands for unknown, add {as_unknown}. Otherwise correct it, or declare the "
        "format with this value under `values`.",
    )


def _is_missing(entry: FormatEntry, value: Any) -> bool:
    if isinstance(value, str) and cells.is_number(value) and value not in entry.missing:
        value = cells.rough_value(value)
    return not isinstance(value, bool) and value in entry.missing


def _score(entry: FormatEntry, value: Any) -> float | None:
    if _is_missing(entry, value):
        return None
    if isinstance(value, bool):
        return float(value)
    if isinstance(value, str):
        if value in entry.values:
            return entry.values[value]
        if value.casefold() in cells.WORDS:
            return cells.WORDS[value.casefold()]
        value = cells.rough_value(value)
    number = figure(value)
    if number is None or number in entry.missing:
        return None
    return entry.values.get(f"{number:.15g}", number + entry.offset)


def metrics_of(
    entry: FormatEntry, scores: Collection[str], rows: Sequence[Any], stand_ins: StandIns
) -> dict[str, Metric]:
    """Return each score's rule: as the entry says, else as its passes show, else by its name."""
    shown = _shown_directions(entry, rows, stand_ins)
    metrics = {}
    for name in sorted(scores):
        given = (way for pattern, way in entry.better.items() if fnmatchcase(name, pattern))
        better = next(given, None) or shown.get(name) or names.direction(name)
        if name == entry.headline:
            metrics[name] = Metric(better="higher" if better == "unknown" else better, primary=True)
        else:
            metrics[name] = Metric(better=better)
    return metrics


def _shown_directions(
    entry: FormatEntry, rows: Sequence[Any], stand_ins: StandIns
) -> dict[str, Direction]:
    """Return the directions that the tool's own verdicts show: which side of a threshold passes."""
    if not entry.thresholds:
        return {}
    ways: dict[str, set[Direction]] = defaultdict(set)
    for row in rows:
        limits, passes = named_values(row, entry.thresholds), named_values(row, entry.passes)
        for name, score in scores_in(entry, row, stand_ins).items():
            limit, passed = figure(limits.get(name)), passes.get(name)
            if score is None or limit is None:
                continue
            if score != limit and isinstance(passed, bool):
                ways[name].add("higher" if (score > limit) == passed else "lower")
    return {name: own.pop() if len(own) == 1 else "unknown" for name, own in ways.items()}

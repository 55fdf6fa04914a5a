"""Decides which way is better for each of promptfoo's named scores."""

from collections.abc import Sequence
from typing import Any

from scopestore.importers import names
from scopestore.importers.tools.promptfoo.output import ResultRow, nested
from scopestore.importers.values import figure
from scopestore.records.runs import Direction

_OWN_CODE = ("javascript", "python", "ruby", "webhook")


def direction(name: str, rows: Sequence[ResultRow]) -> Direction:
    """Return "lower" if the name says so, unless the score is an assertion's grade.

    An assertion scores higher when it passes, also under a name such as `toxicity` or `latency`.
    """
    if names.direction(name) != "lower":
        return "higher"
    graded = [g for row in rows for g in row.gradings if _assertion(g).get("metric") == name]
    declared = [
        check
        for row in rows
        for check in nested(row.assertions, "assert")
        if check.get("metric") == name
    ]
    if not all(map(_may_measure, [*declared, *map(_assertion, graded)])):
        return "higher"
    if graded and all(g.get("pass") == ((figure(g.get("score")) or 0) >= 0.5) for g in graded):
        return "higher"
    return "lower"


def _assertion(grading: dict[str, Any]) -> dict[str, Any]:
    assertion = grading.get("assertion")
    return assertion if isinstance(assertion, dict) else {}


def _may_measure(assertion: dict[str, Any]) -> bool:
    """Whether an assertion is the user's code, with no threshold that its score must reach."""
    return assertion.get("type") in _OWN_CODE and assertion.get("threshold") is None

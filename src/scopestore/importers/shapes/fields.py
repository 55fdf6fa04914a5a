"""What the fields of a JSON object say that it is: a case, or the totals of many."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeGuard

from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.named_scores import named_scores

# Keys, as `names.key` gives them.
SUMMARY = re.compile(
    r"summary|totals?|overall|averages?|means?|stats|statistics|metrics|scores|"
    r"(?:aggregated?|summary|overall|average|mean)(?:metrics|scores|results|stats)?"
)
SETTINGS = re.compile(r"(?:run)?(?:config|configuration|settings|meta|metadata|info)|params|args")
SYSTEMS = re.compile(
    r"models|systems|methods|variants|arms|strategies|configs|configurations|pipelines|"
    r"(?:summary)?(?:by|per)(?:model|system|method|variant|agent|mode|config)"
)
_CASES = "cases|samples|examples|questions|tasks|instances|items|problems|trials|episodes"
_CASE_COUNT = re.compile(
    rf"n|count|support|(?:n|num)?total(?:count|{_CASES})?|(?:n|num|numberof)(?:{_CASES})|"
    r"(?:case|sample|example|question|task)count|cases|questions|tasks|instances|problems"
)
_AVERAGE_WORDS = frozenset({"accuracy", "acc", "mean", "avg", "average", "rate", "std", "stderr"})
# A percentile, and a share of hits, which for one case is 0 or 1.
_OF_MANY = re.compile(r"(?:.* )?p(?:50|90|95|99)(?: .*)?|hit (?:at )?\d+")
_HOLDS_CASES = re.compile(rf"results|rows|records|testcases|{_CASES}")
_MOST_LEVELS = 3


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def is_verdict(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and value.casefold() in cells.WORDS)


def is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_objects(value: Any) -> bool:
    """Whether a value is a list that starts with an object."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def is_score_name(name: str) -> bool:
    listed = names.key(name) in (*names.CERTAIN_SCORES, *names.LIKELY_SCORES)
    return listed or names.direction(name) != "unknown"


def case_key(row: Mapping[str, Any]) -> str | None:
    """Return the first key that could name a case."""
    return next((k for k, v in row.items() if is_scalar(v) and names.names_a_case(str(k))), None)


def has_figure(row: Mapping[str, Any]) -> bool:
    """Whether any field could be a score, whatever its name."""
    return any(
        (is_number(value) and not names.names_a_case(name)) or _is_score(name, value)
        for name, value in _leaves(row)
    )


def has_score(row: Mapping[str, Any]) -> bool:
    """Whether a field is a verdict, or a number that is named as a score."""
    return any(_is_score(name, value) for name, value in _leaves(row))


def has_verdict(row: Mapping[str, Any]) -> bool:
    """Whether a field is what only one case has: a verdict, a reward or a plain score."""
    for name, value in _leaves(row):
        if is_verdict(value) and (is_score_name(name) or str(value).casefold() in cells.VERDICTS):
            return True
        if is_number(value) and names.key(name) in names.CERTAIN_SCORES:
            return True
    return False


def case_count(row: Mapping[str, Any]) -> int | None:
    """Return the number of cases that an object says that it sums up."""
    for name, value in row.items():
        if is_number(value) and value == int(value) and _CASE_COUNT.fullmatch(names.key(str(name))):
            return int(value)
    return None


def has_id(row: Mapping[str, Any]) -> bool:
    """Whether a field surely names a case or is its input, as a mere `name` need not be."""
    return any(names.key(str(key)) in (*names.STRONG_IDS, *names.INPUTS) for key in row)


def has_tally(row: Mapping[str, Any]) -> bool:
    """Whether a field counts verdicts, as `"failed": 2` does."""
    return any(
        is_number(v) and v > 1 and names.key(str(k)) in cells.VERDICTS for k, v in row.items()
    )


def is_totals(row: Mapping[str, Any]) -> bool:
    return holds_cases(row) or sums_up_cases(row)


def holds_cases(row: Mapping[str, Any]) -> bool:
    return any(_HOLDS_CASES.fullmatch(names.key(str(k))) and is_objects(v) for k, v in row.items())


def empty_list_of_cases(row: Mapping[str, Any]) -> str | None:
    """Return the key of an empty list that is named for cases or their results."""
    empty = (str(key) for key, value in row.items() if value == [])
    return next((key for key in empty if _HOLDS_CASES.fullmatch(names.words(key)[-1])), None)


def sums_up_cases(row: Mapping[str, Any]) -> bool:
    """Whether an object counts or averages cases. One with a verdict is itself a case."""
    if any(is_verdict(value) and is_score_name(str(name)) for name, value in row.items()):
        return False
    return (case_count(row) or 0) > 1 or any(_is_average(str(k), v) for k, v in row.items())


def _is_average(name: str, value: Any) -> bool:
    words = names.words(name)
    if not is_number(value) or value in (0, 1):
        return False
    if _OF_MANY.fullmatch(" ".join(words)):
        return True
    if _AVERAGE_WORDS.isdisjoint(words):
        return False
    return len(words) == 1 or is_score_name(name)


def _is_score(name: str, value: Any) -> bool:
    if is_verdict(value):
        return True
    is_figure = is_number(value) or (isinstance(value, str) and cells.is_number(value))
    return is_figure and is_score_name(name)


def _leaves(row: Mapping[str, Any], levels: int = _MOST_LEVELS) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        name = str(key)
        if scores := named_scores(name, value):
            yield from (("score", score) for score in scores.values())
        elif not isinstance(value, dict):
            yield name, value
        elif levels > 1 and not SETTINGS.fullmatch(names.key(name)):
            yield from _leaves(value, levels - 1)

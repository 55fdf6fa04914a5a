"""Kinds of column that could be taken for an id, a score or a slice, and are none."""

import re
from collections.abc import Iterable

from scopestore.importers import names
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column

_SAMPLE = 100
_FEWEST_NUMBERED_ROWS = 6
_YEAR_IN_SECONDS = 366 * 24 * 3600


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives))


# These match a whole name, as its words with one space between them.
_TIMESTAMP = _pattern(
    r"(.* )?(timestamp|tstamp|ts|datetime|created|updated|modified)( (at|on|utc|unix|ms|s|ns))?",
    r"(.* )?(start|end|finish|creation|unix|epoch) ?time( (utc|ms|s|ns))?",
    r".+ at",
)
_DURATION = re.compile(
    r"(?P<what>.*?) ?\b(time|latency|duration|elapsed|runtime)( taken| spent)?( in)?"
    r"( (?P<unit>ms|msec|millis|milliseconds|s|secs?|seconds)| (us|ns|min|minutes))?"
)
_PRICE = _pattern(r"(.* )?(price|pricing)( (per .*|usd|eur|gbp))?", r"(.* )?cost per .*")
_ROW_NUMBER = _pattern(
    r"(line|row|sample|example|item|case|question|test|record|serial) ?(number|num|no|nr)",
    r"line|order|seq|sequence|nr",
)
_SETTING = _pattern(
    r"(.* )?(threshold|temperature|seed|timeout|budget|top ?[kp]|batch size|learning rate)",
    r"(.* )?(frequency|presence|repetition|repeat) penalty",
    r"(max|min) (.* )?(tokens|length|len|steps|turns|retries|attempts|iterations)",
    r"(num|n) (beams|shots?|fewshot)|max score|weight|k|lr|turn",
)
_FEATURE = _pattern(
    r"(feature|feat) ?\d+",
    r"feature .+",
    r"x\d+|age",
    r"((source|expected|gold|evidence) )?page( (number|num|no))?",
    r"(.* )?(label|gold) value",
)
# What the system was given, also by the tools that it called.
_GIVEN_GROUP = re.compile(
    r"(inputs?|features?|params?|config|settings|args|tool_?(results?|outputs?|responses?))[./]",
    re.IGNORECASE,
)
_OUTPUT = _pattern(
    r"(.* )?(outputs?|responses?|answers?|completions?|generations?|predictions?|pred|reply)"
    r"( (text|content|\d+))?",
    r"(.* )?(reason|reasoning|explanation|rationale|justification|judge?ment|feedback|critique)",
    r"(outputs?|generated|predicted|actual) .+",
)
_GRADER = r"(judge|judging|grader|grading|scorer|scoring|evaluator)"
_FAILURE_FLAG = _pattern(
    rf"(.* )?({_GRADER}|api|infra)( (parse|parsing|call))? "
    r"(failed|failure|error|errored|exception|timeout|timed out)( (message|msg))?",
    r"(eval|evaluation|request) (error|errored|exception)( (message|msg))?",
    r"is error|(is )?errored",
)
_FAILURE_WORDS = frozenset(
    {"error", "errors", "err", "exception", "traceback", "stderr", "failed", "failure", "invalid"}
)
_ERROR_MESSAGE = re.compile(
    r"\b\w+(Error|Exception)(:|\()|^Traceback\b|(?i:^(error|exception|failed)(:| code| to )"
    r"|\btimed out\b|\brate limit (exceeded|reached)|\bconnection (reset|refused|error))"
)
# Versions 3 and 5 are hashes of a name, and so the same in every run.
_RANDOM_UUID = re.compile(
    r"[0-9a-f]{8}-?[0-9a-f]{4}-?[1467][0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}", re.IGNORECASE
)
# A time with a fraction of a second is a reading of the clock, and no point of a time series.
_CLOCK_READING = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d*[1-9]")
_CALL_ID = _pattern(
    r"(.* )?(request|response|trace|span|run|completion|answer|output|generation) (uu)?id"
)


def _is_called(column: Column, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(names.words(column.header))) is not None


def is_output(column: Column) -> bool:
    """Whether a column holds what a system or its judge wrote."""
    return _is_called(column, _OUTPUT)


def input_rank(column: Column) -> int | None:
    """Return how surely a column is the input, with 0 the surest; None if it is no input."""
    group, _, leaf = column.header.replace("/", ".").rpartition(".")
    if names.words(group)[0] in ("output", "outputs", "response", "expected", "reference"):
        return None
    known = (*names.INPUTS, "inputs", "request", "userquery", "userprompt", "inputtext")
    if names.key(leaf) in known:
        return known.index(names.key(leaf))
    if names.key(group) in ("input", "inputs") and not is_output(column):
        return len(known)
    return None


def is_new_in_each_run(column: Column) -> bool:
    """Whether a column is an output, a call's id or a timestamp, and so cannot name a case."""
    return is_stamp(column) or (is_output(column) and not names.is_reference(column.header))


def is_stamp(column: Column) -> bool:
    """Whether a column is a call's id, or the time at which its row was written."""
    if names.is_reference(column.header):
        return _is_called(column, _CALL_ID)
    return _is_called(column, _TIMESTAMP) or any(map(_CLOCK_READING.match, column.cells[:3]))


def may_be_new_in_each_run(column: Column) -> bool:
    """Whether a column holds ids that a run may have made up, by its name or its random UUIDs."""
    if names.is_reference(column.header) and not names.is_lasting_reference(column.header):
        return True
    says_case = column.key in names.STRONG_IDS and column.key not in ("id", "uid", "uuid")
    return not says_case and are_random_uuids(column.cells[:_SAMPLE])


def are_random_uuids(texts: Iterable[str]) -> bool:
    return all(map(_RANDOM_UUID.fullmatch, texts))


def is_row_number(column: Column) -> bool:
    return _is_called(column, _ROW_NUMBER)


def is_no_score(column: Column) -> bool:
    """Whether figures are an input, a setting, a time, a price or the number of the row."""
    if _GIVEN_GROUP.match(column.header):
        return True
    if column.key in ("inputs", "outputs", "predictions", "targets"):
        return True
    if names.direction(column.header) != "unknown":
        return False
    if _is_called(column, _FEATURE):
        return True
    if is_flag(column) and not is_row_number(column):  # Such as `on_time` or `timeout`.
        return False
    if _is_called(column, _SETTING):
        return True
    if names.has_judging_word(column.header):
        return False
    if any(_is_called(column, kind) for kind in (_TIMESTAMP, _DURATION, _PRICE, _ROW_NUMBER)):
        return True
    return not names.is_count(column.header) and (holds_timestamps(column) or _counts_rows(column))


def is_feature(column: Column) -> bool:
    """Whether a name is that of a measured input, such as `x1` or `height`."""
    return _is_called(column, _FEATURE) or names.words(column.header)[0] in ("height", "bmi")


def is_flag(column: Column) -> bool:
    """Whether a column holds nothing but yes and no, in any spelling."""
    # The first cells settle most columns, without a search for the distinct values.
    return all(map(_is_yes_or_no, column.cells[:10])) and all(map(_is_yes_or_no, column.values))


def _is_yes_or_no(cell: str) -> bool:
    return cells.is_unknown(cell) or cells.rough_value(cell) in (0, 1)


def is_text_with_verdicts(column: Column) -> bool:
    """Whether a column is text of which only some cells are words such as `no` or `passed`.

    It is so if it explains its failures or holds what was expected. Elsewhere a stray word may be
    a slip in a score.
    """
    if names.direction(column.header) != "unknown":
        return False
    if any(map(cells.is_explained_failure, column.values)):
        return True
    if names.words(column.header)[0] not in ("expected", "gold", "reference", "target"):
        return False
    return any(cells.rough_value(v) is None and not cells.is_unknown(v) for v in column.values)


def holds_timestamps(column: Column) -> bool:
    """Whether the cells are Unix times, in seconds or milliseconds, within a year of each other."""
    values = list(filter(None, map(cells.rough_value, column.cells[:_SAMPLE])))
    if not values:
        return False
    scale = 1_000 if values[0] > 1e12 else 1
    first, last = min(values) / scale, max(values) / scale
    return first > 1.4e9 and last < 2.5e9 and last - first < _YEAR_IN_SECONDS


def _counts_rows(column: Column) -> bool:
    if len(column.cells) < _FEWEST_NUMBERED_ROWS or column.cells[0] not in ("0", "1"):
        return False
    numbered = enumerate(column.cells, int(column.cells[0]))
    return all(cell == str(number) for number, cell in numbered)


def is_duration(column: Column) -> bool:
    return _is_called(column, _DURATION) and not _is_called(column, _TIMESTAMP)


def latency_unit(column: Column) -> str | None:
    """Return the unit of a name such as `query_time_s`; None unless it times the system's work."""
    found = _DURATION.fullmatch(" ".join(names.words(column.header)))
    work = ("query", "inference", "generation", "request", "response", "search", "answer", "agent")
    if not found or not found["unit"] or found["what"] not in work:
        return None
    return "ms" if found["unit"].startswith("m") else "s"


def is_failure_flag(column: Column) -> bool:
    """Whether a name says that the grader or the call broke, and not that the answer was wrong."""
    return _is_called(column, _FAILURE_FLAG)


def is_graders(column: Column) -> bool:
    return any(re.fullmatch(_GRADER, word) for word in names.words(column.header))


def names_a_failure(column: Column) -> bool:
    return not _FAILURE_WORDS.isdisjoint(names.words(column.header))


def holds_error_messages(column: Column) -> bool:
    """Whether a column of text says what went wrong, by its name or by most of its values."""
    if column.key in names.SLICES:
        return False
    # An `error_type` that every row has may be a property of the case.
    if names_a_failure(column) and cells.NO_ERROR & set(map(str.casefold, column.cells)):
        return True
    values = column.values[:_SAMPLE]
    return 2 * len(list(filter(_ERROR_MESSAGE.search, values))) >= len(values)

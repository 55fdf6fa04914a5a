"""What a column is for, judged by its name and its cells."""

from itertools import islice

from scopestore.importers import names, secrets
from scopestore.importers.table import cells, kinds
from scopestore.importers.table.keys import Keys
from scopestore.importers.table.table import Column
from scopestore.measures.spellings import folded
from scopestore.records.cases import CaseOutcome
from scopestore.records.runs import ColumnReading

OUTCOME_WORDS: dict[str, CaseOutcome | None] = {
    **dict.fromkeys(cells.UNKNOWN | cells.SKIPPED),
    **dict.fromkeys(("answered", "ok", "success", "succeeded", "completed", "done", "finished")),
    **dict.fromkeys(("abstained", "abstain", "refused"), "abstained"),
    **dict.fromkeys(("failed", "failure", *cells.ERRORED), "failed"),
}

_SAMPLE = 1_000


def says_task(column: Column) -> bool:
    """Whether this is a column `kind` that marks every row as an agent's task."""
    return column.key == "kind" and {value.casefold() for value in column.values} == {"task"}


def guess(column: Column, keys: Keys, of_tasks: bool) -> ColumnReading | None:
    """Return how to read a column; None for an empty one whose name says nothing."""
    if says_task(column) or (column.key in names.IDENTITY and _one_value_a_repeat(column, keys)):
        return ColumnReading(role="identity")
    if names.estimated_column(column.header) and kinds.is_flag(column):
        return ColumnReading(role="estimated")
    if holds_keys(column):
        return ColumnReading(role="ignore")
    if of_tasks and column.key in names.TASK_COUNTS:
        return ColumnReading(role="count")
    reading = _guess_by_content(column, keys)
    if reading is None:
        return None
    is_mistaken = (
        (reading.role == "score" and kinds.is_no_score(column))
        or (reading.role == "latency" and kinds.holds_timestamps(column))
        or (reading.role == "slice" and kinds.holds_error_messages(column))
    )
    return ColumnReading(role="detail") if is_mistaken else reading


def holds_keys(column: Column) -> bool:
    """Whether a column holds keys. One of figures, such as `leaked_secret`, does not."""
    if column.key.endswith(names.SECRETS):
        return not _share_of_figures(column)
    if not secrets.may_name_a_key(column.header):
        return False
    values = [value for value in column.values[:_SAMPLE] if not cells.is_unknown(value)]
    return secrets.are_keys(column.header, values) and (_share_of_figures(column) or 0) < 0.5


def _guess_by_content(column: Column, keys: Keys) -> ColumnReading | None:
    names_errors = column.key in names.ERRORS or kinds.is_failure_flag(column)
    if names_errors and not _is_measured_error(column):
        return ColumnReading(role="error")
    if column.key in names.OUTCOMES and all(v.casefold() in OUTCOME_WORDS for v in column.values):
        return ColumnReading(role="outcome")
    share = _share_of_figures(column)
    if (resource := names.resource(column.header)) and share != 0:
        return ColumnReading(role=resource[0], unit=resource[1])
    if _is_score_by_name(column, share):
        return ColumnReading(role="score")
    if share is None:
        return None
    if names.is_text(column.header) or column.key in names.REPEATS:
        return ColumnReading(role="detail")
    is_label = names.is_reference(column.header) or column.key in (*names.SLICES, *names.IDENTITY)
    if share >= 0.5 and not is_label:
        return ColumnReading(role="score")
    return ColumnReading(role="slice" if _is_slice(column, keys) else "detail")


def is_named_score(column: Column) -> bool:
    """Whether a column is a score by its name or by words such as pass, and not just by numbers."""
    if column.key in names.ERRORS or kinds.is_failure_flag(column):
        return _is_measured_error(column)
    share = _share_of_figures(column)
    if not share and column.key not in (*names.CERTAIN_SCORES, *names.LIKELY_SCORES):
        return False
    has_verdicts = any(cell.casefold() in cells.VERDICTS for cell in column.cells[:_SAMPLE])
    if (share or 0) < 0.5 and column.key not in names.LIKELY_SCORES:
        has_verdicts = False  # They are a few of a category's words.
    is_score = _is_score_by_name(column, share) or (
        has_verdicts and not names.is_text(column.header)
    )
    return is_score and not kinds.is_no_score(column)


def _is_score_by_name(column: Column, share: float | None) -> bool:
    if column.key in names.CERTAIN_SCORES:
        return True
    directed = names.direction(column.header) != "unknown"
    if directed and share != 0:
        return True
    if not (directed or column.key in names.LIKELY_SCORES or names.judged_text(column.header)):
        return False
    words = {value.casefold() for value in column.values} - cells.UNKNOWN - cells.SKIPPED
    return bool(words) and words <= {*cells.SCORE_WORDS, *cells.ERRORED, "0", "1"}


def _share_of_figures(column: Column) -> float | None:
    """Return the share of the cells with a value that read as a score; None if none has one."""
    statuses = cells.UNKNOWN | cells.SKIPPED | cells.ERRORED
    sample = list(
        islice((cell for cell in column.cells if cell.casefold() not in statuses), _SAMPLE)
    )
    if not sample:
        return None
    figures = {
        cell for cell in set(sample) if cell.casefold() in cells.WORDS or cells.is_number(cell)
    }
    return sum(cell in figures for cell in sample) / len(sample)


def _is_measured_error(column: Column) -> bool:
    """Whether a column called `error` is a figure: a count, or a distance from the right answer."""
    values = {cells.rough_value(value) or 0.0 for value in column.values[:_SAMPLE]}
    is_flag = values <= {0, 1} and not (column.key == "errors" and "0" in column.values)
    is_http_status = all(value == 0 or value in range(400, 600) for value in values) and any(values)
    return (_share_of_figures(column) or 0) >= 0.5 and not is_flag and not is_http_status


def _one_value_a_repeat(column: Column, keys: Keys) -> bool:
    if not column.values:
        return False
    filled = ({column.cells[row] for row in rows} - {""} for rows in keys.repeats.values())
    return all(len(values) == 1 for values in filled)


def _is_slice(column: Column, keys: Keys) -> bool:
    cases = max(map(len, keys.repeats.values()))
    few = names.most_labels(column.header, cases)
    # Several spellings may be one label, but there is no need to fold a column of prose.
    if len(column.values) > 4 * few or max(map(len, column.values)) > names.LONGEST_LABEL:
        return False
    label_of = {value: folded(value) for value in column.values}
    if len(set(label_of.values())) > few:
        return False
    if len(keys.repeats) == 1:
        return True
    pairs = zip(keys.ids, map(label_of.get, column.cells), strict=True)
    labels = {pair for pair in pairs if pair[1]}
    return len(labels) == len({case_id for case_id, _ in labels})

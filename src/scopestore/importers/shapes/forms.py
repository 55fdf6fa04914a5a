"""The forms that rows take in JSON, each made into a plain list of objects."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers import names
from scopestore.importers.shapes import fields
from scopestore.importers.shapes.paths import refuse_repeated_key
from scopestore.importers.table.table import check_size

KEY_FIELD = "case_id"  # Takes the key that a row was under. A table looks for this name first.
SAMPLE_ROWS = 50

Form = Literal["list", "split", "columns", "keyed", "trials", "values"]

_OWN_REPEATS = ("repeat", "trial", "epoch")


@attrs.frozen
class FormedRows:
    form: Form
    rows: list[Any]

    @property
    def sample(self) -> list[dict[str, Any]]:
        """Some rows from all over the list, enough to judge it by."""
        step = len(self.rows) // SAMPLE_ROWS + 1
        return [row for row in self.rows[::step] if isinstance(row, dict)]


def as_rows(value: Any) -> FormedRows | None:
    """Return the rows that a value holds directly; None if it has no form that rows take."""
    if isinstance(value, list):
        return FormedRows("list", value) if fields.is_objects(value) else None
    if not isinstance(value, dict) or not value:
        return None
    for key, member in value.items():
        refuse_repeated_key(key, member)
    if _is_split(value):
        return FormedRows("split", _from_split(value))
    if _is_columns(value):
        return FormedRows("columns", _from_columns(value))
    return _from_keyed({str(k): v for k, v in value.items() if not _is_beside_cases(str(k), v)})


def _is_split(value: Mapping[str, Any]) -> bool:
    columns, data = value.get("columns"), value.get("data")
    if not isinstance(columns, list) or not isinstance(data, list):
        return False
    return all(map(fields.is_scalar, columns)) and all(isinstance(row, list) for row in data)


def _from_split(value: Mapping[str, Any]) -> list[dict[str, Any]]:
    columns, data = list(map(str, value["columns"])), value["data"]
    if len(set(columns)) < len(columns):
        raise InvalidInput("two columns have one name", hint="Give each column its own name.")
    for number, row in enumerate(data, 1):
        if len(row) != len(columns):
            raise InvalidInput(
                f"there are {len(row)} values for {len(columns)} columns",
                where=f"row {number}",
                hint="Write null for a value that is unknown.",
            )
    rows = [dict(zip(columns, row, strict=True)) for row in data]
    index = value.get("index")
    if isinstance(index, list) and len(index) == len(rows):
        return _with_keys(list(map(str, index)), rows, is_index=True)
    return rows


def _is_columns(value: Mapping[str, Any]) -> bool:
    """Whether the outer keys name fields, and each holds that field's value for every case."""
    members = list(value.values())
    outer = _share_of_field_names(value)
    if all(isinstance(member, list) and not fields.is_objects(member) for member in members):
        return outer > 0 and len(set(map(len, members))) == 1
    if not all(isinstance(m, dict) and m.keys() == members[0].keys() for m in members):
        return False
    if not members[0] or not any(all(map(fields.is_scalar, m.values())) for m in members):
        return False
    return outer > _share_of_field_names(members[0]) and not fields.is_totals(members[0])


def _share_of_field_names(keys: Iterable[Any]) -> float:
    sample = list(map(str, islice(keys, SAMPLE_ROWS)))
    known = [key for key in sample if names.names_a_case(key) or fields.is_score_name(key)]
    return len(known) / len(sample)


def _from_columns(value: Mapping[str, Any]) -> list[dict[str, Any]]:
    column = next(iter(value.values()))
    check_size(len(column), len(value))
    if isinstance(column, list):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    rows = [{name: cells[key] for name, cells in value.items()} for key in column]
    return _with_keys(list(map(str, column)), rows, is_index=True)


def _is_beside_cases(key: str, member: Any) -> bool:
    """Whether a member of an object that is keyed by case is about the whole run."""
    name = names.key(key)
    if isinstance(member, dict):
        return bool(fields.SUMMARY.fullmatch(name) or fields.SETTINGS.fullmatch(name))
    return name in names.IDENTITY and fields.is_scalar(member)


def _from_keyed(cases: dict[str, Any]) -> FormedRows | None:
    given = [member for member in cases.values() if member is not None and member != []]
    if not given:
        return None
    if all(isinstance(member, dict) for member in given):
        if not _are_alike(given):
            return None
        rows = [member or {} for member in cases.values()]
        return FormedRows("keyed", _with_keys(list(cases), rows, is_index=False))
    if all(isinstance(member, list) for member in given):
        trials = [trial for member in given for trial in member]
        if all(isinstance(trial, dict) for trial in trials) and _are_alike(trials):
            return FormedRows("trials", _from_trials(cases))
        if all(map(_is_bare_score, trials)):
            scored = {key: [{"score": s} for s in own or []] for key, own in cases.items()}
            return FormedRows("values", _from_trials(scored))
    if all(map(_is_bare_score, given)):
        return FormedRows("values", [{KEY_FIELD: k, "score": v} for k, v in cases.items()])
    return None


def _is_bare_score(value: Any) -> bool:
    return value is None or fields.is_number(value) or fields.is_verdict(value)


def _are_alike(rows: Sequence[Mapping[str, Any]]) -> bool:
    """Whether most of the objects have a field in common."""
    uses = Counter(key for row in rows for key in row)
    return max(uses.values(), default=0) > len(rows) / 2


def _from_trials(cases: Mapping[str, Any]) -> list[dict[str, Any]]:
    is_repeated = any(len(trials or []) > 1 for trials in cases.values())
    own = next(filter(None, cases.values()))[0]
    needs_numbers = is_repeated and not any(names.key(str(key)) in _OWN_REPEATS for key in own)
    rows = []
    for key, trials in cases.items():
        for number, trial in enumerate(trials or [{}], 1):
            rows.append({**trial, KEY_FIELD: key})
            if needs_numbers:
                rows[-1]["repeat"] = number
    return rows


def _with_keys(
    keys: Collection[str], rows: list[dict[str, Any]], *, is_index: bool
) -> list[dict[str, Any]]:
    """Give each row its key as an id. Keys that only number the rows yield to a row's own id."""
    if not rows:
        return rows
    are_numbers = all(key.isdigit() for key in keys)
    count_rows = are_numbers and (is_index or set(keys) == set(map(str, range(len(rows)))))
    if KEY_FIELD in rows[0] or (count_rows and fields.case_key(rows[0])):
        return rows
    return [{KEY_FIELD: key, **row} for key, row in zip(keys, rows, strict=True)]

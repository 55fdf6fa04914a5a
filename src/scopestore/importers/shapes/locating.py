"""Decides where a JSON file's rows are, and refuses where that is in doubt."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput, UnknownFormat, quoted
from scopestore.importers import names
from scopestore.importers.shapes import fields, paths, totals
from scopestore.importers.shapes.forms import as_rows
from scopestore.importers.shapes.search import RowPlace, places_in, rows_at
from scopestore.option_names import option

_MOST_SHOWN = 8


@attrs.frozen
class LocatedRows:
    """A file's rows, and the plain values that it has beside them.

    `start` is how many of the file's own rows come before them, where they are not at a `path`.
    """

    rows: Sequence[Any]
    beside: Mapping[str, Any] = attrs.field(factory=dict)
    path: str | None = None
    start: int = 0


def locate(root: Any, path: str | None) -> LocatedRows:
    """Return the rows of a JSON value: those at `path`, or else at the one place that has some."""
    if path is not None:
        return _at_path(root, path)
    if isinstance(root, list) and not (len(root) == 1 and _has_places(root[0])):
        return _without_totals(root)
    outer = root[0] if isinstance(root, list) else root
    if not isinstance(outer, dict):
        return LocatedRows([outer])
    places = _other_than_own_fields(outer, places_in(outer))
    if not places:
        _refuse_empty_list(outer)
        return _one_case(outer)
    place = _only_place(outer, places)
    return LocatedRows(place.found.rows, totals.beside(outer, place.steps), place.path)


def is_one_case(value: Any) -> bool:
    """Whether a JSON value is the result of a single case, with no rows inside it."""
    if not isinstance(value, dict) or fields.is_totals(value):
        return False
    is_case = fields.has_score(value) if fields.case_key(value) else fields.has_verdict(value)
    return is_case and not any(place.names_scored_cases for place in _inner_places(value))


def holds_rows(value: Any) -> bool:
    if isinstance(value, dict):
        return any(place.is_sure and place.names_scored_cases for place in places_in(value))
    return True


def _inner_places(value: dict[str, Any]) -> list[RowPlace]:
    return _other_than_own_fields(value, places_in(value))


def _has_places(value: Any) -> bool:
    """Whether the one item of a list wraps rows, and is not a row itself."""
    if not isinstance(value, dict) or all(not isinstance(v, dict | list) for v in value.values()):
        return False
    return any(place.found.form == "list" for place in _inner_places(value))


def _at_path(root: Any, path: str) -> LocatedRows:
    if isinstance(root, list) and len(root) == 1 and _has_places(root[0]):
        root = root[0]
    found = rows_at(root, path)
    if found is None and path == paths.ROOT and isinstance(root, dict):
        return LocatedRows([root])
    if found is None:
        places = places_in(root) if isinstance(root, dict | list) else []
        hint = _choices(places) if places else "Give the keys that lead to them, joined by dots."
        raise InvalidInput(f"there are no rows at {quoted(path)}", hint=hint)
    beside = totals.beside(root, [] if path == paths.ROOT else path.split("."))
    # Beside several places, a total may be that of any of them.
    if found.form == "values" or _has_rivals(root, path):
        beside = totals.identity_in(beside)
    return LocatedRows(found.rows, beside, path)


def _has_rivals(root: Any, path: str) -> bool:
    try:
        return any(place.is_sure and place.path != path for place in places_in(root))
    except InvalidInput:  # The search is past its limit, which is why the user gave the path.
        return True


def _without_totals(rows: list[Any]) -> LocatedRows:
    """Set apart a first or last item that sums up the others."""
    if len(rows) > 1 and _sums_up(rows[0], rows[1]):
        return LocatedRows(rows[1:], totals.beside(rows[0], []), start=1)
    if len(rows) > 1 and _sums_up(rows[-1], rows[-2]):
        return LocatedRows(rows[:-1], totals.beside(rows[-1], []))
    return LocatedRows(rows)


def _sums_up(item: Any, neighbour: Any) -> bool:
    if not isinstance(item, dict) or not isinstance(neighbour, dict):
        return False
    name = fields.case_key(neighbour)
    if name in item or (name is None and fields.is_totals(neighbour)):
        return False
    return fields.case_key(item) is None and fields.is_totals(totals.beside(item, []))


def _looks_like_a_case(value: Mapping[str, Any]) -> bool:
    return bool(fields.case_key(value)) and fields.has_score(value) and not fields.is_totals(value)


def _other_than_own_fields(root: Mapping[str, Any], places: list[RowPlace]) -> list[RowPlace]:
    """Drop the places that are only a single case's scores or text."""
    if not _looks_like_a_case(root):
        return places
    return [
        place
        for place in places
        if place.steps
        and not names.is_text(place.steps[0])
        and not fields.SUMMARY.fullmatch(names.key(place.steps[0]))
        and (place.found.form == "list" or place.is_sure)
    ]


def _refuse_empty_list(value: Mapping[str, Any]) -> None:
    if fields.case_key(value) is None and (key := fields.empty_list_of_cases(value)):
        hint = "Check the step that wrote the results."
        raise CutShort(f"there are no rows in {quoted(key)}", hint=hint)


def _one_case(value: dict[str, Any]) -> LocatedRows:
    """Return an object as the only row, unless it has figures and is no case."""
    if fields.case_key(value) is None:
        is_totals = fields.has_figure(value) or fields.is_totals(totals.beside(value, []))
    else:
        is_totals = fields.is_totals(value)
    if not is_totals:
        return LocatedRows([value])
    other_reading = "this is one case" if as_rows(value) is None else "its keys are cases"
    kind = InvalidInput if fields.has_score(value) else UnknownFormat
    raise kind(
        "this is one object of totals, with no result for each case",
        hint=f"Name the file or folder that has each case's result. If {other_reading}, add "
        f"{option('Options.rows', paths.ROOT)} to say so.",
    )


def _only_place(root: Mapping[str, Any], places: list[RowPlace]) -> RowPlace:
    whole = [place for place in places if not place.holds_failures]
    failures = [place for place in places if place.holds_failures]
    sure = [place for place in whole if place.is_sure]
    if failures and not sure:
        total = fields.case_count(totals.beside(root, failures[0].steps))
        raise totals.only_failures(failures[0].size, total)
    if not sure:
        is_scored = any(fields.has_score(row) for place in whole for row in place.found.sample)
        kind = InvalidInput if is_scored else UnknownFormat
        raise kind(
            "this seems to hold totals, and no score for each case",
            hint=f"Name the file with each case's result. Or are these cases? {_choices(whole)}",
        )
    best = max(sure, key=lambda place: place.size)
    rivals = [place for place in whole if place is not best and _is_rival(place, best)]
    if rivals:
        raise InvalidInput("the rows could be in several places", hint=_choices([best, *rivals]))
    for place in failures:
        _refuse_failures_apart(place, best)
    if not best.names_scored_cases and _looks_like_a_case(root):
        raise InvalidInput(
            "this could be one case, or hold several",
            hint=f"{_choices([best])} For one case, add {option('Options.rows', paths.ROOT)}",
        )
    return best


def _is_rival(place: RowPlace, best: RowPlace) -> bool:
    if place.is_sure:
        is_scored = any(map(fields.has_score, place.found.sample))
        return is_scored or place.size >= best.size or not best.names_scored_cases
    if best.steps[: len(place.steps)] != place.steps:
        return place.size >= best.size
    # It lies around the best place, which may then be the checks or documents of its cases.
    rows = place.found.sample
    return any(
        fields.has_id(r) and fields.has_score(r) and not fields.sums_up_cases(r) for r in rows
    )


def _refuse_failures_apart(failures: RowPlace, place: RowPlace) -> None:
    """Raise if a list of failures names cases that the rows lack, which would flatter the run."""
    name = next(filter(None, map(fields.case_key, failures.found.sample)), None)
    if name is None:
        return
    listed = {str(row.get(name)) for row in place.found.rows if isinstance(row, dict)}
    if any(str(row[name]) not in listed for row in failures.found.sample if name in row):
        both = option("Options.rows", f"{place.path}|{failures.path}")
        raise InvalidInput(
            f"{quoted(failures.path)} has cases that {quoted(place.path)} lacks",
            hint=f"Read both with {both}. To leave them out: {_choices([place])}",
        )


def _choices(places: Sequence[RowPlace]) -> str:
    shown = [
        f"{option('Options.rows', place.path)} ({place.size:,} row{'' if place.size == 1 else 's'})"
        for place in places[:_MOST_SHOWN]
    ]
    if len(places) > _MOST_SHOWN:
        shown.append(f"one of {len(places) - _MOST_SHOWN:,} more")
    return f"Add {' or '.join(shown)}."

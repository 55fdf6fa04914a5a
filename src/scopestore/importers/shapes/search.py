"""Searches one JSON value for the places that could hold its rows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers import names
from scopestore.importers.shapes import fields, paths
from scopestore.importers.shapes.forms import KEY_FIELD, FormedRows, as_rows
from scopestore.option_names import option

MAX_DEPTH = 12
MAX_OBJECTS = 10_000

_FAILURES = re.compile(r"fail|error|wrong|incorrect|mismatch|mistake|misses|unresolved")


@attrs.frozen
class RowPlace:
    """A place with rows. `is_sure` is false where they may well be totals or something else."""

    steps: tuple[str, ...]
    found: FormedRows
    is_sure: bool

    @property
    def path(self) -> str:
        return ".".join(self.steps) or paths.ROOT

    @property
    def size(self) -> int:
        return len(self.found.rows)

    @property
    def holds_failures(self) -> bool:
        """Whether its name says that only what went wrong is here."""
        words = names.words(self.steps[-1]) if self.steps else []
        return any(map(_FAILURES.match, words))

    @property
    def names_scored_cases(self) -> bool:
        return any(fields.case_key(row) and fields.has_score(row) for row in self.found.sample)


def places_in(root: Any) -> list[RowPlace]:
    """Return each place that has rows with a figure, outermost first."""
    places = []
    pending: list[tuple[tuple[str, ...], Any]] = [((), root)]
    for steps, value in pending:
        if len(pending) > MAX_OBJECTS:
            raise InvalidInput(
                f"the search for rows is past the limit of {MAX_OBJECTS:,} objects",
                hint=f"Say where they are with {option('Options.rows', 'PATH')}.",
            )
        place = _place(steps, value)
        if place:
            places.append(place)
        if place and place.is_sure:
            continue
        if fields.is_objects(value) and len(value) > 1:
            places += _within_groups(steps, value)
        elif len(steps) < MAX_DEPTH:
            pending += [((*steps, key), member) for key, member in _containers(value)]
    return places


def rows_at(root: Any, path: str) -> FormedRows | None:
    """Return the rows at a path. Those of several places are joined, each with its `group`."""
    groups = [(m.stars, rows) for m in paths.matches(root, path) if (rows := as_rows(m.value))]
    if not groups:
        return None
    if "*" not in path and len(groups) == 1:
        return groups[0][1]
    joined = [
        {"group": "/".join(stars), **row} if isinstance(row, dict) else row
        for stars, found in groups
        for row in found.rows
    ]
    return FormedRows("list", joined)


def _containers(value: Any) -> Iterator[tuple[str, Any]]:
    members = value.items() if isinstance(value, dict) else enumerate(value[:1])
    for key, member in members:
        is_container = isinstance(member, dict) or fields.is_objects(member)
        if is_container and not fields.SETTINGS.fullmatch(names.key(str(key))):
            yield str(key), member


def _within_groups(steps: tuple[str, ...], groups: list[Any]) -> Iterator[RowPlace]:
    """Yield the rows that each item of a list has under one key, as suites have their tests."""
    for key, member in groups[0].items():
        if fields.is_objects(member) and (found := rows_at(groups, f"*.{key}")):
            place = RowPlace((*steps, "*", str(key)), found, is_sure=True)
            if place.names_scored_cases:
                yield place


def _place(steps: tuple[str, ...], value: Any) -> RowPlace | None:
    found = as_rows(value)
    if found is None or found.form == "values":
        return None
    if found.form == "keyed" and sum(len(row) > 1 for row in found.rows) < 2:  # 1 is its key.
        return None
    if found.form == "trials" and sum(isinstance(member, list) for member in value.values()) < 2:
        return None
    place = RowPlace(steps, found, _is_sure(steps, found, value))
    if found.form == "trials" and _are_lists_of_cases(value):
        return None
    return place if place.holds_failures or any(map(fields.has_figure, found.sample)) else None


def _is_sure(steps: tuple[str, ...], found: FormedRows, value: Any) -> bool:
    sample = found.sample
    if found.form in ("list", "split"):
        is_case = any(fields.case_key(row) or fields.has_score(row) for row in sample)
        return is_case and not any(map(_is_group, sample))
    if any(fields.is_totals(row) or fields.has_tally(row) for row in sample):
        return False
    if not any(map(fields.has_score, sample)):
        return False
    if found.form == "trials":  # A few long lists are more likely systems or splits than cases.
        return len(value) >= max(len(trials or []) for trials in value.values())
    name = names.key(steps[-1]) if steps else ""
    if fields.SUMMARY.fullmatch(name) or fields.SYSTEMS.fullmatch(name):
        return False
    return any(map(fields.case_key, sample))


def _is_group(row: Mapping[str, Any]) -> bool:
    """Whether an item of a list stands for several cases, such as those of a topic."""
    return fields.holds_cases(row) or (fields.sums_up_cases(row) and not fields.has_id(row))


def _are_lists_of_cases(lists: Mapping[str, Any]) -> bool:
    """Whether the items under a key name cases of their own, and so are not its trials."""
    for key, items in lists.items():
        if not fields.is_objects(items):
            continue
        name = fields.case_key(items[0])
        if name is None:
            continue
        own = {str(item.get(name)) for item in items}
        is_id = name == KEY_FIELD or names.key(name) in names.STRONG_IDS
        if len(own) > 1 or (is_id and own != {key}):
            return True
    return False

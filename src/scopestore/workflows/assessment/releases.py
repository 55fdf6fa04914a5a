"""The stored assessments of one target, in the order of their engine's releases."""

import re

from scopestore.errors import InvalidInput, NotFound, quoted, suggestion
from scopestore.measures.figures import listed
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.base import kind_of
from scopestore.store import Store
from scopestore.workflows.loading.receipts import first_stored

_VERSION = re.compile(
    r"v?(\d{1,18}(?:\.\d{1,18})*)(?:[-_.]?(dev|alpha|beta|rc|a|b|post)[-_.]?(\d{0,18}))?(?:\+.*)?"
)
_STAGES = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "rc": 3, None: 4, "post": 5}

Stored = tuple[str, Assessment]


def stored_assessments(store: Store, target: str | None, usual: str | None) -> list[Stored]:
    """Return a target's assessments with their ids, in the order in which they were first stored.

    With no `target`, it is the only one that the store has, or else the `usual` one.
    """
    by_slug: dict[str, list[Stored]] = {}
    for entry in reversed(list(store.entries(kind_of(Assessment.SCHEMA)))):
        if isinstance(record := store.find(entry.id), Assessment):
            by_slug.setdefault((record.slug or "").casefold(), []).append((entry.id, record))
    if not by_slug:
        raise NotFound("no assessments are stored", hint="Make one with `scopestore assess`.")
    if target is None and len(by_slug) == 1:
        target = next(iter(by_slug))
    elif target is None and usual and usual.casefold() in by_slug:
        target = usual
    if target is None:
        raise InvalidInput(
            f"there are assessments of several targets: {listed(sorted(filter(None, by_slug)))}",
            hint=f"Choose one with {option('target', 'SLUG')}.",
        )
    if target.casefold() not in by_slug:
        problem = f"no assessment of {quoted(target)} is stored"
        raise NotFound(problem, hint=suggestion(target, by_slug))
    return sorted(by_slug[target.casefold()], key=lambda found: first_stored(store, found[0]))


def by_version(assessments: list[Stored]) -> list[Stored]:
    """Sort by engine version, keeping the order within one. If any is not a number, keep it all."""
    keys = {id: _version_key(record) for id, record in assessments}
    if not all(keys.values()):
        return assessments
    return sorted(assessments, key=lambda found: keys[found[0]] or ())


def _version_key(assessment: Assessment) -> tuple[list[int], int, int] | None:
    version = assessment.engine.version if assessment.engine else None
    if not (parts := _VERSION.fullmatch((version or "").casefold())):
        return None
    release, stage, number = parts.groups()
    numbers = [int(part) for part in release.split(".")]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers, _STAGES[stage], int(number or 0)

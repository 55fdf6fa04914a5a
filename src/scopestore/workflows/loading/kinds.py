"""Checking that what was loaded is of a kind that the caller can use."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from scopestore.canonical import short_id
from scopestore.errors import NotComparable
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record, UnknownRecord, kind_of
from scopestore.records.gates import Gate
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.stored_runs import written_by_a_newer_release

Content = RunSet | Record
T = TypeVar("T", bound=Content)

# What a file can hold without saying so, and so what `import`, `show` and `export` look for.
IMPORTABLE: Sequence[type[Content]] = (RunSet, Assessment, Profile, RegressionSeed)

_TREES = (
    "An assessment compares with an assessment, or follows a profile: compare PROFILE ASSESSMENT."
)
_HINTS: dict[type, str] = {
    RunSet: "Runs compare with runs, and assessments with assessments. "
    "`scopestore put` stores any record.",
    Gate: "The gate comes first, and then the baseline.",
}


def narrowed(found: Loaded[Content], *kinds: type[T]) -> Loaded[T]:
    """Return what was found as one of these kinds, or raise NotComparable."""
    if isinstance(found.content, kinds):
        return cast(Loaded[T], found)
    if isinstance(found.content, UnknownRecord):
        raise written_by_a_newer_release(found.id)
    actual = "run" if isinstance(found.content, RunSet) else kind_of(found.content.schema)
    raise wrong_kind(found.label or short_id(found.id), kinds[0], actual)


def wrong_kind(name: str, wanted: type[Any], actual: str | None = None) -> NotComparable:
    kind = "run" if issubclass(wanted, RunSet) else kind_of(wanted.SCHEMA)
    problem = f"{name} is not {'an' if kind[0] in 'aeiou' else 'a'} {kind}"
    if actual:
        problem += f": its type is {actual}"
    return NotComparable(problem, hint=_HINTS.get(wanted, _TREES))

"""Working a stored verdict out again, from its inputs and settings."""

import math
import re
from typing import TypeVar

from scopestore.canonical import short_id
from scopestore.comparison.assessments import compare as trees
from scopestore.comparison.gate import selecting
from scopestore.comparison.runs import compare as runs
from scopestore.errors import InvalidInput, Unavailable, quoted
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record, kind_of
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.gates import Gate
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.run_sets import RunSet
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.records.windows import History
from scopestore.store import Store
from scopestore.workflows.audit.findings import Finding
from scopestore.workflows.compare.runs import judge_runs
from scopestore.workflows.loading.stored_runs import run_set_of

T = TypeVar("T", bound=Record)

RULE = "recompute"

_METHODS = dict(method.split("/") for method in (runs.METHOD, trees.METHOD, selecting.METHOD))
# Older methods that seldom give another result. Where today's agrees, a record counts as checked.
_MOSTLY_UNCHANGED = ("runs/1", "assessments/1", "gate/1")


def recompute(store: Store, record_id: str) -> Finding | None:
    """Work a stored comparison or selection out again, and return what is wrong with it."""
    try:
        return _finding(store, record_id, store.get(record_id))
    except Unavailable as error:
        return Finding(RULE, record_id, error.message, checked=False)
    except InvalidInput as error:
        return Finding(RULE, record_id, f"its inputs give no verdict: {error.message}")


def _finding(store: Store, record_id: str, stored: Record) -> Finding | None:
    method = str(stored.to_json().get("method"))
    family, _, version = method.partition("/")
    if family not in _METHODS or not re.fullmatch("[0-9]{1,9}", version):
        return Finding(RULE, record_id, f"scopestore has no method {quoted(method)}")
    if version != _METHODS[family]:
        if method in _MOSTLY_UNCHANGED and not _difference(stored, _again(store, stored)):
            return None
        age = "an older" if int(version) < int(_METHODS[family]) else "a newer"
        return Finding(RULE, record_id, f"it was made by {age} method, {method}", checked=False)
    again = _again(store, stored)
    if problem := _difference(stored, again):
        return Finding(RULE, record_id, problem)
    if getattr(stored, "reasons", None) != getattr(again, "reasons", None):
        problem = "its verdict follows, and its reasons are not in this release's words"
        return Finding(RULE, record_id, problem, checked=False)
    return None


def _again(store: Store, stored: Record) -> Comparison | Selection:
    def evidence(relation: str) -> list[RunSet]:
        return [run_set_of(store, id) for id in stored.linked(relation)]

    def linked(relation: str, cls: type[T]) -> list[Loaded[T]]:
        found = []
        for id in stored.linked(relation):
            if isinstance(record := store.get(id), cls):
                found.append(Loaded(id, record))
            elif id not in stored.linked("profile") or cls is Profile:
                raise InvalidInput(f"its {relation} is not of the type {kind_of(cls.SCHEMA)}")
        return found

    history = History(evidence("history"), set(stored.linked("blocked")))
    if isinstance(stored, RunComparison):
        old_runs, new_runs = evidence("baseline")[0], evidence("challenger")[0]
        return judge_runs(old_runs, new_runs, stored.settings, history)
    if isinstance(stored, Selection) and (gates := linked("gate", Gate)):
        sides = (evidence("baseline")[0], evidence("candidate"))
        return selecting.select(
            gates[0].content, *sides, stored.settings, stored.evaluations, history
        )
    if isinstance(stored, AssessmentComparison) and (new := linked("challenger", Assessment)):
        profile = next(iter(linked("profile", Profile)), None)
        old = next(iter(linked("baseline", Assessment)), None)
        standards = trees.ProfileAndSeeds(profile, linked("seed", RegressionSeed))
        return trees.compare_assessments(old, new[0], standards, stored.settings)
    raise InvalidInput("it does not have the form of its method")


def _difference(stored: Record, again: Comparison | Selection) -> str | None:
    """Say how results or figures differ, if they do. Wording may change within a method."""
    said, follows = _conclusion(stored), _conclusion(again)
    if said != follows:
        return f"it says {said}, and its inputs give {follows}"
    if isinstance(stored, RunComparison) and isinstance(again, RunComparison):
        old, new = _figures(stored), _figures(again)
        alike = old.keys() == new.keys() and all(
            math.isclose(old[k], new[k], rel_tol=1e-6) for k in old
        )
        cases = [(one.cases.regressed, one.track_records) for one in (stored, again)]
        if not alike or cases[0] != cases[1]:
            return "its verdict follows from its inputs, and its figures do not"
    return None


def _conclusion(record: Record) -> str:
    if isinstance(record, Selection):
        results = ", ".join(candidate.result for candidate in record.candidates)
        return f"{results} (winner: {short_id(record.winner or 'none')})"
    assert isinstance(record, Comparison)
    words: list[str] = [record.verdict]
    if record.blocking:
        words.append("blocking")
    if record.incomplete:
        words.append("incomplete")
    return " and ".join(words)


def _figures(comparison: RunComparison) -> dict[tuple[int, str], float]:
    return {
        (position, field): value
        for position, result in enumerate([*comparison.metrics, *comparison.slices])
        for field in ("baseline", "challenger", "difference", "p", "noise")
        if (value := getattr(result, field)) is not None
    }

"""Checks that a candidate was measured as the baseline was: on its data, and by its scorers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from scopestore.canonical import canonical_bytes
from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.measures.figures import counted, listed
from scopestore.measures.metrics.table import METRICS
from scopestore.records.base import set_fields
from scopestore.records.cases import label_values
from scopestore.records.gates import Gate
from scopestore.records.run_sets import differing_keys
from scopestore.records.runs import Run
from scopestore.records.selections import Check, RuleResult

Marks = dict[tuple[str, ...], Any]  # Values of a run's identity, by their paths.

_SCORER_WORDS = {"scorer", "judge", "grader", "evaluator", "rubric"}
_LONGEST_VALUE = 24


def differences(pairing: CandidatePairing, gate: Gate) -> Iterator[RuleResult]:
    """Yield an unknown result for the dataset and for the scorers, if they differ without leave."""
    may_differ = gate.may_differ or ()
    if "dataset" not in may_differ and (check := _dataset_check(pairing)):
        yield _unknown("the dataset is the baseline's", check)
    if "scorer" not in may_differ and (check := _scorer_check(pairing, gate)):
        yield _unknown("the scorers are the baseline's", check)


def _unknown(rule: str, check: Check) -> RuleResult:
    return RuleResult(section="integrity", rule=rule, result="unknown", checks=[check])


def _dataset_check(pairing: CandidatePairing) -> Check | None:
    old, new = _dataset_marks(pairing.old.grid.runs[0]), _dataset_marks(pairing.new.grid.runs[0])
    digest, name = ("dataset", "digest"), ("dataset", "id")
    is_same_content = digest in old and old[digest] == new.get(digest)
    if is_same_content:
        old.pop(name, None)  # The same data under another name.
    # A candidate may say more of its data than the baseline did, but not less.
    if changes := _changes(old, {path: new[path] for path in old if path in new}):
        advice = 'Run both on one dataset and name it, or add may_differ = ["dataset"] to the gate.'
        return Check(result="unknown", detail=changes, advice=advice)
    inputs = len(pairing.alignment.edited)
    if not (is_same_content or pairing.settings.pair_by):
        inputs += pairing.alignment.reworded
    if inputs:
        return Check(
            result="unknown",
            detail=f"the input differs in {counted(inputs, 'case')}",
            advice="Run both on the same cases. If only their wording changed, add --pair-by id.",
        )
    return None


def _dataset_marks(run: Run) -> Marks:
    marks: Marks = {("dataset", field): value for field, value in set_fields(run.dataset).items()}
    if run.dataset and run.dataset.split:
        marks["dataset", "split"] = run.dataset.plain_split
    config = _leaves(run.config or {}, ("config",))
    return marks | {path: value for path, value in config if "dataset" in _words(path[-1])}


def _scorer_check(pairing: CandidatePairing, gate: Gate) -> Check | None:
    old, new = _scorer_marks(pairing.old.grid.runs[0]), _scorer_marks(pairing.new.grid.runs[0])
    for score in _scores_beside_the_point(pairing, gate):
        old.pop(("config", "scorers", score), None)
        new.pop(("config", "scorers", score), None)
    for task in _tasks(pairing.old.grid.runs[0]) ^ _tasks(pairing.new.grid.runs[0]):
        old, new = _without_task(old, task), _without_task(new, task)
    if changes := _changes(old, new):
        advice = 'Score both with the same scorers, or add may_differ = ["scorer"] to the gate.'
        return Check(result="unknown", detail=changes, advice=advice)
    return None


def _scorer_marks(run: Run) -> Marks:
    """Return the settings that name a scorer, and the columns with one value that do."""
    config = _leaves(run.config or {}, ("config",))
    marks: Marks = {path: value for path, value in config if _is_scorer(path)}
    labels: dict[str, set[str]] = defaultdict(set)
    for slices in filter(None, run.cases.column("slices")):
        for name, label in slices.items():
            labels[name] |= label_values(label)
    for name, values in labels.items():
        if len(values) == 1 and _words(name) & _SCORER_WORDS:
            marks["column", name] = values.pop()
    return marks


def _is_scorer(path: tuple[str, ...]) -> bool:
    """Return whether a setting says how cases are scored.

    In Inspect and lm-eval a task's version does, since the task holds its scorer.
    """
    keys = path[1:]
    if len(keys) > 2 and keys[0] == "tasks":
        keys = keys[2:]
        if keys == ("version",):
            return True
    return keys == ("task_version",) or any(_words(key) & _SCORER_WORDS for key in keys)


def _scores_beside_the_point(pairing: CandidatePairing, gate: Gate) -> set[str]:
    """Return the scores that the gate does not read, and those that only one side has."""
    read = gate.metric_names
    reads_passes = any(name in METRICS and METRICS[name].for_tasks for name in read)
    primary = [score.name for score in pairing.run_pairing.primary]
    if reads_passes:
        read.update(primary)
    if not gate.ranking:
        read.update(primary[:1])
    old, new = set(pairing.old.grid.score_names), set(pairing.new.grid.score_names)
    return (old | new) - (old & new & read)


def _tasks(run: Run) -> set[str]:
    tasks = (run.config or {}).get("tasks")
    return set(tasks) if isinstance(tasks, dict) else set()


def _without_task(marks: Marks, task: str) -> Marks:
    return {path: value for path, value in marks.items() if path[1:3] != ("tasks", task)}


def _leaves(
    settings: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        elif value is not None:
            yield (*path, key), value


def _words(key: str) -> set[str]:
    """Return the words of a key such as `judgeModel` or `scorers`, in the singular."""
    return {word.lower().removesuffix("s") for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", key)}


def _changes(old: Marks, new: Marks) -> str:
    """Return the marks that differ in words, or nothing if none does."""
    before, after = ({".".join(path): value for path, value in side.items()} for side in (old, new))
    return listed(
        [
            f"{name}: {_shown(before.get(name))} → {_shown(after.get(name))}"
            for name in differing_keys(before, after)
        ]
    )


def _shown(value: object) -> str:
    if value is None:
        return "not given"
    text = value if isinstance(value, str) else canonical_bytes(value).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"

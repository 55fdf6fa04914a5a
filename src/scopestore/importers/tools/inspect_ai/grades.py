"""The values that Inspect's scorers give -> numbers, by the log's own mapping where it has one."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from scopestore.errors import quoted
from scopestore.importers.tools.inspect_ai.log import LogSample, Reduction
from scopestore.importers.values import figure, storable

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_TRUTHS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_UNNAMED = ""  # An old log's one scorer, which only its results name.

Grade = str | float
GradeMapping = dict[tuple[str, Grade], float]  # By score and grade.


@attrs.frozen
class Graded:
    """One sample's values by scorer, as they were logged."""

    case: str
    values: Mapping[str, Any]

    @classmethod
    def of(cls, logged: LogSample) -> "Graded":
        scores = {_UNNAMED: logged.score} if logged.score else logged.scores or {}
        if logged.invalidation:
            scores = {}
        return cls(str(logged.id), {scorer: score.value for scorer, score in scores.items()})

    def named(self, first_scorer: str) -> "Graded":
        return Graded(self.case, {name or first_scorer: v for name, v in self.values.items()})

    def grades(self) -> Iterator[tuple[str, Grade]]:
        """Yield each score's name and grade. A scorer that returns a dict gives several."""
        for scorer, value in self.values.items():
            members = value if isinstance(value, dict) else {None: value}
            for key, grade in members.items():
                if isinstance(grade, str) or figure(grade) is not None:
                    yield (scorer if key is None else f"{scorer}/{key}"), grade

    def scores(self, mapping: GradeMapping) -> dict[str, float]:
        numbers = {name: mapping.get((name, g), _number(g)) for name, g in self.grades()}
        return {name: number for name, number in numbers.items() if number is not None}


def own_mapping(samples: Sequence[Graded], reductions: Sequence[Reduction]) -> GradeMapping:
    """Return what each grade is worth, for the scores that a task maps in a way of its own.

    A log does not hold the mapping. It shows in the mean of a case whose epochs have one grade.
    """
    given: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for sample in samples:
        for name, grade in sample.grades():
            given[sample.case, name].append(grade)
    epochs = max(map(len, given.values()), default=1)
    seen: dict[tuple[str, Grade], list[float]] = defaultdict(list)
    for case, name, mean in _means(reductions):
        grades = given.get((case, name), [])
        if len(grades) == epochs and len(set(grades)) == 1:
            seen[name, grades[0]].append(mean)
    worth = {key: means[0] for key, means in seen.items() if _alike(min(means), max(means))}
    own = {name for (name, g), number in worth.items() if not _alike(number, _number(g) or 0)}
    return {(name, grade): number for (name, grade), number in worth.items() if name in own}


def grade_notes(samples: Sequence[Graded], mapping: GradeMapping) -> Iterator[str]:
    """Yield a sentence for each score that has a mapping of its own, or text that is no grade."""
    for name in sorted({name for name, _ in mapping}):
        yield f"The grades of {quoted(name)} are worth what the log's own mapping makes them."
    unread = {
        name: grade
        for sample in samples
        for name, grade in sample.grades()
        if (name, grade) not in mapping and _number(grade) is None
    }
    for name, grade in unread.items():
        yield (
            f"Text such as {quoted(storable(grade))} in {quoted(name)} is no grade, so it is "
            "unknown here. Inspect counts it as 0."
        )


def _means(reductions: Sequence[Reduction]) -> Iterator[tuple[str, str, float]]:
    """Yield the case, the score and Inspect's mean over the case's epochs."""
    for reduction in reductions:
        if reduction.reducer in (None, "mean"):
            for sample in reduction.samples or ():
                reduced = Graded(str(sample.sample_id), {reduction.scorer: sample.value})
                for name, value in reduced.grades():
                    if not isinstance(value, str):
                        yield reduced.case, name, float(value)


def _alike(first: float, second: float) -> bool:
    return math.isclose(first, second, abs_tol=1e-9)


def _number(grade: Grade) -> float | None:
    """Read a grade as Inspect does, except that what it cannot read is unknown and not zero."""
    if not isinstance(grade, str):
        return figure(grade)
    with suppress(ValueError):
        return figure(float(grade))
    return _GRADES.get(grade, _TRUTHS.get(grade.lower()))

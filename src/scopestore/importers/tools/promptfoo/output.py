"""The fields of promptfoo's output that are read, under promptfoo's own names."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from scopestore.importers.values import shaped
from scopestore.records.base import Part

_ERROR = 2


@attrs.frozen(kw_only=True)
class Provider(Part):
    id: str = ""
    label: str | None = None

    @property
    def name(self) -> str:
        return self.label or self.id


@attrs.frozen(kw_only=True)
class Prompt(Part):
    """A prompt. In a row, `raw` is the text as sent; in the list of prompts, the template."""

    raw: str | None = None
    label: str | None = None
    metrics: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class TestCase(Part):
    description: Any = None
    vars: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    options: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class ResultRow(Part):
    success: bool
    provider: Provider = Provider()
    prompt: Prompt = Prompt()
    promptIdx: int | None = None
    testIdx: int | None = None
    testCase: TestCase | None = None
    vars: dict[str, Any] | None = None
    score: float | None = None
    namedScores: dict[str, Any] | None = None
    gradingResult: dict[str, Any] | None = None
    failureReason: int | None = None
    error: Any = None
    response: dict[str, Any] | None = None
    latencyMs: float | None = None
    cost: float | None = None
    tokenUsage: dict[str, Any] | None = None

    @property
    def errored(self) -> bool:
        """Whether it ended in an error, as opposed to failing an assertion.

        `error` is set for both, and older releases have no `failureReason`.
        """
        if self.failureReason:
            return self.failureReason == _ERROR
        return not self.success and bool(self.error) and not self.gradingResult

    @property
    def gradings(self) -> Iterator[dict[str, Any]]:
        """The result of the whole test, and of each assertion in it."""
        return nested([self.gradingResult], "componentResults")

    @property
    def is_ungraded(self) -> bool:
        """Whether a grader failed to answer, which promptfoo scores as a wrong answer."""
        marks = (grading.get("metadata") for grading in self.gradings)
        return not self.errored and any(isinstance(m, dict) and m.get("graderError") for m in marks)

    @property
    def own_repeats(self) -> int | None:
        """How often the test asks to be run, which overrules `--repeat`."""
        return repeat_count(self.testCase.options if self.testCase else None)

    @property
    def description(self) -> str:
        return str((self.testCase and self.testCase.description) or "").strip()

    @property
    def inputs(self) -> dict[str, Any]:
        """The test's variables, without those that promptfoo adds as it runs."""
        given = sorted(((self.testCase and self.testCase.vars) or self.vars or {}).items())
        return {k: value for k, value in given if not k.startswith("_") and k != "sessionId"}

    @property
    def assertions(self) -> list[dict[str, Any]]:
        checks = ((self.testCase and self.testCase.unread) or {}).get("assert")
        return [c for c in checks if isinstance(c, dict)] if isinstance(checks, list) else []


@attrs.frozen(kw_only=True)
class EvalResults(Part):
    results: list[ResultRow]
    prompts: list[Prompt] | None = None
    timestamp: str | None = None


@attrs.frozen(kw_only=True)
class EvalOutput(Part):
    results: EvalResults
    evalId: str | None = None
    config: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    runtimeOptions: dict[str, Any] | None = None


def repeat_count(options: dict[str, Any] | None) -> int | None:
    count = (options or {}).get("repeat")
    return count if type(count) is int and count > 0 else None


def nested(items: Any, key: str) -> Iterator[dict[str, Any]]:
    """Yield the objects in a list, and those listed under `key` in them, at any depth."""
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            yield item
            yield from nested(item.get(key), key)


def parse(values: Sequence[Any]) -> EvalOutput:
    first = values[0]
    if len(values) > 1 or not isinstance(first, dict) or "success" in first:
        rows = [shaped(value, ResultRow, position) for position, value in enumerate(values)]
        return EvalOutput(results=EvalResults(results=rows))
    if isinstance(first.get("results"), list):
        return EvalOutput(results=shaped(first, EvalResults))
    return shaped(first, EvalOutput)

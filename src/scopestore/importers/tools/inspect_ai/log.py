"""The fields of an Inspect AI log that are read, from either of its two forms."""

from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import attrs

from scopestore.errors import UnknownFormat, located
from scopestore.importers.values import shaped
from scopestore.io import files
from scopestore.io.json_stream import JsonStream
from scopestore.records.base import Part

# The first is written last. A run that died has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_REDUCTIONS = "reductions.json"


@attrs.frozen(kw_only=True)
class Revision(Part):
    commit: str | None = None
    dirty: bool | None = None


@attrs.frozen(kw_only=True)
class LogDataset(Part):
    name: str | None = None


@attrs.frozen(kw_only=True)
class RoleModel(Part):
    model: str
    config: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class ScorerSpec(Part):
    name: str
    options: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class LogSpec(Part):
    task: str
    model: str
    eval_id: str | None = None
    task_id: str | None = None
    created: str | None = None
    task_version: int | str | None = None
    task_args: dict[str, Any] | None = None
    dataset: LogDataset | None = None
    model_generate_config: dict[str, Any] | None = None
    model_args: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    revision: Revision | None = None
    packages: dict[str, str] | None = None
    model_roles: dict[str, RoleModel | list[RoleModel]] | None = None
    scorers: list[ScorerSpec] | None = None
    headline_metric: dict[str, str | None] | None = None


@attrs.frozen(kw_only=True)
class PlanStep(Part):
    solver: str
    params: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Plan(Part):
    steps: list[PlanStep] | None = None
    config: dict[str, Any] | None = None


@attrs.frozen(kw_only=True)
class Valued(Part):
    """A sample's score."""

    value: Any = None
    explanation: Any = None


@attrs.frozen(kw_only=True)
class LogMetric(Part):
    name: str | None = None
    value: Any = None
    params: dict[str, Any] | None = None

    @property
    def grouped(self) -> str | None:
        """The metric that `grouped()` applied to give this one; None if it did not."""
        params = self.params or {}
        inner = params.get("metric")
        if "group_key" not in params or not isinstance(inner, dict):
            return None
        return str(inner.get("name")).rpartition("/")[2]

    @property
    def is_of_all_groups(self) -> bool:
        params = self.params or {}
        if not self.grouped or params.get("all") is False:
            return False
        return bool(self.name == params.get("all_label", "all"))


@attrs.frozen(kw_only=True)
class LogScorer(Part):
    """`name` is the scorer's, or else the key in the dict that it returns."""

    name: str
    scorer: str | None = None
    reducer: str | None = None
    scored_samples: int | None = None
    metrics: dict[str, LogMetric] | None = None


@attrs.frozen(kw_only=True)
class LogResults(Part):
    total_samples: int | None = None
    scores: list[LogScorer] | None = None
    headline: dict[str, str | None] | None = None
    # An old log has one scorer, with its metrics beside it.
    scorer: LogScorer | None = None
    metrics: dict[str, LogMetric] | None = None


@attrs.frozen(kw_only=True)
class ReducedScore(Part):
    sample_id: int | str | None = None
    value: Any = None


@attrs.frozen(kw_only=True)
class Reduction(Part):
    """One scorer's value for each case, over all of its epochs."""

    scorer: str
    reducer: str | None = None
    samples: list[ReducedScore] | None = None


@attrs.frozen(kw_only=True)
class LogHeader(Part):
    eval: LogSpec
    status: str | None = None
    plan: Plan | None = None
    results: LogResults | None = None
    reductions: list[Reduction] | None = None

    @property
    def scorers(self) -> list[LogScorer]:
        results = self.results or LogResults()
        if results.scorer:
            return [attrs.evolve(results.scorer, metrics=results.metrics or results.scorer.metrics)]
        return results.scores or []

    @property
    def headline(self) -> dict[str, str | None]:
        """The headline as Inspect resolved it, or else as the task declared it."""
        return (self.results and self.results.headline) or self.eval.headline_metric or {}


@attrs.frozen(kw_only=True)
class Message(Part):
    role: str | None = None
    content: str | list[dict[str, Any]] | None = None


@attrs.frozen(kw_only=True)
class ModelChoice(Part):
    message: Message


@attrs.frozen(kw_only=True)
class ModelOutput(Part):
    completion: str | None = None
    choices: list[ModelChoice] | None = None


@attrs.frozen(kw_only=True)
class LogSample(Part):
    id: int | str
    epoch: int = 1
    input: str | list[Message] | None = None
    choices: list[str] | None = None
    target: str | list[str] | None = None
    output: ModelOutput | None = None
    scores: dict[str, Valued] | None = None
    score: Valued | None = None  # In an old log.
    metadata: dict[str, Any] | None = None
    error: str | dict[str, Any] | None = None
    invalidation: dict[str, Any] | None = None
    model_usage: dict[str, dict[str, Any]] | None = None
    total_time: float | None = None
    working_time: float | None = None
    events: list[dict[str, Any]] | None = None
    attachments: dict[str, str] | None = None


Advance = Callable[[float], None]


def read_archive(stream: BinaryIO, advance: Advance) -> Iterator[LogHeader | LogSample]:
    from scopestore.io.archives import Archive

    archive = Archive(stream)
    header = next((name for name in _HEADERS if name in archive.names), None)
    if header is None:
        raise UnknownFormat(
            "this archive is not an Inspect AI log",
            hint="Unpack it, or export a workbook as CSV.",
        )
    samples = [n for n in archive.names if n.startswith("samples/") and n.endswith(".json")]
    for position, name in enumerate([header, *samples]):
        advance(position / (len(samples) + 1))
        value = archive.json(name)
        if name == header and isinstance(value, dict) and _REDUCTIONS in archive.names:
            value["reductions"] = archive.json(_REDUCTIONS)
        with located(name):
            yield shaped(value, LogSample) if position else shaped(value, LogHeader)


def read_json(stream: BinaryIO, advance: Advance) -> Iterator[LogHeader | LogSample]:
    size, log, header = files.size_of(stream), JsonStream(stream), {}
    for key in log.keys():  # noqa: SIM118 (not a dict)
        if key == "samples":
            for position, sample in enumerate(log.items()):
                advance(stream.tell() / size)
                yield shaped(sample, LogSample, key, position)
        else:
            header[key] = log.value()
    yield shaped(header, LogHeader)

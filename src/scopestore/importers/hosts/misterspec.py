"""misterspec's record of a retrieval run, or of an agent's tasks -> one run."""

from collections.abc import Iterator
from typing import Any, Literal

import attrs

from scopestore.errors import InvalidValue, located
from scopestore.importers.hosts.misterspec_baselines import is_baseline, run_files
from scopestore.importers.identity import typed
from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft, Sample
from scopestore.importers.values import amount, shaped, storable, time_text
from scopestore.io import files
from scopestore.io.documents import read_values
from scopestore.measures.ranking import retrieval_scores
from scopestore.records.base import Part
from scopestore.records.runs import Code, Host, Metric, Run, Source

_TOKENS = ("input", "output", "cached")
_COUNTS = ("calls", "extra_reads", "rework", "context_fallbacks")


@attrs.frozen(kw_only=True)
class RunRecord(Part):
    run_id: str
    kind: Literal["retrieval", "task_execution"]
    created_at: str | None = None
    config: dict[str, str] | None = None
    results: list[Any] | None = None


@attrs.frozen(kw_only=True)
class RetrievalResult(Part):
    case_id: str
    passed: bool
    missing: list[str] | None = None
    unexpected: list[str] | None = None
    positions: dict[str, int] | None = None
    score: float | None = None

    def check(self) -> None:
        if min((self.positions or {}).values(), default=1) < 1:
            raise InvalidValue("positions count from 1").inside("positions")


@attrs.frozen(kw_only=True)
class TaskResult(Part):
    task_id: str
    outcome: Literal["pass", "fail", "inconclusive"]
    metrics: dict[str, float | bool | None] | None = None


def _run_in(value: Any) -> Any:
    """Return the run, which may be wrapped in a command's output; None if there is none."""
    result = value.get("result") if isinstance(value, dict) else None
    value = result.get("run") if isinstance(result, dict) else value
    is_run = isinstance(value, dict) and {"run_id", "kind", "results"} <= value.keys()
    return value if is_run else None


def _detect(file: ResultFile) -> bool:
    return _run_in(file.first_row) is not None or is_baseline(file.first_row)


def _read(file: ResultFile) -> Iterator[RunDraft]:
    if not is_baseline(file.first_row):
        rows = file.rows
        with located(file.name):
            yield from map(_draft, rows)
        return
    with located(file.name):
        paths = run_files(file.first_row, file.path)
    for path in paths:
        named = files.read_text(str(path))
        source = Source(format="misterspec", digest=named.digest)
        for _, value in read_values(named):
            with located(named.name):
                yield _draft(value, source)


def _draft(value: Any, source: Source | None = None) -> RunDraft:
    record = shaped(_run_in(value) or value, RunRecord)
    is_task, config = record.kind == "task_execution", dict(record.config or {})
    repeat = typed(config.pop("repetition_index", ""))
    results = list(enumerate(record.results or ()))
    if is_task:
        samples = [_task(shaped(result, TaskResult, "results", n)) for n, result in results]
    else:
        samples = [_case(shaped(result, RetrievalResult, "results", n)) for n, result in results]
    header = Run(
        cases=[],
        kind="task" if is_task else "retrieval",
        provenance="host-asserted",
        deterministic=None if is_task else True,
        host=Host(system="misterspec", run=storable(record.run_id)),
        config=storable(config) or None,
        code=Code(commit=config["repo_revision"]) if "repo_revision" in config else None,
        metrics={"success" if is_task else "pass": Metric(better="higher", primary=True)},
        recorded_at=time_text(record.created_at),
        repeat=repeat if type(repeat) is int else None,
        source=source,
    )
    return RunDraft(samples, header)


def _task(result: TaskResult) -> Sample:
    used = result.metrics or {}
    tokens = {kind: amount(used.get(f"{kind}_tokens")) for kind in _TOKENS}
    marked = (name for name, mark in used.items() if name.endswith("_estimated") and mark)
    return Sample(
        id=result.task_id,
        scores={"success": {"pass": 1, "fail": 0}.get(result.outcome)},
        tokens=tokens if any(count is not None for count in tokens.values()) else None,
        cost=amount(used.get("cost")),
        latency_ms=amount(used.get("latency_seconds"), 1000),
        counts={name: amount(used.get(name, 0)) for name in _COUNTS},
        estimated=sorted(name.removesuffix("_estimated") for name in marked) or None,
    )


def _case(result: RetrievalResult) -> Sample:
    positions, missing = result.positions or {}, result.missing or []
    scores = retrieval_scores(list(positions.values()), len({*positions, *missing}))
    return Sample(
        id=result.case_id,
        scores={"pass": result.passed, "score": result.score, **scores},
        retrieval={
            "positions": positions,
            "missing": missing,
            "forbidden": result.unexpected or [],
        },
    )


IMPORTER = Importer(
    name="misterspec",
    description="a misterspec run",
    detect=_detect,
    read=_read,
    suffixes=[".json"],
    reads_other_files=True,
)

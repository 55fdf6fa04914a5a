"""The three documents of a rustev host run, read and checked against one another."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import attrs

from scopestore.errors import InvalidInput, NotFound, located, quoted
from scopestore.importers.hosts.rustev.digest import digest
from scopestore.importers.result_file import ResultFile
from scopestore.importers.values import shaped
from scopestore.io import files
from scopestore.records.base import Part

T = TypeVar("T")

SCHEMA = "rustev.host-run/1"
_RUN_FILE = "host-run.json"


@attrs.frozen(kw_only=True)
class HostName(Part):
    system: str
    flow: str
    flow_version: str
    run: str


@attrs.frozen(kw_only=True)
class HostDataset(Part):
    id: str
    digest: str
    cases: int


@attrs.frozen(kw_only=True)
class HostCase(Part):
    """One case of a host run. An object in place of a value says why there is none."""

    case: str
    subgroups: list[str]
    outcome: Literal["answered", "abstained"] | dict[str, str]
    latency_us: int | dict[str, str]
    cost: str | dict[str, str] | None


@attrs.frozen(kw_only=True)
class HostRun(Part):
    host: HostName
    dataset: HostDataset
    split: Literal["training", "model_selection", "calibration", "final_test"]
    views: str
    scores: list[str]
    cost_unit: str | None
    recorded_at_ms: int
    cases: list[HostCase]


@attrs.frozen(kw_only=True)
class CaseView(Part):
    case: str
    case_view: dict[str, Any]
    proposal_view: dict[str, Any]
    subject: str


@attrs.frozen(kw_only=True)
class CaseViews(Part):
    dataset: str
    plan: str
    split: str
    config: str
    cases: list[CaseView]


@attrs.frozen(kw_only=True)
class Scale(Part):
    min: str | None = None
    max: str | None = None
    levels: list[str] | None = None


@attrs.frozen(kw_only=True)
class HostScorer(Part):
    id: str
    version: str
    output: dict[str, Scale]


@attrs.frozen(kw_only=True)
class ScorerVerdict(Part):
    score: float | None = None
    unscored: str | None = None


@attrs.frozen(kw_only=True)
class ScoreEntry(Part):
    case: str
    subject: str
    outcome: ScorerVerdict


@attrs.frozen(kw_only=True)
class Scores(Part):
    scorer: HostScorer
    views: str
    entries: list[ScoreEntry]


@attrs.frozen
class HostDocument(Generic[T]):
    file: str
    digest: str
    body: T


def read(
    file: ResultFile,
) -> tuple[HostDocument[HostRun], HostDocument[CaseViews], list[HostDocument[Scores]]]:
    folder, prefix = Path(file.name).parent, Path(file.name).name.removesuffix(_RUN_FILE)
    run = _document(file, HostRun, SCHEMA)
    if file.path == files.STDIN:
        raise NotFound(
            "a piped host run has no views or scores beside it",
            where=file.name,
            hint="Name its file or its folder.",
        )
    views = _document(
        ResultFile(str(folder / f"{prefix}views.json")), CaseViews, "rustev.score-views/1"
    )
    beside = (path for path in folder.iterdir() if path.name.startswith(f"{prefix}scores-"))
    paths = sorted(beside if prefix else folder.glob("scores/[!.]*.json"))
    scores = [_document(ResultFile(str(path)), Scores, "rustev.scores/1") for path in paths]
    # What is wrong in the content comes first, since it says more than a digest can.
    problems = chain(_in_content(run, views, scores), _in_digests(run, views, scores))
    if problem := next(problems, None):
        raise InvalidInput(problem, hint="Give each run its own files, as its host wrote them.")
    return run, views, scores


def _document(file: ResultFile, shape: type[T], schema: str) -> HostDocument[T]:
    _, value = file.values[0]
    with located(file.name):
        if not isinstance(value, dict) or value.get("schema") != schema:
            raise InvalidInput(f"this is not a {schema} document", hint="Check the run's folder.")
        return HostDocument(file.name, digest(schema, value), shaped(value, shape))


def _in_content(
    run: HostDocument[HostRun],
    views: HostDocument[CaseViews],
    scores: Sequence[HostDocument[Scores]],
) -> Iterator[str]:
    host, stated, split = run.body, run.body.dataset.cases, quoted(views.body.split)
    if stated != len(host.cases):
        yield f"{run.file} lists {len(host.cases):,} cases, and its dataset has {stated:,}"
    if views.body.split != host.split:
        yield f"the split is {quoted(host.split)} in {run.file} and {split} in {views.file}"
    answered = [case.case for case in host.cases if case.outcome == "answered"]
    yield from _unmatched([view.case for view in views.body.cases], views.file, answered, run.file)
    for view in views.body.cases:
        if view.subject != digest("rustev.proposal-view/1", view.proposal_view):
            yield f"in {views.file}, the subject of case {quoted(view.case)} is not its proposal"
    subjects = {view.case: view.subject for view in views.body.cases}
    for own in scores:
        yield from _unmatched([e.case for e in own.body.entries], own.file, answered, run.file)
        for case in (e.case for e in own.body.entries if e.subject != subjects[e.case]):
            yield f"{own.file} scored another output of case {quoted(case)} than {views.file} has"


def _in_digests(
    run: HostDocument[HostRun],
    views: HostDocument[CaseViews],
    scores: Sequence[HostDocument[Scores]],
) -> Iterator[str]:
    host = run.body
    if views.digest != host.views:
        yield f"{views.file} has the digest {views.digest}, and {run.file} names {host.views}"
    scorers: dict[str, str] = {}
    for own in scores:
        if own.body.views != host.views:
            yield f"{own.file} scored the views {own.body.views}, and {run.file} names {host.views}"
        if own.digest not in host.scores:
            yield f"{own.file} has the digest {own.digest}, which {run.file} does not list"
        if (other := scorers.setdefault(own.body.scorer.id, own.file)) != own.file:
            yield f"{other} and {own.file} are both from the scorer {quoted(own.body.scorer.id)}"
    for missing in sorted(set(host.scores) - {own.digest for own in scores}):
        yield f"{run.file} lists the scores {missing}, and no file beside it has that digest"


def _unmatched(cases: list[str], file: str, answered: list[str], run_file: str) -> Iterator[str]:
    for case in sorted(set(cases) - set(answered)):
        yield f"{file} has case {quoted(case)}, which {run_file} does not list as answered"
    for case in sorted(set(answered) - set(cases)):
        yield f"{file} lacks case {quoted(case)}, which {run_file} lists as answered"
    if len(cases) != len(answered):
        yield f"{file} has {len(cases):,} cases, and {run_file} lists {len(answered):,} as answered"

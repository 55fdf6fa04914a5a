"""A rustev host run, with its views and scores -> the draft of one run."""

import math
import re
from collections.abc import Mapping

from scopestore.errors import InvalidInput, located, quoted
from scopestore.importers.hosts.rustev import documents
from scopestore.importers.hosts.rustev.documents import (
    CaseView,
    HostCase,
    HostDocument,
    Scale,
    Scores,
)
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft, Sample
from scopestore.importers.values import amount, storable, time_text
from scopestore.records.runs import Dataset, Host, Metric, Run, Source

_DECIMAL = re.compile(r"-?\d{1,30}(\.\d+)?")


def read(file: ResultFile) -> RunDraft:
    run, views, scores = documents.read(file)
    host, named = run.body, run.body.host
    by_scorer = {own.body.scorer.id: _scores(own) for own in scores}
    view_of = {view.case: view for view in views.body.cases}
    header = Run(
        cases=[],
        provenance="host-asserted",
        host=Host(system=named.system, flow=named.flow, version=named.flow_version, run=named.run),
        dataset=Dataset(
            id=host.dataset.id, digest=host.dataset.digest, split=host.split.replace("_", "-")
        ),
        config={
            "plan": views.body.plan,
            "views_dataset": views.body.dataset,
            "evaluator": views.body.config,
            "scorers": {own.body.scorer.id: own.body.scorer.version for own in scores},
        },
        metrics=dict.fromkeys(by_scorer, Metric(better="higher")),
        cost_unit=host.cost_unit,
        repeat=storable(named.run),
        recorded_at=time_text(host.recorded_at_ms / 1000),
        source=Source(format="rustev", digest=run.digest),
    )
    with located(file.name):
        samples = [_sample(case, view_of.get(case.case), by_scorer) for case in host.cases]
    return RunDraft(samples, header)


def _scores(scores: HostDocument[Scores]) -> dict[str, float | None]:
    """Return one scorer's score for each case, checked against its range."""
    with located(scores.file):
        low, high = _bounds(next(iter(scores.body.scorer.output.values()), Scale()))
        for entry in scores.body.entries:
            if entry.outcome.score is not None and not low <= entry.outcome.score <= high:
                raise InvalidInput(
                    f"case {quoted(entry.case)} scores {entry.outcome.score}, and the scorer's "
                    f"range is {low:g} to {high:g}",
                    hint="Correct the scorer, and run it again.",
                )
    return {entry.case: entry.outcome.score for entry in scores.body.entries}


def _bounds(scale: Scale) -> tuple[float, float]:
    """Return the lowest and highest score. An ordinal score is its level's index, from 0."""
    if scale.levels:
        return 0, len(scale.levels) - 1
    low = _decimal(scale.min) if scale.min else -math.inf
    high = _decimal(scale.max) if scale.max else math.inf
    return low, high


def _sample(
    case: HostCase, view: CaseView | None, scores: Mapping[str, Mapping[str, float | None]]
) -> Sample:
    label = view.case_view.get("label") if view else None
    return Sample(
        id=case.case,
        scores={scorer: own.get(case.case) for scorer, own in scores.items()},
        failed=isinstance(case.outcome, dict),
        abstained=case.outcome == "abstained",
        slices={"subgroup": case.subgroups} if case.subgroups else {},
        text={
            "expected": label.get("value") if isinstance(label, dict) else None,
            "gold": view and view.case_view.get("gold"),
            "output": view and view.proposal_view,
            "error": case.outcome.get("failed") if isinstance(case.outcome, dict) else None,
        },
        latency_ms=amount(case.latency_us, 1e-3),
        cost=amount(_decimal(case.cost)) if isinstance(case.cost, str) else None,
    )


def _decimal(text: str) -> float:
    if not _DECIMAL.fullmatch(text):
        raise InvalidInput(f"{quoted(text)} is not a decimal", hint='Write it like "0.0025".')
    return float(text)

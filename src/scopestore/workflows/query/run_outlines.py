"""What a list shows of runs. That of large runs is worked out once, and kept in the cache."""

from collections.abc import Sequence
from functools import cache as memoized
from importlib import metadata
from typing import Any

import attrs
import orjson

from scopestore.config import load_config
from scopestore.measures.summary import MeasureSummary, Summary, summarise
from scopestore.records.codec import decode
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet, Run
from scopestore.store import Store, cache, database_of
from scopestore.store.catalogue import Entry
from scopestore.workflows.loading.added_metrics import with_added_metrics
from scopestore.workflows.loading.stored_runs import find_run_set
from scopestore.workflows.query.levels import MetricLevel, run_levels

FEWEST_CACHED_CASES = 1_000  # Fewer load in a few milliseconds.


@attrs.frozen
class RunOutline:
    """`headers` are the runs without their cases. It has either a `summary` or `figures`."""

    headers: RunSet
    cases: int
    summary: Summary | None
    figures: dict[str, MetricLevel]
    ratios: str  # The policy's ratios that it was worked out with.


def outline(store: Store, entry: Entry, figures: Sequence[str] | None = None) -> RunOutline | None:
    """Return the outline of a run or a repeat set, or None if it has no runs at hand.

    With `figures` it has every figure in place of a summary, and those named too, which are only
    worked out on request.
    """
    ratios, kept = load_config().compare.ratios, kept_outline(store, entry, figures)
    if kept and kept.ratios == repr(ratios):
        return kept
    if (runs := find_run_set(store, entry.id)) is None:
        return None
    found = RunOutline(
        RunSet(runs.id, [attrs.evolve(run, cases=[]) for run in runs.runs]),
        len({case for run in runs.runs for case in run.cases.column("id")}),
        summarise(with_added_metrics(runs, ratios)) if figures is None else None,
        {} if figures is None else run_levels(runs, figures),
        repr(ratios),
    )
    if sum(len(run.cases) for run in runs.runs) >= FEWEST_CACHED_CASES:
        data = orjson.dumps(_as_json(found))
        cache.write(database_of(store), _key(entry, figures), _sources(store, entry), data)
    return found


def kept_outline(
    store: Store, entry: Entry, figures: Sequence[str] | None = None
) -> RunOutline | None:
    """Return an outline only if the cache has it, whichever ratios it was worked out with."""
    kept = cache.read(database_of(store), _key(entry, figures), _sources(store, entry))
    return _from_json(entry.id, orjson.loads(kept)) if kept else None


def _key(entry: Entry, figures: Sequence[str] | None) -> bytes:
    return repr((release(), entry.id, None if figures is None else list(figures))).encode()


def _sources(store: Store, entry: Entry) -> list[str]:
    if entry.schema != RepeatSet.SCHEMA:
        return [entry.id]
    return [entry.id, *store.ancestors(entry.id, depth=1, relation="run")]


@memoized
def release() -> str:
    """Return the version, for a cache's key. Another release may define a figure in another way."""
    try:
        return metadata.version("scopestore")
    except metadata.PackageNotFoundError:  # It runs from a checkout.
        return ""


def _as_json(found: RunOutline) -> dict[str, Any]:
    return {
        "headers": [run.to_json() for run in found.headers.runs],
        "cases": found.cases,
        "summary": found.summary and attrs.asdict(found.summary),
        "figures": {name: attrs.asdict(level) for name, level in found.figures.items()},
        "ratios": found.ratios,
    }


def _from_json(record_id: str, fields: dict[str, Any]) -> RunOutline:
    headers = (decode(orjson.dumps(header)) for header in fields["headers"])
    if summary := fields["summary"]:
        for group in ("scores", "resources"):
            summary[group] = [MeasureSummary(**measure) for measure in summary[group]]
    return RunOutline(
        RunSet(record_id, [run for run in headers if isinstance(run, Run)]),
        fields["cases"],
        Summary(**summary) if summary else None,
        {name: MetricLevel(**level) for name, level in fields["figures"].items()},
        fields["ratios"],
    )

"""How a file and its columns were read, in words."""

from collections import defaultdict
from collections.abc import Mapping

from scopestore.canonical import short_id
from scopestore.importers.registry import importer_of
from scopestore.measures.figures import counted, listed
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import ColumnReading, Direction, Source
from scopestore.reports.page import Page
from scopestore.reports.text import clipped

_NAMED = 6
_ROLES = {
    "id": "case id",
    "repeat": "repeat",
    "label": "label",
    "prediction": "prediction",
    "probability": "probability",
    "higher": "score, higher is better",
    "assumed": "score, higher assumed better; see --better",
    "lower": "score, lower is better",
    "unknown": "score, direction unknown",
    "preference": "which side won",
    "weight": "weight",
    "cluster": "cluster",
    "slice": "slice",
    "latency": "latency",
    "cost": "cost",
    "estimated": "marks estimates",
    "identity": "configuration",
    "error": "error text",
    "detail": "kept as text",
    "ignore": "ignored",
}


def describe_columns(columns: Mapping[str, ColumnReading], better: Mapping[str, Direction]) -> str:
    """List columns by role: `task (case id); reward (score, higher is better); repo (slice)`."""
    order = list(_ROLES)
    groups = defaultdict(list)
    for name, reading in sorted(columns.items()):
        role = _role(reading, better.get(name))
        meaning = _ROLES.get(role, role.replace("_", " "))
        if reading.cluster:
            meaning += " and cluster"
        if reading.unit:
            meaning += f", in {reading.unit}"
        if reading.missing:
            meaning += f", {listed([clipped(value, 20) for value in reading.missing])} is unknown"
        rank = order.index(role) if role in order else order.index("cost") + 0.5
        groups[rank, meaning].append(clipped(name, 40))
    return "; ".join(
        f"{listed(names, _NAMED)} ({meaning})" for (_, meaning), names in sorted(groups.items())
    )


def _role(reading: ColumnReading, direction: Direction | None) -> str:
    """Return a column's key in `_ROLES`. A score's key is its direction, where it has one."""
    if reading.role != "score" or direction is None:
        return reading.role
    if direction == "higher" and reading.assumed:
        return "assumed"
    return direction


def directions(run_set: RunSet) -> dict[str, Direction]:
    return {name: rule.better for name, rule in run_set.rules().items()}


def import_note(systems: Mapping[str, RunSet], page: Page) -> str:
    """Say how many cases and repeats an import read, and what it took each column for."""
    for label, run_set in systems.items():
        cases = len({case for run in run_set.runs for case in run.cases.column("id")})
        size = f"{counted(cases, 'case')}, {counted(len(run_set.runs), 'repeat')}"
        partial = " The run is partial." if any(run.partial for run in run_set.runs) else ""
        if len(systems) > 1:
            page.paragraph(f"Read #{label} as {short_id(run_set.id)}: {size}.{partial}")
        elif read_from := origin(run_set.runs[0].source):
            page.paragraph(f"Read {size} from {read_from}.{partial}")
        else:
            page.paragraph(f"Read {size}.{partial}")
    if run_set.columns:
        page.paragraph(describe_columns(run_set.columns, directions(run_set)), label="Columns: ")
    else:
        scores = dict.fromkeys(run_set.score_names, ColumnReading(role="score"))
        page.paragraph(describe_columns(scores, directions(run_set)), label="Scores: ")
    return str(page)


def origin(source: Source | None) -> str:
    """Name the kind of file and the part that was read. A whole table gives an empty string."""
    if source is None:
        return ""
    importer = importer_of(source)
    parts = [importer.description if importer else None, source.part]
    if source.shards:
        parts.append(counted(len(source.shards), "shard"))
        if empty := source.shards.count(0):
            parts.append(f"{empty} with no results")
    return ", ".join(filter(None, parts))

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
    "higher": "score, higher is better",
    "assumed": "score, higher assumed better; see --better",
    "lower": "score, lower is better",
    "unknown": "score, direction unknown",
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
    """`task (case id); reward (score, higher is better); repo, language (slice)`."""
    order = list(_ROLES)
    groups = defaultdict(list)
    for name, reading in sorted(columns.items()):
        role = better.get(name, reading.role) if reading.role == "score" else reading.role
        role = "assumed" if reading.assumed and role == "higher" else role
        meaning = _ROLES.get(role, role.replace("_", " "))
        rank = order.index(role) if role in order else order.index("cost") + 0.5
        groups[rank, meaning + (f", in {reading.unit}" if reading.unit else "")].append(
            clipped(name, 40)
        )
    return "; ".join(
        f"{listed(names, _NAMED)} ({meaning})" for (_, meaning), names in sorted(groups.items())
    )


def directions(evidence: RunSet) -> dict[str, Direction]:
    return {name: rule.better for name, rule in evidence.rules().items()}


def import_note(systems: Mapping[str, RunSet], page: Page) -> str:
    """What an import took in, and how."""
    for label, evidence in systems.items():
        cases = len({case for run in evidence.runs for case in run.cases.column("id")})
        size = f"{counted(cases, 'case')}, {counted(len(evidence.runs), 'repeat')}"
        partial = " The run is partial." * any(run.partial for run in evidence.runs)
        if len(systems) > 1:
            page.paragraph(f"Read #{label} as {short_id(evidence.id)}: {size}.{partial}")
        else:
            read_from = origin(evidence.runs[0].source)
            page.paragraph(f"Read {size}{read_from and f' from {read_from}'}.{partial}")
    if evidence.columns:
        page.paragraph(describe_columns(evidence.columns, directions(evidence)), label="Columns: ")
    else:
        scores = dict.fromkeys(evidence.score_names, ColumnReading(role="score"))
        page.paragraph(describe_columns(scores, directions(evidence)), label="Scores: ")
    return str(page)


def origin(source: Source | None) -> str:
    """The kind of file, and which part of it, unless it was simply a whole table."""
    if source is None:
        return ""
    importer, shards = importer_of(source), source.shards or []
    parts = (
        importer and importer.description,
        source.part,
        shards and counted(len(shards), "shard"),
        0 in shards and f"{shards.count(0)} with no results",
    )
    return ", ".join(part for part in parts if part)

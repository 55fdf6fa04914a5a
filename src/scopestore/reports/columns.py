"""How a table's columns were read, in words."""

from collections import defaultdict
from collections.abc import Mapping

from scopestore.measures.figures import counted
from scopestore.records.evidence import Evidence
from scopestore.records.runs import ColumnReading, Direction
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
        ", ".join(names[:_NAMED])
        + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
        + f" ({meaning})"
        for (_, meaning), names in sorted(groups.items())
    )


def directions(evidence: Evidence) -> dict[str, Direction]:
    return {name: rule.better for name, rule in evidence.rules().items()}


def import_note(evidence: Evidence, page: Page) -> str:
    """What an import took in, and how."""
    cases = len({case for run in evidence.runs for case in run.cases.column("id")})
    source = evidence.runs[0].source
    part = f" from {source.part}" if source and source.part else ""
    page.paragraph(f"Read {counted(cases, 'case')}, {counted(len(evidence.runs), 'repeat')}{part}.")
    if evidence.columns:
        page.paragraph(describe_columns(evidence.columns, directions(evidence)), label="Columns: ")
    return str(page)

"""A comparison or a selection as JSON."""

from scopestore.records.base import Record
from scopestore.reports.formats import ReportSettings
from scopestore.reports.text import json_text


def json_report(record: Record, settings: ReportSettings) -> str:
    """Return the record as it is stored, with its id in front."""
    return json_text({"id": record.id, **record.to_json()})

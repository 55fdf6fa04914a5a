"""A walk along links as text, with each record described from the walk's own store."""

from scopestore.reports.lineage import lineage_text
from scopestore.reports.listing import describer
from scopestore.reports.page import Page
from scopestore.workflows.query.tracing import Trace


def trace_text(trace: Trace, page: Page, full: bool) -> str:
    return lineage_text(trace, describer(trace.store), page, full)

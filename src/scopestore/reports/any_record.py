"""A record that has no report of its own, as `show` describes it."""

from scopestore.records.base import Record
from scopestore.reports.formats import ReportSettings
from scopestore.reports.page import Page
from scopestore.reports.record import record_text
from scopestore.workflows.query.showing import show


def any_record_text(record: Record, page: Page, settings: ReportSettings) -> str:
    return record_text(show(record, store=settings.store), page, settings.full)

"""What `assess` did: its comparison, or with none, the assessment that it stored."""

from scopestore.reports.comparison.markdown import markdown_report
from scopestore.reports.comparison.terminal import text_report
from scopestore.reports.formats import ReportSettings
from scopestore.reports.page import Page
from scopestore.reports.record import record_text
from scopestore.workflows.assessment.assessing import Assessed


def assessed_text(result: Assessed, page: Page, settings: ReportSettings) -> str:
    if result.comparison:
        return text_report(result.comparison, settings)
    return record_text(result.description, page, settings.full)


def assessed_markdown(result: Assessed, settings: ReportSettings) -> str:
    if result.comparison:
        return markdown_report(result.comparison, settings)
    return f"Stored assessment `{result.id}`. It was not compared."

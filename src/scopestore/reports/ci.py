"""What `ci` did: its comparison, and what became of the baseline."""

from scopestore.reports import markup
from scopestore.reports.comparison.junit import junit_report
from scopestore.reports.comparison.markdown import markdown_report
from scopestore.reports.comparison.terminal import text_report
from scopestore.reports.comparison.waivers import suggestion_text
from scopestore.reports.formats import ReportSettings
from scopestore.reports.page import Page
from scopestore.workflows.ci.checking import Checked

_EVENTS = {
    "promoted": "The baseline {} now points at these results.",
    "kept": "The baseline {} stays where it is.",
    "created": "There was no baseline {}, so these results are its first. Nothing was compared.",
    "overtaken": "A later merge has moved the baseline {} already. Nothing was compared.",
}


def checked_text(checked: Checked, page: Page, settings: ReportSettings) -> str:
    for sentence in _sentences(checked):
        page.paragraph(sentence, "bold red" if checked.refusal else "bold")
    parts = [str(page)]
    if comparison := checked.comparison:
        parts += [text_report(comparison, settings), suggestion_text(comparison).strip()]
    return "\n\n".join(filter(None, parts))


def checked_markdown(checked: Checked, settings: ReportSettings) -> str:
    parts = [markup.text(sentence, 800) for sentence in _sentences(checked)]
    if checked.comparison:
        parts.append(markdown_report(checked.comparison, settings))
    return "\n\n".join(parts)


def checked_junit(checked: Checked, settings: ReportSettings) -> str:
    if checked.comparison is None:
        return '<testsuites name="scopestore" tests="0"/>'
    return junit_report(checked.comparison, settings)


def _sentences(checked: Checked) -> list[str]:
    event = _EVENTS.get(checked.event, "").format(checked.baseline)
    return list(filter(None, [checked.refusal or event, *checked.notes]))

"""What `ci` says of a job."""

from scopestore.reports import markup
from scopestore.reports.render import render
from scopestore.reports.text import json_text
from scopestore.workflows.ci.checking import Checked

_EVENTS = {
    "promoted": "The baseline {} now points at these results.",
    "created": "There was no baseline {}, so these results are its first. Nothing was compared.",
    "overtaken": "A later merge has moved the baseline {} already. Nothing was compared.",
}


def event_in_words(checked: Checked) -> str:
    return _EVENTS.get(checked.event, "").format(checked.name)


def uncompared_report(checked: Checked, format: str) -> str:
    """Return the report of a job that has no comparison to show."""
    if format == "json":
        return json_text({"baseline": checked.name, "event": checked.event})
    words = event_in_words(checked)
    return markup.text(words) if format == "markdown" else words


def junit_report(checked: Checked) -> bytes:
    """Return the comparison as JUnit XML, or a report of no tests if there was none."""
    if checked.comparison is None:
        return b'<testsuites name="scopestore" tests="0"/>\n'
    return render(checked.comparison, "junit").encode()

"""Tells the files that Maven and Gradle leave among their reports, and that hold no results."""

import io
import re
from pathlib import Path
from xml.etree.ElementTree import Element

from scopestore.errors import InvalidInput
from scopestore.io.xml_text import parse_xml

FAILSAFE_SUMMARY = "failsafe-summary"

_LARGEST = 2**20
_NO_TESTS = re.compile(rb"<testsuite\s[^>]*\btests=.0\W")


def is_companion(path: str) -> bool:
    """Whether a file is a summary or a class's report with no tests, and tells of no failure."""
    name = Path(path).name
    if name == "testng-results.xml":
        return True
    if not name.startswith(("TEST-", FAILSAFE_SUMMARY)):
        return False
    try:
        with Path(path).open("rb") as stream:
            start = stream.read(_LARGEST)
        if name.startswith("TEST-") and not _NO_TESTS.search(start):
            return False
        root = parse_xml(io.BytesIO(start))
    except (OSError, InvalidInput):  # Reading it as a report says what is wrong.
        return False
    if root.tag == FAILSAFE_SUMMARY:
        return not ended_early(root)
    has_results = any(element.tag in ("testcase", "error", "failure") for element in root.iter())
    states_failure = any(root.get(kind, "0") != "0" for kind in ("errors", "failures"))
    return root.tag == "testsuite" and not has_results and not states_failure


def ended_early(summary: Element) -> bool:
    """Whether a Failsafe summary says that the tests timed out or that their process died."""
    return summary.get("timeout") == "true" or bool(summary.findtext("failureMessage", "").strip())

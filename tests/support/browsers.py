"""What the tests in Chromium and in Firefox share."""

from pathlib import Path

import scopestore
from tests.builders import write

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def report_file(result):
    """Write the one-file report, and return its address."""
    return Path(write("report.html", scopestore.render(result, "html"))).absolute().as_uri()

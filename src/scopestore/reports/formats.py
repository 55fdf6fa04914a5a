"""The output formats of a comparison. To add one, write its module and add a line to `WRITERS`.

`--help` imports this module, so it names each writer and imports none.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from scopestore.records.comparison import Comparison
    from scopestore.store import Store

WRITERS = {
    "text": "scopestore.reports.comparison.terminal:text_report",
    "json": "scopestore.reports.comparison.json_form:json_report",
    "markdown": "scopestore.reports.comparison.markdown:markdown_report",
    "html": "scopestore.reports.html.comparison:html_report",
    "junit": "scopestore.reports.comparison.junit:junit_report",
}

# Every command that reports offers text and JSON. `compare` offers these as well.
EXTRA_FORMATS = [name for name in WRITERS if name not in ("text", "json")]


class ReportSettings(NamedTuple):
    """The keyword arguments of `render`. A writer uses those that apply to its format."""

    width: int
    color: bool
    full: bool
    store: "Store | None"


Writer = Callable[["Comparison", ReportSettings], str]


def load_writer(format: str) -> Writer:
    """Import and return the function that writes a format."""
    module, function = WRITERS[format].split(":")
    writer: Writer = getattr(import_module(module), function)
    return writer

"""The output formats of a comparison. To add one, write its module and add a line to `WRITERS`.

`--help` imports this module, so it names each writer and imports none.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from scopestore.store import Store

WRITERS = {
    "text": "comparison.terminal:text_report",
    "markdown": "comparison.markdown:markdown_report",
    "html": "html.comparison:html_report",
    "junit": "comparison.junit:junit_report",
}

# Every command that reports offers text and JSON. `compare` offers these as well.
EXTRA_FORMATS = [name for name in WRITERS if name != "text"]


class ReportSettings(NamedTuple):
    """The keyword arguments of `render`. A writer uses those that apply to its format."""

    width: int
    color: bool
    full: bool
    store: "Store | None"


def load_writer(place: str) -> Callable[..., str]:
    """Import and return the function at `module:function` in this package."""
    module, function = place.split(":")
    writer: Callable[..., str] = getattr(import_module(f"scopestore.reports.{module}"), function)
    return writer

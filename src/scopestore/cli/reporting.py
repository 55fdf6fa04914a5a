"""Print any result in the format that a command was asked for."""

from typing import TYPE_CHECKING

from scopestore.cli.output import emit, page

if TYPE_CHECKING:
    from scopestore.records.results import Result


def emit_result(result: "Result", output: str, full: bool = False) -> None:
    from scopestore.reports.render import render

    screen = page()
    emit(render(result, output, width=screen.width, color=screen.color, full=full))

from __future__ import annotations

from typing import Any

import click

from scopestore.cli.help import command
from scopestore.cli.options import (
    config_option,
    deterministic_option,
    format_option,
    full_option,
    pair_by_option,
    reading_options,
)
from scopestore.cli.output import exit_unless_ok, progress
from scopestore.cli.reporting import emit_result


@command(own=["--baseline", "--promote"])
@click.argument("results")
@click.option("--baseline", default="main", metavar="NAME", help="Default: main.")
@click.option("--remote", metavar="URL", help="Where it lives. Default: the configured remote.")
@click.option("--file", metavar="PATH", help="Or the committed file that it lives in.")
@click.option("--promote", is_flag=True, help="For a merge: move and publish it, if this passes.")
@click.option(
    "--fail-on",
    type=click.Choice(["regression", "needs-review"]),
    help="With needs-review, also exit 12 on that verdict.",
)
@format_option("markdown")
@full_option
@click.option("--junit", metavar="FILE", help="Write a JUnit report too.")
@deterministic_option
@pair_by_option
@config_option
@reading_options
def ci(results: str, output: str, full: bool, junit: str | None, **settings: Any) -> None:
    """Check a pull request or a merge against a shared baseline.

    It fetches the baseline and compares, and exits 11 on a real loss and 12 if it cannot tell. With
    --promote it makes or moves the baseline and pushes that, to the remote or as a commit on this
    branch, and starts again if another merge got there first. It uses no store on this machine.

    Example: scopestore ci results.csv --remote s3://evidence/support-bot --promote
    """
    from scopestore.io.inputs import noting_inputs
    from scopestore.io.saving import check_output, save_as
    from scopestore.reports.render import render
    from scopestore.store import Store
    from scopestore.workflows.ci import checking

    if junit:
        check_output(junit, store=Store().path)  # Before anything is published.
    with noting_inputs() as inputs, progress() as step:
        checked = checking.ci(results, progress=step, **settings)
    emit_result(checked, output, full)
    if junit:
        save_as(junit, [render(checked, "junit").encode()], inputs=inputs)
    exit_unless_ok(checked)

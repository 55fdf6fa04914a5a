"""The command line. A command parses, makes one call and renders.

Commands import the library inside their bodies, so that `--help` loads none of it.
"""

import gc
import io
import signal
import sys

import click

from scopestore.cli import (
    assess,
    baseline,
    compare,
    eval_retrieval,
    gate,
    get,
    import_,
    list_,
    profile,
    put,
    schema,
    seed,
    show,
    verify,
)
from scopestore.cli.options import store_option
from scopestore.cli.output import reported_errors


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scopestore", message="%(package)s %(version)s")
@store_option
@click.pass_context
def cli(context: click.Context) -> None:
    """Keep evaluation results, name baselines, and tell real change from noise.

    \b
    Example:
      scopestore compare before.csv after.csv
      scopestore import before.csv --baseline main
      scopestore compare main after.csv --fail-on-regression
    """
    context.with_resource(reported_errors())


cli.add_command(assess.assess)
cli.add_command(baseline.baseline)
cli.add_command(compare.compare)
cli.add_command(eval_retrieval.eval_retrieval)
cli.add_command(gate.gate)
cli.add_command(get.get)
cli.add_command(import_.import_)
cli.add_command(list_.list_)
cli.add_command(profile.profile)
cli.add_command(put.put)
cli.add_command(schema.schema)
cli.add_command(seed.seed)
cli.add_command(show.show)
cli.add_command(verify.verify)


def main() -> None:
    # Records hold no cycles, and looking for them while a large run is built doubles the time.
    gc.disable()
    # A cancelled CI job then unwinds as Ctrl-C does, and leaves no child process behind.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) is signal.SIG_DFL:  # Not under nohup.
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="scopestore")
    finally:
        gc.freeze()  # Spares the search for cycles at exit too.

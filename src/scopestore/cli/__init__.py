"""The command line. A command parses, makes one call and renders.

Commands import the library inside their bodies, so that `--help` loads none of it.
"""

import gc
import io
import sys
from importlib import import_module

import click

from scopestore.cli.help import COMMAND_GROUPS, summary, write_groups
from scopestore.cli.interrupts import quiet_interrupts
from scopestore.cli.options import store_option
from scopestore.cli.output import reported_errors
from scopestore.option_names import named_as_flags

_NAMES = sorted(name for names in COMMAND_GROUPS.values() for name in names.split())
_MODULES = {name: name.replace("-", "_") for name in _NAMES} | {
    "import": "import_",
    "list": "list_",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            self._load(_MODULES[cmd_name])
        else:  # Click suggests the nearest of those that are loaded.
            for module in _MODULES.values():
                self._load(module)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = {
            title: [summary(one) for name in names.split() if (one := self.get_command(ctx, name))]
            for title, names in COMMAND_GROUPS.items()
        }
        write_groups(formatter, groups)

    def _load(self, module: str) -> None:
        with reported_errors():  # This comes before the group's own body.
            self.add_command(getattr(import_module(f"{__name__}.{module}"), module))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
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
    context.with_resource(named_as_flags())
    context.with_resource(reported_errors())


def main() -> None:
    # Records hold no cycles, and looking for them while a large run is built doubles the time.
    gc.disable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with quiet_interrupts():
            # On Windows, Click would expand even a quoted glob, which is one side's repeats.
            cli(prog_name="scopestore", windows_expand_args=False)
    finally:
        gc.freeze()  # Spares the search for cycles at exit too.

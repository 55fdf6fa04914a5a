"""A check that no run still holds a value that the user has called a stand-in."""

from collections.abc import Iterable

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import names
from scopestore.importers.options import Options
from scopestore.importers.table import cells
from scopestore.option_names import option
from scopestore.records.runs import Run


def refuse_kept_stand_ins(runs: Iterable[Run], options: Options) -> None:
    """Raise if `missing` did not reach a run, since it is stored or is not from a table."""
    if not options.missing:
        return
    for run in runs:
        for given, values in options.stand_ins.items():
            name = names.matching(given, run.score_names())
            if name is None:
                continue
            scores = set(run.cases.scores(name))
            kept = [v for v in values if cells.is_number(v) and cells.rough_value(v) in scores]
            if kept:
                raise InvalidInput(
                    f"{option('Options.missing')} is for a table or JSON that is being read, and "
                    f"{quoted(name)} is {kept[0]} in a run that is stored or is a tool's own",
                    hint=f"Import that run's table with {option('Options.missing')}.",
                )

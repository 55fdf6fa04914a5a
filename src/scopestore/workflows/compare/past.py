"""The part of a baseline's past that a comparison or a gate is made with."""

from collections.abc import Iterator

from scopestore.measures.figures import counted
from scopestore.records.base import Record
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.windows import FEWEST_RUNS, Window


def window_of(baseline: Loaded[RunSet], *, history: bool) -> Window:
    return baseline.window() if history and baseline.window else Window([])


def unused_history(window: Window, result: Record) -> Iterator[str]:
    """Yield why a baseline's history was of no help, if it was wanted and not used."""
    if not window.stops or result.linked("history"):
        return
    name = window.stops[-1].move.name
    if len(window.stops) > 1 and window.run_count > FEWEST_RUNS:
        yield f"The history of {name} cannot help: its runs have other cases, inputs or scores."
    else:
        yield (
            f"The history of {name} is too short to help: it has "
            f"{counted(len(window.stops), 'move')}, and {FEWEST_RUNS} would tell steady cases "
            "from flaky ones."
        )

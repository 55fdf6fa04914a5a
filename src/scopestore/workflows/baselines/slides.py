"""`slide`: the loss that has built up over the last moves of a baseline.

The statistics are imported where they are used, so that a short history does not pay for numpy.
"""

from scopestore.config import load_config
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.records.comparison import Settings
from scopestore.records.history import BaselineMove
from scopestore.records.run_sets import RunSet
from scopestore.records.slides import Slide
from scopestore.records.windows import FEWEST_RUNS, Window
from scopestore.store import Store, StoreLike, as_store
from scopestore.workflows.loading.policy import policy_for
from scopestore.workflows.loading.windows import window_at


def slide(name: str, *, store: StoreLike, config: PathLike | None = None) -> Slide | None:
    """Return the loss that has built up over a baseline's last moves, or None if there is none.

    Args:
        name: The baseline.
        store: A store, or the path of its folder.
        config: The configuration file, with the policy and waivers. By default, the nearest.

    Raises:
        NotFound: There is no such baseline.
    """
    store = as_store(store)
    head = next(store.baseline_history(name))
    return None if head.deleted else slide_at(store, head, config=config)


def slide_at(
    store: Store,
    head: BaselineMove,
    challenger: RunSet | None = None,
    config: PathLike | None = None,
) -> Slide | None:
    window = window_at(store, head)
    if not _may_slide(window):
        return None
    return slide_in(window, settings_for(store, window, config), challenger)


def slide_in(window: Window, settings: Settings, challenger: RunSet | None) -> Slide | None:
    """Return a window's slide, without the cases that the challenger mends."""
    if not _may_slide(window):
        return None
    from scopestore.comparison.history.promoted import PromotedRuns
    from scopestore.comparison.history.slides import find_slide

    return find_slide(PromotedRuns(window, settings), challenger)


def cases_of_the_slide(store: Store, head: BaselineMove) -> set[str]:
    """Return the cases that accepting a name's level would accept; none unless it has a slide."""
    window = window_at(store, head)
    if not _may_slide(window):
        return set()
    from scopestore.comparison.history.promoted import PromotedRuns
    from scopestore.comparison.history.slides import fallen_cases, find_slide

    runs = PromotedRuns(window, settings_for(store, window, None))
    return fallen_cases(runs) if find_slide(runs) else set()


def settings_for(store: Store | None, window: Window, config: PathLike | None) -> Settings:
    """Return the settings that the policy gives to the baseline at the end of a window."""
    last = window.stops[-1]
    policy = policy_for(load_config(config), store, last.move.name)
    return policy.applied_to(Settings(), Options(), last.runs)


def _may_slide(window: Window) -> bool:
    return len(window.stops) > 1 and window.run_count >= 2 * FEWEST_RUNS

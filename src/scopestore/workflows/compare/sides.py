"""Which of the reading options apply to which side of a comparison of runs."""

from pathlib import Path

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers.systems import split_label
from scopestore.option_names import option
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.loader import Loadable, Loader


def baseline_loader(loader: Loader, baseline: Loadable, challenger: Loadable) -> Loader:
    """Return the loader for the baseline, which the options' `identity` does not describe."""
    loader = attrs.evolve(loader, options=attrs.evolve(loader.options, identity={}))
    return _for_side(loader, baseline, challenger)


def load_challenger(
    loader: Loader, old: Loaded[RunSet], baseline: Loadable, challenger: Loadable
) -> Loaded[RunSet]:
    """Load the challenger as the baseline was read, and refuse options that had no effect."""
    new = _for_side(loader, challenger, baseline).load(challenger, RunSet, like=old.content)
    identity, columns = option("Options.identity"), option("Options.columns")
    if loader.options.identity and not new.is_new:
        raise InvalidInput(
            f"{identity} describes a challenger that is being read, and this one is already stored",
            hint=f"Import it again with {identity}.",
        )
    if loader.options.columns and not (old.is_new or new.is_new):
        raise InvalidInput(
            f"{columns} is for a table that is being read, and both sides are already stored",
            hint=f"Import them again with {columns}.",
        )
    return new


def _for_side(loader: Loader, own: Loadable, other: Loadable) -> Loader:
    """Do not split a side that is set against one system of a table: it may hold only one."""
    if _picks_a_system(other) and not _picks_a_system(own):
        return attrs.evolve(loader, options=attrs.evolve(loader.options, split_by=None))
    return loader


def _picks_a_system(source: Loadable) -> bool:
    return isinstance(source, str | Path) and split_label(str(source))[1] is not None

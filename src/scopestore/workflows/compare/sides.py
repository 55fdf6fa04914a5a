"""Which of the reading options apply to which side of a comparison of runs."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from scopestore.errors import InvalidInput, NotComparable, quoted
from scopestore.importers.imported import numbered_rows
from scopestore.importers.options import Options
from scopestore.importers.samples import TABLE_FORMAT
from scopestore.importers.systems import split_label
from scopestore.importers.table.delimited import may_label_a_total
from scopestore.importers.table.kinds import are_random_uuids
from scopestore.importers.table.unnamed import refuse_unequal_lengths
from scopestore.importers.unapplied import refuse_kept_stand_ins
from scopestore.io import files
from scopestore.option_names import option
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.added_metrics import refuse_other_reading
from scopestore.workflows.loading.loader import Loadable, Loader


def baseline_loader(loader: Loader, baseline: Loadable, challenger: Loadable) -> Loader:
    """Return the loader for the baseline, which the options' `identity` does not describe."""
    loader = attrs.evolve(loader, options=attrs.evolve(loader.options, identity={}))
    return _for_side(loader, baseline, challenger)


def load_challenger(
    loader: Loader, old: Loaded[RunSet], baseline: Loadable, challenger: Loadable
) -> tuple[Loaded[RunSet], Loaded[RunSet]]:
    """Load the challenger as the baseline was read, and return both sides.

    The baseline is read again if the challenger shows that its last row is a case and no total.
    """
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
    ids = new.content.runs[0].cases.values("id")
    if any(label in ids and files.exists(file) for file, label in old.summary_rows):
        again = attrs.evolve(loader, hints=attrs.evolve(loader.hints, cases=ids))
        old = baseline_loader(again, baseline, challenger).load(baseline, RunSet)
    _refuse_lost_case(old, ids)
    refuse_unpairable(old.content, new.content, loader.options)
    return old, new


def refuse_unpairable(old: RunSet, new: RunSet, options: Options) -> None:
    """Refuse sides that were not read alike, or whose ids cannot pair their cases."""
    refuse_kept_stand_ins([*old.runs, *new.runs], options)
    refuse_other_reading(old, options)
    rows, other_rows = numbered_rows(old.runs[0]), numbered_rows(new.runs[0])
    if rows and other_rows:
        refuse_unequal_lengths(rows, other_rows)
    id_columns = [name for name, reading in old.columns.items() if reading.role == "id"]
    ids, others = old.runs[0].cases.values("id"), new.runs[0].cases.values("id")
    if len(id_columns) == 1 and are_random_uuids(ids) and set(ids).isdisjoint(others):
        ignoring = option("Options.columns", {id_columns[0]: "ignore"})
        raise NotComparable(
            f"the runs have no case in common: {quoted(id_columns[0])} is new in each run",
            hint=f"Read both files with {ignoring}, to pair cases by input or by row number.",
        )


def _refuse_lost_case(old: Loaded[RunSet], ids: Sequence[str]) -> None:
    """Refuse a baseline that may have lost a case as a total, and that cannot be read again."""
    run = old.content.runs[0]
    if run.source is None or run.source.format != TABLE_FORMAT or run.source.part is None:
        return
    added = set(ids).difference(run.cases.values("id"))
    if lost := sorted(filter(may_label_a_total, added)):
        raise NotComparable(
            f"the challenger has a case {quoted(lost[0])}, and the baseline was read without a row "
            "that looked like a total",
            hint="If it is a case, move that row up from the end of the baseline's file, and "
            "import it again. If it is a total, remove it from the challenger's.",
        )


def _for_side(loader: Loader, own: Loadable, other: Loadable) -> Loader:
    """Do not split a side that is set against one system of a table: it may hold only one."""
    if _picks_a_system(other) and not _picks_a_system(own):
        return attrs.evolve(loader, options=attrs.evolve(loader.options, split_by=None))
    return loader


def _picks_a_system(source: Loadable) -> bool:
    return isinstance(source, str | Path) and split_label(str(source))[1] is not None

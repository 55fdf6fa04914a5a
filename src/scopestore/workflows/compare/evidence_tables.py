"""The table of whatever a source holds: runs, or a comparison."""

import attrs

from scopestore.errors import NotComparable
from scopestore.records.base import Record, kind_of
from scopestore.records.comparison import Comparison
from scopestore.records.result_tables import ResultTable
from scopestore.records.run_sets import RunSet
from scopestore.workflows.compare.case_tables import case_table
from scopestore.workflows.compare.case_texts import CaseTexts
from scopestore.workflows.compare.change_tables import change_table
from scopestore.workflows.loading.loader import Loadable, Loader


def load_table(loader: Loader, source: Loadable) -> tuple[str, ResultTable]:
    """Return the id of what a source holds, and its table."""
    store, with_text = loader.store, loader.options.details
    if isinstance(source, Comparison):  # Loading would part it from the runs that it was made of.
        return source.id, change_table(source, store, with_text=with_text)
    if loader.as_ref(source):
        attrs.evolve(loader.options, details=True).refuse_for_stored()
    loaded = loader.load(source, RunSet, Record)
    content, at_hand = loaded.content, loaded.unstored
    if isinstance(content, Comparison):
        return loaded.id, change_table(content, store, with_text=with_text, at_hand=at_hand)
    if isinstance(content, RunSet):
        return loaded.id, case_table(content, CaseTexts(store, at_hand) if with_text else None)
    raise NotComparable(
        f"a record of type {kind_of(content.schema)} has no table",
        hint="Give a run, a repeat set, a comparison or a results file.",
    )

"""The id of evidence that a store must hold already."""

from scopestore.canonical import short_id
from scopestore.errors import InvalidInput, NotFound
from scopestore.records.base import Record
from scopestore.store import Store
from scopestore.workflows.loading.kinds import IMPORTABLE
from scopestore.workflows.loading.loader import Loadable, Loader


def stored_id(store: Store, source: Loadable) -> str:
    """Return the id of a ref, or of a file, a record or rows that are in the store as they are.

    Nothing is stored here: results can read as another id beside a baseline, and a judgement of the
    wrong id would be lost in silence.
    """
    loader = Loader(store)
    if isinstance(source, str) and (source in store or not loader.is_path(source)):
        return store.resolve(source)
    try:
        found = loader.load(source, *IMPORTABLE, Record)
    except InvalidInput as error:  # Its own advice is about options, which are not taken here.
        error.hint = "Give the id that it was imported or compared under."
        raise
    if found.id not in store:
        raise NotFound(
            f"the store does not hold {found.label or 'what was given'} ({short_id(found.id)})",
            hint="Import it, or give the id that it was compared under.",
        )
    return found.id

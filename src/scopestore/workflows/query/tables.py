"""`table`: runs or a comparison as rows, for a data frame."""

from scopestore.importers.options import Options
from scopestore.records.result_tables import ResultTable
from scopestore.store import StoreLike, as_optional_store
from scopestore.workflows.compare.evidence_tables import load_table
from scopestore.workflows.loading.loader import Loadable, Loader


def table(
    ref: Loadable, *, store: StoreLike | None = None, options: Options | None = None
) -> ResultTable:
    """Return a row for each case and repeat, with scores, slices and text under their own names.

    Given a comparison, return what its `table()` does.

    Args:
        ref: A ref, a path, a record, rows or a frame.
        store: A store, or the path of its folder. It holds the refs, and the text of stored runs.
        options: How to read results. `details=False` leaves out the text of stored runs too.

    Raises:
        NotFound: There is no such file or ref, or the record was redacted.
        InvalidInput: It is neither runs nor a comparison, cannot be read, or is too large.
    """
    return load_table(Loader(as_optional_store(store), options or Options()), ref)[1]

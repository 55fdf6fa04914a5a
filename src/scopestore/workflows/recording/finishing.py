"""A recording's rows -> a stored run."""

import shlex

from scopestore.errors import InvalidInput, ScopestoreError, WrongUsage, quoted
from scopestore.importers.options import Options
from scopestore.importers.screening import log_hidden
from scopestore.store import Store, database_of
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.recording.header import RecordingHeader, overlaid
from scopestore.workflows.recording.journal import Journal
from scopestore.workflows.storing.importing import import_evidence


def store_rows(store: Store, journal: Journal, header: RecordingHeader) -> str:
    """Import the rows, as partial unless the loop ended, and only then empty the journal."""
    options = header.options
    if not header.ended:
        options = overlaid(options, Options(identity={"partial": True}))
    rows = list(journal.rows())
    if not rows:
        raise InvalidInput(
            f"recording {quoted(journal.name)} has no cases", hint="Log at least one."
        )
    try:
        if database_of(store).in_transaction:  # A rollback would lose the only copy.
            raise WrongUsage("a recording cannot be stored inside a transaction")
        report = import_evidence(
            store, rows, options, Promotion(), links=header.links, several=False, code=header.code
        )
    except ScopestoreError as error:
        command = f"scopestore recording store {shlex.quote(journal.name)}"
        error.hint = (
            f"{error.hint} Nothing is lost: the rows are in {journal.path}. Open the recording "
            f"again, or run `{command}`, which takes the reading options of `import`."
        ).lstrip()
        raise
    journal.truncate(0)
    log_hidden(report.hidden)
    return report.stored.ids[0]

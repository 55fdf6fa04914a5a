"""What `redact` and `prune` removed, or would."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.filesize import decimal

from scopestore.canonical import short_id
from scopestore.measures.figures import counted, listed
from scopestore.records.base import kind_of
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import local_time

if TYPE_CHECKING:
    from scopestore.store.catalogue import Entry
    from scopestore.workflows.upkeep.matching import TextMatches
    from scopestore.workflows.upkeep.pruning import Pruning
    from scopestore.workflows.upkeep.redacting import Redacted

_MOST_ROWS = 20
_COPIES = "Copies, remotes and the original files still have it. Replace a leaked key."


def redaction_text(result: "Redacted", page: Page) -> str:
    redaction = result.redaction
    page.line(f"Redacted {kind_of(redaction.subject_schema)} {short_id(redaction.subject)}.")
    if result.relatives:
        page.line("These are still held, and may have the same text:")
        _entries(page, result.relatives, full=True)
    page.paragraph("`scopestore redact --matching TEXT` finds it in any other record.")
    page.paragraph(_COPIES)
    return str(page)


def matches_text(result: "TextMatches", page: Page) -> str:
    count = counted(len(result.records), "record")
    if result.records:
        page.line(f"Redacted {count}:" if result.applied else f"The text is in {count}:", "bold")
        _entries(page, result.records, full=True)
    elif not (result.unredactable or result.recordings):
        page.line("No record that was searched holds the text.")
    if result.baselines:
        names = listed(result.baselines, 10)
        page.paragraph(f"Without them nothing compares with {names}, until it is moved.", "yellow")
    if result.unredactable:
        page.line("These hold it, and cannot be redacted, since history rests on them:", "red")
        _entries(page, result.unredactable, full=True)
    for name in result.recordings:
        page.paragraph(f"The unfinished recording {name} holds it, until it is discarded.", "red")
    if result.unsearched:
        unsearched = counted(result.unsearched, "record")
        page.paragraph(f"Not searched: {unsearched} damaged, pruned or on a remote.", "yellow")
    if result.records:
        page.paragraph(_COPIES if result.applied else "Add --yes to redact them for good.")
    return str(page)


def pruning_text(result: "Pruning", page: Page, full: bool) -> str:
    when, size = local_time(result.before), decimal(result.file_bytes)
    if not result.ids:
        page.paragraph(f"Nothing from before {when} can be pruned. The store takes {size}.")
    elif result.applied:
        page.paragraph(f"Freed about {decimal(result.bytes)}. The store now takes {size}.", "bold")
    else:
        page.paragraph(f"Would free about {decimal(result.bytes)} of {size}.", "bold")
    if result.runs:
        page.paragraph(f"{counted(len(result.runs), 'run')} from before {when} that nothing needs:")
        _entries(page, result.runs, full)
    if result.texts:
        page.paragraph(f"{counted(len(result.texts), 'record')} of case text from before {when}:")
        _entries(page, result.texts, full)
    if result.younger_runs:
        younger = counted(result.younger_runs, "younger run")
        page.paragraph(f"Kept: {younger} that nothing needs. --older-than 0 takes any age.")
    if result.ids and not result.applied:
        page.paragraph("Push first, so that a pull can bring them back. Then add --yes.")
    return str(page)


def _entries(page: Page, entries: Sequence["Entry"], full: bool) -> None:
    shown = entries if full else entries[:_MOST_ROWS]
    rows = [
        TableRow([f"  {short_id(one.id)}", kind_of(one.schema), local_time(one.stored_at)])
        for one in shown
    ]
    page.table(rows, "<<<", flexible=1, headed=False)
    if len(shown) < len(entries):
        page.line(f"  and {len(entries) - len(shown):,} more, which --full lists")

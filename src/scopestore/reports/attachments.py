"""Attachments, as `show`, `list` and `lineage` word them."""

from collections.abc import Iterator, Sequence

from scopestore.canonical import short_id
from scopestore.measures.figures import counted
from scopestore.records.attachments import Attachment
from scopestore.reports.text import clipped
from scopestore.workflows.loading.attached_files import AttachedFile

_MOST_FILES = 10


def file_text(name: str, size: int) -> str:
    """Return `roc.png, 23.4 KiB`."""
    if size < 2**10:
        amount = counted(size, "byte")
    elif size < 2**20:
        amount = f"{size / 2**10:,.1f} KiB"
    else:
        amount = f"{size / 2**20:,.1f} MiB"
    return f"{clipped(name, 60)}, {amount}"


def about_attachment(attachment: Attachment) -> str:
    text = file_text(attachment.name, attachment.size)
    if subjects := attachment.linked("subject"):
        text += f", for {short_id(subjects[0])}"
    return text


def attached_facts(files: Sequence[AttachedFile], full: bool) -> Iterator[tuple[str, str]]:
    """Yield a labelled line for each of a record's attachments, or for the newest."""
    shown = files if full else files[-_MOST_FILES:]
    lines = list(map(_attached_line, shown))
    if hidden := len(files) - len(shown):
        lines.insert(0, f"{counted(hidden, 'earlier file')} (--full)")
    for number, line in enumerate(lines):
        yield "" if number else "Attached", line


def _attached_line(file: AttachedFile) -> str:
    if file.name is not None and file.size is not None:
        text = file_text(file.name, file.size)
    else:
        text = "redacted" if file.state == "redacted" else "damaged, or of a newer release"
    if file.relation != "subject":
        text += f", linked as {clipped(file.relation, 30)}"
    return f"{short_id(file.id)}  {text}"

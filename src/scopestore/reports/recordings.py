"""Unfinished recordings, in words."""

from collections.abc import Sequence

from scopestore.measures.figures import counted
from scopestore.reports.page import Page
from scopestore.reports.text import brief, clipped, local_time
from scopestore.workflows.recording.unfinished import UnfinishedRecording

_STATES = {
    "running": "still running",
    "interrupted": "interrupted",
    "ended": "ended but not stored",
    "damaged": "with a damaged header",
}


def recording_text(recording: UnfinishedRecording, page: Page) -> str:
    return recordings_text([recording], page)


def recordings_text(recordings: Sequence[UnfinishedRecording], page: Page) -> str:
    """Give each a line that fits among those of `list`, and then say what can be done."""
    for recording in recordings:
        parts = [
            counted(recording.rows, "row"),
            _STATES[recording.state],
            clipped(brief(recording.config), 76),
        ]
        label = f"unfinished  {local_time(recording.updated_at)}  recording   "
        page.paragraph(f"{recording.name}: {', '.join(filter(None, parts))}", label=label)
    if any(recording.state != "running" for recording in recordings):
        page.paragraph(
            "Run its script again to resume, or use `scopestore recording store|discard NAME`.",
            "dim",
        )
    return str(page)

"""What a push or a pull did."""

from scopestore.canonical import short_id
from scopestore.measures.figures import counted, listed
from scopestore.reports.history import naming
from scopestore.reports.page import Page
from scopestore.reports.text import clipped, local_time, who
from scopestore.workflows.sharing.transfer import NameResult, Transfer

_STATES = {
    "same": "is up to date",
    "moved": "{now}",
    "resolved": "{now}, by a move that links both histories. Push it",
    "ahead": "is ahead of the remote. Push it",
    "behind": "is behind the remote. Pull it",
    "diverged": "has diverged",
    "rewound": "was rewound on the remote: {detail}",
    "disputed": "stays where it was on the remote, where {target} is disputed: {detail}",
    "damaged": "stays where it was, since the remote is damaged",
    "waiting": "stays on the remote until its new name can be pushed",
}


def transfer_text(result: Transfer, page: Page) -> str:
    is_push = result.direction == "push"
    copied = counted(result.records, "record")
    if result.bytes >= 100_000:
        copied += f" ({result.bytes / 1e6:,.1f} MB)"
    if is_push:
        page.line(f"Sent {copied} to {result.remote}")
    else:
        page.line(f"Received {copied} from {result.remote}")
    for one in result.baselines:
        style = "" if one.state in ("same", "moved") else "yellow"
        page.paragraph(f"{one.name} {_state(one)}.", style)
        for side, moves in (("ours", one.ours), ("theirs", one.theirs)):
            for position, move in enumerate(moves):
                label = f"  {'' if position else side:<8}{local_time(move.time)}  "
                reason = f": {clipped(move.reason, 200)}" if move.reason else ""
                what = naming(move) or short_id(move.target)
                page.paragraph(f"{what}, by {who(move.by)}{reason}", label=label)
    place = "on the remote" if is_push else "here"
    for ids, said in (
        (result.repaired, "Replaced on the remote"),
        (result.redacted, f"Redacted {place}"),
        (result.pending_redactions, f"Redacted, but still held {place} until --apply-redactions"),
    ):
        if ids:
            page.paragraph(f"{said}: {listed(list(map(short_id, ids)), 20)}.")
    for warning in result.warnings:
        page.paragraph(f"Warning: {warning}", "yellow")
    return str(page)


def _state(one: NameResult) -> str:
    target = short_id(one.target or "")
    now = f"now points at {target}"
    if one.deleted:
        now = f"is renamed to {one.renamed_to}" if one.renamed_to else "is deleted"
    if one.deleted and one.state == "same":
        return now
    return _STATES[one.state].format(now=now, target=target, detail=one.detail)

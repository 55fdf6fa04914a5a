"""What a push or a pull did."""

from scopestore.canonical import short_id
from scopestore.measures.figures import counted, listed
from scopestore.reports.page import Page
from scopestore.reports.text import clipped, local_time, who
from scopestore.workflows.sharing.transfer import Transfer

_STATES = {
    "same": "is up to date",
    "moved": "now points at {target}",
    "resolved": "now points at {target}, by a move that links both histories. Push it",
    "ahead": "is ahead of the remote. Push it",
    "behind": "is behind the remote. Pull it",
    "diverged": "has diverged",
    "rewound": "was rewound on the remote: {detail}",
    "disputed": "stays where it was on the remote, where {target} is disputed: {detail}",
    "damaged": "stays where it was, since the remote is damaged",
}


transfer_json = Transfer.to_json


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
        said = _STATES[one.state].format(target=short_id(one.target or ""), detail=one.detail)
        page.paragraph(f"{one.name} {said}.", "" if one.state in ("same", "moved") else "yellow")
        for side, moves in (("ours", one.ours), ("theirs", one.theirs)):
            for position, move in enumerate(moves):
                label = f"  {'' if position else side:<8}{local_time(move.time)}  "
                reason = f": {clipped(move.reason, 200)}" if move.reason else ""
                page.paragraph(f"{short_id(move.target)}, by {who(move.by)}{reason}", label=label)
    place = "on the remote" if is_push else "here"
    for ids, said in (
        (result.repaired, "Replaced on the remote"),
        (result.redacted, f"Redacted {place}"),
        (result.pending_redactions, f"Redacted, but still held {place} until --apply-redactions"),
    ):
        if ids:
            page.paragraph(f"{said}: {listed(list(map(short_id, ids)), 20)}.")
    return str(page)

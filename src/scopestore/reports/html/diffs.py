"""Two texts, with the words that differ marked."""

import re

from rapidfuzz.distance import Indel

MAX_CHARACTERS = 20_000

Marked = list[tuple[str, bool]]  # Stretches of text, and whether the other side lacks each.

_TOKEN = re.compile(r"\s+|[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+|.", re.DOTALL)


def marked(old: str, new: str) -> tuple[Marked, Marked]:
    before, after = (_TOKEN.findall(text[:MAX_CHARACTERS]) for text in (old, new))
    sides: tuple[Marked, Marked] = [], []
    for edit in Indel.opcodes(before, after):
        _extend(sides[0], "".join(before[edit.src_start : edit.src_end]), edit.tag != "equal")
        _extend(sides[1], "".join(after[edit.dest_start : edit.dest_end]), edit.tag != "equal")
    tails_differ = old[MAX_CHARACTERS:] != new[MAX_CHARACTERS:]
    for side, text in zip(sides, (old, new), strict=True):
        if (cut := len(text) - MAX_CHARACTERS) > 0:
            side.append((f"\n… and {cut:,} more characters", tails_differ))
    return sides


def _extend(side: Marked, text: str, differs: bool) -> None:
    """Add a stretch to a side, merging it with the last if that is marked alike.

    A lone space between two changes joins them, so that they read as one phrase.
    """
    if not text:
        return
    if differs and len(side) > 1 and side[-1] == (" ", False):
        text = side.pop()[0] + text
    if side and side[-1][1] == differs:
        text = side.pop()[0] + text
    side.append((text, differs))

"""What marks a run as one side of a table of preferences."""

from scopestore.records.runs import Run

PREFERENCE = "preference"  # The role of the column that says which side won.
WIN_RATE = "win_rate"  # A side's one score: 1 for a win, 0.5 for a tie and 0 for a loss.

_SIDE = "side="


def holds_preferences(run: Run) -> bool:
    columns = (run.source and run.source.columns) or {}
    return any(reading.role == PREFERENCE for reading in columns.values())


def part_for(side: str) -> str:
    """Return the `source.part` of the side with this label."""
    return _SIDE + side


def side_of(run: Run) -> str | None:
    """Return the label of a side, as in `FILE#LABEL`."""
    part = (run.source and run.source.part) or ""
    return part.removeprefix(_SIDE) if part.startswith(_SIDE) else None

"""Evidence as it was loaded: what it is, and where it came from."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import attrs

from scopestore.records.base import Sealed
from scopestore.records.history import BaselineMove
from scopestore.records.windows import Window

T_co = TypeVar("T_co", covariant=True)


@attrs.frozen
class Loaded(Generic[T_co]):
    """A set of runs or a record, with its id, which is costly to compute again.

    Attributes:
        label: What the caller called it: a name or a path.
        files: The files that it was read from.
        move: The move that a name stood at, if it was loaded by name.
        unstored: The records that a store needs in order to hold it, its own last.
        system: Its label among the systems of a file that holds several.
        repeat_files: The file of each of its runs, if they came from several.
        summary_rows: The file and the label of each last row that was left out as a total.
        notes: What a user should know of how it was read.
        hidden: Those of the notes that say which keys were kept out of it.
        window: Reads the recent past, if it was loaded by name or from an export that has one.
    """

    id: str
    content: T_co
    label: str = ""
    files: Sequence[str] = ()
    move: BaselineMove | None = None
    unstored: Sequence[Sealed] = attrs.field(default=(), repr=False)
    system: str = ""
    repeat_files: Sequence[str] = ()
    summary_rows: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    hidden: Sequence[str] = ()
    window: Callable[[], Window] | None = attrs.field(default=None, eq=False, repr=False)

    @property
    def is_new(self) -> bool:
        """Whether it came from a file or from memory, and not from a store."""
        return bool(self.unstored)

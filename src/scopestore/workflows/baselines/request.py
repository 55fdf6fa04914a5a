"""What a caller asks of a promotion."""

from typing import Self

import attrs

from scopestore.errors import InvalidInput, WrongUsage
from scopestore.option_names import option
from scopestore.records.history import BaselineMove
from scopestore.store import Store, baselines, database_of
from scopestore.store.names import check_name
from scopestore.store.refs import Ref, refuse_deleted


@attrs.frozen
class Promotion:
    """A request to move a name, and its conditions. With no name, nothing moves."""

    name: str | None = None
    reason: str | None = None
    expect: Ref | None = None
    if_absent: bool = False
    allow_dirty: bool = False
    allow_rejected: bool = False
    allow_incomplete: bool = False
    may_restore: bool = attrs.field(default=False, kw_only=True)  # Else a deleted name is refused.
    # Set by `pinned`. The move is None if the name did not exist.
    is_pinned: bool = attrs.field(default=False, kw_only=True)
    pinned_move: BaselineMove | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.name is not None:
            check_name(self.name)
        elif self.reason is not None or self.expect is not None or self.if_absent:
            raise WrongUsage(
                f"{option('reason')}, {option('expect')} and {option('if_absent')} are about a "
                "baseline",
                hint=f"Name it with {option('baseline', 'NAME')}.",
            )

    def pinned(self, store: Store) -> Self:
        """Note where the name stands before long work, so that it moves only from there."""
        if self.name is None:
            return self
        return attrs.evolve(self, is_pinned=True, pinned_move=self.head_in(store))

    def head_in(self, store: Store) -> BaselineMove | None:
        """Return the name's latest move. A script must not bring a deleted name back unasked."""
        if self.name is None:
            return None
        if not self.may_restore:
            refuse_deleted(database_of(store), self.name)
        return baselines.head(database_of(store), self.name)


def needs_a_reason() -> InvalidInput:
    problem = f"{option('allow_rejected')} needs a reason"
    return InvalidInput(problem, hint=f"Add {option('reason', 'TEXT')}.")

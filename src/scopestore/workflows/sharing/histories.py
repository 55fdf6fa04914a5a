"""How the history of a name here stands to its history on a remote."""

from contextlib import suppress
from itertools import islice, takewhile

import attrs

from scopestore.canonical import short_id
from scopestore.errors import Damaged, ReadOnlyStore, Unavailable
from scopestore.records.codec import decode
from scopestore.records.history import BaselineMove
from scopestore.remote import Remote, Slot
from scopestore.remote.layout import folder_of, record_key, slot_key
from scopestore.store import baselines, objects, remotes
from scopestore.store.database import Database
from scopestore.store.names import is_name
from scopestore.workflows.sharing.transfer import NameResult

_MOVES_SHOWN = 5


@attrs.define
class Histories:
    """Compares the histories of names here with those on one remote.

    `seen` has the slot number and move id at which each name was last seen there. `losses`
    says, by folder, where the remote's own `latest` shows that its last slots are gone.
    """

    database: Database
    remote: Remote
    shallow: bool
    seen: dict[str, tuple[int, str]] = attrs.field(init=False)
    losses: dict[str, str] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        self.seen = remotes.last_seen(self.database, self.remote.address)

    def last_slot(self, folder: str) -> Slot | None:
        """Return the last slot of a name on the remote.

        Only a listing sees past a lost slot. It grows with the history, so `shallow` avoids it.
        """
        self.losses.pop(folder, None)
        if self.shallow and (recent := self.remote.recent_slot(folder)):
            return recent
        last = self.remote.last_slot(folder)
        if lost := self.remote.lost_slot(folder, last):
            self.losses[folder] = f"{slot_key(folder, lost)} is missing, though `latest` names it"
        return last

    def refuse_loss(self, folder: str, last: Slot | None) -> None:
        """Raise Damaged for a lost slot, unless this store saw it and can report a rewind."""
        if folder not in self.losses:
            return
        if not any(folder_of(name) == folder and self.rewound(name, last) for name in self.seen):
            raise self.remote.damage(self.losses[folder])

    def move_in(self, folder: str, slot: Slot) -> BaselineMove:
        if slot.move is None:
            raise self.remote.damage(f"{slot_key(folder, slot.number)} does not hold an id")
        return self._move(folder, slot.move)

    def rewound(self, name: str, last: Slot | None) -> NameResult | None:
        """Return a `rewound` result if the remote has lost a move that was seen there.

        Slots are never changed or removed, so one that was seen must still be there.
        """
        if name not in self.seen:
            return None
        known = Slot(*self.seen[name])
        in_its_place = last
        if last is not None and last.number > known.number:
            in_its_place = self.remote.slot(folder_of(name), known.number)
        if in_its_place == known:
            return None
        with suppress(Damaged):  # Someone may have brought the lost moves back since.
            now_at = last.move if last else None
            if self.compare(name, known.move, now_at, trust_slots=False).state == "behind":
                return None
        now = f"its last slot is {last.number:,}" if last else "it has no slot"
        was = f"move {short_id(known.move or '')} was in slot {known.number:,}"
        return NameResult(name, "rewound", detail=f"{was}, and is gone; {now}")

    def remember(self, name: str, slot: Slot) -> None:
        if slot.move and self.seen.get(name) != (slot.number, slot.move):
            with suppress(ReadOnlyStore):  # It can still be backed up.
                remotes.remember(self.database, self.remote.address, name, slot.number, slot.move)

    def compare(
        self, name: str, ours: str | None, theirs: str | None, *, trust_slots: bool
    ) -> NameResult:
        """Return whether our move is the same as theirs, ahead, behind or diverged.

        `trust_slots` takes a later slot to follow an earlier, which holds unless it was rewound.
        """
        if ours == theirs:
            return NameResult(name, "same")
        if theirs is None or theirs in baselines.leading_to(self.database, ours):
            return NameResult(name, "ahead")
        if ours is None or (trust_slots and self.seen.get(name, (0, None))[1] == ours):
            return NameResult(name, "behind")
        own = set(baselines.leading_to(self.database, ours))
        waiting, met, only_theirs = [theirs], {theirs}, []
        while waiting:
            only_theirs.append(self._move(folder_of(name), waiting.pop()))
            earlier = [id for id in only_theirs[-1].linked("previous") if id not in met]
            if ours in earlier:
                return NameResult(name, "behind")
            met.update(earlier)
            waiting += reversed([id for id in earlier if id not in own])
        only_ours: list[BaselineMove] = []
        with suppress(Unavailable):
            apart = takewhile(
                lambda move: move.id not in met and move.name == name,
                baselines.history(self.database, name),
            )
            only_ours.extend(islice(apart, _MOVES_SHOWN))
        return NameResult(name, "diverged", ours=only_ours, theirs=only_theirs[:_MOVES_SHOWN])

    def _move(self, folder: str, move_id: str) -> BaselineMove:
        if objects.state(self.database, move_id) == "held":
            found = decode(objects.read(self.database, move_id))
        elif sealed := self.remote.get(move_id):
            found = decode(sealed.data)
        else:
            raise self.remote.damage(f"{record_key(move_id)} is missing")
        if (
            isinstance(found, BaselineMove)
            and is_name(found.name)
            and folder_of(found.name) == folder
        ):
            return found
        raise self.remote.damage(f"{record_key(move_id)} is not a move of baselines/{folder}")

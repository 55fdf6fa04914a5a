"""What a push or a pull did, and what both of them start from."""

import os
import shlex
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Literal, TypeVar

import attrs

from scopestore.config import load_config
from scopestore.errors import Conflict, Damaged, NotFound, ScopestoreError
from scopestore.io import PathLike
from scopestore.measures.figures import listed
from scopestore.records.history import BaselineMove
from scopestore.records.results import Result
from scopestore.remote import Remote, open_bucket
from scopestore.remote.bucket import REPAIR_HINT

T = TypeVar("T")

SyncState = Literal[
    "same",
    "moved",
    "resolved",
    "ahead",
    "behind",
    "diverged",
    "rewound",
    "disputed",
    "damaged",
    "waiting",
]

_THREADS = 16


@attrs.frozen
class NameResult:
    """What a push or a pull did with one baseline.

    `ahead` and `behind` are said of this store. Where two histories have parted, `ours` and
    `theirs` are each side's own latest moves. A name that is `deleted` here has no `target`. The
    old name of a rename is `waiting` while the new one cannot be pushed.
    """

    name: str
    state: SyncState
    target: str | None = None
    detail: str = ""
    ours: list[BaselineMove] = attrs.field(factory=list)
    theirs: list[BaselineMove] = attrs.field(factory=list)
    deleted: bool = False
    renamed_to: str | None = None


@attrs.define
class Transfer(Result):
    """What a push or a pull copied, and where it left each baseline.

    `pending_redactions` are still held on the receiving side; `redacted` were erased just now.
    """

    direction: Literal["push", "pull"]
    remote: str
    records: int = 0
    bytes: int = 0
    baselines: list[NameResult] = attrs.field(factory=list)
    repaired: list[str] = attrs.field(factory=list)
    redacted: list[str] = attrs.field(factory=list)
    pending_redactions: list[str] = attrs.field(factory=list)
    damage: list[str] = attrs.field(factory=list)
    warnings: list[str] = attrs.field(factory=list)

    def add_name(self, found: NameResult, head: BaselineMove | None, *, is_named: bool) -> None:
        """Note what became of a name that now stands at `head`. An old deletion is no news."""
        if head is None or not head.deleted:
            self.baselines.append(attrs.evolve(found, target=head.target if head else None))
        elif is_named or found.state != "same":
            self.baselines.append(attrs.evolve(found, deleted=True, renamed_to=head.renamed_to))

    def raise_if_unfinished(self, url: PathLike | None) -> None:
        """Raise Damaged or Conflict if anything could not be copied.

        The error has this transfer as its `result`, since all else was still copied.
        """
        error = self._error("" if url is None else f" {shlex.quote(os.fspath(url))}")
        if error:
            error.result = self
            raise error

    def _error(self, url: str) -> ScopestoreError | None:
        if self.damage:
            return Damaged(listed(self.damage), where=self.remote, hint=REPAIR_HINT)
        for state, (problem, hint) in _CONFLICTS.items():
            if names := [found.name for found in self.baselines if found.state == state]:
                return Conflict(
                    problem.format(listed(names)), hint=hint.format(url=url, name=names[0])
                )
        return None


_CONFLICTS = {
    "rewound": (
        "the remote has been rewound, and has lost moves of {}",
        "`push{url} --repair` restores them. `pull{url} {name} --resolve theirs` accepts the loss.",
    ),
    "diverged": (
        "the histories of {} have diverged",
        "Pick a side with `scopestore pull{url} {name} --resolve ours` or `theirs`, and then push.",
    ),
    "disputed": (
        "{} points at what the remote knows to be rejected, or to need a human",
        "Run `scopestore pull{url}`. Then move it elsewhere, or decide again and promote.",
    ),
}


def remote_at(url: PathLike | None, config: PathLike | None) -> Remote:
    """Return the remote at `url`, or else the configured one."""
    if url is not None:
        return Remote(open_bucket(os.fspath(url), Path.cwd()))
    settings = load_config(config)
    if not settings.remote:
        hint = 'Give a URL or ./folder first, or start scopestore.toml with remote = "s3://…".'
        raise NotFound("no remote is named", hint=hint)
    return Remote(open_bucket(settings.remote, settings.folder))


@contextmanager
def workers() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch

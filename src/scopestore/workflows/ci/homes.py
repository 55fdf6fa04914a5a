"""Where a baseline lives between CI jobs: on a remote, or in a committed file."""

from pathlib import Path
from typing import ClassVar, Protocol

import attrs

from scopestore.errors import Conflict, InvalidInput, NotFound, Unavailable, WrongUsage
from scopestore.importers.options import Options
from scopestore.io import PathLike, files
from scopestore.option_names import option
from scopestore.store import Store
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.ci.branch import OWN_COMMIT, Branch
from scopestore.workflows.sharing.exporting import exported
from scopestore.workflows.sharing.pulling import pull
from scopestore.workflows.sharing.pushing import push
from scopestore.workflows.sharing.transfer import Transfer, remote_at
from scopestore.workflows.storing.importing import import_evidence


class LostRace(Exception):
    """Another job published first."""


class Home(Protocol):
    keeps_verdicts: ClassVar[bool]

    @property
    def place(self) -> str: ...

    def fetch(self, store: Store, name: str) -> bool:
        """Bring the baseline into an empty store. Return False if there is none yet."""

    def fetch_proposal(self, store: Store, name: str) -> bool:
        """Bring a pull request's own version of the baseline. Return False if it has no other."""

    def was_edited_later(self) -> bool:
        """Whether a later merge than this one has brought a baseline of its own."""

    def publish(self, store: Store, name: str) -> None:
        """Send what the store has gained, or raise LostRace."""


def home_of(
    remote: str | None, file: str | None, branch: Branch | None, config: PathLike | None
) -> Home:
    if remote and file:
        hint = f"Leave out {option('remote')} or {option('file')}."
        raise WrongUsage("a baseline lives on a remote or in a file, and not both", hint=hint)
    if file:
        return FileHome(file, branch or Branch.target())
    try:
        return RemoteHome(remote_at(remote or None, config).address, remote or None, config)
    except NotFound as error:
        if not remote:
            error.hint = f"Add {option('remote', 'URL')} or {option('file', 'baseline.json')}."
        raise


@attrs.frozen
class RemoteHome:
    keeps_verdicts: ClassVar[bool] = True

    place: str
    url: str | None
    config: PathLike | None

    def fetch(self, store: Store, name: str) -> bool:
        try:
            pull(self.url, name, store=store, shallow=True, config=self.config)
        except Unavailable:
            raise
        except NotFound:
            if remote_at(self.url, self.config).has_only_records():
                raise  # Its baselines were lost, and starting afresh would hide that.
            return False
        return True

    def fetch_proposal(self, store: Store, name: str) -> bool:
        return False

    def was_edited_later(self) -> bool:
        return False

    def publish(self, store: Store, name: str) -> None:
        try:
            push(self.url, store=store, config=self.config)
        except Conflict as error:
            names = error.result.baselines if isinstance(error.result, Transfer) else []
            if any(found.name == name and found.state == "diverged" for found in names):
                raise LostRace from None
            raise


@attrs.define
class FileHome:
    """The file as its `branch` has it; or with no branch, as it is checked out."""

    keeps_verdicts: ClassVar[bool] = False

    place: str
    branch: Branch | None
    _tip: str = ""
    _content: bytes | None = None

    def fetch(self, store: Store, name: str) -> bool:
        if self.branch:
            self._tip = self.branch.fetch()
            self._content = self.branch.read(self._tip, self.place)
        else:
            self._content = self._checked_out()
        return self._import(store, name, self._content)

    def fetch_proposal(self, store: Store, name: str) -> bool:
        content = self._checked_out()
        return content != self._content and self._import(store, name, content)

    def was_edited_later(self) -> bool:
        return self.branch is not None and self.branch.was_edited_later(self._tip, self.place)

    def publish(self, store: Store, name: str) -> None:
        assert self.branch
        _, chunks = exported(
            name, store=store, format=None, lineage=False, history=True, options=None
        )
        content, message = b"".join(chunks), f"Add a run to the history of {name} {OWN_COMMIT}"
        if content == self._content:
            return
        if not self.branch.push_file(self._tip, self.place, content, message):
            raise LostRace

    def _checked_out(self) -> bytes | None:
        return Path(self.place).read_bytes() if files.exists(self.place) else None

    def _import(self, store: Store, name: str, content: bytes | None) -> bool:
        if content is None:
            return False
        copy = store.path / Path(self.place).name
        copy.write_bytes(content)
        try:
            import_evidence(store, [copy], Options(), Promotion(name))
        except InvalidInput as error:
            error.where = self.place
            raise
        return True

"""Where a baseline lives between CI jobs: on a remote, or in a committed file."""

from pathlib import Path
from typing import Protocol

import attrs

from scopestore.errors import Conflict, NotFound, Unavailable, WrongUsage, located
from scopestore.importers.options import Options
from scopestore.io import PathLike, files
from scopestore.option_names import option
from scopestore.store import Store
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.ci.branch import Branch
from scopestore.workflows.sharing.exporting import exported
from scopestore.workflows.sharing.pulling import pull
from scopestore.workflows.sharing.pushing import push
from scopestore.workflows.sharing.transfer import Transfer, remote_at
from scopestore.workflows.storing.importing import import_evidence


class LostRace(Exception):
    """Another job published first."""


class Home(Protocol):
    @property
    def place(self) -> str: ...

    def fetch(self, store: Store, name: str) -> bool:
        """Bring the baseline into an empty store. Return False if there is none yet."""

    def publish(self, store: Store, name: str) -> None:
        """Send what the store has gained, or raise LostRace."""


def home_of(
    remote: str | None, file: str | None, branch: Branch | None, config: PathLike | None
) -> Home:
    if remote and file:
        hint = f"Leave out {option('remote')} or {option('file')}."
        raise WrongUsage("a baseline lives on a remote or in a file, and not both", hint=hint)
    if file:
        return FileHome(file, branch)
    try:
        return RemoteHome(remote_at(remote or None, config).address, remote or None, config)
    except NotFound as error:
        if not remote:
            error.hint = f"Add {option('remote', 'URL')} or {option('file', 'baseline.json')}."
        raise


@attrs.frozen
class RemoteHome:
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
    """A pull request reads the file that it has checked out, and a merge that of its branch."""

    place: str
    branch: Branch | None
    _tip: str = ""
    _content: bytes | None = None

    def fetch(self, store: Store, name: str) -> bool:
        path = Path(self.place)
        if self.branch:
            self._tip = self.branch.fetch()
            self._content = self.branch.read(self._tip, self.place)
            if self._content is None:
                return False
            path = store.path / path.name
            path.write_bytes(self._content)
        elif not files.exists(self.place):
            return False
        with located(self.place):
            import_evidence(store, [path], Options(), Promotion(name))
        return True

    def publish(self, store: Store, name: str) -> None:
        assert self.branch
        _, chunks = exported(
            name, store=store, format=None, lineage=False, history=True, options=None
        )
        content, message = b"".join(chunks), f"Update the baseline {name} [skip ci]"
        if content != self._content and not self.branch.push_file(
            self._tip, self.place, content, message
        ):
            raise LostRace

"""The branch that a job is for, as `origin` has it. The working tree is never touched."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

import attrs

from scopestore import git
from scopestore.errors import StorageError

OWN_COMMIT = "[scopestore] [skip ci]"  # How the subject of a job's own commit ends.

_TIMEOUT_SECONDS = 300
_AUTHOR = {"NAME": "scopestore", "EMAIL": "scopestore@localhost"}


@attrs.frozen
class Branch:
    """`name` is None where a commit is checked out, and nothing says of which branch."""

    name: str | None

    @classmethod
    def current(cls) -> "Branch":
        code = git.working_tree()
        return cls((code and code.branch) or os.environ.get("CI_COMMIT_BRANCH"))

    @classmethod
    def target(cls) -> "Branch | None":
        """Return the branch that this job's pull request is for, where the CI service says so."""
        names = map(os.environ.get, ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
        return next((cls(name) for name in names if name), None)

    def fetch(self) -> str:
        """Return the commit at the tip."""
        if self.name is None:
            raise StorageError("no branch is checked out", hint="Check out the merge's branch.")
        _run("fetch", "--quiet", "origin", f"refs/heads/{self.name}")
        return _text("rev-parse", "FETCH_HEAD")

    def has_gone_on_to(self, commits: Set[str]) -> bool:
        """Whether any of these commits came after the one that is checked out, if git can tell."""
        try:
            later = _text("rev-list", "--ancestry-path", f"HEAD..{self.fetch()}").split()
        except StorageError:
            return False
        return any(one.startswith(tuple(commits)) for one in later)

    def was_edited_later(self, tip: str, path: str) -> bool:
        """Whether anyone but a CI job has changed a file since the commit that is checked out."""
        file = f":(top,literal){_from_the_top(path)}"
        later = _text("log", "--first-parent", "--format=%s", f"HEAD..{tip}", "--", file)
        return any(not subject.endswith(OWN_COMMIT) for subject in later.splitlines())

    def read(self, tip: str, path: str) -> bytes | None:
        """Return a file at a commit, or None if that has no such file."""
        path = _from_the_top(path)
        if not _run("ls-tree", "--full-tree", tip, "--", path):
            return None
        return _run("cat-file", "blob", f"{tip}:{path}")

    def push_file(self, tip: str, path: str, content: bytes, message: str) -> bool:
        """Push a commit of one file on top of `tip`. Return False if the branch has left that."""
        blob = _text("hash-object", "-w", "--stdin", given=content)
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            _run("read-tree", tip, variables=index)
            entry = f"100644,{blob},{_from_the_top(path)}"
            _run("update-index", "--add", "--cacheinfo", entry, variables=index)
            tree = _text("write-tree", variables=index)
        commit = _text("commit-tree", tree, "-p", tip, "-m", message, variables=_identity())
        try:
            _run("push", "--quiet", "origin", f"{commit}:refs/heads/{self.name}")
        except StorageError as refusal:
            if self.fetch() != tip:
                return False
            refusal.hint = "Let this job push to the branch, or keep the baseline in a bucket."
            raise
        return True


def _from_the_top(path: str) -> str:
    top = Path(_text("rev-parse", "--show-toplevel")).resolve()
    return Path(os.path.relpath(Path(path).resolve(), top)).as_posix()


def _identity() -> dict[str, str]:
    """Return an author for a machine on which git knows none."""
    with suppress(StorageError):
        _run("var", "GIT_COMMITTER_IDENT")
        return {}
    roles = ("AUTHOR", "COMMITTER")
    return {f"GIT_{role}_{key}": value for role in roles for key, value in _AUTHOR.items()}


def _text(*arguments: str, given: bytes = b"", variables: Mapping[str, str] = {}) -> str:
    return _run(*arguments, given=given, variables=variables).decode().strip()


def _run(*arguments: str, given: bytes = b"", variables: Mapping[str, str] = {}) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            input=given,
            capture_output=True,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **variables},
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StorageError(f"git {arguments[0]} failed: {error}", hint="Check git.") from None
    if done.returncode:
        said = " ".join(git.without_logins(done.stderr.decode(errors="replace")).split())
        hint = "Run this in a clone whose `origin` can be reached."
        raise StorageError(f"git {arguments[0]} failed: {said}", hint=hint)
    return done.stdout

"""Who is working, on which commit, and in which CI job."""

import getpass
import os
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scopestore.records.runs import Code

_GIT_TIMEOUT_SECONDS = 20
_LOGIN = re.compile(r"(?<=://)[^/]*@")


def current_user() -> str | None:
    """Git's user, or else the login name. It is a claim, not a signature."""
    found = _git("config", "--null", "--get-regexp", r"^user\.(name|email)$") or ""
    settings = dict(entry.partition("\n")[::2] for entry in found.split("\0"))
    name, email = settings.get("user.name"), settings.get("user.email")
    if name and email:
        return f"{name} <{email}>"
    if name or email:
        return name or email
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # Containers often run under an id that has no name.
        return None


def working_tree(
    folder: Path | None = None, *, ignoring: Iterable[str | Path] = (), untracked: bool = False
) -> Code | None:
    """Return the commit checked out in a folder and whether it is dirty; None if there is none.

    It is dirty if a tracked file differs, or with `untracked` if there is a new one. Files in or
    under `ignoring` do not count.
    """
    head = _git("rev-parse", "--show-toplevel", "HEAD", "--abbrev-ref", "HEAD", folder=folder)
    if not head:
        return None
    root, commit, branch = head.rsplit("\n", 2)
    new_files = f"--untracked-files={'all' if untracked else 'no'}"
    status = _git("status", "--porcelain", "-z", "--no-renames", new_files, folder=folder)
    dirty = None
    if status is not None:
        ignored = {Path(path).resolve() for path in ignoring}
        changed = (Path(root, entry[3:]).resolve() for entry in status.split("\0") if entry)
        dirty = any(
            ignored.isdisjoint((path, *path.parents)) and not _is_output(path) for path in changed
        )
    return Code(commit=commit, branch=None if branch == "HEAD" else branch, dirty=dirty)


def _is_output(path: Path) -> bool:
    """Whether the shell made this file for our own report, as in `assess > report.md`."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False


def is_tracked(folder: Path) -> bool:
    """Whether a folder's content is in a repository, and not just somewhere below one."""
    return bool(_git("ls-tree", "HEAD", folder=folder))


def tag(folder: Path) -> str | None:
    return _git("describe", "--tags", "--exact-match", folder=folder)


def origin(folder: Path) -> str | None:
    """Where a repository was cloned from, without the password or token that may be in that."""
    address = _git("config", "remote.origin.url", folder=folder)
    return address and without_logins(address)


def without_logins(text: str) -> str:
    return _LOGIN.sub("", text)


def ci_job() -> str | None:
    """The address of the running CI job, with any login before its host hidden."""
    address = _job_address()
    return address and _LOGIN.sub("[hidden]@", address)


def _job_address() -> str | None:
    if run := os.environ.get("GITHUB_RUN_ID"):
        server = os.environ.get("GITHUB_SERVER_URL")
        repository = os.environ.get("GITHUB_REPOSITORY")
        return f"{server}/{repository}/actions/runs/{run}" if server and repository else run
    variables = ("CI_JOB_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL", "BUILD_URL")
    return next(filter(None, map(os.environ.get, variables)), None)


def _git(*arguments: str, folder: Path | None = None) -> str | None:
    """Git's answer, or None where there is no git, no repository or no such setting."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GIT_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.removesuffix("\n")

"""Which engine is about to run, on which repository. Taken before it can change either."""

import json
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scopestore import git
from scopestore.config import Config
from scopestore.errors import InvalidInput, NotFound, quoted
from scopestore.io.files import read_text
from scopestore.records.assessments import Engine, Target
from scopestore.records.runs import Code


def target_identity(folder: Path, slug: str | None, ignoring: Sequence[Path]) -> Target:
    code = _checkout(folder, ignoring)
    source = git.origin(folder) if code else None
    if not slug and source and (folder / ".git").exists():  # Not for a folder inside a repository.
        slug = _repository_name(source)
    code = code or Code()
    return Target(
        slug=slug or folder.name,
        source=source,
        commit=code.commit,
        branch=code.branch,
        dirty=code.dirty,
    )


def engine_identity(config: Config, ignoring: Sequence[Path]) -> Engine:
    """Identify the engine from its checkout, else from how it was installed, else as configured."""
    settings = config.assess.engine
    package = _package(settings.package) if settings.package else None
    origin = json.loads(package.read_text("direct_url.json") or "{}") if package else {}
    folder = config.folder / settings.path if settings.path else _editable_folder(origin)
    if folder and not folder.is_dir():
        raise NotFound(
            "the engine's path is not a folder", where=str(folder), hint="Check the path."
        )
    code = _checkout(folder, ignoring) if folder else None
    tag = git.tag(folder) if folder and code else None
    if code is None:  # What was installed from a commit has no changes on top of it.
        commit = origin.get("vcs_info", {}).get("commit_id") or settings.commit
        code = Code(commit=commit, dirty=False if commit else None)

    version = None
    if package:
        version = package.version
    elif folder:
        version = _declared_version(folder)
    if settings.version and version and version != settings.version:
        raise _not_as_configured("version", version, settings.version)
    if settings.commit and code.commit and not code.commit.startswith(settings.commit):
        raise _not_as_configured("commit", code.commit, settings.commit)
    components = dict(settings.components or {})
    if settings.prompt_file:
        components["prompt"] = read_text(str(config.folder / settings.prompt_file)).digest
    return Engine(
        name=settings.name or settings.package,
        version=version or settings.version or (tag and tag.removeprefix("v")),
        commit=code.commit,
        tag=tag,
        dirty=code.dirty,
        components=components or None,
    )


def _repository_name(address: str) -> str:
    return address.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2]


def _not_as_configured(what: str, found: str, configured: str) -> InvalidInput:
    return InvalidInput(
        f"the engine's {what} is {quoted(found)}, not {quoted(configured)} as configured",
        hint="Bring the configuration up to date, or leave that setting out.",
    )


def _checkout(folder: Path, ignoring: Sequence[Path]) -> Code | None:
    """Return the state of a folder's checkout, or None if git does not track it.

    New files count as changes, since an engine reads them too.
    """
    if not git.is_tracked(folder):
        return None
    return git.working_tree(folder, ignoring=ignoring, untracked=True)


def _package(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise NotFound(
            f"the engine's package {quoted(name)} is not installed beside scopestore",
            hint="Install it here, or give the engine's `path`, or its `version` and `commit`.",
        ) from None


def _editable_folder(origin: dict[str, Any]) -> Path | None:
    is_editable = origin.get("dir_info", {}).get("editable")
    return Path(url2pathname(urlsplit(origin["url"]).path)) if is_editable else None


def _declared_version(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError):
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        return str(project["version"])
    return None

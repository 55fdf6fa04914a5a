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
    named = source and source.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2]
    is_whole = (folder / ".git").exists()
    code = code or Code()
    return Target(
        slug=slug or (named if is_whole else None) or folder.name,
        source=source,
        commit=code.commit,
        branch=code.branch,
        dirty=code.dirty,
    )


def engine_identity(config: Config, ignoring: Sequence[Path]) -> Engine:
    """From a checkout, else from how the package was installed, else as configured."""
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

    version = package.version if package else _declared_version(folder) if folder else None
    for what, configured, found in (
        ("version", settings.version, version),
        ("commit", settings.commit, code.commit),
    ):
        if (
            configured
            and found
            and not (found == configured or (what == "commit" and found.startswith(configured)))
        ):
            raise InvalidInput(
                f"the engine's {what} is {quoted(found)}, not {quoted(configured)} as configured",
                hint="Bring the configuration up to date, or leave that setting out.",
            )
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


def _checkout(folder: Path, ignoring: Sequence[Path]) -> Code | None:
    """New files count as changes, since an engine reads them too."""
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

"""Looks up the files that an assessment cites, while its target is at hand."""

import os
import posixpath
import re
from pathlib import Path, PurePosixPath

import attrs

from scopestore.measures.flat_tree import Tree
from scopestore.records.assessments import Assessment, Target

_PLACE_IN_FILE = re.compile(r"[:#].*")


def with_missing_files(assessment: Assessment, folder: Path) -> Assessment:
    """Return the assessment with the paths that its trees cite and the folder does not have."""
    trees = map(Tree, assessment.trees.values())
    cited = {path for tree in trees for paths in tree.cited for path in paths}
    missing = sorted(path for path in cited if _is_missing(path, folder))
    target = attrs.evolve(assessment.target or Target(), missing_files=missing)
    return attrs.evolve(assessment, target=target)


def _is_missing(cited: str, folder: Path) -> bool:
    """Return whether a path names nothing in the folder. An address is not a path."""
    if "://" in cited:
        return False
    return not (_exists(cited, folder) or _exists(_PLACE_IN_FILE.sub("", cited), folder))


def _exists(cited: str, folder: Path) -> bool:
    path = PurePosixPath(posixpath.normpath(cited.lstrip("/")))
    if not cited or ".." in path.parts:
        return False
    try:
        return os.path.lexists(folder / path) or ("*" in cited and any(folder.glob(str(path))))
    except (OSError, ValueError):  # No file can have such a name.
        return False

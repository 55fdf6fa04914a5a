"""The contents of a folder that has one JSON file for each case."""

from pathlib import PurePath, PurePosixPath
from typing import Any

import attrs

from scopestore.importers.shapes import fields
from scopestore.importers.shapes.forms import KEY_FIELD


@attrs.frozen
class CaseFiles:
    """Each file's object by its path within the folder, and the folder's file of totals.

    `format` names the declared format that they are of, if any.
    """

    values: dict[str, dict[str, Any]]
    digest: str
    summary: Any = None
    format: str | None = None

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each file. Where none names its case, the paths do."""
        if any(map(fields.case_key, self.values.values())):
            return list(self.values.values())
        paths = [PurePosixPath(unpacked_name(path)) for path in self.values]
        have_one_name = len({path.name for path in paths}) == 1
        ids = [str(path.parent if have_one_name else path.with_suffix("")) for path in paths]
        return [{KEY_FIELD: id, **row} for id, row in zip(ids, self.values.values(), strict=True)]


def unpacked_name(name: str) -> str:
    """Return the name of what a file holds, so that packing it does not rename its case."""
    return name.removesuffix(".gz")


def fits(file: PurePath, patterns: str) -> bool:
    """Whether a path within a folder fits one of the patterns, which `|` separates."""
    return _fitting_end(file, patterns) is not None


def case_folder(file: PurePath, patterns: str) -> str:
    """Return the folders that a file's pattern spells out; all of them if it spells out none.

    What `**` stands for is then left out, so that a case is named alike wherever its run lies.
    """
    end = _fitting_end(file, patterns) or file.parts
    return "/".join(end[:-1]) or file.parent.as_posix()


def _fitting_end(file: PurePath, patterns: str) -> tuple[str, ...] | None:
    file = file.with_name(unpacked_name(file.name))
    for pattern in patterns.split("|"):
        end = pattern.removeprefix("**/")
        length = len(PurePosixPath(end).parts)
        if end and file.match(end) and (end != pattern or len(file.parts) == length):
            return file.parts[-length:]
    return None

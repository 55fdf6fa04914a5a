"""The contents of a folder that has one JSON file for each case."""

from pathlib import PurePosixPath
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
        paths = list(map(PurePosixPath, self.values))
        have_one_name = len({path.name for path in paths}) == 1
        ids = [str(path.parent if have_one_name else path.with_suffix("")) for path in paths]
        return [{KEY_FIELD: id, **row} for id, row in zip(ids, self.values.values(), strict=True)]

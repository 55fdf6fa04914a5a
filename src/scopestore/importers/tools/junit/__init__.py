"""JUnit XML reports, from any test runner."""

import re
from collections.abc import Sequence

from scopestore.importers.importer import Importer
from scopestore.importers.result_file import ResultFile
from scopestore.importers.samples import RunDraft

_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!a-zA-Z]|\xff\xfe<\0|\xfe\xff\0<")


def _detect(file: ResultFile) -> bool:
    return file.suffix == ".xml" or bool(_XML_START.match(file.head))


def _without_companions(paths: Sequence[str]) -> list[str]:
    if not any(path.endswith(".xml") for path in paths):
        return list(paths)
    from scopestore.importers.tools.junit.companions import is_companion

    return [path for path in paths if not is_companion(path)]


def _read(file: ResultFile) -> list[RunDraft]:
    from scopestore.importers.tools.junit.reading import read

    with file.open() as stream:
        return [read(stream)]


IMPORTER = Importer(
    name="junit",
    description="a JUnit report",
    detect=_detect,
    read=_read,
    suffixes=[".xml"],
    without_companions=_without_companions,
    joins_parts=True,
    determinism_note="Tests are taken to be deterministic. If they call a model, add "
    "--no-deterministic.",
)

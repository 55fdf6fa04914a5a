"""One file, as an importer sees it."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from scopestore.errors import InvalidInput, UnknownFormat
from scopestore.importers.imported import Precedent, ReadingHints
from scopestore.importers.options import Options
from scopestore.io import files
from scopestore.io.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.io.progress import Progress, no_progress

DELIMITED_SUFFIXES = (".csv", ".tsv")

_HEAD_BYTES = 2**16


class ResultFile:
    """A file to detect and read. Each view of it is worked out on first use, and only once.

    Attributes:
        name: The path, for messages.
        options: What the user said about reading it.
        label: The system that `FILE#LABEL` asks for. An importer may leave the others out.
        precedent: How the baseline's columns were read, which a table follows.
        progress: Takes a step's name and the share of it that is done.
    """

    def __init__(
        self,
        path: str,
        options: Options | None = None,
        label: str | None = None,
        precedent: Precedent | None = None,
        progress: Progress = no_progress,
        hints: ReadingHints | None = None,
    ) -> None:
        self.path = path
        self.name = files.name_of(path)
        self.options = options or Options()
        self.label = label
        self.precedent = precedent
        self.progress = progress
        self.hints = hints or ReadingHints()
        self._piped: BinaryIO | None = None

    @property
    def suffix(self) -> str:
        """The end of its name, such as ".json", in lower case."""
        return Path(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open its bytes from the start, for a file that may be too large to hold."""
        if self._piped is not None:
            self._piped.seek(0)
            yield self._piped
            return
        with files.opened(self.path) as stream:
            if isinstance(stream, io.BytesIO):  # A pipe gives its bytes only once.
                self._piped = stream
            yield stream

    @cached_property
    def head(self) -> bytes:
        """Its first 64 KiB."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def start(self) -> str:
        """`head` as text, with a mark for what is not UTF-8."""
        return self.head.decode("utf-8-sig", errors="replace")

    @property
    def text(self) -> str:
        """All of it, as UTF-8 text."""
        return self.decoded.text

    @cached_property
    def decoded(self) -> files.TextFile:
        with self.open() as stream:
            try:
                return files.text_from(stream, self.name)
            except InvalidInput as error:
                raise UnknownFormat(error.message, where=error.where, hint=error.hint) from None

    @cached_property
    def digest(self) -> str:
        """The hash of its bytes."""
        if "decoded" in vars(self):
            return self.decoded.digest
        with self.open() as stream:
            return files.digest_of(stream)

    @property
    def looks_like_json(self) -> bool:
        """Whether its name or its first character says JSON, JSON Lines or YAML."""
        if self.suffix in JSON_SUFFIXES + YAML_SUFFIXES:
            return True
        if self.suffix in DELIMITED_SUFFIXES:
            return False
        start = self.start.lstrip() or self.text.lstrip()  # White space can fill all of `head`.
        return start.startswith(("{", "["))

    @cached_property
    def values(self) -> list[tuple[str, Any]]:
        """Each top-level JSON or YAML value, after its place in the file."""
        return read_values(self.decoded)

    @cached_property
    def rows(self) -> Sequence[Any]:
        """The items of a JSON array, the lines of JSON Lines, or else the one value."""
        values = [value for _, value in self.values]
        if len(values) == 1 and isinstance(values[0], list):
            return values[0]
        return values

    @cached_property
    def first_row(self) -> dict[str, Any]:
        """The first of `rows` if that is an object, else an empty one. It never raises."""
        try:
            rows = self.rows if self.looks_like_json else []
        except InvalidInput:  # Whichever importer reads the file will say what is wrong.
            return {}
        return rows[0] if rows and isinstance(rows[0], dict) else {}

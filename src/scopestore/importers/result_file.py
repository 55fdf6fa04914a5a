"""One file, as an importer sees it."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, BinaryIO

from scopestore.errors import CutShort, InvalidInput, NotText, UnknownFormat
from scopestore.importers.imported import Precedent, ReadingHints
from scopestore.importers.options import Options
from scopestore.io import files, gzip_stream
from scopestore.io.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.io.json_lines import CutLines, before_cut
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option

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
        notes: What the user should know about how the file was read.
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
        self.notes: list[str] = []
        self._held: BinaryIO | None = None

    @property
    def suffix(self) -> str:
        """The end of its name, such as ".json", in lower case and without ".gz"."""
        return files.suffix_of(self.name)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open its bytes from the start, unpacked if it is gzip. They may be too many to hold."""
        if self._held is not None:
            self._held.seek(0)
            yield self._held
            return
        with files.opened(self.path) as stream:
            is_packed = stream.read(len(gzip_stream.MAGIC)) == gzip_stream.MAGIC
            stream.seek(0)
            if is_packed:
                self._held = gzip_stream.unpacked(stream, self.name)
            elif isinstance(stream, io.BytesIO):  # A pipe gives its bytes only once.
                self._held = stream
            yield self._held or stream

    @cached_property
    def head(self) -> bytes:
        """Its first 64 KiB."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def start(self) -> str:
        """`head` as text, with a mark for what cannot be decoded."""
        return self.head.decode(self._encoding, errors="replace").removeprefix("\ufeff")

    @property
    def text(self) -> str:
        """All of it, as text."""
        return self.decoded.text

    @cached_property
    def decoded(self) -> files.TextFile:
        with self.open() as stream:
            try:
                return files.text_from(stream, self.name, self._encoding)
            except NotText as error:
                example = option("Options.encoding", "cp1252")
                hint = f"Save it as UTF-8, or name its encoding, as in {example}."
                raise UnknownFormat(error.message, where=error.where, hint=hint) from None

    @property
    def _encoding(self) -> str:
        return self.options.encoding or "UTF-8"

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
        """Each top-level JSON or YAML value, after its place in the file.

        A last line of JSON Lines that was cut off is left out, if the run is said to be partial.
        """
        try:
            return read_values(self.decoded)
        except (CutShort, UnknownFormat):  # The second, if the cut is inside a character.
            lines = self._lines_before_cut()
            if lines is None:
                raise
        if self.options.identity.get("partial") is not True:
            raise CutShort(
                "the last line is cut short",
                where=f"{self.name}, line {lines.cut_line}",
                hint="To read the lines before it as a partial run, add "
                f"{option('Options.identity', {'partial': True})}.",
            )
        self.notes.append(f"Line {lines.cut_line} of {self.name} is cut short, and was left out.")
        return [(f"{self.name}, line {line}", value) for line, value in lines.whole]

    def _lines_before_cut(self) -> CutLines | None:
        with self.open() as stream:
            return before_cut(stream.read(), self._encoding)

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

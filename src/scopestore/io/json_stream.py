"""One large JSON object, read a member or a list item at a time.

Streaming parsers refuse the bare NaN that Python's tools write, so the standard decoder is run over
a window of the text.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from scopestore.errors import InvalidInput
from scopestore.io.json_text import json_problem, ran_out

MAX_VALUE_BYTES = 2**29
MAX_INNER_VALUES = 10_000_000

_CHUNK = 2**22
_TOKEN = re.compile(r"[^ \t\r\n]")
_LONGEST_NUMBER = 400
_BEFORE_A_VALUE = ",:{["
# Whole strings and what is between them, a bounded number at a time. The last may be cut short.
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_STRETCH = re.compile(rf'(?:[^"]{{1,4096}}+|{_STRING.pattern}){{1,256}}+', re.DOTALL)


def refuse_many_values(text: str) -> None:
    """Refuse JSON that would take gigabytes as objects, before any is made. Keys count too."""
    if len(text) <= MAX_INNER_VALUES or _marks(text) <= MAX_INNER_VALUES:
        return
    values = 0
    for stretch in _STRETCH.finditer(text):  # Commas in prose are no values.
        values += _marks(_STRING.sub("", stretch[0]))
        if values > MAX_INNER_VALUES:
            raise InvalidInput(
                f"one part holds more than the limit of {MAX_INNER_VALUES:,} values",
                hint="Check that this is the right file, or leave out its logprobs and events.",
            )


def _marks(text: str) -> int:
    return sum(map(text.count, _BEFORE_A_VALUE))


class JsonStream:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._decode_bytes = codecs.getincrementaldecoder("utf-8-sig")().decode
        self._decoder = json.JSONDecoder()
        self._text, self._position, self._lines_before = "", 0, 0

    def keys(self) -> Iterator[str]:
        """The object's keys. After each, take its value with `value` or `items`."""
        for _ in self._members("{", "}"):
            if self._peek() != '"':
                raise self._unexpected("a name in double quotes")
            key = self.value()
            self._take(":")
            yield key
        if self._peek():
            raise self._unexpected("the end of the file")

    def items(self) -> Iterator[Any]:
        """The items of the list that comes next; none if it is null."""
        if self._peek() == "n":
            self.value()
            return
        for _ in self._members("[", "]"):
            yield self.value()

    def value(self) -> Any:
        self._peek()
        if len(self._text) - self._position < _LONGEST_NUMBER:  # Half a number would parse too.
            self._read_more()
        while True:
            try:
                value, self._position = self._decoder.raw_decode(self._text, self._position)
            except (ValueError, RecursionError) as error:
                if isinstance(error, json.JSONDecodeError) and ran_out(error) and self._read_more():
                    refuse_many_values(self._text)
                    continue
                raise self._problem(error) from None
            return value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Step through an object or a list, pausing where each member starts."""
        self._take(opening)
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._take(",")
                yield
        self._take(closing)

    def _peek(self) -> str:
        """The next character that is not a space; empty at the end of the file."""
        while not (token := _TOKEN.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_more():
                return ""
        self._position = token.start()
        return token[0]

    def _take(self, character: str) -> None:
        if self._peek() != character:
            raise self._unexpected(repr(character))
        self._position += 1

    def _read_more(self) -> bool:
        """Read more of the file, and return whether there was any.

        It drops the text that was used and doubles the rest, so a long value is parsed few times.
        """
        waiting = len(self._text) - self._position
        if waiting > MAX_VALUE_BYTES:
            raise InvalidInput(
                f"one value is larger than the limit of {MAX_VALUE_BYTES // 2**20} MiB",
                hint="Leave out its longest text, such as images.",
            )
        if not (data := self._stream.read(max(_CHUNK, waiting))):
            return False
        try:
            more = self._decode_bytes(data)
        except UnicodeDecodeError as error:
            raise self._problem(error) from None
        self._lines_before += self._text.count("\n", 0, self._position)
        self._text, self._position = self._text[self._position :] + more, 0
        return True

    def _unexpected(self, wanted: str) -> InvalidInput:
        return self._problem(
            json.JSONDecodeError(f"Expecting {wanted}", self._text, self._position)
        )

    def _problem(self, error: Exception) -> InvalidInput:
        line = self._lines_before + self._text.count("\n", 0, self._position) + 1
        return json_problem(error, line, lines_before=self._lines_before)

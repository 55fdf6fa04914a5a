"""Files of any kind, as records."""

from typing import Self

import attrs

from scopestore.errors import InvalidInput, InvalidValue, quoted
from scopestore.records.base import Record
from scopestore.records.file_bytes import ATTACHMENT_SCHEMA, as_fields, bytes_in

MAX_ATTACHMENT_BYTES = 64 * 2**20


@attrs.frozen(kw_only=True)
class Attachment(Record):
    """A file: its name, and its bytes as `text` or `base64`. It is attached to its `subject`."""

    SCHEMA = ATTACHMENT_SCHEMA

    name: str
    text: str | None = attrs.field(default=None, repr=False)
    base64: str | None = attrs.field(default=None, repr=False)

    @classmethod
    def of(cls, name: str, data: bytes | str) -> Self:
        """Build an attachment from what a program holds.

        Args:
            name: What to call it, such as "roc.png".
            data: The file's bytes, or text to be written as UTF-8.

        Raises:
            InvalidInput: The data is neither bytes nor text, or takes more than 64 MiB.
        """
        if isinstance(data, str):
            try:
                data = data.encode()
            except UnicodeEncodeError:
                problem = "the text has a lone surrogate, which UTF-8 cannot hold"
                raise InvalidInput(problem, where=name, hint="Give bytes.") from None
        if not isinstance(data, bytes | bytearray | memoryview):
            problem = f"{quoted(data)} is neither bytes nor text"
            raise InvalidInput(problem, where=name, hint="For a buffer, give its getvalue().")
        data = bytes(data)
        refuse_oversize(name, len(data))
        fields = as_fields(data)
        return cls(name=name, text=fields.get("text"), base64=fields.get("base64"))

    @property
    def data(self) -> bytes:
        """The file's bytes, exactly as they were given."""
        return bytes_in({"text": self.text, "base64": self.base64})

    @property
    def size(self) -> int:
        """The number of bytes in the file."""
        if self.base64 is None:
            return len(self.data)
        return len(self.base64) // 4 * 3 - self.base64[-2:].count("=")

    def check(self) -> None:
        super().check()
        if not self.name:
            raise InvalidValue("the name is empty", hint="Give the file's name.").inside("name")
        bytes_in({"text": self.text, "base64": self.base64})


def refuse_oversize(name: str, size: int) -> None:
    if size > MAX_ATTACHMENT_BYTES:
        raise InvalidInput(
            f"the file is larger than {MAX_ATTACHMENT_BYTES // 2**20} MiB, "
            "the limit for an attachment",
            where=name,
            hint="Keep it elsewhere, and attach a note of its address and its hash.",
        )

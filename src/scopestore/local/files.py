"""Finding files, and reading them as text."""

import glob
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

import attrs

from scopestore.canonical import id_of
from scopestore.errors import InvalidInput, NotFound, StorageError

MAX_FILE_BYTES = 2**30
STDIN = "-"


@attrs.frozen
class TextFile:
    name: str
    text: str = attrs.field(repr=False)
    digest: str

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


def read_text(path: str) -> TextFile:
    """Read a UTF-8 file, or standard input for `-`."""
    if path == STDIN:
        return _read(sys.stdin.buffer, "standard input")
    try:
        with Path(path).open("rb") as stream:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise _too_large(path)
            return _read(stream, path)
    except (FileNotFoundError, NotADirectoryError):
        raise no_such_file(path) from None
    except IsADirectoryError:
        raise InvalidInput("this is a folder", where=path, hint="Name the files in it.") from None
    except OSError as error:
        raise StorageError(
            f"cannot be read: {error.strerror}", where=path, hint="Check the file's permissions."
        ) from None


def no_such_file(path: str) -> NotFound:
    return NotFound("no such file or folder", where=path, hint="Check the path.")


def exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).exists()
    except (OSError, ValueError):  # Such as a name too long for the file system.
        return False


def is_glob(word: str) -> bool:
    return any(character in word for character in "*?[")


def expand(path: str, suffixes: Collection[str]) -> list[str]:
    """The files behind a file, a folder or a glob, with `run2` before `run10`."""
    if exists(path) and Path(path).is_dir():
        entries = (entry for entry in Path(path).iterdir() if not entry.name.startswith((".", "~")))
        found = [str(entry) for entry in entries if entry.suffix.lower() in suffixes]
        if not found:
            raise InvalidInput(
                f"the folder holds no {', '.join(suffixes)} file",
                where=path,
                hint="Name the folder of results, or quote a glob such as 'runs/*/*.csv'.",
            )
    elif is_glob(path) and not exists(path):
        found = glob.glob(path, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute patterns)
        if not found:
            raise NotFound("no file matches this pattern", where=path, hint="Check the path.")
    else:
        found = [path]
    return sorted(found, key=natural_order)


def natural_order(text: str) -> tuple[list[str], str]:
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", text)], text


def _read(stream: BinaryIO, name: str) -> TextFile:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(name)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_text(name, data, error.start, "the file is not UTF-8 text") from None
    if b"\0" in data:
        raise _not_text(
            name, data, data.index(b"\0"), "a NUL byte shows that this is not UTF-8 text"
        )
    return TextFile(name, text, id_of(data))


def _not_text(name: str, data: bytes, offset: int, message: str) -> InvalidInput:
    line = data.count(b"\n", 0, offset) + 1
    return InvalidInput(
        message,
        where=f"{name}, line {line}",
        hint='Save it as UTF-8. Export a workbook as "CSV UTF-8", and unpack an archive first.',
    )


def _too_large(name: str) -> InvalidInput:
    return InvalidInput(
        f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20:,} MiB",
        where=name,
        hint="Split it, or leave out its longest text.",
    )

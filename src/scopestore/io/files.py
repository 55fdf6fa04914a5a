"""Finding files, and reading them as text."""

import glob
import io
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import attrs
from blake3 import blake3

from scopestore.canonical import ID_PREFIX, id_of
from scopestore.errors import InvalidInput, NotFound, NotText, StorageError
from scopestore.io.inputs import note_input

MAX_FILE_BYTES = 2**30
STDIN = "-"


@attrs.frozen
class TextFile:
    name: str
    text: str = attrs.field(repr=False)
    digest: str

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)


def read_text(path: str) -> TextFile:
    """Read a UTF-8 file, or standard input for `-`."""
    with opened(path) as stream:
        return text_from(stream, name_of(path))


def suffix_of(name: str) -> str:
    """Return the suffix of what a file holds, in lower case: ".csv" for "a.CSV.gz"."""
    return Path(name.lower().removesuffix(".gz")).suffix


def name_of(path: str) -> str:
    return "standard input" if path == STDIN else path


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, as a stream that can be read more than once.

    What comes through a pipe is held in memory for that.
    """
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb") as stream:
            note_input(stream)
            is_file = path != STDIN and stream.seekable()
            yield stream if is_file else io.BytesIO(_limited(stream, name_of(path)))
    except (FileNotFoundError, NotADirectoryError):
        raise no_such_file(path) from None
    except IsADirectoryError:
        raise InvalidInput("this is a folder", where=path, hint="Name the files in it.") from None
    except MemoryError as error:
        raise out_of_memory(error).within(name_of(path)) from None
    except OSError as error:
        raise StorageError(
            f"cannot be read: {error.strerror}", where=path, hint="Check the file's permissions."
        ) from None


def size_of(stream: BinaryIO) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def digest_of(stream: BinaryIO) -> str:
    """The hash of a file of any size."""
    hasher = blake3()
    stream.seek(0)
    while chunk := stream.read(2**20):
        hasher.update(chunk)
    stream.seek(0)
    return ID_PREFIX + hasher.hexdigest()


def no_such_file(path: str) -> NotFound:
    return NotFound("no such file or folder", where=path, hint="Check the path.")


def out_of_memory(error: MemoryError) -> InvalidInput:
    error.__traceback__ = None  # Frees what was read.
    hint = "Check that this is the right file. Split it, or give the command more memory."
    return InvalidInput("it does not fit in memory", hint=hint)


def exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).exists()
    except (OSError, ValueError):  # Such as a name too long for the file system.
        return False


def is_folder(path: str) -> bool:
    return exists(path) and Path(path).is_dir()


def is_glob(word: str) -> bool:
    return any(character in word for character in "*?[")


def expand(path: str, suffixes: Collection[str], *, or_else: Sequence[str] = ()) -> list[str]:
    """The files behind a file, a folder or a glob, with `run2` before `run10`.

    `or_else` are patterns to try in a folder that holds no such file itself.
    """
    if is_folder(path):
        entries = (entry for entry in Path(path).iterdir() if not entry.name.startswith((".", "~")))
        found = [str(entry) for entry in entries if entry.suffix.lower() in suffixes]
        if not found:
            found = [str(match) for pattern in or_else for match in Path(path).glob(pattern)]
        if not found:
            raise InvalidInput(
                f"the folder holds no {', '.join(suffixes)} file",
                where=path,
                hint="Name the folder that holds them, or quote a glob such as 'runs/*/*.csv'.",
            )
    elif is_glob(path) and not exists(path):
        found = glob.glob(path, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute patterns)
        if not found:
            raise NotFound("no file matches this pattern", where=path, hint="Check the path.")
    else:
        found = [path]
    return sorted(found, key=natural_order)


def natural_order(text: str) -> tuple[list[str], str]:
    """Return a sort key that puts `run2` before `run10`."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", text)], text


def text_from(stream: BinaryIO, name: str, encoding: str = "UTF-8") -> TextFile:
    if size_of(stream) > MAX_FILE_BYTES:
        raise _too_large(name)
    data = stream.read()
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise _not_text(name, line, f"the file is not {encoding} text") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise _not_text(name, line, f"a NUL byte shows that this is not {encoding} text")
    return TextFile(name, text, id_of(data))


def _limited(stream: BinaryIO, name: str) -> bytes:
    # Reading sets aside as much memory as it is asked for, however little comes.
    content = io.BytesIO()
    while content.tell() <= MAX_FILE_BYTES and (chunk := stream.read(2**20)):
        content.write(chunk)
    data = content.getvalue()
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(name)
    return data


def _not_text(name: str, line: int, message: str) -> InvalidInput:
    return NotText(message, where=f"{name}, line {line}", hint="Save it as UTF-8.")


def _too_large(name: str) -> InvalidInput:
    return InvalidInput(
        f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20:,} MiB",
        where=name,
        hint="Split it, or leave out its longest text.",
    )

"""The errors that scopestore raises. Each says what, where and what next, and has an exit code."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Self

# Exit codes that are answers, and no errors.
AUDIT_FINDING = 11
NOT_REPRODUCIBLE = 13


class ScopestoreError(Exception):
    """The base of every error that scopestore raises on purpose."""

    exit_code: ClassVar[int]
    result: object = None  # What was done all the same, where work goes on past a problem.

    def __init__(self, message: str, *, where: str = "", hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.where = where
        self.hint = hint

    @property
    def problem(self) -> str:
        """The place and what is wrong there, without the hint."""
        return f"{self.where}: {self.message}" if self.where else self.message

    def __str__(self) -> str:
        return f"{self.problem}\n{self.hint}" if self.hint else self.problem


class NotFound(ScopestoreError):
    """No such store, record, baseline or file."""

    exit_code = 3


class Unavailable(NotFound):
    """The store knows of it, but it was redacted or pruned, or a pull left it on the remote."""


class InvalidInput(ScopestoreError):
    """A file, value or setting cannot be used as it is."""

    exit_code = 4

    def within(self, place: str) -> Self:
        self.where = ", ".join(filter(None, (place, self.where)))
        return self


class WrongUsage(InvalidInput):
    """Options that do not go together, whatever the data."""

    exit_code = 2


class NotComparable(InvalidInput):
    """Both sides can be read, but comparing them would mean nothing."""


class UnknownFormat(InvalidInput):
    """A file is not of the format that it was taken for, and may be of none that is known."""


class NotText(InvalidInput):
    """A file's bytes are not text in the encoding that it was read with."""


class CutShort(InvalidInput):
    """A file is empty or ends too early, as when the job that wrote it died."""


class CommandFailed(InvalidInput):
    """A user's command crashed, hung or printed something unusable."""

    def __init__(self, message: str, *, hint: str = "", stderr: str = "") -> None:
        super().__init__(message, hint=hint)
        self.stderr = stderr  # The end of what it wrote there.


class InvalidValue(InvalidInput):
    """One value inside a JSON tree is wrong. Its path grows as the error leaves each level."""

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message, where="$", hint=hint)
        self.path: tuple[str | int, ...] = ()

    def inside(self, *steps: str | int) -> Self:
        self.path = steps + self.path
        path = "".join(map(_path_step, steps)) + self.where.removeprefix("$")
        self.where = "$" + (path if len(path) <= 120 else path[:119] + "…")
        return self


class Conflict(ScopestoreError):
    """A baseline is not where the caller expected it."""

    exit_code = 5


class StorageError(ScopestoreError):
    """The store is damaged, or reading or writing failed."""

    exit_code = 6


class Damaged(StorageError):
    """What was read is not what was written."""


class ReadOnlyStore(StorageError):
    """The store can be read but not written."""


class BlockingRegression(ScopestoreError, AssertionError):
    """The challenger has a real loss, or every candidate is rejected."""

    exit_code = 11


class IncompleteEvidence(ScopestoreError, AssertionError):
    """The evidence cannot tell whether the challenger is worse."""

    exit_code = 12


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file or line in front of the place of any bad input found in the block."""
    try:
        yield
    except InvalidInput as error:
        error.within(place)
        raise


@contextmanager
def keeping_result(result: object) -> Iterator[None]:
    """Give any error in the block the work that was done before it, as its `result`."""
    try:
        yield
    except ScopestoreError as error:
        error.result = result
        raise


def missing_extra(extra: str, error: ModuleNotFoundError) -> NotFound:
    return NotFound(
        f"this needs the {extra} extra, and {error.name} is not installed",
        hint=f"Install it again from its git URL as scopestore[{extra}], or as scopestore[all].",
    )


def quoted(value: object) -> str:
    """A user's value as it may stand in a message: escaped, and short."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "…" + text[-1]


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known word, or lists them if none is near."""
    from difflib import get_close_matches

    choices = sorted(known)
    if nearest := get_close_matches(word[:200], choices, n=1):
        return f"Did you mean {quoted(nearest[0])}?"
    listed = ", ".join(choices[:30]) + (", …" if len(choices) > 30 else "")
    return f"Known here: {listed or 'none'}."


def _path_step(step: str | int) -> str:
    return f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{quoted(step)}]"

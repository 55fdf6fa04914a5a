"""Running a user's command for the JSON that it prints."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import attrs

from scopestore.canonical import MAX_BYTES
from scopestore.errors import CommandFailed, InvalidInput
from scopestore.io.json_text import parse_json

_TAIL_BYTES, _TAIL_LINES = 4_000, 15
_POLL_SECONDS = 0.2


def split_command(command: str | Sequence[str]) -> list[str]:
    """Return a command's words. A string is split as a shell would, but no shell runs it.

    On Windows a backslash is part of a path, and escapes nothing.
    """
    try:
        words = _words(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise InvalidInput(f"cannot split the command: {error}", hint="Check its quotes.") from None
    if not words:
        raise InvalidInput("the command is empty", hint="Name a program to run.")
    return words


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)


@attrs.frozen
class Printed:
    """The JSON that a command printed, and the end of its standard error for error messages."""

    who: str
    value: Any
    stderr: str

    def unusable(self, error: InvalidInput) -> CommandFailed:
        message = f"{self.who} printed something unusable: {error.problem}"
        return CommandFailed(message, hint=error.hint, stderr=self.stderr)


def run_for_json(
    who: str,
    words: Sequence[str],
    *,
    folder: Path,
    timeout: float,
    variables: Mapping[str, str],
    given: bytes = b"",
    cancelled: threading.Event | None = None,
) -> Printed:
    """Run a command with `given` as its input, and return the one JSON value that it prints.

    Nothing that the command starts is left running afterwards. `who` names it in messages.
    """
    # Files, not pipes: a child that outlives the command cannot keep a file open against us.
    with (
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(given)
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                words,
                cwd=folder,
                env={**os.environ, **variables},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            hint = f"Check the command. It runs in {folder}."
            raise InvalidInput(f"{who} ({words[0]}) cannot start: {reason}", hint=hint) from None
        try:
            problem = _wait(process, timeout, [stdout, stderr], cancelled or threading.Event())
        finally:
            _stop(process)
        printed = Printed(who, None, _tail(stderr))
        if problem:
            join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
            hint = f"Nothing was stored. To try it alone, in {folder}: {join(words)}"
            raise CommandFailed(f"{who} {problem}", hint=hint, stderr=printed.stderr)
        stdout.seek(0)
        try:
            return attrs.evolve(printed, value=_one_value(stdout.read()))
        except InvalidInput as error:
            error.hint = "It must print one JSON value, and send all else to standard error."
            raise printed.unusable(error) from None


def _wait(
    process: subprocess.Popen[bytes],
    timeout: float,
    outputs: list[IO[bytes]],
    cancelled: threading.Event,
) -> str | None:
    """Wait for a process to end. Return what went wrong, or None if it succeeded."""
    deadline = time.monotonic() + timeout
    while not cancelled.is_set():
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(_POLL_SECONDS, timeout))
        if any(os.fstat(output.fileno()).st_size > MAX_BYTES for output in outputs):
            return f"printed more than {MAX_BYTES // 2**20} MiB"
        if (code := process.returncode) == 0:
            return None
        if code is not None:
            return f"exited with {code}" if code > 0 else f"died of signal {-code}"
        if time.monotonic() >= deadline:
            return f"did not finish within {timeout:g} s"
    return "was cancelled"


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-_TAIL_LINES:])


def _one_value(data: bytes) -> Any:
    try:
        values = [value for _, value in parse_json(data.decode("utf-8-sig"))]
    except UnicodeDecodeError:
        raise InvalidInput("it is not UTF-8 text") from None
    if len(values) != 1:
        raise InvalidInput(f"{len(values)} JSON values" if values else "nothing at all")
    return values[0]

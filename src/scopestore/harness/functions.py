"""Calling a user's Python function in this process, within a time limit."""

import importlib
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, redirect_stdout
from operator import attrgetter
from pathlib import Path
from typing import Any

from scopestore.errors import CommandFailed, InvalidInput, quoted

_REFERENCE = re.compile(r"(?:(?P<file>\S+\.py)|(?P<module>[\w.]+)):(?P<name>[\w.]+)")
_TRACE_FRAMES = 5


class _Overdue(BaseException):
    """Raised inside a function whose time is up.

    It is not an Exception, which the function might catch and carry on from.
    """


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


@contextmanager
def imported(reference: str, folder: Path) -> Iterator[Callable[..., Any]]:
    """Import `module:function` or `path/file.py:function` from a folder, for use in the block."""
    parts = _REFERENCE.fullmatch(reference)
    assert parts
    file = folder / parts["file"] if parts["file"] else None
    root = str(file.parent if file else folder)
    sys.path.insert(0, root)
    try:
        yield _function(file.stem if file else parts["module"], parts["name"], root)
    finally:
        sys.path.remove(root)


@contextmanager
def printing_aside() -> Iterator[None]:
    """Send standard output to standard error inside the block, to keep it for the report.

    This also holds for native code and child processes.
    """
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def _function(module: str, name: str, root: str) -> Callable[..., Any]:
    hint = f"Check the name. Modules are looked for in {root} first."
    try:
        importlib.invalidate_caches()
        function: Callable[..., Any] = attrgetter(name)(importlib.import_module(module))
    except (Exception, SystemExit) as error:
        problem = f"cannot load {module}:{name}: {_summary(error)}"
        raise CommandFailed(problem, hint=hint, stderr=_trace(error)) from None
    if not callable(function):
        raise InvalidInput(f"{quoted(name)} in {module} is not a function", hint=hint)
    return function


def call(who: str, function: Callable[[], Any], timeout: float) -> Any:
    """Return a function's result, or raise CommandFailed if it raises or runs out of time.

    It runs on the main thread where possible, since an index such as SQLite's is tied to its
    thread. `who` names it in messages.
    """
    on_main = threading.current_thread() is threading.main_thread() and hasattr(signal, "SIGALRM")
    run = _with_alarm if on_main else _on_a_thread
    try:
        return run(function, timeout)
    except _Overdue:
        raise CommandFailed(f"{who} did not finish within {timeout:g} s") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Such as asyncio's CancelledError.
        raise CommandFailed(f"{who} raised {_summary(error)}", stderr=_trace(error)) from None


def _with_alarm(function: Callable[[], Any], timeout: float) -> Any:
    def ring(*_: object) -> None:
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, timeout, timeout)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _on_a_thread(function: Callable[[], Any], timeout: float) -> Any:
    """Run a function on a new thread, and wait up to `timeout` for its result.

    A thread cannot be stopped, so one that hangs is left to end with the process.
    """
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([result], timeout).done:
        raise _Overdue
    return result.result()


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _trace(error: BaseException) -> str:
    """Return the last frames of the user's own code in a traceback.

    Files go by name alone, so that each machine stores the same text.
    """
    ours = (str(Path(__file__).parent), str(Path(threading.__file__).parent / "concurrent"))
    frames = [
        f"{Path(frame.filename).name}, line {frame.lineno}: {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((*ours, "<frozen", importlib.__file__))
    ]
    return "\n".join(frames[-_TRACE_FRAMES:])

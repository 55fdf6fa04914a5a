"""Ctrl-C, or a cancelled CI job, ends a command with exit 130 and no traceback."""

import signal
import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

INTERRUPTED = 130

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """Unwind the block at a signal to stop, so that it leaves no child process or draft behind."""
    received: list[int] = []

    def interrupt(number: int, _: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # One that is ignored, as under nohup, stays so.
    stops = [stop for stop in _STOPS if signal.getsignal(stop) is not signal.SIG_IGN]
    for stop in stops:
        signal.signal(stop, interrupt)
    sys.unraisablehook = _interrupt_again
    try:
        yield
    except BaseException as error:
        # An import that is interrupted can fail with another error, and Click's own exit is 1.
        if received and not (isinstance(error, SystemExit) and error.code != 1):
            sys.exit(INTERRUPTED)
        raise
    finally:
        for stop in stops:  # There is nothing left to unwind.
            signal.signal(stop, signal.SIG_DFL)


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python prints an interrupt that lands in a finalizer, and goes on. Send it once more."""
    if not issubclass(lost.exc_type, KeyboardInterrupt):
        sys.__unraisablehook__(lost)
        return
    from threading import Timer

    Timer(0.01, interrupt_main).start()

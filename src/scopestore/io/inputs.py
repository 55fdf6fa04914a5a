"""Which files a piece of work has read, so that its output replaces none of them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import BinaryIO

_inputs: ContextVar[list[os.stat_result] | None] = ContextVar("inputs", default=None)


@contextmanager
def noting_inputs() -> Iterator[list[os.stat_result]]:
    """Give a list that gains each file opened in the block, whatever name or glob led to it."""
    inputs: list[os.stat_result] = []
    token = _inputs.set(inputs)
    try:
        yield inputs
    finally:
        _inputs.reset(token)


def note_input(stream: BinaryIO) -> None:
    if (inputs := _inputs.get()) is not None:
        with suppress(OSError):  # A stream in memory is no file.
            inputs.append(os.fstat(stream.fileno()))

"""How long work tells whoever is waiting what it is doing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, step: str, done: float | None = None, /) -> None:
        """`done` is the share of this step that is finished, where that is known."""


def no_progress(step: str, done: float | None = None, /) -> None:
    pass

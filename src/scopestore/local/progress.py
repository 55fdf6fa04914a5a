"""How long work tells whoever is waiting what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def no_progress(step: str) -> None:
    pass

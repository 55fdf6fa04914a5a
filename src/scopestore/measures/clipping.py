"""Shorten users' text for a sentence or a table. `get` loads this, so it imports nothing."""


def clipped(text: str, length: int) -> str:
    """Shorten a text by cutting out its middle, since long ids tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = length // 2
    return f"{text[: length - tail - 1]}…{text[len(text) - tail :]}"

"""How much a packed file may hold. A parsed value takes a hundred bytes, however short its text."""

from scopestore.errors import InvalidInput

MAX_EXPANSION = 1_000
MAX_VALUES_PER_BYTE = 25

_ALWAYS_BYTES = 2**26
_ALWAYS_VALUES = 5_000_000


def allowed_bytes(packed_size: int) -> int:
    return max(_ALWAYS_BYTES, MAX_EXPANSION * packed_size)


class ValueBudget:
    """The values that may still come out of a packed file."""

    def __init__(self, packed_size: int) -> None:
        self._left = max(_ALWAYS_VALUES, MAX_VALUES_PER_BYTE * packed_size)

    def spend(self, values: int) -> None:
        self._left -= values
        if self._left < 0:
            raise InvalidInput(
                f"it expands past the limit of {_ALWAYS_VALUES:,} values, or "
                f"{MAX_VALUES_PER_BYTE} for each of its own bytes",
                hint="Check that this is the right file. If it is, give it unpacked.",
            )

    def spend_on(self, text: bytes, separators: bytes) -> None:
        """Count a value for each separator, which is quick and never too few."""
        self.spend(len(text) - len(text.translate(None, separators)))

"""TOML text -> its table."""

import tomllib
from typing import Any

from scopestore.errors import InvalidInput


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid TOML: {error}", hint="Correct the file.") from None

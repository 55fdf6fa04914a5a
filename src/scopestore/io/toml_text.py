"""TOML text -> its table."""

import re
import tomllib
from typing import Any

from scopestore.canonical import MAX_DEPTH, too_deep
from scopestore.errors import InvalidInput

_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
# The parser's time and memory grow with the square of the number of parts in such a key.
_LONG_DOTTED_KEY = re.compile(rf"(?:^[ \t]*+\[*+|[{{,])(?:{_KEY}\.){{{MAX_DEPTH}}}", re.MULTILINE)


def parse_toml(text: str) -> dict[str, Any]:
    if _LONG_DOTTED_KEY.search(text):
        raise too_deep()
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid TOML: {error}", hint="Correct the file.") from None

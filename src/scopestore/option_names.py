"""How a message names an option: by its keyword in Python, and by its flag on the command line."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_use_flags = ContextVar("use_flags", default=False)

# Any other flag is its keyword with dashes.
_FLAGS = {
    "columns": "--column",
    "details": "--no-details",
    "format": "--from",
    "from_file": "--from",
    "identity": "--set",
    "metrics": "--metric",
    "save": "--no-store",
}


@contextmanager
def named_as_flags() -> Iterator[None]:
    """Name options by their flags in every message that is made inside the block."""
    token = _use_flags.set(True)
    try:
        yield
    finally:
        _use_flags.reset(token)


def option(keyword: str, value: object = None) -> str:
    """Return an option, with an example value if one is given, as the caller would write it.

    `option("reason", "TEXT")` is `reason="TEXT"` or `--reason TEXT`. A field of `Options` is given
    as `Options.columns`. Text that is stored must not use this, since its id would then depend on
    who asked.
    """
    owner, _, name = keyword.rpartition(".")
    if _use_flags.get():
        return _flag(name, value)
    if value is None:
        return f"`{keyword}`"
    literal = _literal(value)
    return f"{owner}({name}={literal})" if owner else f"{name}={literal}"


def _literal(value: object) -> str:
    if isinstance(value, Mapping):
        members = (f"{_literal(key)}: {_literal(member)}" for key, member in value.items())
        return f"{{{', '.join(members)}}}"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _flag(name: str, value: object) -> str:
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value is None or isinstance(value, bool):
        return flag
    if isinstance(value, Mapping):
        return " ".join(
            f"{flag} {shlex.quote(f'{key}={_word(member)}')}" for key, member in value.items()
        )
    return f"{flag} {shlex.quote(str(value))}"


def _word(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)

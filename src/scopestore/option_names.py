"""How a message names an option: by its keyword in Python, by its flag, or by a page's control."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

# None in Python. Otherwise flags are used, but for the keywords that have a control's label here.
_controls = ContextVar[Mapping[str, str] | None]("controls", default=None)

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
def named_as_flags(controls: Mapping[str, str] | None = None) -> Iterator[None]:
    """Name options by their flags in every message that is made inside the block.

    A page gives the labels of its `controls` by keyword, and those are named instead.
    """
    token = _controls.set(controls or {})
    try:
        yield
    finally:
        _controls.reset(token)


def option(keyword: str, value: object = None) -> str:
    """Return an option, with an example value if one is given, as the caller would write it.

    `option("reason", "TEXT")` is `reason="TEXT"` or `--reason TEXT`. A field of `Options` is given
    as `Options.columns`. Text that is stored must not use this, since its id would then depend on
    who asked.
    """
    owner, _, name = keyword.rpartition(".")
    if (controls := _controls.get()) is not None:
        return f"“{controls[name]}”" if name in controls else _flag(name, value)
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

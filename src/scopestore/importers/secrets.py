"""Keeping keys out of records, which can never be edited."""

import re
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any

from scopestore.importers import names

# Settings that change what a model answers. A seed is not one: it only tells repeats apart.
_SETTINGS = {
    names.key(name): name
    for name in """
        temperature top_p top_k min_p max_tokens max_new_tokens max_gen_toks max_output_tokens
        max_completion_tokens max_length frequency_penalty presence_penalty repetition_penalty
        do_sample num_beams best_of reasoning_effort reasoning_tokens effort verbosity
        revision dtype peft quantization load_in_4bit load_in_8bit
    """.split()  # noqa: SIM905
}
_SECRET_NAME = re.compile(
    r"(key|token|auth|headers?|cookies?|pwd|dsn)$|\Bpass$|secret|passw|credential|authorization|bearer"
)
_SECRET_TEXT = re.compile(
    r"""
      \b(?:sk|pk|gsk|xai|hf|gh[pousr]|xox[abp])[-_](?=[a-z_-]{0,60}[A-Z0-9])[\w*-]{12,}
    | \b(?:AKIA|ASIA|AIza)[\w-]{16,}
    | (?<=://)[^/\s:@]{1,200}:[^/\s@]{1,200}(?=@)
    | (?P<header>(?i:authorization|cookie)\\?["']?\s?:\s?\\?["']?)[^"'\n\\]{8,}
    | (?P<name>\b(?i:bearer)\s
        | (?i:api[-_]?key|[?&][\w-]{0,30}key|[?&]sig|[?&]code|token|secret|password)
          ["']?\s?[:=]\s?["']?)
      (?=[a-zA-Z_-]{0,60}[0-9])[\w.~+/%=-]{8,}
    """,
    re.VERBOSE,
)
# Each match of that pattern has one of these, once it is in lower case. They start with plain
# letters, which makes them many times quicker to look for.
_SECRET_MARKS = [
    *(
        re.compile(rf"{start}[-_][\w*-]{{12}}")
        for start in ("sk", "pk", "xai", "hf", "gh.", "xox.")
    ),
    *(re.compile(rf"{start}[\w-]{{16}}") for start in ("akia", "asia", "aiza")),
    *(
        re.compile(rf"""{name}\\?["']?\s?[:=]""")
        for name in ("authorization", "cookie", "key", "sig", "code", "token", "secret", "password")
    ),
    re.compile(r"://[^/\s:@]{1,200}:"),
    re.compile(r"bearer\s"),
]
_CELLS_AT_A_TIME = 1_000


def chosen_settings(*sources: Any) -> dict[str, Any]:
    """Return only the well-known settings among a tool's, since the rest may be keys."""
    return {
        _SETTINGS[names.key(name)]: value
        for source in sources
        if isinstance(source, Mapping)
        for name, value in source.items()
        if names.key(name) in _SETTINGS and isinstance(value, str | int | float)
    }


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(names.key(name)))


def hide_keys(value: Any) -> Any:
    """Return a JSON value with whatever looks like a key hidden, as errors often quote one."""
    if isinstance(value, str):
        return _SECRET_TEXT.sub(r"\g<header>\g<name>[hidden]", value)
    if isinstance(value, dict):
        return {hide_keys(name): hide_keys(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(hide_keys, value))
    return value


def hide_keys_in_column(cells: Sequence[Any]) -> list[Any]:
    """Apply `hide_keys` to each cell, passing quickly over text that cannot hold a key."""
    if not set(map(type, cells)) <= {str, NoneType}:
        return list(map(hide_keys, cells))
    hidden = list(cells)
    for start in range(0, len(cells), _CELLS_AT_A_TIME):
        batch = cells[start : start + _CELLS_AT_A_TIME]
        marks = _marks_in("\n".join(filter(None, batch)), _SECRET_MARKS)
        if not marks:
            continue
        for row, cell in enumerate(batch, start):
            if cell and _marks_in(cell, marks):
                hidden[row] = hide_keys(cell)
    return hidden


def _marks_in(text: str, marks: Sequence[re.Pattern[str]]) -> list[re.Pattern[str]]:
    lowered = text.lower()
    return [mark for mark in marks if mark.search(lowered)]

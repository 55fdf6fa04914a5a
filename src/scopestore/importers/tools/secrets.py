"""Keeping keys out of records, which can never be edited."""

import re
from collections.abc import Mapping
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


def chosen_settings(*sources: Any) -> dict[str, Any]:
    """The well-known settings among a tool's, which lie beside keys and headers."""
    return {
        _SETTINGS[names.key(name)]: value
        for source in sources
        if isinstance(source, Mapping)
        for name, value in source.items()
        if names.key(name) in _SETTINGS and isinstance(value, str | int | float)
    }


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(names.key(name)))


def scrubbed(text: str) -> str:
    """Text without what looks like a key, as error messages and addresses often quote one."""
    return _SECRET_TEXT.sub(r"\g<header>\g<name>[hidden]", text)

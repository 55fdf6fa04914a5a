"""What looks like a key, and how it is hidden. A record can never be edited.

Prose loses whatever might be a key. A name, such as a case's id or a model's, loses only what can
hardly be anything else, since `sk-learn_v1_regression` must go on pairing with its baseline.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import NoneType
from typing import Any

from blake3 import blake3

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
# These two match the end of a name's letters and digits.
_KEY_NAME = re.compile(
    r"""(?: (?:access|private|signing|encryption|license|subscription|openai|anthropic|azure)key
          | (?:hf|huggingface|hub|api|bearer|session|refresh|github|gitlab|slack|secret)token
          | accesskeyid | passwd | passphrase | connectionstring )$""",
    re.VERBOSE,
)
_DOUBTFUL_NAME = re.compile(r"(?:token|credentials?)$")
_ONE_WORD = re.compile(r"[\w.~+/=:|-]{8,}", re.ASCII)
_MEMBER = re.compile(
    r"""(["'])(?P<name>[\w.-]{1,60})\1: ?(["'])(?P<value>(?:\\.|(?!\3)[^\\])++)\3"""
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_AWS_KEY = re.compile(r"A[KS]IA[A-Z0-9]{16}")
_HIDDEN = "[hidden]"
_KEY_PATTERN = r"""
      WORD_START(?:sk|pk|gsk|xai|hf|gh[pousr]|xox[abp]|github_pat|glpat)[-_]
      (?=[a-z_-]{0,60}[A-Z0-9])[\w*-]{12,}
    | WORD_START(?:AKIA|ASIA|AIza)[\w-]{16,}
    | (?<=://)(?P<login>[^/\s:@]{0,200}:[^/\s@]{1,200}(?:@[^/\s@"',]{1,200}(?=@))*)(?=@)
    | (?P<header>(?i:authorization|cookie)\\?["']?\s?:\s?\\?["']?)[^"'\n\\]{8,}
    | (?P<name>\b(?i:bearer)\s
        | (?i:api[-_]?key|[?&][\w-]{0,30}key|[?&]sig|[?&]code|token|secret|password)
          ["']?\s?[:=]\s?["']?)
      (?=[a-zA-Z_-]{0,60}[0-9])[\w.~+/%=-]{8,}
"""
_SECRET_TEXT = re.compile(_KEY_PATTERN.replace("WORD_START", r"\b"), re.VERBOSE)
_SECRET_IN_NAME = re.compile(_KEY_PATTERN.replace("WORD_START", "(?<![A-Za-z0-9])"), re.VERBOSE)
# Each match of that pattern has one of these, in lower case and read backwards. They then start
# with one rare character, such as the `=` of `token=`, which is many times quicker to look for.
_PREFIXES = "sk pk xai hf ghp gho ghu ghs ghr xoxa xoxb xoxp pat"[::-1].replace(" ", "|")
_NAMES = "authorization cookie key sig code token secret password"[::-1].replace(" ", "|")
_SECRET_MARKS = [
    *(re.compile(rf"{joint}(?:{_PREFIXES})(?<=[\w*-]{{15}})") for joint in "-_"),
    *(re.compile(rf"""{sign}\s?["']?\\?(?:{_NAMES})""") for sign in ":="),
    re.compile(r"@[^/\s@]{1,200}:[^/\s:@]{0,200}//:"),
    re.compile(r"ai[ks]a(?<=[\w-]{20})"),
    re.compile(r"zia(?<=[\w-]{20})"),
    re.compile("bearer"[::-1]),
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


@lru_cache(maxsize=1_000)
def may_name_a_key(name: str) -> bool:
    key = names.key(name)
    return key.endswith(names.SECRETS) or bool(_KEY_NAME.search(key) or _DOUBTFUL_NAME.search(key))


def are_keys(name: str, values: Sequence[str]) -> bool:
    """Whether the distinct values of a column or a setting are keys.

    A `token` may be a word of a sentence, and a `scene_token` an id, so there the values decide.
    """
    if not values or not may_name_a_key(name):
        return False
    key = names.key(name)
    if key.endswith(names.SECRETS) or _KEY_NAME.search(key):
        return True
    is_bare = names.key(name.rpartition(".")[2]) in ("token", "credential", "credentials")
    if len(values) == 1:
        return bool(_ONE_WORD.fullmatch(values[0])) and (is_bare or _is_no_word(values[0]))
    return is_bare and 2 * sum(map(_is_no_word, values)) > len(values)


def _is_no_word(value: str) -> bool:
    is_mixed = re.search("[0-9]", value) and re.search("[A-Za-z]", value)
    return bool(_ONE_WORD.fullmatch(value) and (is_mixed or len(value) >= 24))


def hidden_names(texts: Sequence[str]) -> dict[str, str]:
    """Return what each name that holds a key becomes.

    A short hash stands for the key, so that names stay distinct, and the same in every run.
    """
    suspects = [texts[row] for row in _suspect_rows(texts)]
    if "{" in "".join(texts):
        suspects += [text for text in texts if text.startswith(("{", "[{"))]
    hidden = {text: hide_in_name(text, distinct=True) for text in suspects}
    return {text: new for text, new in hidden.items() if new != text}


def hide_in_name(text: str, *, distinct: bool = False) -> str:
    """Return a name, a path or an address without what is surely a key."""

    def replacement(match: re.Match[str]) -> str:
        lead = match["header"] or match["name"] or ""
        secret = match[0].removeprefix(lead)
        is_named = re.search("(?i)api.?key|password", lead)
        is_key = match["login"] or is_named or _looks_random(secret)
        # `pk` starts a key that is public, or else a row's primary key.
        if not is_key or secret.startswith(("[hidden", "pk_", "pk-")):
            return match[0]
        digest = blake3(secret.encode(errors="replace")).hexdigest(6)
        return lead + (f"[hidden-{digest}]" if distinct else _HIDDEN)

    return _SECRET_IN_NAME.sub(replacement, hide_members(text))


def _looks_random(text: str) -> bool:
    """Whether it has a long run of letters and digits that is no `Qwen2ForCausalLM`."""
    for run in _LONG_RUN.findall(text):
        digits, humps = len(re.findall("[0-9]", run)), len(re.findall("[a-z][A-Z]", run))
        if 2 <= digits < len(run) or humps >= 6 or len(run) >= 32 or _AWS_KEY.fullmatch(run):
            return True
    return False


def hide_in_settings(value: Any, name: str = "") -> Any:
    """Return a JSON value without the keys in its text, or the members that are named as keys."""
    if isinstance(value, str):
        return _HIDDEN if value and are_keys(name, [value]) else hide_in_name(value)
    if isinstance(value, dict):
        return {
            hide_in_name(key, distinct=True): hide_in_settings(member, key)
            for key, member in value.items()
        }
    if isinstance(value, list):
        return [hide_in_settings(item, name) for item in value]
    return value


def hide_members(cell: Any) -> Any:
    """Hide the members that are named as keys in a cell that holds settings as JSON text."""
    if not (isinstance(cell, str) and cell.startswith(("{", "[{"))):
        return cell

    def replacement(match: re.Match[str]) -> str:
        if not are_keys(match["name"], [match["value"]]):
            return match[0]
        return cell[match.start() : match.start("value")] + _HIDDEN + match[3]

    return _MEMBER.sub(replacement, cell)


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
    for row in _suspect_rows(cells):
        hidden[row] = hide_keys(cells[row])
    return hidden


def _suspect_rows(cells: Sequence[Any]) -> Iterator[int]:
    """Yield the positions of the texts that may hold a key."""
    for start in range(0, len(cells), _CELLS_AT_A_TIME):
        batch = cells[start : start + _CELLS_AT_A_TIME]
        if marks := _marks_in("\n".join(filter(None, batch)), _SECRET_MARKS):
            yield from (
                row for row, cell in enumerate(batch, start) if cell and _marks_in(cell, marks)
            )


def _marks_in(text: str, marks: Sequence[re.Pattern[str]]) -> list[re.Pattern[str]]:
    backwards = text.lower()[::-1]
    return [mark for mark in marks if mark.search(backwards)]

"""What a comparison waived, in words, and the waivers that would let it pass, as TOML."""

import json
import re
from collections.abc import Iterator

from scopestore.measures.figures import counted, listed
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.waivers import Waived, Waiver

_LONGEST_LINE = 76
_ACTIVE = re.compile(r"(?<!\w)(@(?=\w)|#(?=\d)|(?<!:):(?=\w+:))")  # Mentions, issues and emoji.


def waived_lines(result: Comparison) -> list[str]:
    if not isinstance(result, RunComparison):
        return []
    return list(map(_in_words, result.waived or ()))


def suggestion_title(result: Comparison) -> str:
    file = "pyproject.toml" if result.context.policy_in_pyproject else "scopestore.toml"
    return f"To accept this, add to {file}:"


def suggestion_lines(result: Comparison) -> list[str]:
    """Return the TOML to paste, or nothing if there is no suggestion."""
    table = "tool.scopestore.compare" if result.context.policy_in_pyproject else "compare"
    lines = []
    for waiver in result.context.suggested_waivers:
        lines += ["", f"[[{table}.waive]]", *_keys(waiver)]
    return lines[1:]


def suggestion_text(result: Comparison) -> str:
    """Return what a terminal shows below a failed comparison, or nothing."""
    lines = suggestion_lines(result)
    return "\n".join(["", suggestion_title(result), *lines]) if lines else ""


def _in_words(waived: Waived) -> str:
    waiver = waived.waiver
    groups = {"regressed": waived.regressed, "errored": waived.errored, "missing": waived.missing}
    covered = [f"{len(ids):,} {kind} ({listed(ids)})" for kind, ids in groups.items() if ids]
    for name, loss in (waived.losses or {}).items():
        covered.append(f"{name} lost {loss:.3g} of the {waiver.max_loss:g} accepted")
    if not covered:
        covered.append(f"{counted(waived.cases, 'case')}, with no loss")
    until = f", until {waiver.until}" if waiver.until else ""
    return f"{waiver.subject} ({waiver.reason}{until}): {'; '.join(covered)}"


def _keys(waiver: Waiver) -> Iterator[str]:
    if ids := list(map(_string, waiver.patterns)):
        if len(line := f"cases = [{', '.join(ids)}]") <= _LONGEST_LINE:
            yield line
        else:
            yield from ["cases = [", *(f"  {case}," for case in ids), "]"]
    for key, text in (("score", waiver.score), ("slice", waiver.slice)):
        if text is not None:
            yield f"{key} = {_string(text)}"
    if waiver.max_loss is not None:
        yield f"max_loss = {waiver.max_loss!r}"
    yield f"reason = {_string(waiver.reason)}"
    if waiver.until:
        yield f"until = {waiver.until}"


def _string(text: str) -> str:
    """Return a TOML string, with whatever a terminal or a web page would act on escaped."""
    quoted = _ACTIVE.sub(lambda found: _escaped(found[0]), json.dumps(text, ensure_ascii=False))
    return "".join(char if char.isprintable() else _escaped(char) for char in quoted)


def _escaped(char: str) -> str:
    return f"\\u{ord(char):04X}" if ord(char) < 0x10000 else f"\\U{ord(char):08X}"

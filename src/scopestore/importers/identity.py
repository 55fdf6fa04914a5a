"""Adds to a run what its file does not say: `--set config.model=small-2`."""

import json
from collections.abc import Mapping
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, located, quoted
from scopestore.option_names import option
from scopestore.records.codec import validate
from scopestore.records.runs import Run

_TEXT_FIELDS = ("host", "dataset", "code.commit", "code.branch", "cost_unit", "recorded_at")
_FIELDS = ("config", "code", "metrics", "deterministic", "partial", "kind", "repeat", *_TEXT_FIELDS)


def with_identity(run: Run, identity: Mapping[str, Any]) -> Run:
    """Return the run with these fields set. Each key is a dotted path, such as `config.model`."""
    if not identity:
        return run
    header = attrs.evolve(run, cases=[]).to_json()
    with located(option("Options.identity")):
        for path, value in identity.items():
            steps = path.split(".")
            if steps[0] not in _FIELDS or not all(steps):
                raise InvalidInput(
                    f"{quoted(path)} is not part of a run's identity",
                    hint="Use config.KEY for a setting such as the model, or one of host.*, "
                    "dataset.*, code.*, deterministic, partial, kind, cost_unit and recorded_at.",
                )
            if path.startswith(_TEXT_FIELDS) and isinstance(value, int | float):
                value = json.dumps(value)
            header = with_value(header, steps, value)
        validated = validate(canonical_bytes(header))
    assert isinstance(validated, Run)
    return attrs.evolve(validated, cases=run.cases)


def typed(text: str) -> Any:
    """Return text as a number or boolean if that loses nothing: 0.7, but not 1.10 or 007."""
    try:
        value = json.loads(text) if text[:1] not in '[{"' else text
        lossless = text in (canonical_bytes(value).decode(), repr(value))
    except (ValueError, InvalidInput):
        return text
    return value if lossless and value is not None else text


def with_value(parent: Any, steps: list[str], value: Any) -> Any:
    """Return a copy of a JSON object with one value set, at any depth."""
    if not steps:
        return value
    members = parent if isinstance(parent, dict) else {}
    return members | {steps[0]: with_value(members.get(steps[0]), steps[1:], value)}

"""A profile as a file for a person to edit."""

from typing import Any

from scopestore.io.yaml_text import yaml_text
from scopestore.records.profiles import Expected, Profile

_HEAD = """\
# A draft: it expects whatever the assessment found. Remove what is wrong, add what is missing,
# and give `aliases` to names that may vary. Evidence and paths are globs, as in .gitignore:
# /src/ is the folder at the root, and src/ is any folder of that name, as in examples/x/src/.
"""
_TAIL = """\
# forbidden:
# - name: Something This Repository Does Not Do
#   reason: Why an engine might think that it does.
# paths:
#   native: [/src/]
#   dependencies: []
#   fixtures: []
#   vocabulary: []
#   schema_examples: []
#   optional_infrastructure: []"""


def draft_text(profile: Profile) -> str:
    fields = {
        "schema": profile.schema,
        "target": profile.target,
        "expected": _items(profile.expected),
    }
    return _HEAD + yaml_text(_without_empty(fields)) + _TAIL


def _items(expected: list[Expected] | None) -> list[dict[str, Any]]:
    return [
        _without_empty(
            {
                "name": item.name,
                "kind": item.kind,
                "evidence": item.evidence,
                "children": _items(item.children),
            }
        )
        for item in expected or ()
    ]


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}

"""Trees as engines print them and profiles as people write them -> records."""

import json
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, quoted, suggestion
from scopestore.importers.identity import with_value
from scopestore.records.assessments import Assessment, Node, QualityGate, Review, Ruling, SourceRef
from scopestore.records.base import Part, Record, kind_of
from scopestore.records.codec import is_record, validate
from scopestore.records.converter import stored_fields
from scopestore.records.profiles import Profile

R = TypeVar("R", bound=Record)

TREE_KEYS = ("candidates", "candidate_tree", "nodes", "abilities", "capabilities")
PROFILE_KEYS = ("expected", "forbidden", "paths")

# A key that holds children, and the kind that it gives them.
_CHILD_KEYS = {
    "children": None,
    "nodes": None,
    "abilities": "ability",
    "capabilities": "capability",
    "features": "feature",
}
_FIELDS: dict[type[Part], frozenset[str]] = {
    cls: frozenset(field.name for field in stored_fields(cls))
    for cls in (Assessment, Node, QualityGate, Review, Ruling, SourceRef)
}
_SYNONYMS = {"approved_tree": "approved", "source_refs": "sources", "evidence": "sources"}
_IDENTITY = ("target", "engine", "mode")


def assessment_json(output: Any) -> dict[str, Any]:
    """Return an engine's output as an assessment in its JSON form.

    The output is a list of nodes, an object with such a list under `candidates`, or a whole record.
    """
    if is_record(output):
        return dict(output)
    canonical_bytes(output)  # Refuses NaN and repeated keys where they stand in what was given.
    fields = {"candidates": output} if isinstance(output, list) else output
    keys = [key for key in TREE_KEYS if key in fields] if isinstance(fields, dict) else []
    if len(keys) != 1:
        raise InvalidInput(
            f"there are trees under both {' and '.join(keys)}" if keys else "this is not a tree",
            hint='Give a list of nodes, or an object with one under "candidates".',
        )
    others = {name: value for name, value in fields.items() if name not in (*keys, "schema")}
    fields = _spelt_out(others) | {"candidates": _nodes(fields[keys[0]], _CHILD_KEYS.get(keys[0]))}
    return {"schema": Assessment.SCHEMA, **_with_attributes(fields, Assessment)}


def assessment_from(output: Any) -> Assessment:
    return typed_as(Assessment, assessment_json(output))


def with_review(assessment: Assessment, output: Any) -> Assessment:
    """Return the assessment with what a reviewer printed about its candidates."""
    canonical_bytes(output)
    if not isinstance(output, dict) or not isinstance(output.get("approved"), list):
        raise InvalidInput("there is no approved tree", hint='Print an object with "approved".')
    said = _spelt_out(output)
    rulings = {key: said.pop(key) for key in ("approved", "rejected", "downgraded") if key in said}
    fields = assessment.to_json()
    for key in ("rejected", "downgraded"):  # The engine's own rulings stand too.
        if fields.get(key) and isinstance(rulings.get(key), list):
            rulings[key] = fields[key] + rulings[key]
    return typed_as(Assessment, fields | rulings | {"review": _with_attributes(said, Review)})


def _spelt_out(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Expand the short forms in the fields that an engine and a reviewer may both give."""
    result = _renamed(fields)
    if "approved" in result:
        result["approved"] = _nodes(result["approved"])
    lists = {
        "rejected": Ruling,
        "downgraded": Ruling,
        "decisions": Ruling,
        "quality_gates": QualityGate,
        "sources": SourceRef,
    }
    for key in lists.keys() & result.keys():
        result[key] = _parts(result[key], lists[key])
    if isinstance(result.get("review"), dict):
        result["review"] = _with_attributes(_spelt_out(result["review"]), Review)
    engine = result.get("engine")
    components = engine.get("components") if isinstance(engine, dict) else None
    if isinstance(components, dict):  # A whole number, unlike 1.10, loses nothing as text.
        versions = {name: str(v) if type(v) is int else v for name, v in components.items()}
        result["engine"] = result["engine"] | {"components": versions}
    return result


def identified(fields: dict[str, Any], identity: Mapping[str, Any]) -> dict[str, Any]:
    """Return an assessment's fields with its identity set, by paths such as `engine.version`."""
    for path, value in identity.items():
        steps = path.split(".")
        if steps[0] not in _IDENTITY or not all(steps):
            raise InvalidInput(
                f"{quoted(path)} is not part of an assessment's identity",
                hint="Use mode, target.* or engine.*, as in engine.components.scanner=3.",
            )
        is_text = steps[-1] != "dirty" and isinstance(value, int | float)
        fields = with_value(fields, steps, json.dumps(value) if is_text else value)
    return fields


def profile_json(value: dict[str, Any]) -> dict[str, Any]:
    """Return a profile in its full JSON form.

    As written, `schema` may be left out, a name may stand for a node, and one text for a list.
    """
    canonical_bytes(value)
    fields = {"schema": Profile.SCHEMA, **value}
    if "expected" in fields:
        fields["expected"] = _expected(fields["expected"])
    if isinstance(fields.get("forbidden"), list):
        fields["forbidden"] = [
            _with_lists({"name": rule} if isinstance(rule, str) else rule, ["aliases"])
            for rule in fields["forbidden"]
        ]
    if isinstance(fields.get("paths"), dict):
        fields["paths"] = _with_lists(fields["paths"], fields["paths"])
    return fields


def typed_as(cls: type[R], fields: Mapping[str, Any]) -> R:
    record = validate(canonical_bytes(fields))
    if not isinstance(record, cls):
        raise InvalidInput(
            f"the record's type is {kind_of(record.schema)}, not {kind_of(cls.SCHEMA)}",
            hint="Check the file.",
        )
    return record


def _renamed(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Move lists from synonyms to their own fields, so that they are not taken for attributes."""
    result = dict(fields)
    for synonym in [key for key in _SYNONYMS if isinstance(result.get(key), list)]:
        earlier = result.get(_SYNONYMS[synonym], [])
        if isinstance(earlier, list):
            result[_SYNONYMS[synonym]] = earlier + result.pop(synonym)
    return result


def _nodes(items: Any, kind: str | None = None) -> Any:
    if not isinstance(items, list):
        return items  # Checking the record will say what is wrong, here and below.
    nodes = []
    for item in items:
        node = _gathered(item, kind, _nodes)
        if isinstance(node, dict) and "sources" in (node := _renamed(node)):
            node["sources"] = _parts(node["sources"], SourceRef)
        nodes.append(_with_attributes(node, Node))
    return nodes


def _expected(items: Any, kind: str | None = None) -> Any:
    if isinstance(items, dict) and items.keys() <= _CHILD_KEYS.keys():
        return _gathered(items, None, _expected).get("children")
    if not isinstance(items, list):
        return items
    return [
        _with_lists(_gathered(item, kind, _expected), ["aliases", "evidence"]) for item in items
    ]


def _gathered(item: Any, kind: str | None, read_children: Any) -> Any:
    """Return a node with its `capabilities` or `features` as `children` of that kind."""
    node = {"name": item} if isinstance(item, str) else item
    if not isinstance(node, dict):
        return node
    keys = [key for key in _CHILD_KEYS if isinstance(node.get(key), list)]
    children = [child for key in keys for child in read_children(node[key], _CHILD_KEYS[key])]
    node = {key: value for key, value in node.items() if key not in keys}
    if kind:
        node = {"kind": kind} | node
    if children:
        node["children"] = children
    return node


def _parts(items: Any, cls: type[Part]) -> Any:
    if not isinstance(items, list):
        return items
    main = "path" if cls is SourceRef else "name"
    return [
        _with_attributes({main: item} if isinstance(item, str) else item, cls) for item in items
    ]


def _with_attributes(fields: Any, cls: type[Part]) -> Any:
    """Move an engine's own keys under `attributes`. Raise if one looks like a misspelt field."""
    if not isinstance(fields, dict):
        return fields
    known = _FIELDS[cls]
    own = {key: value for key, value in fields.items() if key not in known}
    for key in own:
        if meant := _misspelt(key, known):
            raise InvalidInput(f"unknown field {quoted(key)}", hint=suggestion(key, meant))
    if not own or not isinstance(fields.get("attributes", {}), dict):
        return fields
    kept = {key: value for key, value in fields.items() if key in known}
    return kept | {"attributes": own | fields.get("attributes", {})}


@cache
def _misspelt(key: str, known: frozenset[str]) -> list[str]:
    return get_close_matches(key.casefold(), known, n=1, cutoff=0.85)


def _with_lists(fields: Any, keys: Collection[str]) -> Any:
    if not isinstance(fields, dict):
        return fields
    return {
        key: [value] if key in keys and isinstance(value, str) else value
        for key, value in fields.items()
    }

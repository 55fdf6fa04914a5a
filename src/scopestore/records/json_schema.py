"""The JSON Schema of a record type, derived from its class."""

import inspect
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import attrs

from scopestore.canonical import ID_PATTERN
from scopestore.records.annotations import is_union
from scopestore.records.base import Record
from scopestore.records.codec import COMPARISON_TYPES
from scopestore.records.comparison import Comparison
from scopestore.records.converter import is_rows, stored_fields

Schema = dict[str, Any]

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}


def json_schema(cls: type[Record]) -> Schema:
    parts: dict[str, Schema] = {}
    variants = COMPARISON_TYPES.values() if cls is Comparison else [cls]
    schemas = [_record_schema(variant, parts) for variant in variants]
    result: Schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": cls.SCHEMA,
    }
    if len(schemas) == 1:
        result |= schemas[0]
    else:
        result |= {"type": "object", "anyOf": schemas}
    if parts:
        result["$defs"] = parts
    return result


def _record_schema(cls: type[Record], parts: dict[str, Schema]) -> Schema:
    schema = _object_schema(cls, parts)
    schema["properties"] = {
        "schema": {"const": cls.SCHEMA},
        **schema["properties"],
        "links": _links_schema(cls),
    }
    schema["required"].append("schema")
    if cls.REQUIRED_RELATIONS:
        schema["required"].append("links")
    return schema


def _links_schema(cls: type[Record]) -> Schema:
    ids = {"type": "array", "items": {"type": "string", "pattern": f"^{ID_PATTERN.pattern}$"}}
    schema: Schema = {"type": ["object", "null"], "additionalProperties": ids}
    if cls.RELATIONS is not None:
        schema["properties"] = dict.fromkeys(cls.RELATIONS, ids)
        schema["additionalProperties"] = False
    if cls.REQUIRED_RELATIONS:
        schema |= {"type": "object", "required": list(cls.REQUIRED_RELATIONS)}
    return schema


def _object_schema(cls: type[Any], parts: dict[str, Schema]) -> Schema:
    fields = stored_fields(cls)
    return {
        "description": inspect.getdoc(cls),
        "type": "object",
        "properties": {field.name: _schema(field.type, parts) for field in fields},
        "required": [field.name for field in fields if field.default is attrs.NOTHING],
        "additionalProperties": False,
    }


def _schema(annotation: Any, parts: dict[str, Schema]) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return {}
    if attrs.has(annotation):
        if annotation.__name__ not in parts:
            parts[annotation.__name__] = {}  # Taken first, since a part may hold itself.
            parts[annotation.__name__] = _object_schema(annotation, parts)
        return {"$ref": f"#/$defs/{annotation.__name__}"}
    if is_rows(annotation):
        return {"type": "array", "items": _object_schema(annotation.ROW, parts)}
    if is_union(annotation):
        return {"anyOf": [_schema(option, parts) for option in arguments]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0], parts)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(arguments[1], parts)}
    return {"type": _SCALARS[annotation]}

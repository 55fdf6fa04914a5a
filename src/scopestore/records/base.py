"""What all records share: a schema, links and an id."""

from typing import Any, ClassVar

import attrs
import orjson

from scopestore.canonical import ID_PATTERN, canonical_bytes, id_of
from scopestore.errors import InvalidValue, quoted, suggestion
from scopestore.records.converter import NOT_STORED, converter
from scopestore.records.documents import DOCUMENT_SCHEMA
from scopestore.records.relations import BUILT_IN_RELATIONS, is_a_slip, no_such_relation

SCHEMA_PREFIX = "scopestore."

Links = dict[str, list[str]]


@attrs.frozen(kw_only=True)
class Part:
    """A JSON object with known fields. An optional field is None when unset, and left out."""

    # Explicit nulls and a newer release's fields, kept so that writing it back keeps the id.
    unread: dict[str, Any] | None = attrs.field(default=None, repr=False, metadata=NOT_STORED)

    def check(self) -> None:
        """Refuse what the field types alone allow but the format does not."""


@attrs.frozen(kw_only=True)
class Record(Part):
    """Something that a store holds under the hash of its content."""

    SCHEMA: ClassVar[str]
    RELATIONS: ClassVar[tuple[str, ...] | None] = None  # None allows any.
    REQUIRED_RELATIONS: ClassVar[tuple[str, ...]] = ()

    links: Links | None = None

    @property
    def schema(self) -> str:
        return self.SCHEMA

    @property
    def id(self) -> str:
        """`blake3:` and the hash of the record's canonical bytes, computed on each use."""
        return id_of(canonical_bytes(json_view(self)))

    def to_json(self) -> dict[str, Any]:
        """A copy of the record as plain dicts and lists."""
        copy: dict[str, Any] = orjson.loads(canonical_bytes(json_view(self)))
        return copy

    def linked(self, relation: str) -> list[str]:
        """Return the ids under one relation, which are none if the record does not link under it.

        Args:
            relation: The name of the link.

        Raises:
            NotFound: No type of record has the relation. Where users may link under any, only if it
                looks like a slip for a built-in one: other records of this type may well have it.
        """
        links = self.links or {}
        if relation in links:
            return links[relation]
        own = (*(self.RELATIONS or ()), *self.REQUIRED_RELATIONS)
        if relation in BUILT_IN_RELATIONS or relation in own:
            return []
        if self.RELATIONS is not None:
            raise no_such_relation(relation, {*own, *links})
        if is_a_slip(relation):
            raise no_such_relation(relation, BUILT_IN_RELATIONS)
        return []

    def check(self) -> None:
        for relation in self.REQUIRED_RELATIONS:
            if not self.linked(relation):
                raise InvalidValue("this link is required").inside("links", relation)
        for relation, targets in (self.links or {}).items():
            for position, target in enumerate(targets):
                if not ID_PATTERN.fullmatch(target):
                    raise InvalidValue(
                        f"{quoted(target)} is not an id",
                        hint="Write blake3: and all 64 hex digits, or use `scopestore put --link`.",
                    ).inside("links", relation, position)

    def check_relations(self) -> None:
        for relation in self.links or {}:
            if self.RELATIONS is not None and relation not in self.RELATIONS:
                raise InvalidValue(
                    f"{self.schema} has no such relation", hint=suggestion(relation, self.RELATIONS)
                ).inside("links", relation)


@attrs.frozen(kw_only=True)
class Document(Record):
    """Any JSON that is not itself a record."""

    SCHEMA = DOCUMENT_SCHEMA

    content: Any


@attrs.frozen(kw_only=True)
class UnknownRecord(Record):
    """A record that a newer release wrote. `to_json` gives it back whole."""

    @property
    def schema(self) -> str:
        return str((self.unread or {})["schema"])


@attrs.frozen
class Sealed:
    """A record's canonical bytes and id, with what a store indexes. Redacted, it has no bytes."""

    id: str
    schema: str
    links: Links
    data: bytes = attrs.field(repr=False)


def json_view(record: Record) -> dict[str, Any]:
    """A record's JSON form, sharing its lists and dicts: only for reading."""
    return {"schema": record.schema, **converter(strict=False).unstructure(record)}


def set_fields(part: Part | None) -> dict[str, Any]:
    """The known fields that have a value."""
    fields = attrs.asdict(part) if part else {}
    return {name: value for name, value in fields.items() if value is not None and name != "unread"}


def refuse_negative(field: str, value: float | None) -> None:
    if value is not None and value < 0:
        raise InvalidValue(f"{value} is negative", hint="Leave out what is unknown.").inside(field)


def kind_of(schema: str) -> str:
    """`run` for `scopestore.run/1`."""
    return schema.removeprefix(SCHEMA_PREFIX).partition("/")[0]

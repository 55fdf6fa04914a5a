"""Between the three forms of a record: a typed object, a JSON value, and sealed bytes."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

import attrs
import orjson

from scopestore.canonical import canonical_bytes, id_of
from scopestore.errors import InvalidInput, InvalidValue, NotFound, quoted, suggestion
from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.base import (
    SCHEMA_PREFIX,
    Document,
    Record,
    Sealed,
    UnknownRecord,
    json_view,
    kind_of,
)
from scopestore.records.cases import Cases
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.converter import converter
from scopestore.records.gates import Gate
from scopestore.records.history import BaselineMove, Outcome, Receipt, Redaction
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.retrieval import CaseSet
from scopestore.records.runs import CaseDetails, RepeatSet, Run
from scopestore.records.selections import Selection
from scopestore.records.tree_comparison import AssessmentComparison

RECORD_TYPES: dict[str, type[Record]] = {
    cls.SCHEMA: cls
    for cls in (
        Document,
        Attachment,
        Run,
        CaseDetails,
        CaseSet,
        RepeatSet,
        Assessment,
        Profile,
        RegressionSeed,
        Comparison,
        Gate,
        Selection,
        Receipt,
        Outcome,
        BaselineMove,
        Redaction,
    )
}
# A comparison's class follows from its method, such as `runs/1`.
COMPARISON_TYPES: dict[str, type[Record]] = {
    "runs": RunComparison,
    "assessments": AssessmentComparison,
}


def is_record(value: object) -> bool:
    schema = value.get("schema") if isinstance(value, Mapping) else None
    return isinstance(schema, str) and schema.startswith(SCHEMA_PREFIX)


def as_record_json(value: Any) -> Mapping[str, Any]:
    """A record's JSON form as it is, and any other value wrapped in a document."""
    if isinstance(value, Record):
        return json_view(value)
    return value if is_record(value) else {"schema": Document.SCHEMA, "content": value}


def seal(value: object) -> Sealed:
    """Hash a value. Only a record that scopestore built itself may then skip `validate`."""
    record = as_record_json(value)
    try:
        data = canonical_bytes(record)
    except InvalidValue as error:
        if record is not value and not isinstance(value, Record):  # The path in what was given.
            error.where = error.where.replace("$.content", "$", 1)
        raise
    return Sealed(id_of(data), record["schema"], record.get("links") or {}, data)


def as_sealed(record_id: str, data: bytes) -> Sealed:
    """Bytes that were read from a store, and so are canonical and checked already."""
    fields = orjson.loads(data)
    return Sealed(record_id, fields["schema"], fields.get("links") or {}, data)


def seal_received(value: object, record_id: str) -> Sealed:
    """A record that another store wrote. It may be of a newer release, so little is asked of it."""
    if not is_record(value) or (sealed := seal(value)).id != record_id:
        raise InvalidInput("it is not the record that its id stands for")
    converter(strict=False).structure({"links": sealed.links}, Record)
    if sealed.schema == Redaction.SCHEMA:
        validate(sealed.data, strict=False)
    return sealed


def tombstone(redaction: Redaction) -> Sealed:
    """What is left of the record that a redaction removed."""
    return Sealed(redaction.subject, redaction.subject_schema, redaction.subject_links or {}, b"")


def validate(data: bytes, *, strict: bool = True) -> Record:
    """Type canonical bytes, or say what is wrong. Strict also refuses what is merely unknown."""
    record = _typed(orjson.loads(data), strict)
    record.check_relations()
    return record


def is_plainly_valid(value: object) -> bool:
    """Whether JSON that `seal` took needs no `validate`, which would parse its bytes again."""
    if isinstance(value, Record):
        return False
    if not is_record(value):
        return True  # The wrapping is ours, and the content may be anything.
    if type(value) is dict and value["schema"] == Run.SCHEMA:
        with suppress(InvalidInput):  # A tuple, say, fails here, and is a list once it is sealed.
            _typed(value, strict=True).check_relations()
            return True
    return False


def decode(data: bytes) -> Record:
    """Type stored bytes. What a newer release wrote is kept whole, even if it cannot be typed."""
    fields = orjson.loads(data)
    if len(fields) == 2 and fields["schema"] == Document.SCHEMA and "content" in fields:
        return Document(content=fields["content"])
    try:
        if fields["schema"] == Run.SCHEMA:  # Its cases were checked when it was put.
            header = _typed(fields | {"cases": []}, strict=False)
            return attrs.evolve(cast(Run, header), cases=Cases(fields["cases"]))
        return _typed(fields, strict=False)
    except InvalidValue:
        return converter(strict=False).structure(fields, UnknownRecord)


def _typed(fields: dict[str, Any], strict: bool) -> Record:
    schema = fields["schema"]
    if schema not in RECORD_TYPES:
        if not strict:
            return converter(strict=False).structure(fields, UnknownRecord)
        hint = suggestion(schema, RECORD_TYPES)
        raise InvalidValue(f"unknown schema {quoted(schema)}", hint=hint).inside("schema")
    own = {key: value for key, value in fields.items() if key != "schema"}
    cls = RECORD_TYPES[schema]
    if cls is Comparison:
        cls = COMPARISON_TYPES.get(str(own.get("method")).partition("/")[0], cls)
    try:
        return converter(strict=strict).structure(own, cls)
    except InvalidValue as error:
        error.hint = error.hint or f"`scopestore schema {kind_of(schema)}` shows the format."
        raise


def record_type(name: str) -> type[Record]:
    """The class for `run` or for `scopestore.run/1`."""
    by_kind = {kind_of(schema): cls for schema, cls in RECORD_TYPES.items()}
    if found := RECORD_TYPES.get(name) or by_kind.get(name):
        return found
    raise NotFound(f"no record type {quoted(name)}", hint=suggestion(kind_of(name), by_kind))

"""JSON that is one record and not results: a whole record, or a short form that people write."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from scopestore.errors import InvalidValue, located
from scopestore.importers import assessments, registry
from scopestore.importers.result_file import ResultFile
from scopestore.importers.table import JSON
from scopestore.io.documents import YAML_SUFFIXES
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record
from scopestore.records.codec import is_record, seal, validate
from scopestore.records.gates import Gate
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile
from scopestore.records.runs import Run

R = TypeVar("R", bound=Record)


def loaded_record(record: R) -> Loaded[R]:
    """Wrap a record that scopestore has just made, and that needs no checking."""
    sealed = seal(record)
    return Loaded(sealed.id, record, unstored=[sealed])


def given_record(
    value: Record | Mapping[str, Any], wanted: Collection[type]
) -> Loaded[Record] | None:
    """Check a record that a program holds, typed or as JSON; None for a run or a row of results."""
    if isinstance(value, Run):
        return None
    if not isinstance(value, Record):
        return _record_in(value, wanted)
    sealed = seal(value)
    # A typed record may have come from a store, with a newer release's fields.
    return Loaded(sealed.id, validate(sealed.data, strict=False), unstored=[sealed])


def record_in_file(file: ResultFile, wanted: Collection[type]) -> Loaded[Record] | None:
    """Return the one record in a JSON, YAML or TOML file; None if the file holds results."""
    if Gate in wanted and not file.start.lstrip().startswith("{"):
        from scopestore.io.toml_text import parse_toml

        text = file.text
        with located(file.name):
            return _record_in(parse_toml(text), wanted)
    if file.suffix not in (".json", *YAML_SUFFIXES) or registry.importer_for(file) is not JSON:
        return None
    (_, value), *more = file.values
    if more or not isinstance(value, dict):
        return None
    with located(file.name):
        return _record_in(value, wanted, is_yaml=file.suffix in YAML_SUFFIXES)


def _record_in(
    value: Mapping[str, Any], wanted: Collection[type], *, is_yaml: bool = False
) -> Loaded[Record] | None:
    """Return the record that a JSON object stands for; None if it is a run or a row of results.

    A short form has no `schema`, so it counts only where its type is `wanted`.
    """
    fields = _record_json(value, wanted, is_yaml)
    if fields is None:
        return None
    sealed = seal(fields)  # As it is given, so that a large tree is hashed only once.
    return Loaded(sealed.id, validate(sealed.data), unstored=[sealed])


def _record_json(
    value: Mapping[str, Any], wanted: Collection[type], is_yaml: bool
) -> Mapping[str, Any] | None:
    if is_record(value):
        if value["schema"] == Profile.SCHEMA:
            return assessments.profile_json(dict(value))
        return None if value["schema"] == Run.SCHEMA else value
    if Gate in wanted:
        return _gate_json(value)
    if Assessment not in wanted and Profile not in wanted:
        return None
    # People write profiles in YAML and tools do not write results in it, so a slip is named.
    if not (is_yaml or _has_a_tree(value)):
        return None
    if any(key in value for key in assessments.TREE_KEYS):
        return assessments.assessment_json(dict(value))
    return assessments.profile_json(dict(value))


def _has_a_tree(value: Mapping[str, Any]) -> bool:
    keys = (*assessments.TREE_KEYS, *assessments.PROFILE_KEYS)
    return "id" not in value and any(isinstance(value.get(key), list | dict) for key in keys)


def _gate_json(table: Mapping[str, Any]) -> dict[str, Any]:
    for section in ("require", "any", "integrity"):
        if isinstance(table.get(section), dict):
            hint = f"Write [[{section}]], with two brackets."
            raise InvalidValue("expected a list of rules", hint=hint).inside(section)
    return {"schema": Gate.SCHEMA, **table}

"""Whatever a caller gives as an assessment, a profile or a seed -> that record."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs

from scopestore.errors import InvalidInput, NotComparable, located
from scopestore.importers import assessments, registry
from scopestore.importers.exports import find_export
from scopestore.importers.result_file import ResultFile
from scopestore.io import files
from scopestore.io.documents import YAML_SUFFIXES, read_values
from scopestore.records.assessments import Assessment
from scopestore.records.base import Identified, Record, json_view, kind_of
from scopestore.records.codec import Sealed, is_record, seal, validate
from scopestore.records.history import BaselineMove
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.runs import Code
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.receipts import import_records

R = TypeVar("R", bound=Record, covariant=True)
T = TypeVar("T", bound=Record)

_SCHEMAS = (Assessment.SCHEMA, Profile.SCHEMA, RegressionSeed.SCHEMA)
_TREE_WORDS = re.compile(
    "|".join(f'"{word}"' for word in (*_SCHEMAS, *assessments.TREE_KEYS, *assessments.PROFILE_KEYS))
)


@attrs.frozen
class Loaded(Identified[R]):
    label: str = ""  # What the caller called it.
    files: tuple[str, ...] = ()
    move: BaselineMove | None = None  # The move that a name stood at.
    unstored: tuple[Sealed, ...] = ()  # What a store needs in order to hold it.

    def records(self, code: Code | None) -> list[Sealed]:
        """Evidence gets a receipt, and a yardstick does not."""
        if isinstance(self.record, Assessment):
            return import_records(self.id, self.unstored, self.files, code)
        return list(self.unstored)


def fresh(record: T, file: str | None = None) -> Loaded[T]:
    sealed = seal(record)
    return Loaded(sealed.id, record, file or "", (file,) if file else (), unstored=(sealed,))


def _from_json(value: Mapping[str, Any], file: str | None = None) -> Loaded[Record]:
    """Sealed as it is given, so that a large tree is hashed only once."""
    is_assessment = value.get("schema") == Assessment.SCHEMA or any(
        key in value for key in assessments.TREE_KEYS
    )
    if value.get("schema") != RegressionSeed.SCHEMA:
        value = (assessments.assessment_json if is_assessment else assessments.profile_json)(
            dict(value)
        )
    sealed = seal(value)
    return Loaded(
        sealed.id, validate(sealed.data), file or "", (file,) if file else (), unstored=(sealed,)
    )


def find_tree(loader: Loader, source: Loadable) -> Loaded[Record] | None:
    """An assessment, a profile or a seed; None if the source is anything else."""
    if isinstance(source, Record):
        return _from_json(json_view(source)) if source.schema in _SCHEMAS else None
    if isinstance(source, Mapping):
        return _from_json(source) if _is_tree(source) else None
    if isinstance(source, str) and not loader.is_path(source):
        store, record_id, move = loader.look_up(source)
        if store.entry(record_id).schema not in _SCHEMAS:
            return None
        return Loaded(record_id, store.get(record_id), source if move else "", move=move)
    return _from_file(os.fspath(source)) if isinstance(source, str | os.PathLike) else None


def load(cls: type[T], loader: Loader, source: Loadable) -> Loaded[T]:
    return narrowed(cls, find_tree(loader, source), source)


def narrowed(cls: type[T], found: Loaded[Record] | None, source: Loadable) -> Loaded[T]:
    if found and isinstance(found.record, cls):
        return Loaded(found.id, found.record, found.label, found.files, found.move, found.unstored)
    if (
        found is None
        and isinstance(source, str | os.PathLike)
        and _is_missing_file(os.fspath(source))
    ):
        raise files.no_such_file(os.fspath(source))
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "what was given"
    instead = f": its type is {kind_of(found.record.schema)}" if found else ""
    wanted = kind_of(cls.SCHEMA)
    raise NotComparable(
        f"{name} is not {'an' if cls is Assessment else 'a'} {wanted}{instead}",
        hint="An assessment compares with an assessment, or follows a profile: "
        "compare PROFILE ASSESSMENT.",
    )


def _is_missing_file(word: str) -> bool:
    return Path(word).suffix.lower() in (".json", *YAML_SUFFIXES) and not files.exists(word)


def read_one(path: str) -> Any:
    """The one value in a JSON or YAML file."""
    (_, value), *more = read_values(files.read_text(path))
    if more:
        raise InvalidInput("the file holds several values", where=path, hint="Give one in a file.")
    return value


def _from_file(path: str) -> Loaded[Record] | None:
    if export := find_export(path):
        if export.records[export.subject].schema not in _SCHEMAS:
            return None
        record, records = export.get(export.subject), tuple(export.evidence_records())
        return Loaded(export.subject, record, path, (path,), unstored=records)
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", *YAML_SUFFIXES) or not files.exists(path) or Path(path).is_dir():
        return None
    result = ResultFile(path)
    if registry.importer_named("inspect").detect(result):
        return None
    file = result.decoded
    # A large table or run should not be parsed twice just to learn that it is one.
    if suffix == ".json" and not (
        file.text.lstrip().startswith("{") and _TREE_WORDS.search(file.text)
    ):
        return None
    (_, value), *more = read_values(file)
    if (
        more
        or not isinstance(value, dict)
        or not (_is_tree(value) or (suffix != ".json" and not is_record(value)))
    ):
        return None
    with located(path):
        return _from_json(value, path)


def _is_tree(value: Mapping[str, Any]) -> bool:
    if is_record(value):
        return value["schema"] in _SCHEMAS
    keys = (*assessments.TREE_KEYS, *assessments.PROFILE_KEYS)
    return "id" not in value and any(isinstance(value.get(key), list | dict) for key in keys)

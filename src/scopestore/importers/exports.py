"""The one-file form of evidence: records with their ids, a case or a node to a line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attrs
import orjson

from scopestore.canonical import canonical_bytes, short_id
from scopestore.errors import InvalidInput, located, quoted
from scopestore.io import files
from scopestore.io.json_text import parse_json
from scopestore.records.base import Part, Record, Sealed
from scopestore.records.codec import decode, seal_received, tombstone, validate
from scopestore.records.converter import converter
from scopestore.records.history import BaselineMove, Redaction

FORMAT = "scopestore.export/1"
# It has a baseline's window, without all else that those records link to.
WINDOW_FORMAT = "scopestore.export/2"

_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"scopestore\.export/')
_EDITED = "An export cannot be edited or merged. Take one version of the file, or export again."


@attrs.frozen(kw_only=True)
class _Item(Part):
    id: str
    record: Any


@attrs.frozen(kw_only=True)
class _File(Part):
    format: str
    subject: str
    records: list[_Item]
    move: str | None = None


@attrs.frozen
class Export:
    """The records of an export. `move` is the head of a baseline's history, if it has one."""

    subject: str
    records: Mapping[str, Sealed]
    move: str | None = None
    file: str = ""
    format: str = FORMAT

    def get(self, record_id: str) -> Record:
        if record_id not in self.records:
            raise InvalidInput(f"record {short_id(record_id)} is missing", hint=_EDITED)
        if not self.records[record_id].data:
            raise InvalidInput(
                f"record {short_id(record_id)} was redacted", hint="Use other evidence."
            )
        return decode(self.records[record_id].data)

    def find(self, record_id: str) -> Record | None:
        """Return a record, or None if it was redacted or left out."""
        held = self.records.get(record_id)
        return decode(held.data) if held and held.data else None

    def backlinks(self, record_id: str, relation: str, schema: str) -> list[str]:
        of_schema = (record for record in self.records.values() if record.schema == schema)
        return [record.id for record in of_schema if record_id in record.links.get(relation, ())]

    @property
    def left_out(self) -> set[str]:
        """The ids that are linked to, and not held."""
        records = self.records.values()
        linked = {id for record in records for ids in record.links.values() for id in ids}
        return linked - self.records.keys()

    def evidence_records(self, record_id: str) -> list[Sealed]:
        """Return what a record links to, with any redactions, and last the record itself."""
        found, waiting = {record_id: None}, [record_id]
        while waiting:
            linked = (id for ids in self.records[waiting.pop()].links.values() for id in ids)
            new = [id for id in dict.fromkeys(linked) if id not in found and id in self.records]
            found |= dict.fromkeys(new)
            waiting += new
        redactions = (r for r in self.records.values() if r.schema == Redaction.SCHEMA)
        about = [record for record in redactions if record.links["subject"][0] in found]
        return [*about, *(self.records[id] for id in reversed(found))]


def is_export(head: bytes) -> bool:
    return bool(_START.match(head))


def read_export(file: files.TextFile) -> Export:
    """Read an export, and check each record against its id."""
    with located(file.name):
        with _as_edited():
            (_, value), *more = parse_json(file.text)
        if value["format"] not in (FORMAT, WINDOW_FORMAT):
            problem = f"the format {quoted(value['format'])} is new"
            raise InvalidInput(problem, hint="Upgrade scopestore.")
        with _as_edited():
            if more:
                raise InvalidInput("there is more text after the export")
            export = _checked(converter(strict=True).structure(value, _File))
            _check_move(export)
    return attrs.evolve(export, file=file.name)


@contextmanager
def _as_edited() -> Iterator[None]:
    """Put any fault in the block down to an edit, since scopestore writes none."""
    try:
        yield
    except InvalidInput as error:
        error.hint = _EDITED
        raise


def export_lines(export: Export, order: Sequence[str]) -> Iterator[bytes]:
    """Yield an export's bytes, laid out so that a changed case changes one line.

    A window's other records take one line each, since they come and go whole.
    """
    spread = set(order)
    if export.format == WINDOW_FORMAT:
        spread = {record.id for record in export.evidence_records(export.subject)}
    head = {"format": export.format, "subject": export.subject, "move": export.move}
    yield b"{\n"
    yield from (b' "%s": "%s",\n' % (k.encode(), v.encode()) for k, v in head.items() if v)
    yield b' "records": ['
    for position, record_id in enumerate(order):
        if position:
            yield b","
        yield b'\n  {"id": "%s", "record": ' % record_id.encode()
        data = export.records[record_id].data
        yield from _laid_out(orjson.loads(data), 3) if record_id in spread else [data]
        yield b"}"
    yield b"\n ]\n}\n"


def _laid_out(value: Any, indent: int, *, rows: bool = False) -> Iterator[bytes]:
    if not isinstance(value, dict | list) or not value:
        yield canonical_bytes(value)
        return
    is_object = isinstance(value, dict)
    members = value.items() if isinstance(value, dict) else (("", member) for member in value)
    yield b"{" if is_object else b"["
    for position, (key, member) in enumerate(members):
        label = canonical_bytes(key) + b": " if is_object else b""
        separator = b",\n" if position else b"\n"
        yield separator + b" " * indent + label
        if rows:
            yield canonical_bytes(member)
        else:
            yield from _laid_out(member, indent + 1, rows=key == "cases")
    yield b"\n" + b" " * (indent - 1) + (b"}" if is_object else b"]")


def _checked(file: _File) -> Export:
    records: dict[str, Sealed] = {}
    for item in file.records:
        with located(f"record {quoted(short_id(item.id))}"):
            records[item.id] = sealed = seal_received(item.record, item.id)
            if isinstance(record := validate(sealed.data, strict=False), Redaction):
                records.setdefault(record.subject, tombstone(record))
    export = Export(file.subject, records, file.move, format=file.format)
    missing = {file.subject, file.subject if file.move is None else file.move} - records.keys()
    if file.format == FORMAT:
        missing |= export.left_out
    elif not missing:
        evidence = {record.id: record for record in export.evidence_records(file.subject)}
        missing = attrs.evolve(export, records=evidence).left_out
    if missing:
        raise InvalidInput(f"record {quoted(short_id(min(missing)))} is missing")
    return export


def _check_move(export: Export) -> None:
    """Refuse a `move` that is lost or altered. No hash covers it, and it gives the name."""
    if export.move is None and export.format == WINDOW_FORMAT:
        raise InvalidInput("its `move` is missing")
    if export.move is not None and export.records[export.move].data:
        move = export.get(export.move)
        if not isinstance(move, BaselineMove) or move.target != export.subject:
            raise InvalidInput("its `move` is not a move to its subject")
    if export.format == FORMAT and _latest_moves(export) - {export.move}:
        raise InvalidInput("it holds a baseline's history, and no `move` names the end of that")


def _latest_moves(export: Export) -> set[str]:
    """Return the moves that nothing brought along. What is about a move came because of it."""
    records = export.records.values()
    moves = {record.id for record in records if record.schema == BaselineMove.SCHEMA}
    for record in records:
        for relation, ids in record.links.items():
            if relation != "subject":
                moves.difference_update(ids)
    return moves - {record.id for record in export.evidence_records(export.subject)}

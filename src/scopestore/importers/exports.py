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
from scopestore.records.history import Redaction

FORMAT = "scopestore.export/1"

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

    def get(self, record_id: str) -> Record:
        if not self.records[record_id].data:
            raise InvalidInput(
                f"record {short_id(record_id)} was redacted", hint="Use other evidence."
            )
        return decode(self.records[record_id].data)

    def evidence_records(self) -> list[Sealed]:
        """Return what the subject links to, with any redactions, and last the subject itself."""
        found, waiting = {self.subject: None}, [self.subject]
        while waiting:
            linked = (id for ids in self.records[waiting.pop()].links.values() for id in ids)
            new = [id for id in dict.fromkeys(linked) if id not in found]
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
        if value["format"] != FORMAT:
            problem = f"the format {quoted(value['format'])} is new"
            raise InvalidInput(problem, hint="Upgrade scopestore.")
        with _as_edited():
            if more:
                raise InvalidInput("there is more text after the export")
            export = _checked(converter(strict=False).structure(value, _File))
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
    """Yield an export's bytes, laid out so that a changed case changes one line."""
    head = {"format": FORMAT, "subject": export.subject, "move": export.move}
    yield b"{\n"
    yield from (b' "%s": "%s",\n' % (k.encode(), v.encode()) for k, v in head.items() if v)
    yield b' "records": ['
    for position, record_id in enumerate(order):
        if position:
            yield b","
        yield b'\n  {"id": "%s", "record": ' % record_id.encode()
        yield from _laid_out(orjson.loads(export.records[record_id].data), 3)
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
    linked = {id for record in records.values() for ids in record.links.values() for id in ids}
    if missing := {file.subject, file.move or file.subject, *linked} - records.keys():
        raise InvalidInput(f"record {quoted(short_id(min(missing)))} is missing")
    return Export(file.subject, records, file.move)

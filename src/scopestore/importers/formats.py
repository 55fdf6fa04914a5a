"""One file -> its runs, in whichever format its content shows it to be."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, located, quoted
from scopestore.importers.exports import is_export
from scopestore.importers.hosts import misterspec, rustev
from scopestore.importers.imported import ImportedRun, Precedent
from scopestore.importers.options import KNOWN_FORMATS, Options
from scopestore.importers.table import read_table
from scopestore.importers.table.delimited import table_from_text
from scopestore.importers.table.rows import table_from_rows
from scopestore.importers.table.table import Table
from scopestore.importers.tools import lm_eval, promptfoo, promptfoo_output, trec
from scopestore.io import files
from scopestore.io.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.io.progress import Progress, no_progress
from scopestore.records.base import kind_of
from scopestore.records.codec import as_record_json, is_record, validate
from scopestore.records.runs import Run, Source

_TABLE_SUFFIXES = (".csv", ".tsv")
RESULT_SUFFIXES = (*_TABLE_SUFFIXES, *JSON_SUFFIXES, ".eval", ".xml", ".trec", ".run")

_HEAD = 2**16
_ZIP = b"PK\x03\x04"
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!a-zA-Z]|\xff\xfe<\0|\xfe\xff\0<")
_INSPECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{[^{}]*"eval"\s*:\s*\{.*"(task_id|run_id)"', re.DOTALL)


def is_inspect_log(head: bytes) -> bool:
    """Told from its start alone, since a log can be too large to hold."""
    return head.startswith(_ZIP) or (bool(_INSPECT.match(head)) and b'"created"' in head)


def head_of(stream: BinaryIO) -> bytes:
    head = stream.read(_HEAD)
    stream.seek(0)
    return head


def as_run(value: object) -> Run:
    run = validate(canonical_bytes(as_record_json(value)), strict=not isinstance(value, Run))
    if not isinstance(run, Run):
        raise InvalidInput(
            f"this is not a run: its type is {kind_of(run.schema)}",
            hint="Runs compare with runs. `scopestore put` stores any record.",
        )
    return run


@attrs.frozen
class Reader:
    options: Options
    precedent: Precedent | None = None
    progress: Progress = no_progress
    same_cases: bool = False  # Whether repeats from several files must list the same cases.

    def read(self, path: str, label: str | None = None) -> list[ImportedRun]:
        """Every system in the file. Given a `label`, a table's other systems may be left out."""
        name, format = files.name_of(path), self.options.format
        self.progress(f"Reading {name}")
        with files.opened(path) as stream:
            head = head_of(stream)
            if is_export(head):
                hint = "Name its file, on its own."
                raise InvalidInput(
                    "an export cannot be one of several, or piped", where=name, hint=hint
                )
            if format == "inspect" or (format is None and is_inspect_log(head)):
                with located(name):
                    return self._judged(self._inspect(stream, name, head.startswith(_ZIP)))
            is_xml = _XML.match(head) or Path(name).suffix.lower() == ".xml"
            if format == "junit" or (format is None and is_xml):
                from scopestore.importers.tools import junit

                with located(name):
                    return self._judged(junit.read(stream, files.digest_of(stream)))
            try:
                file = files.text_from(stream, name)
            except InvalidInput as error:
                error.hint += f" {KNOWN_FORMATS}"
                raise
        if format == "trec" or (format is None and trec.is_run(file.text)):
            return self._judged(trec.read(file, self.options))
        if format in ("csv", "tsv") or (format is None and not _is_json(file)):
            with located(name):
                return self._table(table_from_text(file.text, tabs=format == "tsv"), file, label)
        return self._json(file, label)

    def records(self, values: Sequence[object]) -> list[ImportedRun]:
        return [
            ImportedRun(self._with_rules(run) if self.options.judged else run, record_id=run.id)
            for run in map(as_run, values)
        ]

    def _inspect(self, stream: BinaryIO, name: str, is_archive: bool) -> list[ImportedRun]:
        from scopestore.importers.tools import inspect_ai, inspect_log

        digest = files.digest_of(stream)
        read = inspect_log.read_archive if is_archive else inspect_log.read_json
        log = read(stream, lambda done: self.progress(f"Reading {name}", done))
        return inspect_ai.read(log, digest)

    def _json(self, file: files.TextFile, label: str | None) -> list[ImportedRun]:
        places, values = zip(*read_values(file), strict=True)
        rows = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        format = self.options.format or _tool_that_wrote(rows[0] if rows else None)
        if format == "lm-eval" and lm_eval.is_sample(values[0]):
            return self._judged(lm_eval.read_samples_file(file.name, self.progress))
        if format == "lm-eval":
            return self._judged(lm_eval.read(file, values[0], self.progress))
        if format == "rustev":
            return self._judged(rustev.read(file.name))
        lines = [place.removeprefix(f"{file.name}, ") for place in places] if places[1:] else None
        with located(file.name):
            if format == "promptfoo" and rows:
                return self._judged(promptfoo.read(rows, file.digest))
            if format == "misterspec":
                return self._judged([p for row in rows for p in misterspec.read(row, file.digest)])
            if rows and all(map(is_record, rows)):
                return self.records(rows)
            return self._table(table_from_rows(rows, lines), file, label)

    def _table(self, table: Table, file: files.TextFile, label: str | None) -> list[ImportedRun]:
        source = Source(format="table", digest=file.digest)
        return read_table(table, self.options, self.precedent, source, label)

    def _judged(self, imported: list[ImportedRun]) -> list[ImportedRun]:
        """A tool's runs, with their scores judged as the precedent's are, or as the user says."""
        for name in self.options.columns if not self.precedent else ():
            raise InvalidInput(
                f"--column {quoted(name)} is for tables, and this is a tool's own file",
                hint="Leave it out. --better, --primary and --tolerance still apply.",
            )
        earlier = self.precedent.metrics if self.precedent else {}
        judged = []
        for part in imported:
            rules = {name: earlier.get(name, own) for name, own in (part.run.metrics or {}).items()}
            run = self._with_rules(attrs.evolve(part.run, metrics=rules))
            judged.append(attrs.evolve(part, run=run))
        return judged

    def _with_rules(self, run: Run) -> Run:
        own = run.score_names()
        known = own.union(self.precedent.metrics if self.precedent else ())
        rules = self.options.applied_to(run.metrics or {}, known)
        return attrs.evolve(run, metrics={name: rules[name] for name in rules if name in own})


def _is_json(file: files.TextFile) -> bool:
    return file.suffix in JSON_SUFFIXES + YAML_SUFFIXES or (
        file.suffix not in _TABLE_SUFFIXES and file.text.lstrip().startswith(("{", "["))
    )


def _tool_that_wrote(value: Any) -> str | None:
    if lm_eval.is_results(value) or lm_eval.is_sample(value):
        return "lm-eval"
    if rustev.is_host_run(value):
        return "rustev"
    if misterspec.run_in(value):
        return "misterspec"
    return "promptfoo" if promptfoo_output.is_output(value) else None

"""Result files -> a run, or a repeat set."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, located
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.table import Imported, Precedent, read_table
from scopestore.importers.table.delimited import table_from_text
from scopestore.importers.table.rows import table_from_rows
from scopestore.local import files
from scopestore.local.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.local.progress import Progress, no_progress
from scopestore.records.base import kind_of
from scopestore.records.codec import as_record_json, is_record, seal, validate
from scopestore.records.evidence import Evidence
from scopestore.records.runs import Run, Source

RESULT_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)


def find_files(paths: Iterable[str]) -> list[str]:
    """The files behind files, folders and globs. One file is never two repeats."""
    found: dict[Path, str] = {}
    for name in (name for path in paths for name in files.expand(path, RESULT_SUFFIXES)):
        if Path(name).resolve() in found:
            raise InvalidInput("this file is given twice", where=name, hint="Give each file once.")
        found[Path(name).resolve()] = name
    return list(found.values())


def read_files(
    names: Sequence[str],
    options: Options,
    precedent: Precedent | None = None,
    progress: Progress = no_progress,
) -> Evidence:
    """Read files as repeats of one configuration, each with its columns read as the first's."""
    imported: list[Imported] = []
    for name in names:
        progress(f"Reading {name}")
        imported += _read_file(files.read_text(name), options, precedent)
        precedent = precedent or Precedent.of(imported[0].run)
    with located(", ".join(names[:2]) + (", …" if len(names) > 2 else "")):
        return _evidence(imported, options)


def read_rows(
    rows: Sequence[Mapping[str, Any]], options: Options, precedent: Precedent | None = None
) -> Evidence:
    """Read rows that a program holds, as those of a file."""
    return _evidence(read_table(table_from_rows(rows), options, precedent), options)


def read_runs(values: Sequence[object], options: Options) -> Evidence:
    """Take run records, typed or in their JSON form, as repeats of one configuration."""
    return _evidence([Imported(_as_run(value)) for value in values], options)


def _read_file(
    file: files.TextFile, options: Options, precedent: Precedent | None
) -> list[Imported]:
    format = options.format or _format_of(file)
    if format in ("csv", "tsv"):
        with located(file.name):
            table = table_from_text(file.text, tabs=options.format == "tsv")
    else:
        places, values = zip(*read_values(file), strict=True)
        rows = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        if rows and all(map(is_record, rows)):
            with located(file.name):
                return [Imported(_with_rules(_as_run(row), options)) for row in rows]
        lines = [place.removeprefix(f"{file.name}, ") for place in places] if places[1:] else None
        with located(file.name):
            table = table_from_rows(rows, lines)
    with located(file.name):
        return read_table(table, options, precedent, Source(format="table", digest=file.digest))


def _format_of(file: files.TextFile) -> str:
    is_json = file.suffix in JSON_SUFFIXES + YAML_SUFFIXES or (
        file.suffix not in RESULT_SUFFIXES and file.text.lstrip().startswith(("{", "["))
    )
    return "json" if is_json else "csv"


def _as_run(value: object) -> Run:
    run = validate(canonical_bytes(as_record_json(value)), strict=not isinstance(value, Run))
    if not isinstance(run, Run):
        raise InvalidInput(
            f"this is a {kind_of(run.schema)} record, not a run",
            hint="Store it with `scopestore put`, and use its id.",
        )
    return run


def _with_rules(run: Run, options: Options) -> Run:
    if not options.judged:
        return run
    return attrs.evolve(run, metrics=options.applied_to(run.metrics or {}, run.score_names()))


def _evidence(imported: Sequence[Imported], options: Options) -> Evidence:
    runs = [with_identity(part.run, options.identity) for part in imported]
    # Tables that share a repeat label, and equal records, are told apart by their position.
    if len({run.repeat for run in runs}) < len(runs):
        for position, run in enumerate(runs):
            from_table = imported[position].from_table
            if from_table or (run.repeat is None and run in runs[:position]):
                runs[position] = attrs.evolve(run, repeat=position + 1)
    details = []
    for position, part in enumerate(imported):
        if part.details:
            details.append(seal(part.details))
            runs[position] = attrs.evolve(runs[position], links={"details": [details[-1].id]})
    return Evidence.of(runs, details)

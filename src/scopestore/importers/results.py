"""Result files -> a run, or a repeat set."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes
from scopestore.errors import InvalidInput, located, quoted
from scopestore.importers.identity import with_identity
from scopestore.importers.options import Options
from scopestore.importers.table import Imported, Precedent, read_table
from scopestore.importers.table.delimited import table_from_text
from scopestore.importers.table.rows import table_from_rows
from scopestore.local import files
from scopestore.local.documents import JSON_SUFFIXES, YAML_SUFFIXES, read_values
from scopestore.local.progress import Progress, no_progress
from scopestore.records.base import kind_of
from scopestore.records.codec import Sealed, as_record_json, is_record, seal, validate
from scopestore.records.evidence import Evidence
from scopestore.records.runs import RepeatSet, Run, Source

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
    return _evidence([Imported(_with_rules(_as_run(value), options)) for value in values], options)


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
            f"this is not a run: its type is {kind_of(run.schema)}",
            hint="Runs compare with runs. `scopestore put` stores any record.",
        )
    return run


def _with_rules(run: Run, options: Options) -> Run:
    if not options.judged:
        return run
    return attrs.evolve(run, metrics=options.applied_to(run.metrics or {}, run.score_names()))


def _evidence(imported: Sequence[Imported], options: Options) -> Evidence:
    """Seal the runs in an order of their own, so that the names of files play no part in an id."""
    details: list[Sealed] = []
    runs: dict[str, tuple[Run, Sealed]] = {}
    copies: Counter[str] = Counter()
    for part in imported:
        run = with_identity(part.run, options.identity)
        if part.details:
            details.append(seal(part.details))
            run = attrs.evolve(run, links={"details": [details[-1].id]})
        sealed = seal(run)
        copies[sealed.id] += 1
        if sealed.id in runs:  # Two repeats may have the same results, and are still two.
            if run.repeat is not None:
                raise InvalidInput(
                    f"repeat {quoted(run.repeat)} is given twice", hint="Give each repeat once."
                )
            sealed = seal(run := attrs.evolve(run, repeat=copies[sealed.id]))
        runs[sealed.id] = run, sealed
    order = sorted(runs, key=lambda id: (files.natural_order(str(runs[id][0].repeat)), id))
    records = [*details, *(runs[id][1] for id in order)]
    if len(order) > 1:
        records.append(seal(RepeatSet(links={"run": order})))
    return Evidence(records[-1].id, [runs[id][0] for id in order], records)

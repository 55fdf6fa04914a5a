"""Result files -> a run or a repeat set, for each system in them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput, located, quoted
from scopestore.importers import registry, repeats, shards, systems
from scopestore.importers.finding import find_files
from scopestore.importers.identity import with_identity
from scopestore.importers.imported import ImportedRun, Precedent
from scopestore.importers.options import Options
from scopestore.importers.reader import Reader
from scopestore.importers.result_file import ResultFile
from scopestore.importers.screening import screened
from scopestore.importers.text_records import sealed_details
from scopestore.importers.unapplied import refuse_kept_stand_ins
from scopestore.io import files
from scopestore.option_names import option
from scopestore.records.base import Sealed
from scopestore.records.codec import seal
from scopestore.records.loaded import Loaded
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet

Systems = list[Loaded[RunSet]]


def read_files(words: Sequence[str], reader: Reader, opened: ResultFile | None = None) -> Systems:
    """Read files, folders and globs, each with an optional `#LABEL`.

    `opened` is a file among them that the caller has looked into, so that it is not parsed again.
    """
    imported: list[ImportedRun] = []
    dead: list[CutShort] = []
    seen: dict[tuple[Path, str | None], str] = {}
    for path, label in map(systems.split_label, words):
        found: list[ImportedRun] = []
        of_cases = _read_case_files(path, label, reader)
        for name in [path] if of_cases else find_files(path):
            if (Path(name).resolve(), label) in seen:  # One file is never two repeats.
                raise InvalidInput("this file is given twice", where=name, hint="Give it once.")
            seen[Path(name).resolve(), label] = name
            file = opened if opened and opened.path == name else reader.open(name, label)
            try:
                parts = of_cases or reader.read_file(file)
                found += (attrs.evolve(part, file=name) for part in parts)
            except CutShort as error:
                if not reader.options.shards:
                    raise
                dead.append(error)
            if found and not reader.precedent and not _joins_parts(found[0]):
                reader = attrs.evolve(reader, precedent=Precedent.of(found[0].run))
        imported += found if label is None or not found else systems.pick(found, label, path)
    if not imported:
        raise dead[0]
    names = list(dict.fromkeys(seen.values()))
    with located(", ".join(names[:2]) + (", …" if len(names) > 2 else "")):
        found_systems = _by_system(imported, reader, len(dead))
    return [attrs.evolve(system, label=", ".join(words), files=names) for system in found_systems]


def _read_case_files(path: str, label: str | None, reader: Reader) -> list[ImportedRun]:
    """Return the runs of a folder or a glob with one file for each case; none for any other."""
    if not files.is_folder(path) and (files.exists(path) or not files.is_glob(path)):
        return []
    from scopestore.importers.case_folders import read_case_folder

    return read_case_folder(path, label, reader)


def read_rows(rows: Sequence[Mapping[str, Any]], reader: Reader) -> Systems:
    """Read rows that a program holds, as those of a file."""
    return _by_system(reader.read_rows(rows), reader)


def read_runs(values: Sequence[object], reader: Reader) -> Systems:
    """Take run records, typed or in their JSON form, as repeats or shards of one configuration."""
    numbered = enumerate(reader.read_records(values), 1)
    return _by_system([attrs.evolve(part, file=f"run {n}") for n, part in numbered], reader)


def _joins_parts(part: ImportedRun) -> bool:
    importer = registry.importer_of(part.run.source)
    return importer is not None and importer.joins_parts


def _by_system(imported: Sequence[ImportedRun], reader: Reader, dead: int = 0) -> Systems:
    options, found = reader.options, []
    for label, parts in systems.by_system(imported).items():
        if not options.shards:
            repeats.refuse_doubles(parts)
        described = [attrs.evolve(p, run=with_identity(p.run, options.identity)) for p in parts]
        runs = _whole_runs(described, options, dead)
        refuse_kept_stand_ins((part.run for part in runs), options)
        repeats.refuse_unlike(runs, same_cases=reader.same_cases)
        loaded = sealed_runs(runs, options)
        loaded = attrs.evolve(loaded, system=label, notes=[*_notes(parts), *loaded.hidden])
        totals = dict.fromkeys((part.file, row) for part in parts for row in part.summary_rows)
        found.append(attrs.evolve(loaded, summary_rows=list(totals)))
    return found


def _notes(parts: Sequence[ImportedRun]) -> list[str]:
    notes: list[str] = []
    for part in parts:
        notes += part.notes
        for label in part.summary_rows:
            notes.append(
                f"The last row of {part.file}, {quoted(label)}, was taken for a total and left out."
            )
    return list(dict.fromkeys(notes))


def _whole_runs(parts: list[ImportedRun], options: Options, dead: int) -> list[ImportedRun]:
    if options.shards:
        return shards.join(parts, dead=dead)
    if not shards.are_parts(parts):
        return parts
    if all(map(_joins_parts, parts)):
        return shards.join(parts)
    raise InvalidInput(
        "these files have no case in common, so they are not repeats",
        hint=f"If they are parts of one run, add {option('Options.shards', True)}.",
    )


def sealed_runs(imported: Sequence[ImportedRun], options: Options) -> Loaded[RunSet]:
    """Hide the runs' keys and seal them, in an order in which the names of files play no part."""
    details: list[Sealed] = []
    runs: dict[str, Sealed] = {}
    typed, file_of = {}, {}
    copies: Counter[str] = Counter()
    hidden: list[str] = []
    for part in imported:
        if part.record_id is None or options.identity:  # A record that is given keeps its id.
            part, notes = screened(part, options)
            hidden += notes
        run = part.run
        if part.details and options.details:
            own = sealed_details(part.details)
            details += own
            run = attrs.evolve(run, links={**(run.links or {}), "details": [one.id for one in own]})
        sealed = seal(run)
        copies[sealed.id] += 1
        if sealed.id in runs:  # Two repeats may have the same results, and are still two.
            if run.repeat is not None:
                raise InvalidInput(
                    f"repeat {quoted(run.repeat)} is given twice", hint="Give each repeat once."
                )
            sealed = seal(run := attrs.evolve(run, repeat=copies[sealed.id]))
        runs[sealed.id], typed[sealed.id], file_of[sealed.id] = sealed, run, part.file
    order = sorted(runs, key=lambda id: (files.natural_order(str(typed[id].repeat)), id))
    records = [*details, *(runs[id] for id in order)]
    if len(order) > 1:
        records.append(seal(RepeatSet(links={"run": order})))
    run_set = RunSet(records[-1].id, [typed[id] for id in order])
    hidden = list(dict.fromkeys(hidden))
    repeat_files = [file_of[id] for id in order] if len(set(file_of.values())) > 1 else []
    return Loaded(
        run_set.id,
        run_set,
        unstored=records,
        repeat_files=repeat_files,
        notes=hidden,
        hidden=hidden,
    )

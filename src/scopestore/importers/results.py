"""Result files -> a run or a repeat set, for each system in them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput, located, quoted
from scopestore.importers import repeats, shards, systems
from scopestore.importers.formats import RESULT_SUFFIXES, Reader
from scopestore.importers.hosts import rustev_files
from scopestore.importers.identity import with_identity
from scopestore.importers.imported import ImportedRun, Precedent
from scopestore.importers.options import Options
from scopestore.importers.table import read_table
from scopestore.importers.table.rows import table_from_rows
from scopestore.importers.tools import lm_eval
from scopestore.io import files
from scopestore.records.codec import Sealed, seal
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import RepeatSet

# Inspect keeps these beside the logs of an eval set.
_MANIFESTS = ("logs.json", "listing.json", "eval-set.json")
# These name their cases well enough to show when files are parts of one suite.
_SELF_JOINING = ("inspect", "lm-eval", "promptfoo", "junit")

BySystem = dict[str, RunSet]


def read_files(words: Sequence[str], reader: Reader) -> tuple[BySystem, list[str]]:
    """Read files, folders and globs, each with an optional `#LABEL`, and name the files read."""
    imported: list[ImportedRun] = []
    dead: list[CutShort] = []
    seen: dict[tuple[Path, str | None], str] = {}
    for path, label in map(systems.split_label, words):
        found: list[ImportedRun] = []
        for name in _find_files(path):
            if (Path(name).resolve(), label) in seen:  # One file is never two repeats.
                raise InvalidInput("this file is given twice", where=name, hint="Give it once.")
            seen[Path(name).resolve(), label] = name
            try:
                found += (attrs.evolve(part, file=name) for part in reader.read(name, label))
            except CutShort as error:
                if not reader.options.shards:
                    raise
                dead.append(error)
            if found and not reader.precedent and not found[0].run.imported_from(*_SELF_JOINING):
                reader = attrs.evolve(reader, precedent=Precedent.of(found[0].run))
        imported += found if label is None or not found else systems.pick(found, label, path)
    if not imported:
        raise dead[0]
    names = list(dict.fromkeys(seen.values()))
    with located(", ".join(names[:2]) + (", …" if len(names) > 2 else "")):
        return _by_system(imported, reader, len(dead)), names


def read_rows(rows: Sequence[Mapping[str, Any]], reader: Reader) -> BySystem:
    """Read rows that a program holds, as those of a file."""
    return _by_system(read_table(table_from_rows(rows), reader.options, reader.precedent), reader)


def read_runs(values: Sequence[object], reader: Reader) -> BySystem:
    """Take run records, typed or in their JSON form, as repeats or shards of one configuration."""
    numbered = enumerate(reader.records(values), 1)
    return _by_system([attrs.evolve(part, file=f"run {n}") for n, part in numbered], reader)


def _find_files(path: str) -> list[str]:
    if host_runs := rustev_files.run_files(path):
        return host_runs
    matched = files.expand(path, RESULT_SUFFIXES, or_else=lm_eval.IN_A_FOLDER)
    found = [name for match in matched for name in rustev_files.run_files(match) or [match]]
    return lm_eval.without_companions([n for n in found if Path(n).name not in _MANIFESTS] or found)


def _by_system(imported: Sequence[ImportedRun], reader: Reader, dead: int = 0) -> BySystem:
    options, found = reader.options, {}
    for label, parts in systems.by_system(imported).items():
        if not options.shards:
            repeats.refuse_doubles(parts)
        described = [attrs.evolve(p, run=with_identity(p.run, options.identity)) for p in parts]
        runs = _whole_runs(described, options, dead)
        repeats.refuse_unlike(runs, same_cases=reader.same_cases)
        found[label] = sealed_evidence(runs, options)
    return found


def _whole_runs(parts: list[ImportedRun], options: Options, dead: int) -> list[ImportedRun]:
    if options.shards:
        return shards.join(parts, dead=dead)
    if not shards.are_parts(parts):
        return parts
    if all(part.run.imported_from(*_SELF_JOINING) for part in parts):
        return shards.join(parts)
    raise InvalidInput(
        "these files have no case in common, so they are not repeats",
        hint="If they are parts of one run, add --shards.",
    )


def sealed_evidence(imported: Sequence[ImportedRun], options: Options) -> RunSet:
    """Seal the runs in an order of their own, so that the names of files play no part in an id."""
    details: list[Sealed] = []
    runs: dict[str, Sealed] = {}
    typed = {}
    copies: Counter[str] = Counter()
    for part in imported:
        run = part.run
        if part.details and options.details:
            details.append(seal(part.details))
            run = attrs.evolve(run, links={**(run.links or {}), "details": [details[-1].id]})
        sealed = seal(run)
        copies[sealed.id] += 1
        if sealed.id in runs:  # Two repeats may have the same results, and are still two.
            if run.repeat is not None:
                raise InvalidInput(
                    f"repeat {quoted(run.repeat)} is given twice", hint="Give each repeat once."
                )
            sealed = seal(run := attrs.evolve(run, repeat=copies[sealed.id]))
        runs[sealed.id], typed[sealed.id] = sealed, run
    order = sorted(runs, key=lambda id: (files.natural_order(str(typed[id].repeat)), id))
    records = [*details, *(runs[id] for id in order)]
    if len(order) > 1:
        records.append(seal(RepeatSet(links={"run": order})))
    return RunSet(records[-1].id, [typed[id] for id in order], records)

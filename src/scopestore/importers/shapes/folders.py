"""Finds the files of a folder or a glob that has one JSON file for each case."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs
from blake3 import blake3

from scopestore.errors import InvalidInput, quoted
from scopestore.importers import registry
from scopestore.importers.declared import detection
from scopestore.importers.finding import main_files
from scopestore.importers.reader import Reader
from scopestore.importers.shapes import fields, locating
from scopestore.importers.shapes.case_files import CaseFiles, fits, unpacked_name
from scopestore.io import files
from scopestore.records.codec import is_record

MAX_DEPTH = 8
MAX_FILES = 200_000

_NEVER_ENTERED = frozenset({".git", ".scopestore", ".venv", "node_modules", "__pycache__"})
_LARGEST_CASE = 2**24  # Bytes. A larger file is not parsed just to see whether it is one case.
_FILES_TRIED = 20  # The first cases may all have ended in an error, and have no score.


def find_case_files(path: str, reader: Reader) -> CaseFiles | None:
    """Return the files behind a folder or a glob; None unless each of them is one case."""
    if files.is_folder(path):
        return _in_folder(Path(path), reader)
    matched = [Path(name) for name in files.expand(path, [])]
    if len(matched) < 2 or not all(map(_is_json, matched)):
        return None
    folder = Path(os.path.commonpath([file.absolute() for file in matched]))
    matched = _in_order([file.absolute() for file in matched])
    return _declared(folder, matched, reader) or _undeclared(folder, matched, reader)


def _in_folder(folder: Path, reader: Reader) -> CaseFiles | None:
    suffixes = registry.result_suffixes()
    visible = [f for f in folder.iterdir() if f.is_file() and not f.name.startswith((".", "~"))]
    own = _in_order([f for f in visible if f.suffix.lower() in suffixes or _is_json(f)])
    if not all(map(_is_json, own)) or main_files(str(folder)):
        return None
    inner = _in_order(list(filter(_is_json, folder.glob("*/*.json*"))))
    if found := _declared(folder, inner, reader, deep=False):
        return found
    if len(own) > 1 and (found := _undeclared(folder, own, reader)):
        return found
    if any(_is_read_alone(file, reader) for file in own):
        return None
    nested = [file for file in _walk(folder) if file not in own]
    return _declared(folder, nested, reader) or _nested(folder, nested, own, reader)


def _declared(
    folder: Path, candidates: Sequence[Path], reader: Reader, *, deep: bool = True
) -> CaseFiles | None:
    for name, entry in registry.entries_for(reader.options, reader.hints).items():
        pattern = entry.files
        if pattern is None or (not deep and "**/" in pattern):
            continue
        own = [file for file in candidates if fits(file.relative_to(folder), pattern)]
        if any(detection.detects(entry, _value(file, reader)) for file in own[:_FILES_TRIED]):
            summary = _plain_or_packed(folder / entry.summary) if entry.summary else None
            return attrs.evolve(_gathered(folder, own, summary, reader), format=name)
    return None


def _nested(
    folder: Path, nested: Sequence[Path], own: Sequence[Path], reader: Reader
) -> CaseFiles | None:
    """Choose among the files of nested folders, where each case may have several."""
    by_name = defaultdict(list)
    for file in nested:
        by_name[unpacked_name(file.name)].append(file)
    recurring = [group for group in by_name.values() if len(group) > 1]
    groups = [group for group in recurring or [list(nested)] if _are_cases(group, reader)]
    if not groups:
        return None
    if len(groups) > 1:
        globs = " or ".join(f"'{folder / '**' / group[0].name}'" for group in groups[:4])
        raise InvalidInput(
            "files of several names could be the cases",
            where=str(folder),
            hint=f"Name one run's folder, or choose with a quoted glob: {globs}.",
        )
    _refuse_several_runs(folder, groups[0])
    summaries = [file for file in own if _is_totals(_value(file, reader))]
    return _gathered(folder, groups[0], summaries[0] if len(summaries) == 1 else None, reader)


def _refuse_several_runs(folder: Path, cases: Sequence[Path]) -> None:
    """Raise if two of the folders in it have most of their cases' paths in common."""
    inside = defaultdict(set)
    for file in cases:
        top, *rest = file.relative_to(folder).parts
        inside[top].add(tuple(rest))
    for (first, own), (second, other) in pairwise(inside.items()):
        if len(own & other) > max(min(len(own), len(other)) / 2, 1):
            any_case = "*.json.gz" if cases[0].suffix == ".gz" else "*.json"
            glob = folder / "**" / (cases[0].name if cases[0].name == cases[1].name else any_case)
            raise InvalidInput(
                f"{quoted(first)} and {quoted(second)} have the same files, and may be two runs",
                where=str(folder),
                hint=f"Name one run's folder. If all of it is one run, quote a glob: '{glob}'.",
            )


def _undeclared(folder: Path, candidates: Sequence[Path], reader: Reader) -> CaseFiles | None:
    if reader.options.shards or not _are_cases(candidates, reader):
        return None
    summaries = list(filter(_is_named_summary, candidates))
    cases = [file for file in candidates if file not in summaries]
    found = _gathered(folder, cases, summaries[0] if summaries else None, reader)
    ids = {str(row[key]) for row in found.values.values() if (key := fields.case_key(row))}
    return None if len(ids) == 1 else found  # Files of one case are its repeats.


def _are_cases(group: Sequence[Path], reader: Reader) -> bool:
    if reader.options.rows is not None or reader.options.format not in (None, "json"):
        return False
    for file in group[:_FILES_TRIED]:
        value = _value(file, reader)
        if value is None or not registry.importer_for(reader.open(str(file))).is_table:
            return False
        if locating.is_one_case(value):
            return True
        if locating.holds_rows(value):
            return False
    return False


def _is_read_alone(file: Path, reader: Reader) -> bool:
    """Whether a file is more than the settings or totals that lie beside folders of cases."""
    value = _value(file, reader)
    if value is None or not registry.importer_for(reader.open(str(file))).is_table:
        return True
    return locating.holds_rows(value) or (
        bool(fields.case_key(value)) and locating.is_one_case(value)
    )


def _is_named_summary(file: Path) -> bool:
    return bool(fields.SUMMARY.fullmatch(Path(unpacked_name(file.name)).stem.casefold()))


def _is_totals(value: Any) -> bool:
    return isinstance(value, dict) and fields.is_totals(value)


def _value(path: Path, reader: Reader) -> dict[str, Any] | None:
    """Return the one object in a small file; None for anything else, and for a record."""
    if not path.is_file() or path.stat().st_size > _LARGEST_CASE:
        return None
    file = reader.open(str(path))
    if not file.start.lstrip().startswith("{") or not file.first_row or len(file.values) > 1:
        return None
    return None if is_record(file.first_row) else file.first_row


def _gathered(
    folder: Path, cases: Sequence[Path], summary: Path | None, reader: Reader
) -> CaseFiles:
    values, digests = {}, []
    for path in cases:
        file = reader.open(str(path))
        if len(file.values) != 1 or not isinstance(file.values[0][1], dict):
            raise InvalidInput(
                "this is not one object, and the files beside it are one case each",
                where=file.name,
                hint="Move it away, or quote a glob that leaves it out.",
            )
        values[path.relative_to(folder).as_posix()] = file.values[0][1]
        digests.append(file.digest)
    totals = reader.open(str(summary)).rows if summary and summary.is_file() else []
    digest = blake3("\n".join(sorted(digests)).encode()).hexdigest()
    return CaseFiles(values, f"blake3:{digest}", totals[0] if totals else None)


def _walk(folder: Path) -> list[Path]:
    """Return the JSON files under a folder, hidden ones too. Links to folders are not followed."""
    found: list[Path] = []
    seen = 0
    for parent, folders, file_names in os.walk(folder):
        seen += len(folders) + len(file_names)
        if seen > MAX_FILES:
            raise InvalidInput(
                f"the folder is past the limit of {MAX_FILES:,} files",
                where=str(folder),
                hint="Quote a glob that matches only the results.",
            )
        is_deepest = len(Path(parent).relative_to(folder).parts) >= MAX_DEPTH
        folders[:] = [] if is_deepest else [name for name in folders if name not in _NEVER_ENTERED]
        found += filter(_is_json, (Path(parent, name) for name in file_names))
    return _in_order(found)


def _is_json(path: Path) -> bool:
    return unpacked_name(path.name).lower().endswith(".json") and not path.name.startswith("._")


def _plain_or_packed(path: Path) -> Path:
    return path if path.exists() else path.with_name(f"{path.name}.gz")


def _in_order(found: list[Path]) -> list[Path]:
    """Sort the files, and leave out a gzip copy of one of them."""
    by_name: dict[str, Path] = {}
    for file in sorted(found):
        by_name.setdefault(unpacked_name(str(file)), file)
    return [by_name[name] for name in sorted(by_name, key=files.natural_order)]

"""The files of parallel jobs -> one run for each repeat."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes, id_of
from scopestore.errors import InvalidInput, NotComparable, quoted
from scopestore.importers.imported import ImportedRun, as_run
from scopestore.importers.task_names import is_sharding, task_names, task_of
from scopestore.option_names import option
from scopestore.records.runs import CaseDetails, Host, Run, Source


def are_parts(imported: Sequence[ImportedRun]) -> bool:
    """Whether files have no case in common, so that they cannot be repeats of one another."""
    if len({part.file for part in imported}) < 2:
        return False
    owners: dict[tuple[str | None, str], str] = {}
    for part, task in zip(imported, task_names(imported), strict=True):
        for case in part.run.cases.column("id"):
            if owners.setdefault((task, case), part.file) != part.file:
                return False
    return True


def join(imported: Sequence[ImportedRun], *, dead: int | None = None) -> list[ImportedRun]:
    """Join the runs of parallel jobs into one run for each repeat.

    `dead` is how many jobs left no results; None if the user did not call the files shards.
    """
    # Sorted by content, so that the names of files play no part in an id.
    parts = sorted(imported, key=lambda part: canonical_bytes(part.run.cases[:3].json))
    # Files that the user calls shards must agree in their arguments.
    tasks = task_names(parts) if dead is None else [task_of(part.run) for part in parts]
    if len(set(tasks)) > 1:
        parts = _from_first_repeat(list(map(_as_task, parts, tasks)))
    parts = _renumbered(parts)
    header = _header(parts, dead)
    repeats: dict[int | str | None, list[ImportedRun]] = {}
    for part in parts:
        repeats.setdefault(part.run.repeat, []).append(part)
    if max(map(len, repeats.values())) == 1 and are_parts(parts):  # Each job labelled its own run.
        repeats = {None: parts}
    return [_joined(attrs.evolve(header, repeat=label), same) for label, same in repeats.items()]


def _from_first_repeat(parts: list[ImportedRun]) -> list[ImportedRun]:
    """Put a task that ran once in the first repeat, where other tasks ran several times."""
    if not any(part.run.repeat == 1 for part in parts):
        return parts
    return [attrs.evolve(p, run=attrs.evolve(p.run, repeat=p.run.repeat or 1)) for p in parts]


def _joined(header: Run, parts: Sequence[ImportedRun]) -> ImportedRun:
    owners: dict[str, ImportedRun] = {}
    for part in parts:
        for case in part.run.cases.column("id"):
            if (other := owners.setdefault(case, part)) is not part:
                raise InvalidInput(
                    f"the shards overlap: case {quoted(case)} is in {other.file} and {part.file}",
                    hint="Give each shard once. If these are repeats, leave out "
                    f"{option('Options.shards')}.",
                )
    texts = {id: text for p in parts if p.details for id, text in p.details.cases.items()}
    run = header.with_cases(case for part in parts for case in part.run.cases.json)
    return ImportedRun(run, CaseDetails(cases=texts) if texts else None, parts[0].system)


def _as_task(part: ImportedRun, name: str | None) -> ImportedRun:
    """Make a task's run one part of a suite: the task becomes a slice, and a prefix of its ids."""
    run, task = part.run, name or ""
    settings = dict(run.config or {})
    config = {"model": settings.pop("model", None), "tasks": {task: settings}}
    cases = (case | {"slices": case.get("slices", {}) | {"task": task}} for case in run.cases.json)
    run = attrs.evolve(
        run.with_cases(cases),
        host=attrs.evolve(run.host or Host(), flow=None),
        dataset=None,
        config=config,
        reported={f"{task}/{name}": total for name, total in (run.reported or {}).items()},
    )
    return _renamed(attrs.evolve(part, run=run), (f"{task}/{id}" for id in run.cases.column("id")))


def _renumbered(parts: list[ImportedRun]) -> list[ImportedRun]:
    """Give cases new numbers where each job counted from 1, and only their inputs differ."""
    keys = [[(case["id"], case.get("input_digest")) for case in p.run.cases.json] for p in parts]
    distinct = dict.fromkeys(key for own in keys for key in own)
    is_positional = all(id.isdecimal() and digest for id, digest in distinct)
    if not is_positional or len(distinct) == len({id for id, _ in distinct}):
        return parts
    numbers = dict(zip(distinct, map(str, count(1)), strict=False))
    return [_renamed(p, map(numbers.__getitem__, own)) for p, own in zip(parts, keys, strict=True)]


def _renamed(part: ImportedRun, ids: Iterable[str]) -> ImportedRun:
    new = dict(zip(part.run.cases.column("id"), ids, strict=True))
    run = part.run.with_cases(case | {"id": new[case["id"]]} for case in part.run.cases.json)
    texts = part.details and CaseDetails(cases={new[id]: t for id, t in part.details.cases.items()})
    return attrs.evolve(part, run=run, details=texts)


def _header(parts: Sequence[ImportedRun], dead: int | None) -> Run:
    """Return the joined run without its cases."""
    runs = [part.run for part in parts]
    merged: dict[str, Any] = {}
    for part in parts:
        if conflict := next(_merge(merged, _shared(part.run), ()), None):
            path, first, second = conflict
            raise NotComparable(
                f"the shards are not of one configuration: {'.'.join(path)} is {quoted(second)} in "
                f"{part.file} and {quoted(first)} in another",
                hint="Give each configuration's files on their own, or overrule it with "
                f"{option('Options.identity')}.",
            )
    one_each = {part.file: part.run for part in parts}.values()
    sources = [run.source or Source() for run in one_each]
    header = as_run(merged)
    dirty = any(run.code and run.code.dirty for run in runs)
    sizes = None
    if dead is not None:
        sizes = [0] * dead + sorted(len(run.cases) for run in one_each)
    return attrs.evolve(
        header,
        code=attrs.evolve(header.code, dirty=True) if header.code and dirty else header.code,
        deterministic=all(run.deterministic for run in runs) or None,
        partial=bool(dead) or any(run.partial for run in runs) or None,
        recorded_at=min(filter(None, (run.recorded_at for run in runs)), default=None),
        reported=_joined_totals(one_each),
        source=Source(
            format=sources[0].format,
            digest=id_of(canonical_bytes(sorted(source.digest or "" for source in sources))),
            columns={k: v for source in sources for k, v in (source.columns or {}).items()} or None,
            shards=sizes,
        ),
    )


def _joined_totals(runs: Iterable[Run]) -> dict[str, Any] | None:
    """Return all the shards' totals; None if two have one name, as neither is then the suite's."""
    pairs = [pair for run in runs for pair in (run.reported or {}).items()]
    totals = dict(pairs)
    if len(totals) < len(pairs):
        return None
    return totals or None


def _shared(run: Run) -> dict[str, Any]:
    """Return the fields that every shard must agree on, in their JSON form."""
    own = ("links", "source", "reported", "repeat", "recorded_at", "partial", "deterministic")
    fields = {k: v for k, v in attrs.evolve(run, cases=[]).to_json().items() if k not in own}
    fields.get("host", {}).pop("run", None)
    fields.get("code", {}).pop("dirty", None)
    return fields


def _merge(
    into: dict[str, Any], other: dict[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    """Add `other` to `into`, and yield the path and both values wherever they disagree."""
    for key, value in other.items():
        known = into.setdefault(key, value)
        if isinstance(known, dict) and isinstance(value, dict):
            if known is not value:
                yield from _merge(known, value, (*path, key))
        elif known != value and path[:1] == ("config",) and is_sharding(key):
            into[key] = None
        elif known != value:
            yield (*path, key), known, value

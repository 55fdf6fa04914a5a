"""Names the task of each run, where a tool writes a file for each task."""

from collections import defaultdict
from collections.abc import Sequence

from scopestore.canonical import canonical_bytes
from scopestore.importers import names, registry, secrets
from scopestore.importers.imported import ImportedRun
from scopestore.records.run_sets import differing_keys
from scopestore.records.runs import Run

# Settings that say which part of the suite a job ran.
_SHARDING = {"shard", "part", "slice", "index", "offset", "start", "end", "rank"}


def is_sharding(setting: str) -> bool:
    return bool(_SHARDING & set(names.words(setting)))


def task_names(parts: Sequence[ImportedRun]) -> list[str | None]:
    """Return each run's task, or None if its tool has no tasks.

    A task whose arguments choose its questions is named with them, as `qa(level=2)`.
    """
    tasks = [task_of(part.run) for part in parts]
    by_task = defaultdict(list)
    for task, part in zip(tasks, parts, strict=True):
        if task is not None:
            by_task[task].append(part)
    arguments = {task: _choosing_arguments(same) for task, same in by_task.items()}
    for position, (task, part) in enumerate(zip(tasks, parts, strict=True)):
        if task is not None and arguments[task]:
            config = part.run.config or {}
            given = ", ".join(f"{name}={_as_text(config.get(name))}" for name in arguments[task])
            tasks[position] = f"{task}({given})"
    return tasks


def task_of(run: Run) -> str | None:
    """Return the task that a run is of, without its arguments."""
    importer = registry.importer_of(run.source)
    if importer and importer.file_per_task and run.host:
        return run.host.flow
    return None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else canonical_bytes(value).decode()


def _choosing_arguments(parts: Sequence[ImportedRun]) -> list[str]:
    """Return the settings that differ, if one task's files ask different questions.

    Files that ask the same question under the same id are configurations to compare, not parts.
    """
    first = parts[0].run.config or {}
    differing = {key for part in parts for key in differing_keys(first, part.run.config or {})}
    is_of_model = "model" in differing or secrets.chosen_settings(dict.fromkeys(differing, 0))
    if not differing or is_of_model or any(map(is_sharding, differing)):
        return []
    owners: dict[tuple[str, str | None], str] = {}
    for part in parts:
        for case in part.run.cases.json:
            if owners.setdefault((case["id"], case.get("input_digest")), part.file) != part.file:
                return []
    return sorted(differing)

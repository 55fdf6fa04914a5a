"""lm-evaluation-harness's results file, and the samples beside it -> the draft of one run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import attrs

from scopestore.canonical import canonical_bytes, id_of
from scopestore.errors import InvalidInput, located
from scopestore.importers import secrets
from scopestore.importers.identity import typed
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.stated_means import check_stated_mean
from scopestore.importers.tools.lm_eval.file_names import run_of
from scopestore.importers.tools.lm_eval.task import Task, figures_of, read_task
from scopestore.importers.values import shaped, storable, time_text
from scopestore.io import files
from scopestore.io.documents import read_values
from scopestore.io.progress import Progress
from scopestore.measures.figures import counted
from scopestore.records.base import Part
from scopestore.records.runs import Code, Host, Metric, Run, Source
from scopestore.records.totals import Total


@attrs.frozen(kw_only=True)
class _Results(Part):
    results: dict[str, dict[str, Any]]
    configs: dict[str, dict[str, Any]]
    group_subtasks: dict[str, list[str]] | None = None
    higher_is_better: dict[str, dict[str, Any]] | None = None
    versions: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    model_name: str | None = None
    git_hash: str | None = None
    date: float | None = None
    lm_eval_version: str | None = None
    chat_template_sha: str | None = None
    system_instruction_sha: str | None = None


def read_samples_file(path: str, progress: Progress) -> RunDraft:
    """Read one task's samples, with the results file of the same time to say what they mean."""
    run = run_of(path)
    beside = sorted(run[0].glob(f"*_{run[1]}.json")) if run else []
    if not beside:
        raise InvalidInput(
            "these samples of lm-evaluation-harness have no results file beside them",
            where=path,
            hint="Give the whole output folder, with its files' names unchanged.",
        )
    file = files.read_text(str(beside[0]))
    return read(file, read_values(file)[0][1], progress, only=Path(path).name)


def read(file: files.TextFile, value: Any, progress: Progress, only: str | None = None) -> RunDraft:
    with located(file.name):
        results = shaped(value, _Results)
        planned = shaped(value.get("n-samples") or {}, dict[str, dict[str, Any]], "n-samples")
    paths = dict(_sample_files(file.name, results, only))
    present = [task for task, path in paths.items() if path.is_file()]
    if not present:
        raise InvalidInput(
            "these results of lm-evaluation-harness have no samples beside them",
            where=file.name,
            hint="Run it again with --log_samples, and keep the files' names and folder.",
        )
    tasks = {}
    for position, name in enumerate(present):
        progress(f"Reading {file.name}", position / len(present))
        figures = figures_of(results.results[name], (results.higher_is_better or {}).get(name))
        tasks[name] = read_task(name, str(paths[name]), figures, results.configs[name])
    short = {
        name
        for name, task in tasks.items()
        if isinstance(size := planned.get(name, {}).get("effective"), int)
        and len(task.samples) < size
    }
    with located(file.name):
        for name, task in tasks.items():
            if name not in short:
                _check_means(name, task)
    digests = [file.digest, *(task.digest for task in tasks.values())]
    config = _config(results, present)
    run = Run(
        cases=[],
        host=Host(system="lm-eval", version=results.lm_eval_version),
        config=storable(config),
        code=Code(commit=results.git_hash) if results.git_hash else None,
        recorded_at=time_text(results.date),
        partial=len(present) < len(paths) or bool(short) or None,
        metrics=_metrics(list(tasks.values())) | _formulas(tasks),
        reported=reported(dict(_totals(results, tasks, with_groups=only is None))),
        source=Source(format="lm-eval", digest=id_of(canonical_bytes(digests))),
    )
    return RunDraft(list(_samples(results, tasks)), run, [run.dimensions()["config.model"]])


def _check_means(name: str, task: Task) -> None:
    """Hold a task's samples against its stated means, before a run pools it with others."""
    for figure, score in task.scores.items():
        if score == figure.name and math.isfinite(figure.value):
            known = [value for s in task.samples if (value := s.scores[score]) is not None]
            check_stated_mean(f"{name}/{score}", figure.value, [fmean(known)])


def _sample_files(path: str, results: _Results, only: str | None) -> Iterator[tuple[str, Path]]:
    if run := run_of(path):
        for task in sorted(results.configs.keys() & results.results.keys()):
            name = f"samples_{task}_{run[1]}.jsonl"
            if only in (None, name) and Path(name).name == name:
                yield task, run[0] / name


def _samples(results: _Results, tasks: Mapping[str, Task]) -> Iterator[Sample]:
    parents = defaultdict(list)
    for group, members in (results.group_subtasks or {}).items():
        for member in members:
            parents[member].append(group)
    for name, task in tasks.items():
        groups = list(parents[name])
        for group in groups:  # Grows as it goes, up to the outermost.
            groups += [outer for outer in parents[group] if outer not in groups]
        slices: dict[str, str | list[str]] = {"task": name}
        if groups:
            slices["group"] = sorted(groups)
        yield from (attrs.evolve(sample, slices=slices) for sample in task.samples)


def _metrics(tasks: Sequence[Task]) -> dict[str, Metric]:
    """Return a rule for each score, which tasks pool by name. Any task's headline is primary."""
    first = {
        task.scores.get(task.headline)
        for task in tasks
        if task.headline and task.headline not in task.formulas
    }
    metrics = {}
    for task in tasks:
        for figure, score in task.scores.items():
            better = figure.better if score == figure.name else "higher"
            metrics[score] = Metric(
                better=better, primary=(score in first and better != "unknown") or None
            )
    return metrics


def _formulas(tasks: Mapping[str, Task]) -> dict[str, Metric]:
    """Return each task's own corpus figures, since those of two tasks do not pool into one."""
    return {
        f"{name}/{figure.name}": attrs.evolve(metric, primary=figure == task.headline or None)
        for name, task in tasks.items()
        for figure, metric in task.formulas.items()
    }


def _totals(
    results: _Results, tasks: Mapping[str, Task], *, with_groups: bool
) -> Iterator[tuple[str, Total]]:
    for name, task in tasks.items():
        for figure in task.figures:
            if math.isfinite(figure.value):
                is_tested = task.scores.get(figure) == figure.name or figure in task.formulas
                has_no_score = not is_tested and figure not in task.scores
                yield (
                    f"{name}/{figure.name}",
                    Total(
                        value=figure.value,
                        over=counted(len(task.samples), "document"),
                        better=None if is_tested else figure.better,
                        not_a_mean=not is_tested or None,
                        primary=(figure == task.headline and has_no_score) or None,
                    ),
                )
    if not with_groups:
        return
    for group in results.results.keys() - results.configs.keys():
        for figure in figures_of(results.results[group], None):
            if math.isfinite(figure.value):
                yield f"{group}/{figure.name}", Total(value=figure.value, over="the group's tasks")


def _config(results: _Results, tasks: Sequence[str]) -> dict[str, Any]:
    given = results.config or {}
    model_args = _arguments(given.get("model_args"))
    generation = _arguments(given.get("gen_kwargs"))
    model = results.model_name or model_args.get("pretrained") or model_args.get("model")
    config = {
        "model": str(model or given.get("model")),
        "backend": given.get("model") if model else None,
        "chat_template": (results.chat_template_sha or "")[:8],
        "system_instruction": (results.system_instruction_sha or "")[:8],
        "tasks": {task: _task_settings(results, task, generation) for task in tasks},
    }
    stated = {name: value for name, value in config.items() if value}
    return stated | secrets.chosen_settings(model_args, generation)


def _task_settings(results: _Results, task: str, overridden: Mapping[str, Any]) -> dict[str, Any]:
    config = results.configs[task]
    own = secrets.chosen_settings(config.get("generation_kwargs"))
    return {
        "version": (results.versions or {}).get(task),
        "num_fewshot": config.get("num_fewshot"),
        **{name: value for name, value in own.items() if name not in overridden},
    }


def _arguments(given: Any) -> dict[str, Any]:
    """Return arguments as a dict. Older releases keep `a=1,b=2` as it was typed."""
    if isinstance(given, str):
        pairs = (part.partition("=") for part in given.split(","))
        return {name.strip(): typed(value) for name, _, value in pairs}
    return given if isinstance(given, dict) else {}

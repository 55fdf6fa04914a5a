"""An Inspect AI log -> the draft of a run for each epoch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from scopestore.errors import CutShort, InvalidInput
from scopestore.importers import names, secrets
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.tools.inspect_ai.grades import Graded, grade_notes, own_mapping
from scopestore.importers.tools.inspect_ai.log import (
    LogHeader,
    LogResults,
    LogSample,
    LogSpec,
    Message,
    RoleModel,
)
from scopestore.importers.tools.inspect_ai.totals import score_rules, stated_means, totals
from scopestore.importers.values import amount, storable, time_text, value_digest
from scopestore.records.base import set_fields
from scopestore.records.runs import Code, Dataset, Host, Run

_LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit")
_ATTACHMENT = "attachment://"


def read(log: Iterable[LogHeader | LogSample]) -> RunDraft:
    samples, graded = [], []
    sets_scores_aside = False  # Whether a score that is in Inspect's means is in none of ours.
    for part in log:
        if isinstance(part, LogHeader):
            header = part
            continue
        samples.append(_sample(part))
        graded.append(Graded.of(part))
        if part.invalidation or (part.error is not None and graded[-1].values):
            sets_scores_aside = True
    if not samples and header.status == "success":
        raise InvalidInput("the log holds no samples", hint="Run without --no-log-samples.")
    if not samples:
        raise CutShort("the run ended before any sample", hint="Run it again.")
    spec, results = header.eval, header.results or LogResults()
    first_scorer = header.scorers[0].name if header.scorers else "score"
    graded = [one.named(first_scorer) for one in graded]
    mapping = own_mapping(graded, header.reductions or [])
    samples = [
        attrs.evolve(sample, scores=one.scores(mapping))
        for sample, one in zip(samples, graded, strict=True)
    ]
    scores = list(dict.fromkeys(name for sample in samples for name in sample.scores))
    metrics = score_rules(header, scores)
    lacks_samples = len(samples) < (results.total_samples or 0)
    dataset = spec.dataset and spec.dataset.name
    run = Run(
        cases=[],
        host=Host(
            system="inspect-ai",
            flow=spec.task,
            version=(spec.packages or {}).get("inspect_ai"),
            run=spec.eval_id or spec.task_id,
        ),
        dataset=Dataset(id=storable(dataset)) if dataset else None,
        config=storable(_config(header)),
        code=Code(**set_fields(spec.revision)) if spec.revision else None,
        recorded_at=time_text(spec.created),
        partial=header.status != "success" or lacks_samples or None,
        metrics=metrics,
        cost_unit="USD" if any(sample.cost is not None for sample in samples) else None,
        reported=reported(dict(totals(header, metrics, samples))),
    )
    stated = {} if sets_scores_aside or lacks_samples else stated_means(header, scores)
    return RunDraft(samples, run, [spec.model], stated, list(grade_notes(graded, mapping)))


def _sample(logged: LogSample) -> Sample:
    """Return a sample without its scores, which cannot be read until the whole log has been."""
    scores = [logged.score] if logged.score else list((logged.scores or {}).values())
    if logged.invalidation:
        scores = []
    question = _input(logged)
    calls = [event for event in logged.events or () if event.get("event") == "model"]
    usage = list((logged.model_usage or {}).values())
    costs = [amount(model.get("total_cost")) for model in usage]
    error = logged.error.get("message") if isinstance(logged.error, dict) else logged.error
    return Sample(
        id=str(logged.id),
        repeat=logged.epoch,
        failed=logged.error is not None,
        metadata=logged.metadata or {},
        text={
            "input": question,
            "choices": logged.choices,
            "expected": logged.target,
            "output": _output(logged),
            "explanation": next((score.explanation for score in scores), None),
            "error": error,
        },
        # Choices may be shuffled anew in each run.
        input_digest=value_digest(
            [question, *sorted(logged.choices)] if logged.choices else question
        ),
        latency_ms=amount(logged.working_time or logged.total_time, 1000),
        cost=amount(sum(filter(None, costs))) if costs and None not in costs else None,
        tokens=_tokens(usage),
        cached=bool(calls) and all(call.get("cache") == "read" for call in calls),
    )


def _input(logged: LogSample) -> str:
    if not isinstance(logged.input, list):
        return _attached(logged.input or "", logged)
    if len(logged.input) == 1:
        return _content(logged.input[0], logged)
    return "\n\n".join(f"{message.role}: {_content(message, logged)}" for message in logged.input)


def _output(logged: LogSample) -> str | None:
    output = logged.output
    if output and not output.completion and output.choices:
        return _content(output.choices[0].message, logged)
    return _attached(output.completion, logged) if output and output.completion else None


def _content(message: Message, logged: LogSample) -> str:
    """Return a message's text. An image or a sound is given as its kind and a short hash."""
    if not isinstance(message.content, list):
        return _attached(message.content or "", logged)
    parts = []
    for part in message.content:
        kind = str(part.get("type"))
        body = _attached(str(part.get(kind)), logged)
        parts.append(body if kind == "text" else f"[{kind} {value_digest(body)}]")
    return "\n".join(parts)


def _attached(text: str, logged: LogSample) -> str:
    if text.startswith(_ATTACHMENT):
        return (logged.attachments or {}).get(text.removeprefix(_ATTACHMENT), text)
    return text


def _tokens(usage: Sequence[dict[str, Any]]) -> dict[str, float] | None:
    if not usage:
        return None

    def total(*fields: str) -> float:
        return sum(amount(model.get(field)) or 0 for model in usage for field in fields)

    tokens = {
        "input": total("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write"),
        "output": total("output_tokens"),
        "total": total("total_tokens"),
    }
    if cached := total("input_tokens_cache_read"):
        tokens["cached"] = cached
    return tokens


def _config(header: LogHeader) -> dict[str, Any]:
    spec, plan = header.eval, header.plan
    generation = (spec.model_args, plan and plan.config, spec.model_generate_config)
    config = {"model": spec.model, **secrets.chosen_settings(*generation)}
    config |= {name: value for name in _LIMITS if (value := (spec.config or {}).get(name))}
    if spec.task_version:
        config["task_version"] = spec.task_version
    for name, value in _arguments(spec.task_args).items():
        config.setdefault(name, value)
    config |= _grading(spec)
    if plan and plan.steps:
        solvers = ", ".join(step.solver.rpartition("/")[2] for step in plan.steps)
        config["plan"] = f"{solvers} #{value_digest([step.params for step in plan.steps])[:8]}"
    return config


def _arguments(given: dict[str, Any] | None) -> dict[str, Any]:
    """Return the arguments that are set, without a seed.

    Any text may be a key. Its digest still shows when it changed, as with a new prompt.
    """
    return {
        name: value if isinstance(value, int | float) else f"#{value_digest(value)[:8]}"
        for name, value in (given or {}).items()
        if value is not None and "seed" not in names.words(name)
    }


def _grading(spec: LogSpec) -> dict[str, Any]:
    """Return the models that have a role, such as the grader's, and the scorers' options."""
    config: dict[str, Any] = {}
    for role, given in (spec.model_roles or {}).items():
        models = given if isinstance(given, list) else [given]
        config[f"{role}_role"] = ", ".join(map(_role_model, models))
    seen: Counter[str] = Counter()
    for scorer in spec.scorers or ():
        name = scorer.name.rpartition("/")[2]
        label = f"{name}{seen[name] or ''}"  # As Inspect numbers a scorer that is used again.
        seen[name] += 1
        config |= {f"{label}.{key}": value for key, value in _arguments(scorer.options).items()}
    return config


def _role_model(model: RoleModel) -> str:
    settings = sorted(secrets.chosen_settings(model.config).items())
    return " ".join([model.model, *(f"{name}={value}" for name, value in settings)])

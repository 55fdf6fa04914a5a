"""An Inspect AI log -> the draft of a run for each epoch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from scopestore.errors import CutShort, InvalidInput
from scopestore.importers import names, secrets
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.tools.inspect_ai.log import (
    LogHeader,
    LogResults,
    LogSample,
    LogScorer,
    Message,
)
from scopestore.importers.values import amount, figure, storable, time_text, value_digest
from scopestore.measures.figures import counted
from scopestore.records.base import set_fields
from scopestore.records.runs import Code, Dataset, Direction, Host, Metric, Run
from scopestore.records.totals import Total

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_TRUTHS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANS = ("accuracy", "mean")
_SPREADS = ("stderr", "std", "var", "bootstrap_stderr", "bootstrap_std")
_LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit")
_ATTACHMENT = "attachment://"


def read(log: Iterable[LogHeader | LogSample]) -> RunDraft:
    samples = []
    for part in log:
        if isinstance(part, LogHeader):
            header = part
        else:
            samples.append(_sample(part))
    if not samples and header.status == "success":
        raise InvalidInput("the log holds no samples", hint="Run without --no-log-samples.")
    if not samples:
        raise CutShort("the run ended before any sample", hint="Run it again.")
    spec, results = header.eval, header.results or LogResults()
    scores = list(dict.fromkeys(name for sample in samples for name in sample.scores))
    metrics = _metrics(results, scores)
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
        partial=header.status != "success" or len(samples) < (results.total_samples or 0) or None,
        metrics=metrics,
        cost_unit="USD" if any(sample.cost is not None for sample in samples) else None,
        reported=reported(dict(_totals(results, metrics, samples))),
    )
    return RunDraft(samples, run, [spec.model])


def _sample(logged: LogSample) -> Sample:
    scores = {} if logged.invalidation else logged.scores or {}
    values: dict[str, float] = {}
    for scorer, score in scores.items():
        members = score.value if isinstance(score.value, dict) else {None: score.value}
        for key, value in members.items():
            if (number := _number(value)) is not None:
                values[scorer if key is None else f"{scorer}/{key}"] = number
    question = _input(logged)
    calls = [event for event in logged.events or () if event.get("event") == "model"]
    usage = list((logged.model_usage or {}).values())
    costs = [amount(model.get("total_cost")) for model in usage]
    error = logged.error.get("message") if isinstance(logged.error, dict) else logged.error
    return Sample(
        id=str(logged.id),
        repeat=logged.epoch,
        scores=values,
        failed=logged.error is not None,
        metadata=logged.metadata or {},
        text={
            "input": question,
            "choices": logged.choices,
            "expected": logged.target,
            "output": _output(logged),
            "explanation": next((score.explanation for score in scores.values()), None),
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


def _number(value: Any) -> float | None:
    """Read a score as Inspect does, except that what it cannot read is unknown and not zero."""
    if not isinstance(value, str):
        return figure(value)
    with suppress(ValueError):
        return figure(float(value))
    return _GRADES.get(value, _TRUTHS.get(value.lower()))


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
    # Any text may be a key. Its digest still shows when it changed, as with a new prompt.
    for name, value in (spec.task_args or {}).items():
        if value is not None and "seed" not in names.words(name):
            is_plain = isinstance(value, int | float)
            config.setdefault(name, value if is_plain else f"#{value_digest(value)[:8]}")
    if plan and plan.steps:
        solvers = ", ".join(step.solver.rpartition("/")[2] for step in plan.steps)
        config["plan"] = f"{solvers} #{value_digest([step.params for step in plan.steps])[:8]}"
    return config


def _score_name(scorer: LogScorer, scores: Sequence[str]) -> str:
    keyed = f"{scorer.scorer}/{scorer.name}"
    return keyed if keyed in scores else scorer.name


def _metrics(results: LogResults, scores: Sequence[str]) -> dict[str, Metric]:
    scorers = results.scores or []
    wanted = results.headline or {}
    named = (
        s for s in scorers if (s.scorer, s.name) == (wanted.get("scorer"), wanted.get("score"))
    )
    ranked = [*(_score_name(scorer, scores) for scorer in (*named, *scorers)), *scores]
    headline = next((name for name in ranked if name in scores), None)
    accuracies = {_score_name(s, scores) for s in scorers if "accuracy" in (s.metrics or ())}

    def direction(name: str) -> Direction:
        """Guess which way is better, since Inspect does not say.

        Where the name gives no clue, it is higher for an accuracy, or a headline that is no count.
        """
        by_name = names.direction(name.rpartition("/")[2])
        is_merit = name in accuracies or (name == headline and not names.is_count(name))
        return "higher" if by_name == "unknown" and is_merit else by_name

    directions = {name: direction(name) for name in scores}
    return {
        name: Metric(better=better, primary=(name == headline and better != "unknown") or None)
        for name, better in directions.items()
    }


def _totals(
    results: LogResults, metrics: Mapping[str, Metric], samples: Sequence[Sample]
) -> Iterator[tuple[str, Total]]:
    scored = Counter(name for _, name in {(s.id, name) for s in samples for name in s.scores})
    for scorer in results.scores or ():
        score = _score_name(scorer, list(metrics))
        rule = metrics.get(score, Metric())
        cases = scorer.scored_samples or scored[score]
        is_mean = scorer.reducer in (None, "mean")
        suffix = "" if is_mean else f" ({scorer.reducer})"
        for position, (name, metric) in enumerate((scorer.metrics or {}).items()):
            if (value := figure(metric.value)) is not None:
                kind = name.rpartition("/")[2]
                is_untested = kind not in _SPREADS and not (is_mean and kind in _MEANS)
                # Such as pass@4, which can fall while the mean over epochs rises.
                is_headline = is_untested and bool(rule.primary) and not position
                total = Total(
                    value=value,
                    over=f"{counted(cases, 'scored case')}, errors left out" if cases else None,
                    not_a_mean=is_untested or None,
                    primary=is_headline or None,
                    better=rule.better if is_headline else None,
                )
                yield f"{score}/{name}{suffix}", total

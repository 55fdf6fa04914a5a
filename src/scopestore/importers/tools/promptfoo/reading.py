"""promptfoo's JSON or JSON Lines output -> a draft for each provider and prompt."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scopestore.errors import quoted
from scopestore.importers import secrets
from scopestore.importers.samples import RunDraft, Sample, reported
from scopestore.importers.tools.promptfoo.directions import direction
from scopestore.importers.tools.promptfoo.output import (
    EvalOutput,
    Prompt,
    ResultRow,
    parse,
    repeat_count,
)
from scopestore.importers.values import amount, figure, storable, time_text, value_digest
from scopestore.measures.figures import counted, rounded
from scopestore.records.runs import Host, Metric, Run, Source
from scopestore.records.totals import Total

_PASS, _SCORE = "pass", "score"
_COUNTS = ("testPassCount", "testFailCount", "testErrorCount")
_LONGEST_NAME = 60
# A provider of these kinds is the user's own code, so only its label says what it runs.
_OWN_CODE = re.compile(r"(file|exec|python|golang|ruby|webhook|https?|wss?)\b")


def read(values: Sequence[Any], digest: str) -> list[RunDraft]:
    output = parse(values)
    systems: dict[object, list[ResultRow]] = defaultdict(list)
    for row in sorted(
        output.results.results, key=lambda row: (row.promptIdx or 0, row.testIdx or 0)
    ):
        systems[row.promptIdx, row.provider.name, row.prompt.label].append(row)
    drafts = []
    for rows, labels in zip(systems.values(), _labels(list(systems.values())), strict=True):
        samples, partial = _samples(rows, repeat_count(output.runtimeOptions))
        source = Source(
            format="promptfoo", digest=digest, part=labels[0] if len(systems) > 1 else None
        )
        header = _header(output, rows, samples, source, partial)
        stated = _stated_means(rows, _column(output, rows).metrics or {})
        drafts.append(RunDraft(samples, header, labels, stated, list(_notes(rows, header))))
    return drafts


def _stated_means(rows: Sequence[ResultRow], stated: Mapping[str, Any]) -> dict[str, float]:
    """Return the pass rate that the file states, if its counts are of just these rows."""
    passed, failed, errored = (figure(stated.get(name)) or 0 for name in _COUNTS)
    if passed + failed + errored != len(rows):
        return {}
    left_out = sum(row.success and row.is_ungraded for row in rows)
    return {_PASS: (passed - left_out) / len(rows)}


def _notes(rows: Sequence[ResultRow], header: Run) -> Iterator[str]:
    if ungraded := sum(row.is_ungraded for row in rows):
        yield (
            f"A grader failed on {ungraded:,} of {counted(len(rows), 'result')}. Their scores are "
            "unknown here, though promptfoo counts such a failure as a wrong answer."
        )
    for name, rule in sorted((header.metrics or {}).items()):
        if rule.better == "lower":
            yield f"By its name, {quoted(name)} is taken to be better when lower."


def _labels(systems: Sequence[Sequence[ResultRow]]) -> Iterator[tuple[str, ...]]:
    """Yield each system's label, and then its other names.

    The label is the provider, the prompt, or both: as much as tells the systems apart.
    """
    providers = [_short(_without_query(rows[0].provider.name)) for rows in systems]
    templates = [rows[0].prompt.label or "" for rows in systems]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(templates), 1)}
    seen: Counter[str] = Counter()
    for provider, template in zip(providers, templates, strict=True):
        # A prompt with no label of its own is labelled by its whole text, after any file name.
        name, numbered = template.partition(": ")[0], f"prompt-{numbers[template]}"
        shared = sum(other.partition(": ")[0] == name for other in numbers) > 1
        prompt = name if re.fullmatch(r"[\w./-]{1,40}", name) and not shared else numbered
        varying = []
        if len(set(providers)) > 1:
            varying.append(provider)
        if len(numbers) > 1:
            varying.append(prompt)
        label = "/".join(varying) or provider
        seen[label] += 1
        if seen[label] > 1:
            label = f"{label}-{seen[label]}"
        yield label, provider, prompt, numbered, template


def _samples(rows: Sequence[ResultRow], stated_repeats: int | None) -> tuple[list[Sample], bool]:
    """Return one system's samples, and whether any test lacks a repeat.

    Rows do not say which repeat they are, so those of one test are counted off in order.
    """
    tests: dict[tuple[str, str], list[ResultRow]] = defaultdict(list)
    for row in rows:
        tests[row.description, value_digest(row.inputs)].append(row)
    sizes = Counter(len(same) for same in tests.values() if not same[0].own_repeats)
    usual = stated_repeats or max(sizes, key=sizes.__getitem__, default=1)
    namesakes = Counter(description for description, _ in tests)
    samples, partial = [], False
    for (description, digest), same in tests.items():
        name = description or _short(" ".join(map(str, storable(same[0].inputs).values())))
        if not description or namesakes[description] > 1:
            name = f"{name} #{int(digest, 16) % 10**8:08}".strip()
        same.sort(key=lambda row: (value_digest(row.assertions), row.own_repeats or 0))
        twin = repeat = repeats = 0
        for row in same:
            if repeat == repeats:  # More rows mean that a test is listed twice.
                twin, repeat, repeats = twin + 1, 0, row.own_repeats or usual
            repeat += 1
            samples.append(_sample(row, f"{name} ({twin})" if twin > 1 else name, repeat, digest))
        if twin == 1 and repeat < repeats:
            partial = True
    return samples, partial


def _sample(row: ResultRow, case_id: str, repeat: int, digest: str) -> Sample:
    response = row.response or {}
    named = {
        f"{name} (named)" if name in (_PASS, _SCORE) else name: value
        for name, value in (row.namedScores or {}).items()
    }
    expected = (f"{check.get('type')}: {check.get('value', '')}" for check in row.assertions)
    scores = {_PASS: row.success, _SCORE: row.score, **named}
    return Sample(
        id=case_id,
        repeat=repeat,
        scores=dict.fromkeys(scores) if row.is_ungraded else scores,
        failed=row.errored,
        metadata=(row.testCase and row.testCase.metadata) or {},
        text={
            "input": row.inputs,
            "prompt": row.prompt.raw,
            "expected": "\n".join(expected),
            "output": response.get("output"),
            "error" if row.errored or row.is_ungraded else "explanation": row.error,
        },
        input_digest=digest,
        latency_ms=amount(row.latencyMs),
        cost=amount(row.cost),
        tokens=_tokens(row.tokenUsage or response.get("tokenUsage")),
        cached=response.get("cached") is True,
    )


def _tokens(usage: Any) -> dict[str, float] | None:
    if not isinstance(usage, dict):
        return None
    fields = {"input": "prompt", "output": "completion", "total": "total"}
    tokens = {kind: amount(usage.get(field)) for kind, field in fields.items()}
    return {kind: count for kind, count in tokens.items() if count is not None} or None


def _column(output: EvalOutput, rows: Sequence[ResultRow]) -> Prompt:
    """Return the entry that has one system's template and totals; an empty one if there is none."""
    prompts, index = output.results.prompts or [], rows[0].promptIdx
    return prompts[index] if index is not None and 0 <= index < len(prompts) else Prompt()


def _header(
    output: EvalOutput,
    rows: Sequence[ResultRow],
    samples: Sequence[Sample],
    source: Source,
    partial: bool,
) -> Run:
    column = _column(output, rows)
    totals = _totals(rows, column.metrics or {})
    stated_rows = sum(totals[name].value for name in _COUNTS)
    scores = {name for sample in samples for name in sample.scores}
    version = (output.metadata or {}).get("promptfooVersion")
    return Run(
        cases=[],
        host=Host(system="promptfoo", version=version and str(version), run=output.evalId),
        config=storable(_config(output, rows[0], column)),
        recorded_at=time_text(output.results.timestamp),
        partial=partial or stated_rows > len(rows) or None,
        metrics={
            name: Metric(better=direction(name, rows), primary=name == _PASS or None)
            for name in scores
        },
        cost_unit="USD" if any(sample.cost for sample in samples) else None,
        reported=reported(totals),
        source=source,
    )


def _config(output: EvalOutput, row: ResultRow, column: Prompt) -> dict[str, Any]:
    provider, label = row.provider, row.prompt.label or ""
    declared = (output.config or {}).get("providers")
    entries = [e for e in declared if isinstance(e, dict)] if isinstance(declared, list) else []
    own = [entry for entry in entries if (entry.get("label") or entry.get("id")) == provider.name]
    template = column.raw or label
    is_whole = template == label == _short(label)
    return {
        "model": _without_query(provider.name if _OWN_CODE.match(provider.id) else provider.id),
        "prompt": label if is_whole else f"{_short(label)} #{value_digest(template)[:8]}",
        **secrets.chosen_settings(own[0].get("config") if len(own) == 1 else None),
    }


def _totals(rows: Sequence[ResultRow], stated: Mapping[str, Any]) -> dict[str, Total]:
    """Return the totals that the file states. For JSON Lines, sum them as promptfoo does."""

    def summed(values: Iterator[Any]) -> float:
        return math.fsum(filter(None, map(figure, values)))

    passed, errored = sum(row.success for row in rows), sum(row.errored for row in rows)
    sums = {
        "testPassCount": passed,
        "testFailCount": len(rows) - passed - errored,
        "testErrorCount": errored,
        "score": summed(row.score for row in rows),
        "cost": summed(row.cost for row in rows),
        "totalLatencyMs": summed(row.latencyMs for row in rows),
    }
    sums |= {name: value for name in sums if (value := figure(stated.get(name))) is not None}
    for name in {name for row in rows for name in row.namedScores or ()}:
        sums[f"namedScores.{name}"] = summed((row.namedScores or {}).get(name) for row in rows)
    over = counted(len(rows), "result")
    totals = {name: Total(value=rounded(n), over=f"sum over {over}") for name, n in sums.items()}
    rate = Total(value=sums["testPassCount"] / len(rows), over=f"{over}, errors counted as fails")
    return totals | {"pass_rate": rate}


def _without_query(provider: str) -> str:
    """Replace an address's query, which may hold a key, with a hash that tells providers apart."""
    address, _, query = provider.partition("?")
    return f"{address}?#{value_digest(query)[:4]}" if query and "://" in address else provider


def _short(text: str) -> str:
    text = " ".join(storable(text).split())
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"

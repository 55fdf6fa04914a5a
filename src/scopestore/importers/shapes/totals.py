"""What a file says beside its rows: the run's identity, and totals to hold the rows against."""

import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs

from scopestore.errors import InvalidInput
from scopestore.importers import names
from scopestore.importers.samples import RunDraft, SampleColumns
from scopestore.importers.shapes import fields, paths
from scopestore.importers.stated_means import agrees, check_stated_mean

_MEAN_WORDS = frozenset({"mean", "avg", "average", "overall", "rate"})
_SHARE_RIGHT = re.compile(r"(?:overall)?(?:accuracy|acc|(?:pass|success|resolved?)rate)")
_RIGHT = re.compile(r"(?:is)?(?:correct|pass|passed|success|resolved)")


def beside(root: Any, steps: Sequence[str]) -> dict[str, Any]:
    """Return the plain values on the way to the rows. Of two with one name, the nearer is kept.

    An object within a summary is kept whole unless it has a mean, since it may be one system's.
    """
    values: dict[str, Any] = {}
    for depth in range(max(len(steps), 1)):
        if "*" in steps[:depth]:
            break
        parent = paths.first(root, ".".join(steps[:depth]) or paths.ROOT)
        if isinstance(parent, dict):
            values.update(_plain_values(parent, but=steps[depth] if steps else None))
    return values


def _plain_values(parent: Mapping[str, Any], but: str | None) -> Iterator[tuple[str, Any]]:
    for key, member in parent.items():
        name = names.key(str(key))
        if fields.is_scalar(member):
            yield str(key), member
        elif key == but or not isinstance(member, dict):
            continue
        elif fields.SETTINGS.fullmatch(name):
            yield from identity_in(member).items()
        elif fields.SUMMARY.fullmatch(name) or fields.SYSTEMS.fullmatch(name):
            for inner, value in member.items():
                if isinstance(value, dict):
                    yield str(inner), value.get("mean", value)
                elif fields.SUMMARY.fullmatch(name):
                    yield str(inner), value


def identity_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that say which run this is, such as its model."""
    return {
        str(name): value
        for name, value in values.items()
        if names.key(str(name)) in names.IDENTITY and value is not None and fields.is_scalar(value)
    }


def only_failures(listed: int, total: int | None) -> InvalidInput:
    of_total = f" of {total:,} cases" if total else ""
    return InvalidInput(
        f"the file lists only its failures: {listed:,}{of_total}",
        hint="Write a row for every case, also for those that passed.",
    )


def check_count(rows: Sequence[Any], values: Mapping[str, Any]) -> list[str]:
    """Return a note if the file counts more cases than it lists. Raise if it lists its failures."""
    total = fields.case_count(values)
    if total is None or total <= len(rows):
        return []
    verdicts = [value for row in rows for value in _verdicts(row)]
    passes = [
        v for name, v in values.items() if names.direction(name.removesuffix("_count")) == "higher"
    ]
    if total - len(rows) in passes or (verdicts and not any(verdicts)):
        raise only_failures(len(rows), total)
    return [f"The file states a total of {total:,}, and lists {len(rows):,} rows."]


def _verdicts(row: Any) -> list[bool]:
    return [v for v in row.values() if isinstance(v, bool)] if isinstance(row, dict) else []


def stated_means(draft: RunDraft, values: Mapping[str, Any]) -> dict[str, float]:
    """Return, by score, the mean that a value beside the rows states."""
    means = {}
    for score, value in _stated(draft, values).items():
        if own := [figure for figure in _figures(draft, score) if figure is not None]:
            means[score] = _as_mean(value, own)
    return means


def with_own_means(draft: RunDraft, values: Mapping[str, Any]) -> RunDraft:
    """Add to one system's draft the means that are stated under its label."""
    own = values.get(draft.system[0])
    if not isinstance(own, dict):
        return draft
    return attrs.evolve(draft, stated_means=stated_means(draft, own))


def check_joint_means(drafts: Sequence[RunDraft], values: Mapping[str, Any]) -> None:
    """Raise unless a mean beside several systems is that of all of them, or of one."""
    for score, value in _stated(drafts[0], values).items():
        each = [_figures(draft, score) for draft in drafts]
        groups = [[figure for own in each for figure in own], *each]
        known = [[figure for figure in own if figure is not None] for own in groups]
        zeroed = [[figure or 0 for figure in own] for own in groups]
        if not known[0]:
            continue
        if not any(agrees(_as_mean(value, own), fmean(own)) for own in known + zeroed if own):
            check_stated_mean(score, _as_mean(value, known[0]), [fmean(known[0])])


def _stated(draft: RunDraft, values: Mapping[str, Any]) -> dict[str, float]:
    """Return the stated figures by score, but for a score whose stand-ins may be in its figure."""
    scores = list(draft.header.metrics or {})
    readings = (draft.header.source and draft.header.source.columns) or {}
    changed = [name for name, reading in readings.items() if reading.missing]
    stated = {}
    for name, value in values.items():
        score = _score_meant(name, scores) if fields.is_number(value) else None
        if score and score not in changed:
            stated[score] = value
    return stated


def _figures(draft: RunDraft, score: str) -> list[float | None]:
    assert isinstance(draft.samples, SampleColumns)
    return [row.get(score) if row else None for row in draft.samples.fields["scores"]]


def _score_meant(name: str, scores: Sequence[str]) -> str | None:
    bare = "_".join(word for word in names.words(name) if word not in _MEAN_WORDS)
    if score := names.matching(name, scores) or names.matching(bare, scores):
        # A bare name that says nothing of quality, such as `tries`, may be a setting.
        return score if fields.is_score_name(name) or bare != "_".join(names.words(name)) else None
    right = [score for score in scores if _RIGHT.fullmatch(names.key(score))]
    return right[0] if len(right) == 1 and _SHARE_RIGHT.fullmatch(names.key(name)) else None


def _as_mean(stated: float, own: Sequence[float]) -> float:
    """Return a stated figure as a mean. It may be one already, or a percentage, or a sum."""
    mean = fmean(own)
    if abs(stated - sum(own)) < 0.005:
        return mean
    as_share = float(f"{stated / 100:.12g}")
    return as_share if stated > 1 and abs(as_share - mean) < abs(stated - mean) else stated

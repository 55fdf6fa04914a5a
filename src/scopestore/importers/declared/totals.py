"""The totals that a file of a declared format states, held against its drafts."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs

from scopestore.config import FormatEntry
from scopestore.errors import InvalidInput
from scopestore.importers import names
from scopestore.importers.declared.scores import StandIns, named_values
from scopestore.importers.samples import RunDraft, SampleColumns
from scopestore.importers.shapes import fields, paths
from scopestore.importers.stated_means import check_stated_mean


def with_totals(
    entry: FormatEntry, drafts: Sequence[RunDraft], outer: Any, listed: int, stand_ins: StandIns
) -> list[RunDraft]:
    """Add the means that the file states, and a note if it counts more rows than there are."""
    means = _stated(entry.means, outer)
    means |= {name: total / listed for name, total in _stated(entry.sums, outer).items()}
    # The tool's own figure may have the stand-ins in it.
    means = {name: mean for name, mean in means.items() if not names.matching(name, stand_ins)}
    if len(drafts) == 1:
        drafts = [attrs.evolve(drafts[0], stated_means=means)]
    else:
        for name, mean in means.items():
            check_stated_mean(name, mean, _means(drafts, name))
        wanted = {n: path for n, path in entry.means.items() if not names.matching(n, stand_ins)}
        _check_each_system(wanted, drafts, outer)
    notes = _check_count(paths.first(outer, entry.count), listed)
    return [attrs.evolve(draft, notes=[*draft.notes, *notes]) for draft in drafts]


def _check_each_system(wanted: Mapping[str, str], drafts: Sequence[RunDraft], outer: Any) -> None:
    """Where a path leads to as many means as there are systems, raise unless each is one's."""
    for name, path in wanted.items():
        stated = [m.value for m in paths.matches(outer, path) if fields.is_number(m.value)]
        found = sorted(mean for draft in drafts for mean in _means([draft], name)[:1])
        if len(stated) == len(found) == len(drafts):
            for value, mean in zip(sorted(stated), found, strict=True):
                check_stated_mean(name, value, [mean])


def _means(drafts: Sequence[RunDraft], name: str) -> list[float]:
    """Return a score's mean over all the systems, and then over each."""
    each = []
    for draft in drafts:
        assert not isinstance(draft.samples, SampleColumns)
        scores = (sample.scores.get(name) for sample in draft.samples)
        each.append([score for score in scores if score is not None])
    pooled = [score for own in each for score in own]
    return [fmean(own) for own in (pooled, *each) if own]


def _check_count(count: Any, listed: int) -> list[str]:
    if not fields.is_number(count) or count == listed:
        return []
    problem = f"the run states {count:,.0f} results, and has {listed:,}"
    if count < listed:
        raise InvalidInput(problem, hint="Remove the results that are of another run.")
    return [f"{problem.capitalize()}."]


def _stated(wanted: dict[str, str], outer: Any) -> dict[str, float]:
    """Return the figures by score. A path that leads to several gives those of parts, and none."""
    whole = {n: p for n, p in wanted.items() if n == "*" or _is_one_figure(outer, p)}
    return {n: value for n, value in named_values(outer, whole).items() if fields.is_number(value)}


def _is_one_figure(outer: Any, path: str) -> bool:
    return len({match.stars for match in paths.matches(outer, path)}) == 1

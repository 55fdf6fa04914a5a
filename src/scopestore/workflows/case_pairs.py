"""`compare --case`: one case on both sides, repeat by repeat, with its text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import attrs

from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.identity import refuse_unlike
from scopestore.errors import NotFound, quoted, suggestion
from scopestore.records.cases import Case
from scopestore.records.codec import decode
from scopestore.records.comparison import PairBy, Settings
from scopestore.records.evidence import Evidence
from scopestore.records.runs import CaseDetails, Run
from scopestore.store import Store
from scopestore.workflows.comparing_runs import load_sides
from scopestore.workflows.inputs import Loader, Source

_MOST_SUGGESTED = 5_000


@attrs.frozen
class Attempt:
    """A case in one repeat, under that run's own id for it."""

    repeat: int | str | None
    case: Case
    text: Mapping[str, Any]


@attrs.frozen
class CasePair:
    id: str
    baseline: list[Attempt]
    challenger: list[Attempt]
    provenance: str


def compare_case(
    loader: Loader, baseline: Source, challenger: Source, case: str, pair_by: PairBy | None = None
) -> CasePair:
    old, new = load_sides(loader, baseline, challenger)
    return case_pair(loader.store, old.evidence, new.evidence, case, pair_by)


def case_pair(
    store: Store | None, old: Evidence, new: Evidence, case: str, pair_by: PairBy | None
) -> CasePair:
    """`case` is its id in the comparison, which is the baseline's where ids have shifted."""
    refuse_unlike(old, new)
    renames = align(old, new, Settings(pair_by=pair_by)).renames
    pair = CasePair(
        case,
        list(_attempts(store, old, renames[: len(old.runs)], case)),
        list(_attempts(store, new, renames[len(old.runs) :], case)),
        old.runs[0].traits()["provenance"],
    )
    if not pair.baseline and not pair.challenger:
        ids = [id for side in (old, new) for id in side.runs[0].cases.column("id")]
        likely = [id for id in ids if case in id] or ids
        raise NotFound(
            f"neither side has a case {quoted(case)}",
            hint=suggestion(case, set(likely[:_MOST_SUGGESTED])),
        )
    return pair


def _attempts(
    store: Store | None, side: Evidence, renames: Sequence[Mapping[str, str]], wanted: str
) -> Iterator[Attempt]:
    for run, new_ids in zip_longest(side.runs, renames):
        for position, own_id in enumerate(run.cases.column("id")):
            if (new_ids or {}).get(own_id, own_id) == wanted:
                yield Attempt(run.repeat, run.cases[position], _text(store, side, run, own_id))


def _text(store: Store | None, side: Evidence, run: Run, case: str) -> dict[str, Any]:
    at_hand = {sealed.id: sealed.data for sealed in side.unstored}
    text: dict[str, Any] = {}
    for id in run.linked("details"):
        if id in at_hand or (store and id in store):
            details = decode(at_hand[id]) if id in at_hand else store and store.find(id)
            text |= details.cases.get(case, {}) if isinstance(details, CaseDetails) else {}
    return text

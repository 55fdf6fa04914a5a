"""A comparison as a table: a row for each case, with both sides and what changed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import attrs

from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.cases import case_lists
from scopestore.comparison.runs.pairing import Pairing, pair
from scopestore.comparison.runs.rules import judging_rules
from scopestore.errors import NotFound
from scopestore.importers.exports import Export
from scopestore.measures import grid
from scopestore.records.base import Sealed
from scopestore.records.comparison import CaseLists, Comparison, RunComparison
from scopestore.records.result_tables import ResultTable
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.store import Store, StoreLike, as_optional_store
from scopestore.workflows.compare.case_tables import (
    CaseColumn,
    TableBuilder,
    as_cells,
    member_columns,
    prediction_columns,
    text_columns,
)
from scopestore.workflows.compare.case_texts import CaseTexts
from scopestore.workflows.loading.stored_runs import run_set_of, written_by_a_newer_release

_SIDES = ("baseline", "challenger")
# A case that is in several of a comparison's lists gets the first of these.
_CHANGES = ("regressed", "improved", "added", "removed", "edited", "failed", "unscored", "flaky")
_WAIVABLE = ("regressed", "removed", "edited", "failed", "unscored")


def change_table(
    comparison: Comparison,
    store: StoreLike | None,
    *,
    with_text: bool = True,
    at_hand: Sequence[Sealed] = (),
) -> ResultTable:
    """Return a comparison's table. `at_hand` are the records of an export that holds it."""
    if isinstance(comparison, AssessmentComparison):
        return _tree_changes(comparison)
    if not isinstance(comparison, RunComparison):
        raise written_by_a_newer_release(comparison.id)
    context = comparison.context
    store = as_optional_store(store or context.store_path)
    at_hand = [*at_hand, *(record for side in context.loaded for record in side.unstored)]
    old, new = (_side(comparison, name, store, at_hand) for name in _SIDES)
    texts = CaseTexts(store, at_hand) if with_text and context.with_text else None
    return _case_changes(comparison, old, new, texts)


def _side(
    comparison: Comparison, name: str, store: Store | None, at_hand: Sequence[Sealed]
) -> RunSet:
    loaded = comparison.context.baseline if name == "baseline" else comparison.context.challenger
    if loaded and isinstance(loaded.content, RunSet):
        return loaded.content
    record_id, records = comparison.linked(name)[0], {record.id: record for record in at_hand}
    if record_id in records:
        return run_set_of(Export(record_id, records), record_id)
    if store is None:
        raise NotFound(
            "this comparison was read from a store, and does not hold its runs",
            hint="Pass that store as store=.",
        )
    return run_set_of(store, record_id)


def _case_changes(
    comparison: RunComparison, old: RunSet, new: RunSet, texts: CaseTexts | None
) -> ResultTable:
    settings = comparison.settings
    aligned = align(old, new, settings)
    rules = judging_rules(aligned.baseline, aligned.challenger, settings.metrics or {})
    pairing = pair(aligned.baseline, aligned.challenger, rules, settings)
    ids = sorted({*pairing.row_of, *aligned.edited})
    renames = aligned.renames or [{}] * (len(old.runs) + len(new.runs))
    sides = [
        _SideCases(old, renames[: len(old.runs)], ids),
        _SideCases(new, renames[len(old.runs) :], ids),
    ]
    changes = _changes(comparison, pairing, aligned.edited)

    builder = TableBuilder()
    builder.add(CaseColumn("id", "case", ids))
    builder.add(CaseColumn("change", "case", [changes.get(id, "unchanged") for id in ids]))
    labels = zip(*(side.slices() for side in sides), strict=True)
    slices = member_columns([before | after for before, after in labels], "slice")
    for column in chain(_values(pairing, ids), slices):
        builder.add(column)
    for name, side in zip(_SIDES, sides, strict=True):
        for column in side.answers(texts):
            builder.add(attrs.evolve(column, name=f"{name}_{column.name}"))
    return builder.table()


def _values(pairing: Pairing, ids: Sequence[str]) -> Iterator[CaseColumn]:
    """Yield both sides of each score and resource, as each case's mean over its repeats."""
    rows = list(map(pairing.row_of.get, ids))
    for metric in (*pairing.scores, *pairing.resources):
        if all(side.is_mean for side in metric.sides):
            for name, side in zip(_SIDES, metric.sides, strict=True):
                cells = _at(as_cells(grid.means(side.values)), rows)
                yield CaseColumn(f"{name}_{metric.name}", metric.role, cells)


def _changes(comparison: RunComparison, pairing: Pairing, edited: Sequence[str]) -> dict[str, str]:
    """Return what the record says of each case. It lists none that a waiver covers."""
    changes = _by_case(comparison.cases)
    if comparison.waived:
        for case, change in _by_case(case_lists(pairing, edited)).items():
            changes.setdefault(case, "waived" if change in _WAIVABLE else change)
        for waived in comparison.waived:
            changes |= dict.fromkeys(waived.regressed or (), "waived")
    return changes


def _by_case(lists: CaseLists) -> dict[str, str]:
    return {case: change for change in reversed(_CHANGES) for case in getattr(lists, change)}


@attrs.frozen
class _SideCases:
    """One side as it was read, laid out by the comparison's ids, which may not be its own."""

    run_set: RunSet
    renames: Sequence[Mapping[str, str]]
    ids: Sequence[str]

    def slices(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [{}] * len(self.ids)
        for run, renames in zip(self.run_set.runs, self.renames, strict=True):
            if "slices" in run.cases.fields:
                labels = _at(run.cases.column("slices"), self._positions(run, renames))
                found = [first or own or {} for first, own in zip(found, labels, strict=True)]
        return found

    def answers(self, texts: CaseTexts | None) -> Iterator[CaseColumn]:
        """Yield the predictions and text of a single run. No one repeat speaks for the others."""
        runs = self.run_set.runs
        if len(runs) > 1:
            return
        positions = self._positions(runs[0], self.renames[0])
        for column in chain(prediction_columns(self.run_set), text_columns(runs, texts)):
            yield attrs.evolve(column, cells=_at(column.cells, positions))

    def _positions(self, run: Run, renames: Mapping[str, str]) -> list[int | None]:
        own = {renames.get(id, id): position for position, id in enumerate(run.cases.column("id"))}
        return list(map(own.get, self.ids))


def _at(cells: Sequence[Any], positions: Sequence[int | None]) -> list[Any]:
    return [None if position is None else cells[position] for position in positions]


def _tree_changes(comparison: AssessmentComparison) -> ResultTable:
    columns = ["change", "baseline_path", "challenger_path", "doubtful"]
    rows = ((c.change, c.old_path, c.new_path, bool(c.doubtful)) for c in comparison.changes)
    return ResultTable(columns, [dict(zip(columns, row, strict=True)) for row in rows])

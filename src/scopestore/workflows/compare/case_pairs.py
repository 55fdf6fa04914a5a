"""`compare --case`: one case on both sides, repeat by repeat, with its text."""

from collections import ChainMap, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from scopestore.comparison.runs.alignment import align
from scopestore.comparison.runs.identity import refuse_unlike
from scopestore.errors import NotFound, WrongUsage, quoted, suggestion
from scopestore.importers.options import Options
from scopestore.io.files import natural_order
from scopestore.io.progress import Progress, no_progress
from scopestore.measures.spellings import Spellings
from scopestore.records.base import set_fields
from scopestore.records.cases import Case
from scopestore.records.comparison import PairBy, Settings
from scopestore.records.loaded import Loaded
from scopestore.records.results import Result, plain
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run
from scopestore.store import Store, StoreLike, as_optional_store
from scopestore.workflows.compare.case_texts import CaseTexts
from scopestore.workflows.compare.preferences import load_both_sides
from scopestore.workflows.compare.sides import baseline_loader, load_challenger
from scopestore.workflows.loading.labels import repeat_labels
from scopestore.workflows.loading.loader import Loadable, Loader

_MOST_SUGGESTED = 5_000


@attrs.frozen
class Attempt:
    """A case in one repeat, under that run's own id for it. `label` names the repeat."""

    repeat: int | str | None
    case: Case
    text: Mapping[str, Any]
    label: str = ""


@attrs.frozen
class CasePair(Result):
    """One case on both sides, each with an `Attempt` for every repeat that has it.

    `labels` name all the repeats of each side, also those that lack the case.
    """

    id: str
    baseline: list[Attempt]
    challenger: list[Attempt]
    provenance: str
    labels: tuple[Sequence[str], Sequence[str]] = ((), ())

    def with_gaps(self) -> list[dict[str, Attempt | None]]:
        """Return each side's attempts by label, with None where a repeat lacks the case."""
        return [
            dict.fromkeys(labels) | {attempt.label: attempt for attempt in attempts}
            for labels, attempts in zip(self.labels, (self.baseline, self.challenger), strict=True)
        ]

    def to_json(self) -> Any:
        def side(attempts: list[Attempt]) -> list[dict[str, Any]]:
            return [{"repeat": a.repeat, **set_fields(a.case), "details": a.text} for a in attempts]

        sides = {"baseline": side(self.baseline), "challenger": side(self.challenger)}
        return plain({"id": self.id, "provenance": self.provenance, **sides})


def compare_case(
    baseline: Loadable,
    challenger: Loadable | None,
    case: str | int,
    *,
    store: StoreLike | None = None,
    pair_by: PairBy | None = None,
    options: Options | None = None,
    progress: Progress = no_progress,
) -> CasePair:
    """Return one case side by side, with its text and no verdict. Nothing is stored.

    Args:
        baseline: Runs, given as for `compare`.
        challenger: The same, or None if `baseline` is a table of preferences.
        case: The case's id. Where ids have shifted, the baseline's.
        store: A store, or the path of its folder.
        pair_by: "id" pairs cases by id, whatever their inputs.
        options: How to read results.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file or ref, or neither side has the case.
        InvalidInput: A side cannot be read, or the sides cannot be compared.
    """
    if pair_by not in (None, "id"):
        raise WrongUsage(f"cases cannot be paired by {quoted(pair_by)}", hint='Give "id", or None.')
    loader, case = Loader(as_optional_store(store), options or Options(), progress), str(case)
    if challenger is None:
        old, new = load_both_sides(loader, baseline)
    else:
        old = baseline_loader(loader, baseline, challenger).load(baseline, RunSet)
        old, new = load_challenger(loader, old, baseline, challenger)
    refuse_unlike(old.content, new.content)
    pairs = CasePairs(loader.store, old, new, pair_by, with_text=loader.options.details)
    if case not in pairs.ids:
        likely = [id for id in pairs.ids if case in id] or pairs.ids
        hint = suggestion(case, likely[:_MOST_SUGGESTED])
        raise NotFound(f"neither side has a case {quoted(case)}", hint=hint)
    return pairs.pair(case)


class CasePairs:
    """Both sides' cases, by their ids in the comparison: the baseline's, where ids have shifted."""

    def __init__(
        self,
        store: Store | None,
        old: Loaded[RunSet],
        new: Loaded[RunSet],
        pair_by: PairBy | None,
        *,
        with_text: bool,
    ) -> None:
        self._old_runs, self._with_text = len(old.content.runs), with_text
        self._runs = [*old.content.runs, *new.content.runs]
        old_labels, new_labels = repeat_labels(store, old), repeat_labels(store, new)
        self._run_labels = [*old_labels, *new_labels]
        self._labels = sorted(old_labels, key=natural_order), sorted(new_labels, key=natural_order)
        self._texts = CaseTexts(store, [*old.unstored, *new.unstored])
        self.alignment = align(old.content, new.content, Settings(pair_by=pair_by))
        renames = self.alignment.renames or [{}] * len(self._runs)
        self._positions = [
            {new_ids.get(id, id): position for position, id in enumerate(run.cases.column("id"))}
            for run, new_ids in zip(self._runs, renames, strict=True)
        ]
        self.ids = sorted(set[str]().union(*self._positions))

    def pair(self, case: str) -> CasePair:
        attempts = [
            self._attempt(run, positions[case], label) if case in positions else None
            for run, positions, label in zip(
                self._runs, self._positions, self._run_labels, strict=True
            )
        ]
        old, new = attempts[: self._old_runs], attempts[self._old_runs :]
        provenance = self._runs[0].traits()["provenance"]
        return CasePair(
            case, list(filter(None, old)), list(filter(None, new)), provenance, self._labels
        )

    @cached_property
    def slices(self) -> dict[str, set[str]]:
        """The cases that any run puts in each slice, by `name=value`."""
        members, spellings = defaultdict(set), Spellings()
        for run, positions in zip(self._runs, self._positions, strict=True):
            labels = run.cases.column("slices")
            for case, position in positions.items():
                for name, values in (labels[position] or {}).items():
                    for value in spellings.of(name, values):
                        members[name, value].add(case)
        return {f"{name}={value}": members[name, value] for name, value in sorted(members)}

    def _attempt(self, run: Run, position: int, label: str) -> Attempt:
        case = run.cases[position]
        details = run.linked("details") if self._with_text else []
        texts = (self._texts.of(id).get(case.id, {}) for id in details)
        return Attempt(run.repeat, case, dict(ChainMap(*texts)), label)

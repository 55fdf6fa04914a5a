"""Which cases are the same case, where ids alone would mislead.

An id that is only a position shifts when a case is inserted, and a case may be edited under its
old id. The digest of its input shows both.
"""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence, Set

import attrs

from scopestore.errors import NotComparable
from scopestore.measures.figures import counted, listed
from scopestore.option_names import option
from scopestore.records.comparison import Settings
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Run

_NEW = " (new)"  # After an added case's id, where a case of the baseline has that id.
_FINAL_NUMBER = re.compile(rf"(?<!\d)\d*( #\d+)?({re.escape(_NEW)})*$")

Inputs = dict[str, str | None]  # By case id, the digest of its input.


@attrs.frozen
class Alignment:
    """Both sides under the baseline's ids, without the cases that are not to be compared."""

    baseline: RunSet
    challenger: RunSet
    renames: Sequence[Mapping[str, str]] = ()  # For each run: its own ids that stand for others.
    edited: Sequence[str] = ()
    reworded: int = 0  # Cases that are paired by id although their inputs differ.
    shifted: int = 0  # Cases that are paired by input because their ids differ.
    subset_of: int | None = None

    def warnings(self) -> Iterator[str]:
        if self.edited:
            yield (
                f"The baseline is stale: {counted(len(self.edited), 'case')} with an edited input "
                f"cannot be compared ({listed(self.edited)})."
            )
        if self.reworded:
            yield f"The input differs in {counted(self.reworded, 'case')}, paired by id anyway."

    def reasons(self) -> Iterator[str]:
        if self.subset_of:
            compared = len(_ids(self.baseline.runs))
            yield f"This is a subset: {compared:,} of {counted(self.subset_of, 'case')}."

    def notes(self) -> Iterator[str]:
        if self.shifted:
            yield (
                f"Ids have shifted: {counted(self.shifted, 'case')} paired by input, and named by "
                "the baseline's ids."
            )


@attrs.frozen
class _InputChanges:
    """What the digests of the inputs show, as sets of case ids after renaming."""

    renames: list[dict[str, str]] = attrs.field(factory=list)
    shifted: set[str] = attrs.field(factory=set)
    edited: set[str] = attrs.field(factory=set)
    reworded: set[str] = attrs.field(factory=set)


def align(baseline: RunSet, challenger: RunSet, settings: Settings) -> Alignment:
    """Give each case one id in all runs, and drop those that are edited or outside a subset."""
    runs = [*baseline.runs, *challenger.runs]
    changes = _input_changes(runs, settings)
    renames, edited = changes.renames, changes.edited
    edited.update(_relabelled(runs, renames))  # Even if paired by id: it is another question.
    if edited and not (_ids(baseline.runs) & _ids(challenger.runs)) - edited and not any(renames):
        raise NotComparable(
            f"the baseline is stale: every case was edited since ({listed(sorted(edited))})",
            hint="Record the baseline again with these cases.",
        )
    if edited or any(renames):
        runs = [_renamed(run, new, edited) for run, new in zip(runs, renames, strict=True)]
    old, new = runs[: len(baseline.runs)], runs[len(baseline.runs) :]
    subset_of = None
    if settings.subset:
        subset_of = len(_ids(old)) + len(edited)
        old, new = _subset(old, new)
    return Alignment(
        attrs.evolve(baseline, runs=old),
        attrs.evolve(challenger, runs=new),
        renames=renames,
        edited=sorted(edited),
        reworded=len(changes.reworded),
        shifted=len(changes.shifted),
        subset_of=subset_of,
    )


def _input_changes(runs: Sequence[Run], settings: Settings) -> _InputChanges:
    """Compare each run's inputs with those of the runs before it."""
    if not any(any(run.cases.values("input_digest")) for run in runs):
        return _InputChanges(renames=[{} for _ in runs])
    changes = _InputChanges()
    known: Inputs = {}
    invented: set[str] = set()  # Ids that `_unused` made up. They name added cases.
    for run in runs:
        own: Inputs = dict(zip(*map(run.cases.column, ("id", "input_digest")), strict=True))
        by_id = settings.pair_by == "id" or run.linked("case-set")
        renames = {} if by_id else _renames(own, known)
        changes.renames.append(renames)
        invented.update(id for id in renames.values() if id not in known)
        changes.shifted.update(id for id in renames.values() if id not in invented)

        inputs = {renames.get(id, id): digest for id, digest in own.items()}
        comparable = {id for id, digest in inputs.items() if digest and known.get(id)}
        differing = {id for id in comparable if inputs[id] != known[id]}
        # If every input differs, it is a template around them that changed, or the whole suite.
        throughout = differing == comparable and not run.linked("case-set")
        if differing and throughout and not settings.pair_by:
            _refuse_bare_positions(differing)
        if throughout or settings.pair_by:
            changes.reworded.update(differing)
        else:
            changes.edited.update(differing)
        known = inputs | {id: digest for id, digest in known.items() if digest or id not in inputs}
    return changes


def _relabelled(runs: Sequence[Run], renames: Sequence[Mapping[str, str]]) -> set[str]:
    """Return the cases whose label is not the same in all runs."""
    first: dict[str, str | float] = {}
    found = set()
    for run, renamed in zip(runs, renames, strict=True):
        if "label" not in run.cases.fields:
            continue
        for own_id, label in zip(run.cases.column("id"), run.cases.column("label"), strict=True):
            id = renamed.get(own_id, own_id)
            if label is not None and not _is_same_label(first.setdefault(id, label), label):
                found.add(id)
    return found


def _is_same_label(first: str | float, second: str | float) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    return math.isclose(first, second, rel_tol=1e-6)  # One file may have them as 32-bit numbers.


def _renames(own: Inputs, known: Inputs) -> dict[str, str]:
    """Map a run's shifted ids to the ids that earlier runs gave the same cases.

    Cases whose ids differ only in a final number are one case if they have one input. An added case
    whose id is thereby taken gets an unused one.
    """
    strays = {
        id for id, digest in own.items() if digest and known.get(id, "") not in (digest, None)
    }
    if not strays:
        return {}
    waiting: dict[tuple[str, str | None], deque[str]] = defaultdict(deque)
    for id in _in_order({id for id in known if id in strays or id not in own}):
        waiting[_FINAL_NUMBER.sub("", id), known[id]].append(id)
    if not waiting:  # As for the first run, which is all strays and has nothing to pair them with.
        return {}
    renames = {}
    for id in _in_order(strays):
        if partners := waiting.get((_FINAL_NUMBER.sub("", id), own[id])):
            renames[id] = partners.popleft()
    displaced = (strays - renames.keys()) & set(renames.values())
    return renames | {id: _unused(id, own, known) for id in displaced}


def _unused(id: str, own: Inputs, known: Inputs) -> str:
    while id in own or id in known:
        id += _NEW
    return id


def _in_order(ids: Set[str]) -> list[str]:
    return sorted(ids, key=lambda id: (len(id), id))


def _refuse_bare_positions(ids: Set[str]) -> None:
    if all(id.rpartition("/")[2].isdecimal() for id in ids):
        raise NotComparable(
            "the case ids are only positions, and the runs have no input in common",
            hint="If these are the same cases in the same order, in other words, "
            f"add {option('pair_by', 'id')}.",
        )


def _renamed(run: Run, renames: Mapping[str, str], without: Set[str]) -> Run:
    if not renames:
        return attrs.evolve(run, cases=run.cases.where(lambda id: id not in without))
    cases = (case | {"id": renames.get(case["id"], case["id"])} for case in run.cases.json)
    return run.with_cases(case for case in cases if case["id"] not in without)


def _subset(old: Sequence[Run], new: Sequence[Run]) -> tuple[list[Run], list[Run]]:
    asked = _ids(new) - set.intersection(*map(Run.unretrieved, new))
    if not asked & _ids(old):
        return list(old), list(new)
    return [_only(run, asked) for run in old], [_only(run, asked) for run in new]


def _only(run: Run, cases: Set[str]) -> Run:
    part = attrs.evolve(run, cases=run.cases.where(cases.__contains__))
    gone = run.cases.score_names() - part.cases.score_names()
    metrics = {name: rule for name, rule in (run.metrics or {}).items() if name not in gone}
    return attrs.evolve(part, metrics=metrics)


def _ids(runs: Sequence[Run]) -> set[str]:
    return {case for run in runs for case in run.cases.column("id")}

"""`ci`: fetch a baseline and judge results by it; on a merge, promote them and publish that."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal

import attrs

from scopestore.errors import BlockingRegression, Conflict, NotComparable, NotFound, quoted
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.comparison import Comparison, FailOn, PairBy
from scopestore.records.results import Result, identified_json
from scopestore.store import Store
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.ci.branch import Branch
from scopestore.workflows.ci.homes import Home, LostRace, home_of
from scopestore.workflows.compare.comparing import compare
from scopestore.workflows.loading.loader import Loadable
from scopestore.workflows.loading.receipts import receipts_of
from scopestore.workflows.query.overview import moves_at_hand
from scopestore.workflows.storing.importing import import_evidence

_ATTEMPTS = 5

Event = Literal["compared", "promoted", "kept", "created", "overtaken"]


@attrs.frozen
class Checked(Result):
    """What `ci` did with the results, and the comparison if it made one.

    Attributes:
        event: `compared` for a pull request. For a merge, the baseline was `promoted`, `kept` or
            `created`; or the job was `overtaken` by a later merge, and did nothing.
        refusal: Why a comparison that passed was not promoted: the baseline has slid.
        notes: Which baseline a pull request was judged by, or how a first one was read.
    """

    baseline: str
    event: Event
    comparison: Comparison | None = None
    refusal: str | None = None
    notes: Sequence[str] = ()

    def assert_ok(self) -> None:
        """Raise BlockingRegression or IncompleteEvidence unless the job should pass."""
        __tracebackhide__ = True
        if self.refusal:
            raise BlockingRegression(self.refusal)
        if self.comparison:
            self.comparison.assert_ok()

    def to_json(self) -> Any:
        return {
            "baseline": self.baseline,
            "event": self.event,
            "refusal": self.refusal,
            "comparison": self.comparison and identified_json(self.comparison),
        }


def ci(
    results: Loadable,
    *,
    baseline: str = "main",
    remote: str | None = None,
    file: str | None = None,
    promote: bool = False,
    fail_on: FailOn | None = None,
    deterministic: bool | None = None,
    pair_by: PairBy | None = None,
    options: Options | None = None,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> Checked:
    """Judge a CI job's results against a baseline that lives on a remote or in a committed file.

    Each attempt has a temporary store. So a merge that loses a race simply starts again, and is
    judged against the winner.

    Args:
        results: The challenger, given as for `compare`.
        baseline: The baseline's name.
        remote: The remote that it lives on. By default, the configured one.
        file: Or the committed export that it lives in.
        promote: For a merge: make or move the baseline, and push that. A file is pushed to the
            branch on `origin`, as a commit of its own.
        fail_on: As for `compare`.
        deterministic: As for `compare`.
        pair_by: As for `compare`.
        options: As for `compare`.
        config: As for `compare`.
        progress: Called with the name of each step.

    Raises:
        NotFound: There are no such results, or no baseline and no `promote` to make one.
        InvalidInput: The results cannot be read or compared.
        Conflict: Other jobs won every race, or the remote disputes the baseline.
        StorageError: The remote or the branch cannot be read or written.
    """
    branch, options = Branch.current() if promote else None, options or Options()
    home = home_of(remote, file, branch, config)
    judge = partial(
        compare,
        baseline,
        results,
        fail_on=fail_on,
        deterministic=deterministic,
        pair_by=pair_by,
        options=options,
        config=config,
        progress=progress,
    )
    if branch is None:
        return _pull_request(baseline, home, partial(judge, save=False))
    for _ in range(_ATTEMPTS):
        with _empty_store() as store:
            progress(f"Fetching {baseline}")
            exists = home.fetch(store, baseline)
            if home.was_edited_later() or (
                exists and _is_of_a_later_merge(store, baseline, branch)
            ):
                return Checked(baseline, "overtaken")
            if exists:
                checked = _merge(baseline, home, partial(judge, store=store, promote=True))
            else:
                report = import_evidence(store, results, options, Promotion(baseline), progress)
                checked = Checked(baseline, "created", notes=report.notes)
            progress(f"Publishing {baseline}")
            try:
                home.publish(store, baseline)
            except LostRace:
                continue
            return checked
    problem = f"others moved {baseline} or its branch during each of {_ATTEMPTS} attempts"
    raise Conflict(problem, hint="Run the job again.")


@contextmanager
def _empty_store() -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        yield store


def _pull_request(name: str, home: Home, judge: Callable[..., Comparison]) -> Checked:
    """Judge by the pull request's own baseline only if that carries on the shared one."""
    with _empty_store() as shared, _empty_store() as proposed:
        theirs = moves_at_hand(shared, name) if home.fetch(shared, name) else []
        own = moves_at_hand(proposed, name) if home.fetch_proposal(proposed, name) else []
        if not (theirs or own):
            hint = f"The first merge makes it, with {option('promote', True)}."
            raise NotFound(f"there is no baseline {quoted(name)} yet", where=home.place, hint=hint)
        if not theirs or theirs[0] in own[1:]:
            notes = [_about_own_move(MoveDetails(own[0], proposed))]
            if theirs:
                with suppress(NotComparable):
                    notes.append(f"Without that: {' '.join(judge(store=shared).reasons[:2])}")
            return Checked(name, "compared", judge(store=proposed), notes=notes)
        notes = []
        if own and own[0] not in theirs:
            notes.append(
                f"{home.place} here does not carry on the history of {name}, so the target "
                "branch's was used."
            )
        return Checked(name, "compared", judge(store=shared), notes=notes)


def _about_own_move(details: MoveDetails) -> str:
    why = f": {details.notes}" if details.notes else "."
    return f"This pull request moves the baseline {details.move.name} itself{why}"


def _is_of_a_later_merge(store: Store, name: str, branch: Branch) -> bool:
    """Whether a later commit gave the baseline's results. Several may have given the same."""
    details = MoveDetails(next(store.baseline_history(name)), store)
    codes = [details.code, *(one.code for one in receipts_of(store, details.move.target))]
    return branch.has_gone_on_to({code.commit for code in codes if code and code.commit})


def _merge(name: str, home: Home, judge_and_promote: Callable[[], Comparison]) -> Checked:
    refusal = None
    try:
        comparison = judge_and_promote()
    except BlockingRegression as slide:
        if not isinstance(slide.result, Comparison):
            raise
        comparison, refusal = slide.result, f"{slide.message}. {slide.hint}"
    context = attrs.evolve(comparison.context, stored=home.keeps_verdicts)
    is_promoted = comparison.passed and refusal is None
    event: Event = "promoted" if is_promoted else "kept"
    return Checked(name, event, attrs.evolve(comparison, context=context), refusal)

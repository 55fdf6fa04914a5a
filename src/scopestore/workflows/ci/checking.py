"""`ci`: fetch a baseline and judge results by it; on a merge, promote them and publish that."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import attrs

from scopestore.errors import BlockingRegression, Conflict, NotFound, quoted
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
from scopestore.workflows.ci.homes import LostRace, home_of
from scopestore.workflows.compare.comparing import compare
from scopestore.workflows.loading.loader import Loadable
from scopestore.workflows.storing.importing import import_evidence

_ATTEMPTS = 5


@attrs.frozen
class Checked(Result):
    """What `ci` did with the results, and the comparison if it made one.

    Attributes:
        event: `compared` for a pull request. For a merge, the baseline was `promoted`, `kept` or
            `created`; or the job was `overtaken` by a later merge, and did nothing.
        refusal: Why a comparison that passed was not promoted: the baseline has slid.
        notes: What a user should know of how a first baseline was read.
    """

    baseline: str
    event: Literal["compared", "promoted", "kept", "created", "overtaken"]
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
    for _ in range(_ATTEMPTS):
        with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
            progress(f"Fetching {baseline}")
            exists = home.fetch(store, baseline)
            if branch is None:
                if not exists:
                    raise _no_baseline(baseline, home.place)
                return Checked(baseline, "compared", judge(store=store, save=False))
            if not exists:
                report = import_evidence(store, results, options, Promotion(baseline), progress)
                checked = Checked(baseline, "created", notes=report.notes)
            elif _is_overtaken(store, baseline, branch):
                return Checked(baseline, "overtaken")
            else:
                checked = _promoted(baseline, partial(judge, store=store, promote=True))
            progress(f"Publishing {baseline}")
            try:
                home.publish(store, baseline)
            except LostRace:
                continue
            return checked
    problem = f"others moved {baseline} or its branch during each of {_ATTEMPTS} attempts"
    raise Conflict(problem, hint="Run the job again.")


def _no_baseline(name: str, place: str) -> NotFound:
    hint = f"The first merge makes it, with {option('promote', True)}."
    return NotFound(f"there is no baseline {quoted(name)} yet", where=place, hint=hint)


def _is_overtaken(store: Store, name: str, branch: Branch) -> bool:
    code = MoveDetails(next(store.baseline_history(name)), store).code
    return bool(code and code.commit and branch.has_gone_on_to(code.commit))


def _promoted(name: str, judge_and_promote: Callable[[], Comparison]) -> Checked:
    try:
        comparison = judge_and_promote()
    except BlockingRegression as slide:
        if not isinstance(slide.result, Comparison):
            raise
        return Checked(name, "kept", slide.result, f"{slide.message}. {slide.hint}")
    return Checked(name, "promoted" if comparison.passed else "kept", comparison)

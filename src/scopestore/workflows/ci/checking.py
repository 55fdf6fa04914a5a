"""Fetch a baseline and judge results by it; on a merge, promote them and publish that."""

import tempfile
from collections.abc import Sequence
from typing import Any, Literal

import attrs

from scopestore.errors import BlockingRegression, Conflict, NotFound, quoted
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.comparison import Comparison
from scopestore.store import Store
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.ci.branch import Branch
from scopestore.workflows.ci.homes import Home, LostRace
from scopestore.workflows.compare.comparing import compare
from scopestore.workflows.storing.importing import import_evidence

_ATTEMPTS = 5

Event = Literal["compared", "promoted", "created", "overtaken"]


@attrs.frozen
class Checked:
    """What became of the results. A baseline that was `created` or `overtaken` was not compared.

    `overtaken` is a merge whose successor has moved the baseline already. `slide` is the refusal to
    build on a baseline that has slid.
    """

    name: str
    event: Event
    comparison: Comparison | None = None
    slide: BlockingRegression | None = None
    notes: Sequence[str] = ()


def check(
    results: str,
    name: str,
    home: Home,
    branch: Branch | None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Checked:
    """Judge results with the `settings` of `compare`. Given the `branch` of a merge, promote them.

    Each attempt has a store of its own, so one that loses a race simply starts again, and is
    judged against the winner.
    """
    for _ in range(_ATTEMPTS):
        with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
            progress(f"Fetching {name}")
            exists = home.fetch(store, name)
            if branch is None:
                return _pull_request(store, results, name, home, exists, settings)
            checked = _merge(store, results, name, branch, exists, settings)
            if checked.event == "overtaken":
                return checked
            progress(f"Publishing {name}")
            try:
                home.publish(store, name)
            except LostRace:
                continue
            return checked
    raise Conflict(
        f"{name} was moved by others during each of {_ATTEMPTS} attempts", hint="Run the job again."
    )


def _pull_request(
    store: Store, results: str, name: str, home: Home, exists: bool, settings: dict[str, Any]
) -> Checked:
    if not exists:
        raise NotFound(
            f"there is no baseline {quoted(name)} yet, so nothing was judged",
            where=home.place,
            hint=f"The first merge makes it, with {option('promote', True)}.",
        )
    return Checked(name, "compared", compare(name, results, store=store, save=False, **settings))


def _merge(
    store: Store, results: str, name: str, branch: Branch, exists: bool, settings: dict[str, Any]
) -> Checked:
    if not exists:
        options = settings.get("options") or Options()
        report = import_evidence(store, [results], options, Promotion(name))
        return Checked(name, "created", notes=report.notes)
    code = MoveDetails(next(store.baseline_history(name)), store).code
    if code and code.commit and branch.has_gone_on_to(code.commit):
        return Checked(name, "overtaken")
    try:
        comparison = compare(name, results, store=store, promote=True, **settings)
    except BlockingRegression as slide:
        if not isinstance(slide.result, Comparison):
            raise
        return Checked(name, "compared", slide.result, slide)
    return Checked(name, "promoted" if comparison.passed else "compared", comparison)

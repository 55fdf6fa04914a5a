"""The `[compare]` policy that holds for one baseline today."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any, Self, TypeVar, get_args

import attrs

from scopestore.config import Config, Policy
from scopestore.errors import WrongUsage, located, quoted, suggestion
from scopestore.importers.names import matching
from scopestore.importers.options import Options
from scopestore.measures.figures import listed
from scopestore.records.comparison import FailOn, Settings
from scopestore.records.run_sets import RunSet
from scopestore.store import Store
from scopestore.workflows.loading.added_metrics import Ratios, added_metrics, unused_ratios

T = TypeVar("T")


@attrs.frozen
class ActivePolicy:
    """The general policy with a baseline's own laid over it. `options` are those about scores."""

    options: Options = attrs.field(factory=Options)
    settings: Settings = attrs.field(factory=Settings)
    fail_on: FailOn | None = None
    warnings: tuple[str, ...] = ()
    is_in_pyproject: bool = False
    ratios: Ratios = attrs.field(factory=dict)

    def failing_on(self, fail_on: FailOn | None) -> Self:
        """Return the policy with the caller's choice of what fails, if there is one."""
        check_fail_on(fail_on)
        return attrs.evolve(self, fail_on=fail_on or self.fail_on)

    def applied_to(self, given: Settings, options: Options, baseline: RunSet) -> Settings:
        """Return the settings of a comparison. What the caller gave comes before the policy."""
        added = added_metrics(baseline, self.ratios, options.metrics)
        scores = baseline.score_names.union(added)
        rules = options.applied_to(self._for(scores).applied_to(added, scores), scores)
        return attrs.evolve(
            self.settings,
            deterministic=_first(given.deterministic, self.settings.deterministic),
            subset=given.subset,
            pair_by=given.pair_by,
            metrics=rules or None,
        )

    def warnings_for(self, baseline: RunSet, settings: Settings) -> list[str]:
        warnings = [*self.warnings, *unused_ratios(baseline, self.ratios)]
        scores = baseline.score_names.union(settings.metrics or ())
        unknown = [quoted(name) for name in self.options.judged if not matching(name, scores)]
        if unknown:
            names = listed(list(dict.fromkeys(unknown)))
            warnings.append(f"The policy names {names}, and the baseline has no such score.")
        return warnings

    def _for(self, scores: Collection[str]) -> Options:
        """Keep the rules of these scores, since one policy may serve several suites."""

        def known(by_name: Mapping[str, T]) -> dict[str, T]:
            return {name: value for name, value in by_name.items() if matching(name, scores)}

        options = self.options
        return Options(
            better=known(options.better),
            tolerance=known(options.tolerance),
            primary=[name for name in options.primary if matching(name, scores)],
        )


def policy_for(config: Config, store: Store | None, baseline: object) -> ActivePolicy:
    """Return the policy for a baseline, which is known by its name if it has one."""
    general = config.compare
    own = general.baselines.get(_name_of(config, store, baseline) or "", Policy())
    today = datetime.now(UTC).date()
    waivers = [*general.waive, *own.waive]
    columns: dict[str, Any] = general.columns | own.columns
    with located(f"{config.file}, compare"):
        options = Options(
            primary=own.primary or general.primary or (),
            better=general.better | own.better,
            tolerance=general.tolerance | own.tolerance,
            columns=columns,
        )
    settings = Settings(
        deterministic=_first(own.deterministic, general.deterministic),
        max_missing=_first(own.max_missing, general.max_missing),
        max_regressed=_first(own.max_regressed, general.max_regressed),
        waivers=[waiver for waiver in waivers if not waiver.has_expired(today)] or None,
    )
    warnings = [
        f"The waiver {quoted(waiver.reason)} ended on {waiver.until}, and no longer holds."
        for waiver in waivers
        if waiver.has_expired(today)
    ]
    if store and store.exists:
        unknown = (name for name in general.baselines if name not in store and name != baseline)
        warnings += (
            f"The policy names a baseline {quoted(name)} that is not here." for name in unknown
        )
    fail_on = own.fail_on or general.fail_on
    return ActivePolicy(
        options, settings, fail_on, tuple(warnings), config.is_in_pyproject, general.ratios
    )


def check_fail_on(fail_on: str | None) -> None:
    if fail_on is not None and fail_on not in get_args(FailOn):
        hint = suggestion(fail_on, get_args(FailOn))
        raise WrongUsage(f"a check cannot fail on {quoted(fail_on)}", hint=hint)


def _name_of(config: Config, store: Store | None, baseline: object) -> str | None:
    """Return the name with a policy that a baseline was given as, or that points at its id."""
    names = config.compare.baselines
    if not isinstance(baseline, str) or not names:
        return None
    if baseline in names:
        return baseline
    if store is None or baseline not in store:
        return None
    if move := store.baseline_move(baseline):
        return move.name
    target = store.resolve(baseline)
    return next((name for name in names if name in store and store.resolve(name) == target), None)


def _first(given: T | None, otherwise: T | None) -> T | None:
    return otherwise if given is None else given

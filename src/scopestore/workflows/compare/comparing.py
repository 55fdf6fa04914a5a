"""`compare`: two refs, files or records -> a comparison, stored where there is a store."""

import os

import attrs

from scopestore.errors import InvalidInput, WrongUsage, quoted
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.records.assessments import TreeName
from scopestore.records.comparison import PairBy, RunComparison, Settings
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.store import Store
from scopestore.workflows.baselines.promotion import Promotion
from scopestore.workflows.loading.assessments import find_tree
from scopestore.workflows.loading.loader import Loadable, Loader


def compare(
    baseline: Loadable,
    challenger: Loadable,
    *,
    store: Store | None = None,
    deterministic: bool | None = None,
    subset: bool = False,
    pair_by: PairBy | None = None,
    options: Options | None = None,
    profile: Loadable | None = None,
    tree: TreeName | None = None,
    allow_unbound: bool = False,
    config: str | os.PathLike[str] | None = None,
    save: bool = True,
    promote: bool = False,
    reason: str | None = None,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
    progress: Progress = no_progress,
) -> RunComparison | AssessmentComparison:
    """Judge a challenger against a baseline.

    Each side is a ref in `store`, a path (a file, a folder or a glob), a record or its JSON form, a
    list of paths or runs that are repeats, a list of rows, or a data frame. If the store exists and
    `save` is true, what was read and the comparison are stored.

    For runs, `deterministic` overrules what they say, `subset` judges the challenger's cases
    alone, `pair_by="id"` pairs cases whatever their inputs, and `options.identity` describes the
    challenger. For assessments, `profile`, `tree`, `allow_unbound` and `config` are as on the
    command line, and a profile as the baseline checks the challenger alone.

    With `promote` the baseline is a name. Unless the result is blocking or incomplete, that is
    recorded as a decision and the name moves; `reason` and the allowances are as for any move.
    """
    if pair_by not in (None, "id"):
        raise WrongUsage(f"cases cannot be paired by {quoted(pair_by)}", hint='Give "id", or None.')
    loader = Loader(store, options or Options(), progress)
    promotion = Promotion(None, allow_dirty=allow_dirty, allow_rejected=allow_rejected)
    if promote:
        name = _promotable(loader, baseline, subset=subset, save=save)
        promotion = attrs.evolve(promotion, name=name, reason=reason)
    elif reason is not None or promotion != Promotion():
        problem = "--reason, --allow-dirty and --allow-rejected are about a promotion"
        raise WrongUsage(problem, hint="Add --promote.")
    settings = TreeSettings(tree=tree, allow_unbound=allow_unbound or None)
    run_settings = Settings(deterministic=deterministic, subset=subset or None, pair_by=pair_by)
    result: RunComparison | AssessmentComparison
    # Each kind is imported here, so that neither pays for the other's libraries.
    if found := find_tree(loader, baseline):
        from scopestore.workflows.assessment.judging import compare_trees

        if run_settings != Settings() or loader.options != Options():
            raise _wrong_kind("--deterministic, --subset and the options about results", "runs")
        result = compare_trees(loader, found, challenger, profile, settings, config, save=save)
    else:
        from scopestore.workflows.compare.runs import compare_evidence

        if profile is not None or settings != TreeSettings():
            loader.load(baseline)  # If there is no such baseline, that is the thing to say.
            raise _wrong_kind("--profile, --tree and --allow-unbound", "assessments")
        result = compare_evidence(loader, baseline, challenger, run_settings, save=save)
    if store and promote:
        from scopestore.workflows.baselines.deciding import promote_if_sound

        promote_if_sound(store, result, promotion)
    return result


def _promotable(loader: Loader, baseline: Loadable, *, subset: bool, save: bool) -> str:
    if subset:
        raise WrongUsage("a subset is never promoted", hint="Leave out --subset or --promote.")
    if not save:
        raise WrongUsage("a promotion must be stored", hint="Leave out --no-store.")
    is_ref = isinstance(baseline, str) and not loader.is_path(baseline)
    if not (is_ref and (move := loader.look_up(str(baseline))[2])):
        hint = "Give a baseline's name first, as in: compare main after.csv --promote"
        raise InvalidInput("only a name can be promoted to", hint=hint)
    return move.name


def _wrong_kind(options: str, kind: str) -> InvalidInput:
    return InvalidInput(f"{options} are for comparing {kind}", hint="Leave them out.")

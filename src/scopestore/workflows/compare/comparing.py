"""`compare`: two refs, files or records -> a comparison, stored where there is a store."""

import attrs

from scopestore.config import load_config
from scopestore.errors import InvalidInput, WrongUsage, keeping_result, quoted
from scopestore.importers.imported import ReadingHints
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.comparison import FailOn, PairBy, RunComparison, Settings
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile
from scopestore.records.run_sets import RunSet
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.store import StoreLike, as_optional_store
from scopestore.workflows.baselines.request import Promotion, needs_a_reason
from scopestore.workflows.compare.preferences import load_both_sides
from scopestore.workflows.compare.sides import baseline_loader, load_challenger
from scopestore.workflows.loading.kinds import narrowed
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.policy import policy_for


def compare(
    baseline: Loadable,
    challenger: Loadable | None = None,
    *,
    store: StoreLike | None = None,
    deterministic: bool | None = None,
    subset: bool = False,
    pair_by: PairBy | None = None,
    history: bool = True,
    options: Options | None = None,
    profile: Loadable | None = None,
    tree: TreeName | None = None,
    allow_unbound: bool = False,
    config: PathLike | None = None,
    fail_on: FailOn | None = None,
    save: bool = True,
    promote: bool = False,
    reason: str | None = None,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
    progress: Progress = no_progress,
) -> RunComparison | AssessmentComparison:
    """Judge a challenger against a baseline.

    Args:
        baseline: A ref in `store`, a path (a file, a folder or a glob), a record or its JSON form,
            a list of paths or runs that are repeats, a list of rows, or a data frame. A profile as
            the baseline checks an assessment alone.
        challenger: Any of the same. Without it, `baseline` is a table of preferences, which holds
            both sides.
        store: A store, or the path of its folder. If it exists, what was read and the comparison
            are stored.
        deterministic: Whether the runs are free of noise. By default, as they say.
        subset: Judge the challenger's cases alone, as for a smoke run.
        pair_by: "id" pairs cases by id, whatever their inputs.
        history: Judge runs with the last runs of the baseline, if that is a name or an export with
            its history. False compares the two sides alone, and looks for no slide.
        options: How to read results. Its `identity` describes the challenger.
        profile: What assessments are judged by. By default, the configured or stored one.
        tree: The tree of assessments to compare: "candidates" or "approved".
        allow_unbound: Show the differences of assessments that lack an engine's identity.
        config: The configuration file, with the policy and waivers. By default, the nearest.
        fail_on: "needs-review" makes that verdict fail too, for `assert_ok` and for a promotion.
        save: False stores nothing.
        promote: Move the baseline, which must be a name, if the result passed. The
            verdict is recorded as the move's decision.
        reason: Why the name moves.
        allow_dirty: Promote an assessment of uncommitted changes.
        allow_rejected: Promote what stands rejected. It takes a `reason`.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file or ref.
        NotComparable: The sides are of different kinds, or have no case or score in common.
        InvalidInput: A side cannot be read, the arguments do not go together, or the challenger
            cannot be a baseline.
        Conflict: The name has moved meanwhile, or the challenger needs a human.
        BlockingRegression: The name has a slide, and so stays. An error about the move has the
            comparison as its `result`.
    """
    if pair_by not in (None, "id"):
        raise WrongUsage(f"cases cannot be paired by {quoted(pair_by)}", hint='Give "id", or None.')
    store = as_optional_store(store)
    configured = load_config(config)
    policy = policy_for(configured, store, baseline).failing_on(fail_on)
    hints = ReadingHints(
        columns=policy.options.columns, formats=configured.formats, ratios=policy.ratios
    )
    loader = Loader(store, options or Options(), progress, hints=hints)
    request = Promotion(allow_dirty=allow_dirty, allow_rejected=allow_rejected)
    if promote:
        name = _promotable(loader, baseline, subset=subset, save=save)
        request = attrs.evolve(request, name=name, reason=reason)
        if allow_rejected and not (reason or "").strip():
            raise needs_a_reason()
    elif reason is not None or allow_dirty or allow_rejected:
        options_given = (
            f"{option('reason')}, {option('allow_dirty')} and {option('allow_rejected')}"
        )
        hint = f"Add {option('promote', True)}."
        raise WrongUsage(f"{options_given} are about a promotion", hint=hint)
    tree_settings = TreeSettings(tree=tree, allow_unbound=allow_unbound or None)
    run_settings = Settings(deterministic=deterministic, subset=subset or None, pair_by=pair_by)
    old: Loaded[RunSet | Assessment | Profile]
    if challenger is None:
        old, _ = sides = load_both_sides(loader, baseline)
    else:
        old_loader = baseline_loader(loader, baseline, challenger)
        old = old_loader.load(baseline, RunSet, Assessment, Profile)
    result: RunComparison | AssessmentComparison
    # Each kind is imported here, so that neither pays for the other's libraries.
    if challenger is None or isinstance(old.content, RunSet):
        from scopestore.workflows.compare.runs import compare_loaded

        if profile is not None or tree_settings != TreeSettings():
            given = f"{option('profile')}, {option('tree')} and {option('allow_unbound')}"
            raise _wrong_kind(given, "assessments")
        if challenger is not None:
            sides = load_challenger(loader, narrowed(old, RunSet), baseline, challenger)
        result = compare_loaded(loader, *sides, run_settings, policy, save=save, history=history)
    else:
        from scopestore.workflows.assessment.judging import compare_trees

        if run_settings != Settings() or loader.options != Options():
            given = f"{option('deterministic')}, {option('subset')} and the options about results"
            raise _wrong_kind(given, "runs")
        result = compare_trees(loader, old, challenger, profile, tree_settings, config, save=save)
        result = attrs.evolve(result, context=attrs.evolve(result.context, fail_on=policy.fail_on))
    (target,) = result.linked("challenger")
    if loader.store and promote:
        from scopestore.workflows.baselines import promotion

        if not result.passed:
            promotion.note_refusal(loader.store, result)
            return result
        with keeping_result(result):
            promotion.promote(loader.store, request, target, result)
    return result


def _promotable(loader: Loader, baseline: Loadable, *, subset: bool, save: bool) -> str:
    """Return the name that the baseline was given as."""
    if subset:
        hint = f"Leave out {option('subset')} or {option('promote')}."
        raise WrongUsage("a subset is never promoted", hint=hint)
    if not save:
        raise WrongUsage("a promotion must be stored", hint=f"Leave out {option('save', False)}.")
    ref = loader.as_ref(baseline)
    move = loader.look_up(ref)[1] if ref else None
    if move is None:
        hint = "Give the baseline as a name, such as main, and not as a file or an id."
        raise InvalidInput("only a name can be promoted to", hint=hint)
    return move.name


def _wrong_kind(options: str, kind: str) -> InvalidInput:
    return InvalidInput(f"{options} are for comparing {kind}", hint="Leave them out.")

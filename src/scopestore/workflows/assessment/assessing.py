"""`assess`: run the engine, store what it found, and judge that."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from scopestore.config import Config, load_config
from scopestore.errors import InvalidInput, NotComparable, keeping_result, located
from scopestore.git import working_tree
from scopestore.harness.cited_files import with_missing_files
from scopestore.harness.engine import hand_to_reviewer, run_engine, with_components
from scopestore.importers import assessments
from scopestore.io import PathLike
from scopestore.io.documents import read_value
from scopestore.io.progress import Progress, no_progress
from scopestore.option_names import option
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.comparison import FailOn
from scopestore.records.history import BaselineMove
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile
from scopestore.records.results import Result, identified_json
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.store import Store, StoreLike, as_store
from scopestore.store.refs import Ref
from scopestore.workflows.assessment.judging import AssessmentJudge
from scopestore.workflows.assessment.profiles import configured_profile
from scopestore.workflows.baselines.promotion import promote_result
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.policy import check_fail_on
from scopestore.workflows.loading.receipts import import_records
from scopestore.workflows.loading.single_records import loaded_record

if TYPE_CHECKING:
    from scopestore.workflows.baselines.description import Description


@attrs.frozen
class Assessed(Result):
    """A stored assessment, with its comparison or else why there is none.

    `move` is where the baseline now stands, or None if it was not to move.
    """

    id: str
    assessment: Assessment
    comparison: AssessmentComparison | None = None
    not_compared: NotComparable | None = None
    move: BaselineMove | None = None
    _store: Store = attrs.field(kw_only=True, repr=False, eq=False)

    @property
    def description(self) -> "Description":
        """The stored assessment, as `show` gives it."""
        from scopestore.workflows.baselines.description import show_stored  # It loads numpy.

        return show_stored(self._store, self.id)

    def to_json(self) -> Any:
        """Return the comparison, or with none, the description."""
        return identified_json(self.comparison) if self.comparison else self.description.to_json()

    def assert_ok(self) -> None:
        """Raise if the comparison is blocking, or if there is a baseline and none could be made."""
        if self.not_compared:
            raise self.not_compared
        if self.comparison:
            self.comparison.assert_ok()


def assess(
    path: PathLike | None = None,
    *,
    store: StoreLike,
    config: PathLike | None = None,
    from_file: PathLike | None = None,
    identity: Mapping[str, Any] | None = None,
    with_llm: bool = False,
    agentic_review: bool = False,
    against: Loadable | None = None,
    profile: Loadable | None = None,
    tree: TreeName | None = None,
    allow_unbound: bool = False,
    baseline: str | None = None,
    only_if_passed: bool = True,
    reason: str | None = None,
    expect: Ref | None = None,
    if_absent: bool = False,
    allow_dirty: bool = False,
    allow_rejected: bool = False,
    fail_on: FailOn | None = None,
    progress: Progress = no_progress,
) -> Assessed:
    """Run the configured engine on a repository, store its assessment, and judge that.

    Args:
        path: The repository. By default, the one that holds the configuration.
        store: A store, or the path of its folder.
        config: The configuration file. By default, the nearest.
        from_file: An engine's output to take, in place of running it.
        identity: With `from_file`, fields by path, such as `engine.version`.
        with_llm: Let the engine use a model.
        agentic_review: Hand the candidates to the configured reviewer.
        against: What to compare with, given as a side of `compare` is. By default, the configured
            baseline if that exists.
        profile: What to judge by. By default, the configured or stored profile.
        tree: The tree to compare: "candidates" or "approved".
        allow_unbound: Show the differences of assessments that lack an engine's identity.
        baseline: A name to move to the result. If that passed a comparison with what the name
            points at, the verdict is recorded as an agent's decision.
        only_if_passed: Leave the name where it is if any comparison fails. A failed one with the
            name itself always does. By default the comparison is then with
            `baseline`, if there is no `against` and no configured baseline exists.
        reason: Why the name moves.
        expect: A ref. The name moves only if it now stands there.
        if_absent: Leave a name that exists where it is.
        allow_dirty: Promote an assessment of uncommitted changes.
        allow_rejected: Promote what stands rejected. It takes a `reason`.
        fail_on: "needs-review" makes that verdict fail too, for `assert_ok` and for a promotion.
        progress: Called with the name of each step, and the share of it that is done.

    Raises:
        NotFound: There is no such file, ref or engine.
        InvalidInput: The engine failed, its output cannot be read, or it cannot be the baseline.
        Conflict: The name has moved meanwhile, or the assessment needs a human. An error about the
            move has the stored assessment as its `result`.
    """
    check_fail_on(fail_on)
    store, settings = as_store(store), load_config(config)
    promotion = Promotion(baseline, reason, expect, if_absent, allow_dirty, allow_rejected)
    promotion = promotion.pinned(store)
    loader = Loader(store, progress=progress)
    old = _baseline(loader, against, settings.assess.baseline, baseline if only_if_passed else None)
    golden = configured_profile(loader, settings)  # A slip in it should not cost an engine run.
    if from_file is None:
        _refuse_identity(identity)
        folder = (settings.folder if path is None else Path(path)).resolve()
        settings = _with_slug(settings, folder, golden)
        assessment = run_engine(
            settings,
            folder,
            assessments.assessment_from,
            with_llm=with_llm,
            ignoring=[store.path],
            progress=progress,
        )
    else:
        _refuse_engine_options(path, with_llm)
        assessment = _exported(os.fspath(from_file), identity or {})
    if agentic_review:
        assessment = hand_to_reviewer(settings, assessment, assessments.with_review, progress)
    if from_file is None:
        assessment = with_missing_files(assessment, folder)

    new = loaded_record(assessment)
    if from_file is not None:
        new = attrs.evolve(new, label=os.fspath(from_file), files=[os.fspath(from_file)])
    progress("Storing")
    store.put_many(import_records(new, working_tree(ignoring=[store.path])))
    judge = AssessmentJudge.of(loader, settings, assessment.slug, profile)
    choices = TreeSettings(tree=tree, allow_unbound=allow_unbound or None)
    result = _judged(store, judge, old, attrs.evolve(new, unstored=()), choices)
    if comparison := result.comparison:
        context = attrs.evolve(comparison.context, fail_on=fail_on)
        result = attrs.evolve(result, comparison=attrs.evolve(comparison, context=context))
    if result.not_compared and only_if_passed:
        return result
    with keeping_result(result):
        move = promote_result(
            store, promotion, new.id, result.comparison, only_if_passed=only_if_passed
        )
    return attrs.evolve(result, move=move)


def _baseline(
    loader: Loader, against: Loadable | None, *names: str | None
) -> Loaded[Assessment] | None:
    """Load what was given, or else the first of the names that exists."""
    if against is not None:
        return loader.load(against, Assessment)
    for name in names:
        if loader.store and name and name in loader.store:
            return loader.load_ref(name, Assessment)
    return None


def _with_slug(config: Config, folder: Path, profile: Loaded[Profile] | None) -> Config:
    """Take the slug from the profile, since a fork or a second clone has another name."""
    if profile is None or config.assess.slug or folder != config.folder.resolve():
        return config
    return attrs.evolve(config, assess=attrs.evolve(config.assess, slug=profile.content.target))


def _refuse_identity(identity: Mapping[str, Any] | None) -> None:
    if identity:
        problem = f"{option('identity')} goes with {option('from_file')}"
        raise InvalidInput(problem, hint="An engine that runs is identified from git.")


def _refuse_engine_options(path: PathLike | None, with_llm: bool) -> None:
    if path is not None or with_llm:
        example = option("identity", {"mode": "llm-assisted"})
        raise InvalidInput(
            f"{option('from_file')} runs no engine, so it takes no path and no "
            f"{option('with_llm')}",
            hint=f"Describe that analysis with {option('identity')}, as in {example}.",
        )


def _exported(path: str, identity: Mapping[str, Any]) -> Assessment:
    value = read_value(path)
    with located(path):
        assessment = assessments.typed_as(
            Assessment, assessments.identified(assessments.assessment_json(value), identity)
        )
    engine = assessment.engine and with_components(assessment.engine)
    return attrs.evolve(assessment, engine=engine, mode=assessment.mode or "deterministic-only")


def _judged(
    store: Store,
    judge: AssessmentJudge,
    old: Loaded[Assessment] | None,
    new: Loaded[Assessment],
    choices: TreeSettings,
) -> Assessed:
    if judge.warnings and not judge.profile:  # Without its profile, anything would pass.
        hint = (
            "Give the assessment and the profile one slug, or name a profile with "
            f"{option('profile')}."
        )
        refusal = NotComparable(f"the configured profile is not for {new.content.slug}", hint=hint)
        return Assessed(new.id, new.content, not_compared=refusal, store=store)
    if not (old or judge.profile or judge.seeds):
        return Assessed(new.id, new.content, store=store)
    try:
        return Assessed(
            new.id, new.content, judge.compare(old, new, choices, save=True), store=store
        )
    except NotComparable as refusal:
        return Assessed(new.id, new.content, not_compared=refusal, store=store)

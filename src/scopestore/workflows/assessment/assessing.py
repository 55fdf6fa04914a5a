"""`assess`: run the engine, store what it found, and judge that."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from scopestore.config import load_config
from scopestore.errors import InvalidInput, NotComparable, located
from scopestore.git import working_tree
from scopestore.harness.engine import hand_to_reviewer, run_engine, with_components
from scopestore.importers import assessments
from scopestore.importers.options import Options
from scopestore.io.progress import Progress, no_progress
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.store import Store
from scopestore.workflows.assessment.judging import AssessmentJudge
from scopestore.workflows.assessment.profiles import configured_profile
from scopestore.workflows.loading.assessments import Loaded, fresh, load, read_one
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.receipts import import_records

PathLike = str | os.PathLike[str]


@attrs.frozen
class Assessed:
    """A stored assessment, and its comparison; or, if there is none, why not."""

    id: str
    assessment: Assessment
    comparison: AssessmentComparison | None = None
    not_compared: NotComparable | None = None

    def assert_ok(self) -> None:
        """Raise where `--fail-on-regression` would fail. What could not be compared is no pass."""
        if self.not_compared:
            raise self.not_compared
        if self.comparison:
            self.comparison.assert_ok()


def assess(
    path: PathLike | None = None,
    *,
    store: Store,
    config: PathLike | None = None,
    from_file: PathLike | None = None,
    identity: Mapping[str, Any] | None = None,
    with_llm: bool = False,
    agentic_review: bool = False,
    against: str | None = None,
    profile: Loadable | None = None,
    tree: TreeName | None = None,
    allow_unbound: bool = False,
    progress: Progress = no_progress,
) -> Assessed:
    """Assess the repository at `path`, by default the one that holds the configuration.

    With `from_file` no engine runs: the analysis and its identity are what that file and `identity`
    say. The result is compared with `against`, or with the configured baseline if that exists.
    """
    settings = load_config(config)
    loader = Loader(store, Options(), progress)
    against = against or (
        f"{settings.assess.baseline}~0" if settings.assess.baseline in store else None
    )
    old = load(Assessment, loader, against) if against else None
    golden = configured_profile(loader, settings)  # A slip in it should not cost an engine run.
    if from_file is not None:
        if path is not None or with_llm:
            raise InvalidInput(
                "--from runs no engine, so it takes no path and no --with-llm",
                hint="Describe that analysis with --set, as in --set mode=llm-assisted.",
            )
        assessment = _exported(os.fspath(from_file), identity or {})
    elif identity:
        raise InvalidInput(
            "--set goes with --from", hint="An engine that runs is identified from git."
        )
    else:
        folder = (settings.folder if path is None else Path(path)).resolve()
        if golden and folder == settings.folder.resolve() and not settings.assess.slug:
            # A fork or a second clone has another name, and is still what its profile is for.
            named = attrs.evolve(settings.assess, slug=golden.record.target)
            settings = attrs.evolve(settings, assess=named)
        assessment = run_engine(
            settings,
            folder,
            assessments.assessment_from,
            with_llm=with_llm,
            ignoring=[store.path],
            progress=progress,
        )
    if agentic_review:
        assessment = hand_to_reviewer(settings, assessment, assessments.with_review, progress)

    new = fresh(assessment, None if from_file is None else os.fspath(from_file))
    progress("Storing")
    store.put_many(
        import_records(new.id, new.unstored, new.files, working_tree(ignoring=[store.path]))
    )
    old = old and attrs.evolve(old, label=old.label.removesuffix("~0"))
    choices = TreeSettings(tree=tree, allow_unbound=allow_unbound or None)
    return _judged(
        AssessmentJudge.of(loader, settings, assessment.slug, profile),
        old,
        attrs.evolve(new, unstored=()),
        choices,
    )


def _exported(path: str, identity: Mapping[str, Any]) -> Assessment:
    value = read_one(path)
    with located(path):
        assessment = assessments.typed_as(
            Assessment, assessments.identified(assessments.assessment_json(value), identity)
        )
    engine = assessment.engine and with_components(assessment.engine)
    return attrs.evolve(assessment, engine=engine, mode=assessment.mode or "deterministic-only")


def _judged(
    judge: AssessmentJudge,
    old: Loaded[Assessment] | None,
    new: Loaded[Assessment],
    choices: TreeSettings,
) -> Assessed:
    if judge.warnings and not judge.profile:  # Without its profile, anything would pass.
        hint = "Give the assessment and the profile one slug, or name a profile with --profile."
        refusal = NotComparable(f"the configured profile is not for {new.record.slug}", hint=hint)
        return Assessed(new.id, new.record, not_compared=refusal)
    if not (old or judge.profile or judge.seeds):
        return Assessed(new.id, new.record)
    try:
        return Assessed(new.id, new.record, judge.compare(old, new, choices, save=True))
    except NotComparable as refusal:
        return Assessed(new.id, new.record, not_compared=refusal)

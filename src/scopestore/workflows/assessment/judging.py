"""An assessment against its baseline, with the profile and the seeds that apply."""

from collections.abc import Sequence

import attrs

from scopestore.comparison.assessments import ProfileAndSeeds, compare_assessments
from scopestore.comparison.assessments.inspection import Inspection, Standards
from scopestore.config import Config, load_config
from scopestore.errors import InvalidInput
from scopestore.io import PathLike
from scopestore.option_names import option
from scopestore.records.assessments import Assessment, TreeName
from scopestore.records.comparison import Context
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.workflows.assessment.profiles import active_profile
from scopestore.workflows.assessment.seeds import active_seeds
from scopestore.workflows.loading.kinds import Content, narrowed
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.receipts import code_beside, first_stored, save_comparison


def compare_trees(
    loader: Loader,
    baseline: Loaded[Content],
    challenger: Loadable,
    profile: Loadable | None,
    settings: TreeSettings,
    config: PathLike | None,
    *,
    save: bool,
) -> AssessmentComparison:
    """Compare an assessment with a baseline, or check it alone if the baseline is a profile."""
    new = loader.load(challenger, Assessment)
    slug, configured = new.content.slug, load_config(config)
    if not isinstance(baseline.content, Profile):
        old = narrowed(baseline, Assessment)
        judge = AssessmentJudge.of(loader, configured, slug or old.content.slug, profile)
        return judge.compare(old, new, settings, save=save)
    if profile is not None:
        raise InvalidInput(
            "the baseline is a profile already", hint=f"Leave out {option('profile')}."
        )
    judge = AssessmentJudge(
        loader, narrowed(baseline, Profile), active_seeds(loader, configured, slug), ()
    )
    return judge.compare(None, new, settings, save=save)


@attrs.frozen
class AssessmentJudge:
    """The profile and the seeds that one repository's assessments are judged by."""

    loader: Loader
    profile: Loaded[Profile] | None
    seeds: Sequence[Loaded[RegressionSeed]]
    warnings: Sequence[str]

    @classmethod
    def of(
        cls, loader: Loader, config: Config, slug: str | None, profile: Loadable | None
    ) -> "AssessmentJudge":
        chosen, warnings = active_profile(loader, config, slug, profile)
        return cls(loader, chosen, active_seeds(loader, config, slug), warnings)

    def inspect(self, assessment: Assessment) -> Inspection:
        """Hold one assessment's approved tree, or else its candidates, against the standards."""
        profile = self.profile.content if self.profile else None
        standards = Standards(profile, [seed.content for seed in self.seeds])
        tree: TreeName = "candidates" if assessment.approved is None else "approved"
        return Inspection(assessment, tree, standards)

    def compare(
        self,
        old: Loaded[Assessment] | None,
        new: Loaded[Assessment],
        settings: TreeSettings,
        *,
        save: bool,
    ) -> AssessmentComparison:
        self.loader.progress("Comparing")
        comparison = compare_assessments(
            old, new, ProfileAndSeeds(self.profile, self.seeds), settings
        )
        store = self.loader.store if self.loader.store and self.loader.store.exists else None
        since = first_stored(store, old.id) if store and old and not old.is_new else None
        context = Context(
            baseline_label=old.label if old else "",
            challenger_label=new.label,
            profile_label=self.profile.label if self.profile else "",
            baseline_since=since,
            warnings=tuple(self.warnings),
            baseline=old,
            challenger=new,
            profile=self.profile,
            seeds=self.seeds,
        )
        comparison = attrs.evolve(comparison, context=context)
        if not (store and save):
            return comparison
        self.loader.progress("Storing")
        return save_comparison(store, comparison, code_beside(context.loaded))

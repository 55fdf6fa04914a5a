"""An assessment against its baseline, with the profile and the seeds that apply."""

import os
from collections.abc import Sequence

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.assessments import ProfileAndSeeds, compare_assessments
from scopestore.config import Config, load_config
from scopestore.errors import InvalidInput
from scopestore.git import working_tree
from scopestore.records.assessments import Assessment
from scopestore.records.base import Record
from scopestore.records.comparison import Context
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings
from scopestore.workflows.assessment.profiles import active_profile
from scopestore.workflows.assessment.seeds import active_seeds
from scopestore.workflows.loading.assessments import Loaded, load, narrowed
from scopestore.workflows.loading.loader import Loadable, Loader
from scopestore.workflows.loading.receipts import first_stored, save_comparison


def compare_trees(
    loader: Loader,
    baseline: Loaded[Record],
    challenger: Loadable,
    profile: Loadable | None,
    settings: TreeSettings,
    config: str | os.PathLike[str] | None,
    *,
    save: bool,
) -> AssessmentComparison:
    """The baseline is an assessment, or a profile to check the challenger against alone."""
    new = load(Assessment, loader, challenger)
    slug, configured = new.record.slug, load_config(config)
    if not isinstance(baseline.record, Profile):
        old = narrowed(Assessment, baseline, baseline.label or short_id(baseline.id))
        judge = AssessmentJudge.of(loader, configured, slug or old.record.slug, profile)
        return judge.compare(old, new, settings, save=save)
    if profile is not None:
        raise InvalidInput("the baseline is a profile already", hint="Leave out --profile.")
    judge = AssessmentJudge(
        loader, narrowed(Profile, baseline, ""), active_seeds(loader, configured, slug), ()
    )
    return judge.compare(None, new, settings, save=save)


@attrs.frozen
class AssessmentJudge:
    """The yardsticks for one target."""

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
        is_stored = store and old and not old.unstored
        context = Context(
            baseline_label=old.label if old else "",
            challenger_label=new.label,
            profile_label=self.profile.label if self.profile else "",
            baseline_since=first_stored(store, old.id) if store and old and is_stored else None,
            warnings=tuple(self.warnings),
            inputs=(old, new, self.profile, *self.seeds),
        )
        comparison = attrs.evolve(comparison, context=context)
        if not (store and save):
            return comparison
        self.loader.progress("Storing")
        read = [name for part in context.inputs if part for name in part.files]
        return save_comparison(store, comparison, working_tree(ignoring=read))

"""Makes a comparison record from two assessments, or from one alone."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from scopestore.canonical import short_id
from scopestore.comparison.assessments.changes import changes, edited
from scopestore.comparison.assessments.inspection import Inspection, Standards
from scopestore.comparison.assessments.losses import losses
from scopestore.comparison.assessments.matching import match
from scopestore.comparison.assessments.measuring import Measured, measured_alone, tree_measures
from scopestore.comparison.assessments.renames import renamed
from scopestore.comparison.assessments.unexplained import unexplained
from scopestore.comparison.assessments.verdict import AssessmentGrounds
from scopestore.errors import NotComparable, quoted
from scopestore.measures.figures import counted
from scopestore.option_names import option
from scopestore.records.assessments import Assessment, Engine, TreeName
from scopestore.records.base import set_fields
from scopestore.records.comparison import DimensionChange
from scopestore.records.loaded import Loaded
from scopestore.records.profiles import Profile, RegressionSeed
from scopestore.records.run_sets import differing_keys
from scopestore.records.tree_comparison import AssessmentComparison, TreeSettings

# Raise this whenever the same inputs and settings could give another verdict.
METHOD = "assessments/2"


@attrs.frozen
class ProfileAndSeeds:
    profile: Loaded[Profile] | None = None
    seeds: Sequence[Loaded[RegressionSeed]] = ()


def compare_assessments(
    baseline: Loaded[Assessment] | None,
    challenger: Loaded[Assessment],
    profile_and_seeds: ProfileAndSeeds,
    settings: TreeSettings,
) -> AssessmentComparison:
    """Judge the challenger's tree against the baseline's, the profile and the seeds.

    With no baseline, it is checked against the profile and seeds alone.
    """
    sides = {"baseline": baseline, "challenger": challenger}
    given = {name: side for name, side in sides.items() if side}
    profile = profile_and_seeds.profile
    seeds = sorted(profile_and_seeds.seeds, key=lambda seed: seed.id)
    _refuse_unfit(given, profile.content if profile else None, settings)
    chosen = _chosen_tree(given, settings.tree)
    standards = Standards(profile.content if profile else None, [seed.content for seed in seeds])

    after = Inspection(challenger.content, chosen, standards)
    if baseline:
        before = Inspection(baseline.content, chosen, standards)
        matching = match(before.tree, after.tree)
        after.count_as_found(renamed(before, after, matching))
        old = Measured(before, before.side(after, matching, is_new=False), matching.forward)
        new = Measured(
            after, after.side(before, matching.reversed(), is_new=True), matching.backward
        )
        lost = list(losses(before, after, matching, new.side))
        not_explained = list(unexplained(before, after, matching))
    else:
        old, matching, lost, not_explained = None, None, [], []
        new = measured_alone(after)
    grounds = AssessmentGrounds(
        old=old.side if old else None,
        new=new.side,
        changes=list(changes(matching)) if matching else [],
        measures=tree_measures(old, new, standards),
        losses=lost,
        unexplained=not_explained,
        has_standards=standards.given,
    )
    changed = _changed_dimensions(baseline.content, challenger.content) if baseline else []
    reference = baseline or profile
    links = {
        "baseline": [reference.id] if reference else [],
        "challenger": [challenger.id],
        "profile": [profile.id] if profile else [],
        "seed": [seed.id for seed in seeds],
    }
    return AssessmentComparison(
        links={relation: ids for relation, ids in links.items() if ids},
        method=METHOD,
        settings=settings,
        tree=chosen,
        verdict=grounds.verdict,
        blocking=grounds.blocking,
        incomplete=False,
        reasons=grounds.reasons(),
        warnings=list(_warnings(given, changed, after)),
        notes=list(_notes(given, chosen, edited(matching) if matching else None)),
        dimensions_changed=[dimension.name for dimension in changed],
        dimensions=changed,
        changes=list(grounds.changes),
        measures=list(grounds.measures),
        baseline=grounds.old,
        challenger=grounds.new,
        losses=lost or None,
        unexplained=(not_explained or None) if standards.given else None,
    )


Sides = dict[str, Loaded[Assessment]]


def _refuse_unfit(sides: Sides, profile: Profile | None, settings: TreeSettings) -> None:
    stated = {name: side.content.slug for name, side in sides.items()}
    stated["profile"] = profile.target if profile else None
    slugs = {name: slug for name, slug in stated.items() if slug}
    if len({slug.casefold() for slug in slugs.values()}) > 1:
        raise NotComparable(
            "these are about different repositories: "
            + ", ".join(f"the {name}'s target is {quoted(slug)}" for name, slug in slugs.items()),
            hint="Give one repository the same slug everywhere.",
        )
    for name, side in sides.items():
        if side.content.missing_identity and not settings.allow_unbound:
            raise NotComparable(
                f"the {name}, {short_id(side.id)}, is unbound: it lacks "
                + ", ".join(side.content.missing_identity),
                hint=f"Replace the {name} with one that has the engine's full identity, or add "
                f"{option('allow_unbound', True)} to see the differences without a verdict.",
            )


def _chosen_tree(sides: Sides, wanted: TreeName | None) -> TreeName:
    lacking = [name for name, side in sides.items() if side.content.approved is None]
    if wanted == "approved" and lacking:
        raise NotComparable(
            f"the {lacking[0]} has no approved tree", hint=f"Use {option('tree', 'candidates')}."
        )
    return wanted or ("candidates" if lacking else "approved")


def _changed_dimensions(old: Assessment, new: Assessment) -> list[DimensionChange]:
    before, after = _dimensions(old), _dimensions(new)
    return [
        DimensionChange(name=name, baseline=before[name], challenger=after[name])
        for name in differing_keys(before, after)
    ]


def _dimensions(assessment: Assessment) -> dict[str, Any]:
    engine = attrs.evolve(assessment.engine or Engine(), tag=None)
    commit = assessment.target.commit if assessment.target else None
    return {"engine": set_fields(engine) or None, "mode": assessment.mode, "target": commit}


def _warnings(sides: Sides, changed: list[DimensionChange], new: Inspection) -> Iterator[str]:
    if dropped := new.dropped_in_review():
        yield (
            f"The challenger's approved tree lacks {len(dropped):,} of the expected capabilities "
            f'that its candidates have, such as "{dropped[0].item.name}".'
        )
    if paths := new.standards.source_roles.native_by_rule_alone(new.tree):
        files = counted(len(paths), "example or test file")
        yield (
            f"The profile's `native` rule makes source of {files}, "
            f'such as "{paths[0]}". Start the rule with a slash, as in /src/, or list such files '
            "under `fixtures`."
        )
    if len(changed) > 1:
        names = " and ".join(dimension.name for dimension in changed)
        yield f"The {names} changed together, so the effect has no single cause."
    for name, side in sides.items():
        if dirty := side.content.dirty:
            yield f"The {name}'s {' and '.join(dirty)} had uncommitted changes (dirty)."
    gates = sides["challenger"].content.quality_gates or ()
    if failed := [gate.name for gate in gates if gate.passed is False]:
        yield f"The challenger failed the engine's own quality gates: {', '.join(failed[:5])}."


def _notes(sides: Sides, chosen: TreeName, edits: int | None) -> Iterator[str]:
    if edits is None:
        yield "There is no baseline, so this was checked against the profile and seeds alone."
    elif edits:
        yield f"{counted(edits, 'matched node')} changed in description, label or sources."
    if any(side.content.approved is not None for side in sides.values()):
        yield f"Measured on the {chosen} trees; forbidden and known-bad nodes are sought in both."
    for name, side in sides.items():
        if side.content.review and side.content.review.status == "pending":
            yield f"The {name}'s candidates are waiting for a review."

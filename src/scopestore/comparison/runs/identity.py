"""What the two sides are: whether they can be compared, and what changed between them."""

from collections.abc import Iterator

from scopestore.comparison.runs.caveats import Caveat
from scopestore.comparison.runs.preferences import refuse_other_tables
from scopestore.errors import NotComparable
from scopestore.measures.figures import counted
from scopestore.records.comparison import CaseLists, DimensionChange
from scopestore.records.run_sets import RunSet, differing_keys

# By host, the settings that it takes to make a baseline stale when they change.
_VERSION_SETTINGS = {"misterspec": ("context_schema_version", "ranking_version")}


def refuse_unlike(baseline: RunSet, challenger: RunSet) -> None:
    """Raise NotComparable if the sides differ in a trait, such as kind or provenance."""
    old, new = baseline.runs[0].traits(), challenger.runs[0].traits()
    if differing := differing_keys(old, new):
        trait = differing[0]
        raise NotComparable(
            f"the baseline's {trait} is {old[trait]}, and the challenger's is {new[trait]}",
            hint=f"Only runs of the same {trait} can be compared.",
        )
    refuse_other_tables(baseline, challenger)


def changed_dimensions(baseline: RunSet, challenger: RunSet) -> list[DimensionChange]:
    old, new = baseline.runs[0].dimensions(), challenger.runs[0].dimensions()
    return [
        DimensionChange(name=name, baseline=old.get(name), challenger=new.get(name))
        for name in differing_keys(old, new)
    ]


def identity_warnings(
    baseline: RunSet, challenger: RunSet, changed: list[DimensionChange], cases: CaseLists
) -> list[str]:
    warnings = []
    if len(changed) > 1:
        warnings.append(f"{len(changed)} dimensions changed, so the effect has no single cause.")
    if reason := _staleness(baseline, challenger, cases):
        warnings.append(f"The baseline may be stale: {reason} since it was recorded.")
    return warnings + [caveat.text for caveat in unsound_sides(baseline, challenger)]


def unsound_sides(baseline: RunSet, challenger: RunSet) -> Iterator[Caveat]:
    """Yield warnings for a side that ran from a dirty tree, and for a partial baseline."""
    for name, side in (("baseline", baseline), ("challenger", challenger)):
        if any(run.code and run.code.dirty for run in side.runs):
            text = f"The {name} ran from a dirty working tree, so its commit does not reproduce it."
            yield Caveat(text, about_challenger=name == "challenger")
    if any(run.partial for run in baseline.runs):
        yield Caveat("The baseline is marked as partial.")


def dataset_changed(baseline: RunSet, challenger: RunSet) -> bool:
    old, new = (side.runs[0].dimensions().get("dataset", {}) for side in (baseline, challenger))
    return any(old[field] != new[field] for field in old.keys() & new.keys())


def _staleness(baseline: RunSet, challenger: RunSet, cases: CaseLists) -> str | None:
    old, new = baseline.runs[0], challenger.runs[0]
    if dataset_changed(baseline, challenger):
        return "the dataset has changed"
    for setting in _VERSION_SETTINGS.get((old.host and old.host.system) or "", ()):
        if (old.config or {}).get(setting) != (new.config or {}).get(setting):
            return f"{setting} has changed"
    if cases.added or cases.removed:
        return (
            f"the case set has changed ({counted(len(cases.added), 'case')} added, "
            f"{len(cases.removed):,} removed)"
        )
    old_set, new_set = old.linked("case-set"), new.linked("case-set")
    return "the case set has changed" if old_set and new_set and old_set != new_set else None

"""`compare FILE`: one table of preferences -> its baseline and its challenger."""

import attrs

from scopestore.errors import WrongUsage, quoted
from scopestore.importers.table.preferences.finding import no_preferences
from scopestore.measures.figures import listed
from scopestore.option_names import option
from scopestore.records.assessments import Assessment
from scopestore.records.loaded import Loaded
from scopestore.records.preferences import holds_preferences
from scopestore.records.profiles import Profile
from scopestore.records.run_sets import RunSet
from scopestore.workflows.loading.kinds import narrowed
from scopestore.workflows.loading.loader import Loadable, Loader


def load_both_sides(loader: Loader, table: Loadable) -> tuple[Loaded[RunSet], Loaded[RunSet]]:
    """Read a table of preferences once, and return its two sides."""
    if loader.options.identity:
        raise WrongUsage(
            f"{option('Options.identity')} describes a challenger, and this table holds both sides",
            hint="Give the sides as FILE#A and FILE#B.",
        )
    if loader.as_ref(table):
        raise WrongUsage("there is no challenger", hint="Give a baseline and a challenger.")
    loader = attrs.evolve(loader, hints=attrs.evolve(loader.hints, preferences=True))
    systems = loader.load_systems(table, RunSet, Assessment, Profile)
    found = [
        narrowed(loaded, RunSet)
        for loaded in systems
        if isinstance(loaded.content, RunSet) and holds_preferences(loaded.content.runs[0])
    ]
    if not found:
        raise no_preferences()
    if len(found) != 2:
        labels = listed([quoted(side.system) for side in found])
        raise WrongUsage(
            f"a comparison takes two sides, and this gives {len(found):,}: {labels}",
            hint="Give one table with no #LABEL, or both sides as FILE#A and FILE#B.",
        )
    old, new = (attrs.evolve(side, label=_label(side)) for side in found)
    return old, new


def _label(side: Loaded[RunSet]) -> str:
    return f"{side.label}#{side.system}" if side.label else side.system

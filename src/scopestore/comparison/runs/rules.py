"""How each score is judged: as the caller says, else as the baseline does.

A challenger cannot loosen the rules that it is held to. It may only supply an unknown direction.
"""

from collections.abc import Iterator, Mapping

import attrs

from scopestore.errors import InvalidInput, NotComparable, quoted, suggestion
from scopestore.option_names import option
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Metric, ScoreRule, resolve_rules


def judging_rules(
    baseline: RunSet, challenger: RunSet, overrides: Mapping[str, Metric]
) -> dict[str, ScoreRule]:
    """Return the rule of each of the baseline's scores, and of the formulas in `overrides`."""
    asked = {name: metric for name, metric in overrides.items() if metric.formula}
    own = resolve_rules(asked, asked) | baseline.rules()
    theirs = challenger.metrics
    if unknown := overrides.keys() - own.keys():
        name = min(unknown)
        raise InvalidInput(f"the baseline has no score {quoted(name)}", hint=suggestion(name, own))
    declared = baseline.metrics
    chooser = overrides if any(rule.primary for rule in overrides.values()) else declared
    merged = {}
    for name, rule in own.items():
        override, claimed = overrides.get(name, Metric()), theirs.get(name, Metric()).better
        if not override.better and {rule.better, claimed} == {"higher", "lower"}:
            raise NotComparable(
                f"{rule.better} is better for {quoted(name)} in the baseline, "
                f"and the challenger says {claimed}",
                hint=f"Settle it with {direction_option()}.",
            )
        better = override.better or rule.better
        if claimed and not override.better and rule.better == "unknown":
            better = claimed
        if override.primary and better == "unknown":
            raise InvalidInput(
                f"{quoted(name)} cannot be primary while its direction is unknown",
                hint=f"Add {direction_option()}.",
            )
        merged[name] = attrs.evolve(
            override,
            better=better,
            formula=rule.formula,
            of=list(rule.of),
            primary=chooser.get(name, Metric()).primary,
            tolerance=rule.tolerance if override.tolerance is None else override.tolerance,
        )
    return resolve_rules(merged, merged)


def unheeded_rules(rules: Mapping[str, ScoreRule], challenger: RunSet) -> Iterator[str]:
    """Yield a warning if the challenger sets a tolerance that is not used."""
    for name, asked in sorted(challenger.metrics.items()):
        if name in rules and asked.tolerance not in (None, rules[name].tolerance):
            yield f"The challenger's own tolerance for {name} is not used; --tolerance sets one."
            return


def direction_option() -> str:
    """Return how the caller sets a score's direction, for the hint of an error."""
    return f"{option('Options.better', {'NAME': 'higher'})} or NAME=lower"

"""The values of a score: those that its cases list, or those that its formula works out."""

import numpy as np

from scopestore.measures.formulas.table import Asked, Worked, worked_out
from scopestore.measures.grid import Grid
from scopestore.records.runs import ScoreRule


def score_of(runs: Grid, name: str, rule: ScoreRule) -> Worked:
    """Return a score as the rule defines it.

    A mean is the same figure whether it is listed or worked out, so the sides may differ in that.
    """
    declared = runs.run_set.metrics.get(name)
    if rule.formula:
        worked = worked_out(rule.formula, Asked(runs, name, rule.of))
        if worked.pooled or not np.isnan(worked.values).all():
            return worked
    elif declared and declared.formula:
        worked = worked_out(declared.formula, Asked(runs, name, declared.of or ()))
        if not worked.pooled:
            return worked
    return Worked(runs.score(name))

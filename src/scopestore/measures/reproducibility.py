"""Whether repeats gave the same results."""

import attrs
import numpy as np

from scopestore.errors import IncompleteEvidence
from scopestore.measures import grid
from scopestore.measures.grid import Grid, Mask, Matrix
from scopestore.measures.metrics.scores import score_of
from scopestore.records.run_sets import RunSet


@attrs.frozen
class Disagreement:
    """A case, and by outcome or score name its value in each repeat."""

    id: str
    values: dict[str, list[float | str | None]]


def disagreements(run_set: RunSet) -> list[Disagreement]:
    """Return the cases whose outcome or scores differ between repeats.

    A value that only some repeats have is a difference. A replay from a cache is no repeat.
    """
    row_of = grid.CaseIndex(run_set.runs)
    layout = Grid(run_set, row_of)
    if not ((~layout.replayed).sum(axis=1) > 1).any():
        raise IncompleteEvidence(
            "one repeat cannot show whether a run is reproducible",
            hint="Run it again, with no cache, and give the repeats together.",
        )
    outcomes = layout.failed + 2 * layout.outcome("abstained")
    words = np.array(["answered", "failed", "abstained", "absent"])
    columns = [
        ("outcome", words[np.nan_to_num(outcomes, nan=3).astype(int)], _differ(outcomes, 0, layout))
    ]
    for name, rule in run_set.rules().items():
        scores = score_of(layout, name, rule).values
        tolerance = grid.float_noise(scores) if rule.tolerance is None else rule.tolerance
        shown = np.where(np.isnan(scores), np.array(None), scores)
        columns.append((name, shown, _differ(scores, tolerance, layout)))
    any_differ = np.any([differ for _, _, differ in columns], axis=0).tolist()
    return [
        Disagreement(case, {name: of[row].tolist() for name, of, differ in columns if differ[row]})
        for case, row in row_of.items()
        if any_differ[row]
    ]


def _differ(values: Matrix, tolerance: float, layout: Grid) -> Mask:
    missing = (np.isnan(values) & ~layout.replayed).any(axis=1)
    result: Mask = (grid.spread(values) > tolerance) | (missing & grid.known(values))
    return result

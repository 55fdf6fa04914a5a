"""Signs of a loss that no test can confirm. With any of them, a comparison cannot tell."""

from collections.abc import Sequence

import attrs

from scopestore.comparison.runs.differences import Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures import grid
from scopestore.measures.scales import have_two_scales
from scopestore.records.run_sets import RunSet

# As shares of a score's scale: a loss that is large whatever the cases say, and one that is large
# where they agree on it. Pass/fail moves in larger steps than a graded score.
_LARGE_LOSS = 0.25
_CONSISTENT_LOSS, _CONSISTENT_LOSS_OF_PASSES = 0.05, 0.1


@attrs.frozen
class Rescaled:
    """A score that seems to be on another scale now, with each side's largest value."""

    name: str
    baseline: float
    challenger: float


def unconfirmed_losses(suite: Sequence[Contrast]) -> list[Contrast]:
    """Return the primary scores and the formulas with a large loss that the test cannot confirm."""
    headlines = (one for one in suite if one.metric.primary or one.metric.is_pooled)
    return [one for one in headlines if not one.real and is_large_loss(one)]


def undefined(pairing: Pairing, suite: Sequence[Contrast]) -> list[str]:
    """Return the formulas that the baseline's results define, and the challenger's do not.

    A cost per solved task has none when nothing is solved.
    """
    tested = [contrast.metric for contrast in suite]
    return [
        score.name
        for score in pairing.scores
        if score.is_pooled and score not in tested
        if score.sides[0].over_known is not None and score.sides[1].over_known is None
        if score.sides[1].known
    ]


def rescaled(pairing: Pairing) -> list[Rescaled]:
    return [
        Rescaled(score.name, *map(grid.largest_magnitude, (score.baseline, score.challenger)))
        for score in pairing.primary
        if not score.sides[0].is_worked_out
        if have_two_scales(score.baseline, score.challenger, score.better)
    ]


def edited_passes(baseline: RunSet, edited: Sequence[str]) -> list[str]:
    """Return the edited cases of a versioned case set that passed in the baseline.

    An edit takes a case out of the comparison, which would be a quiet way to drop its failure.
    """
    if not edited or not baseline.runs[0].linked("case-set"):
        return []
    passed = set()
    for run in baseline.runs:
        scores = zip(run.cases.column("id"), run.cases.scores("pass"), strict=True)
        passed |= {case for case, score in scores if score}
    return sorted(passed.intersection(edited))


def is_large_loss(contrast: Contrast) -> bool:
    score, loss = contrast.metric, contrast.loss
    scale = 1.0 if score.pass_fail else grid.largest_magnitude(score.baseline, score.challenger)
    if loss <= score.least_effect:
        return False
    if loss >= _LARGE_LOSS * scale:
        return True
    if score.is_pooled:  # With a rare class, the interval of such a figure is too narrow to go by.
        return False
    interval = contrast.test.interval
    cases_agree = interval is not None and (interval[0] > 0 or interval[1] < 0)
    least = _CONSISTENT_LOSS_OF_PASSES if score.pass_fail else _CONSISTENT_LOSS
    if score.track and score.track.is_long and contrast.test.run_variance > 0:
        least = _CONSISTENT_LOSS_OF_PASSES  # The cases of a run are known to move together.
    return cases_agree and loss >= least * scale

"""Totals that are not means over cases: shown as the tool reported them, and never tested."""

from statistics import fmean

from scopestore.measures.figures import rounded
from scopestore.records.comparison import ReportedFigure
from scopestore.records.run_sets import RunSet
from scopestore.records.totals import totals_by_file


def reported_figures(baseline: RunSet, challenger: RunSet) -> list[ReportedFigure]:
    """Return the totals that both sides report, each averaged over a side's files."""
    old, new = totals_by_file(baseline.runs), totals_by_file(challenger.runs)
    return [
        ReportedFigure(
            name=name,
            baseline=rounded(fmean(total.value for total in totals)),
            challenger=rounded(fmean(total.value for total in new[name])),
            better=totals[0].better or "unknown",
            primary=bool(totals[0].primary),
        )
        for name, totals in old.items()
        if totals[0].not_a_mean and name in new
    ]


def may_be_a_loss(figure: ReportedFigure) -> bool:
    """Return whether a primary figure moved in a way not known to be better.

    That may be a loss that no case can show.
    """
    change = figure.challenger - figure.baseline
    is_gain = figure.better == ("higher" if change > 0 else "lower")
    return figure.primary and bool(change) and not is_gain

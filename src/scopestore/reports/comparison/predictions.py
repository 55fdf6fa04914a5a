"""What reports say of predictions: what kind they are, and which mistakes changed."""

from scopestore.records.comparison import Confusion, RunComparison
from scopestore.records.runs import Predictions
from scopestore.reports.text import clipped

CONFUSIONS_TITLE = "Confusions that changed most"

ConfusionRow = tuple[str, str, str, str, str]


def kind_in_words(predictions: Predictions) -> str:
    """Say how the predictions were read, and how to have them read otherwise."""
    if predictions.positive is None:
        return f"{predictions.kind} (see --task)"
    positive = clipped(predictions.positive, 60)
    return f"{predictions.kind}, with {positive} as the positive one (see --task and --positive)"


def confusion_rows(comparison: RunComparison) -> list[ConfusionRow]:
    """Return rows of label, prediction, old count, new count and change."""
    confusions = comparison.confusions or []
    are_whole = all(one.baseline % 1 == one.challenger % 1 == 0 for one in confusions)
    return [_row(one, places=0 if are_whole else 1) for one in confusions]


def _row(one: Confusion, places: int) -> ConfusionRow:
    old, new = (f"{count:,.{places}f}" for count in (one.baseline, one.challenger))
    change = f"{one.challenger - one.baseline:+,.{places}f}"
    return clipped(one.label, 40), clipped(one.predicted, 40), old, new, change

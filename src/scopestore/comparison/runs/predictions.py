"""What a comparison adds for runs that predict classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from scopestore.comparison.runs.differences import Contrast
from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures import grid
from scopestore.measures.figures import rounded
from scopestore.measures.formulas import inputs
from scopestore.measures.grid import Grid, Mask
from scopestore.records.cases import CLASS_SLICE
from scopestore.records.comparison import Confusion

_MOST_CONFUSIONS = 20
_FEWEST_HITS, _GOOD_RECALL = 4, 0.75


def is_recall(contrast: Contrast) -> bool:
    is_class = contrast.slice is not None and contrast.slice.name == CLASS_SLICE
    return is_class and contrast.metric.name == "accuracy" and contrast.metric.by_swaps


def collapsed_classes(slices: Sequence[Contrast]) -> list[Contrast]:
    """Return the classes that were mostly recalled and now never are, if no test confirms that.

    Among many small classes some do so by chance, and about as many then do the opposite.
    """
    unconfirmed = [one for one in slices if is_recall(one) and not one.real]
    fell = [one for one in unconfirmed if _collapses(one, one.test.baseline, one.test.challenger)]
    rose = [one for one in unconfirmed if _collapses(one, one.test.challenger, one.test.baseline)]
    return fell if len(fell) > 2 * len(rose) else []


def _collapses(recall: Contrast, before: float, after: float) -> bool:
    is_telling = before >= _GOOD_RECALL and round(before * recall.test.cases) >= _FEWEST_HITS
    return is_telling and after == 0 and before > recall.metric.least_effect


def confusions(pairing: Pairing) -> list[Confusion] | None:
    """Return the mistakes whose number changed most."""
    cells = confusion_matrix(pairing.baseline, pairing.challenger)
    if cells is None:
        return None
    changed = (
        one for one in cells if one.label != one.predicted and one.baseline != one.challenger
    )
    return sorted(changed, key=_largest_first)[:_MOST_CONFUSIONS]


def confusion_matrix(*sides: Grid) -> list[Confusion] | None:
    """Return the cells that either side fills, among the cases that both predicted a class for."""
    kinds = [side.run_set.predictions for side in sides]
    if not all(predictions and predictions.kind == "classes" for predictions in kinds):
        return None
    paired = np.all([grid.known(inputs.class_codes(side, "prediction")) for side in sides], axis=0)
    old, new = (_counts(side, paired) for side in sides)
    names = _class_names(*sides)
    return [
        Confusion(
            label=names[label],
            predicted=names[predicted],
            baseline=rounded(float(old[label, predicted])),
            challenger=rounded(float(new[label, predicted])),
        )
        for label, predicted in old.keys() | new.keys()
    ]


def _largest_first(one: Confusion) -> tuple[float, float, str, str]:
    change = round(one.challenger - one.baseline, 9)
    return -abs(change), -change, one.label, one.predicted


def _counts(side: Grid, cases: Mask) -> Counter[tuple[float, float]]:
    """Count the cases by label and prediction. A case's repeats share its count of one."""
    labels, predictions = (inputs.class_codes(side, f)[cases] for f in ("label", "prediction"))
    is_known = ~np.isnan(labels + predictions)
    shares = 1 / grid.counts(predictions)[np.nonzero(is_known)[0]]
    found: Counter[tuple[float, float]] = Counter()
    pairs = zip(labels[is_known].tolist(), predictions[is_known].tolist(), strict=True)
    for pair, share in zip(pairs, shares.tolist(), strict=True):
        found[pair] += share
    return found


def _class_names(*sides: Grid) -> dict[float | None, str]:
    runs = [run for side in sides for run in side.runs]
    values = {
        v for run in runs for field in ("label", "prediction") for v in run.cases.column(field)
    }
    return {inputs.class_code(value): inputs.class_name(value) for value in values - {None}}

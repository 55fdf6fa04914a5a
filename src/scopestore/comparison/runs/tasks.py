"""What a correct task cost on each side, over the tasks that both ran."""

from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures.figures import rounded
from scopestore.measures.quantities import TASK_FIGURES, Quantities
from scopestore.records.comparison import TaskFigure


def task_figures(pairing: Pairing) -> list[TaskFigure] | None:
    if pairing.baseline.runs[0].kind != "task":
        return None
    rules = pairing.baseline.run_set.rules()
    sides = [Quantities(side, rules) for side in (pairing.baseline, pairing.challenger)]
    figures = []
    for name in TASK_FIGURES:
        old, new = (side[name].on(pairing.paired) for side in sides)
        if old.known or new.known:
            figure = TaskFigure(
                name=name,
                baseline=rounded(old.value),
                challenger=rounded(new.value),
                estimated=old.estimated or new.estimated or None,
            )
            figures.append(figure)
    return figures

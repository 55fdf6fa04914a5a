"""What a correct task cost on each side, over the tasks that both ran."""

from scopestore.comparison.runs.pairing import Pairing
from scopestore.measures.figures import rounded
from scopestore.measures.metrics.run_metrics import RunMetrics
from scopestore.measures.metrics.tasks import TASK_FIGURES
from scopestore.records.comparison import TaskFigure


def task_figures(pairing: Pairing) -> list[TaskFigure] | None:
    if pairing.baseline.runs[0].kind != "task":
        return None
    rules = pairing.baseline.run_set.rules()
    sides = [
        RunMetrics(side, rules, pairing.design) for side in (pairing.baseline, pairing.challenger)
    ]
    figures = []
    for name in (metric.name for metric in TASK_FIGURES):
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

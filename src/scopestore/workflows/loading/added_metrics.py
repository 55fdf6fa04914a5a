"""Metrics that runs do not declare: the policy's ratios, and the figures that a caller asks for."""

from collections.abc import Iterable, Iterator, Mapping

import attrs

from scopestore.config import RatioEntry
from scopestore.errors import InvalidInput, NotComparable, quoted
from scopestore.importers.names import matching
from scopestore.importers.options import Options
from scopestore.importers.table.predicted.classes import class_among
from scopestore.measures.formulas.names import FORMULA_NAMES, metric_named
from scopestore.option_names import option
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Metric

Ratios = Mapping[str, RatioEntry]

_RESOURCES = {"cost": "cost", "latency": "latency_ms", "total_tokens": "tokens"}  # By role.


def added_metrics(runs: RunSet, ratios: Ratios, asked: Iterable[str] = ()) -> dict[str, Metric]:
    """Return the ratios that these runs have the figures for, and the metrics `asked` for.

    Raises:
        InvalidInput: The runs cannot give a metric that is asked for.
    """
    added = {}
    figures = _figures(runs) if ratios else {}
    for name, ratio in ratios.items():
        above, below = matching(ratio.numerator, figures), matching(ratio.denominator, figures)
        if above and below and name not in runs.score_names:
            of = [figures[above], figures[below]]
            added[name] = Metric(formula="ratio", of=of, better=ratio.better)
    for name in asked:
        if name not in added and name not in runs.score_names:
            added[name] = _asked_for(name, runs, ratios)
    return added


def with_added_metrics(runs: RunSet, ratios: Ratios, asked: Iterable[str] = ()) -> RunSet:
    added = added_metrics(runs, ratios, asked)
    return attrs.evolve(runs, added={**runs.added, **added}) if added else runs


def unused_ratios(runs: RunSet, ratios: Ratios) -> Iterator[str]:
    """Yield a warning for each ratio that does not apply to a baseline."""
    for name, ratio in ratios.items():
        if name in runs.score_names:
            yield f"The ratio {quoted(name)} is not used: the baseline has a score of that name."
        elif lacking := _lacking(ratio, runs):
            yield f"The ratio {quoted(name)} is not used: {lacking.message}. {lacking.hint}"


def refuse_other_reading(runs: RunSet, options: Options) -> None:
    """Raise if stored predictions were not read as the options ask, since they stay as they are."""
    read = runs.predictions
    if read is None:
        return
    if options.task and options.task != read.kind:
        raise NotComparable(
            f"the baseline's predictions were read as {read.kind}",
            hint=f"Import its file again with {option('Options.task', options.task)}.",
        )
    if options.positive is None or read.kind != "classes":
        return
    if (wanted := _class_named(options.positive, runs)) != read.positive:
        raise NotComparable(
            f"the baseline was not read with {quoted(wanted)} as the positive class",
            hint=f"Import its file again with {option('Options.positive', wanted)}, or name the "
            f"class in each metric, as in {option('Options.metrics', f'recall:{wanted}')}.",
        )


def _asked_for(name: str, runs: RunSet, ratios: Ratios) -> Metric:
    if name in ratios and (lacking := _lacking(ratios[name], runs)):
        raise InvalidInput(f"there is no {quoted(name)}: {lacking.message}", hint=lacking.hint)
    if name in FORMULA_NAMES and FORMULA_NAMES[name].needs == "parts":
        raise InvalidInput(
            f"{name} is counted as text is read, and these results were read without it",
            hint="Import their file again, asking for that metric.",
        )
    metric = metric_named(name, runs.predictions, runs.case_fields)
    if ":" not in name:
        return metric
    return attrs.evolve(metric, of=[_class_named(name.partition(":")[2], runs)])


def _class_named(given: str, runs: RunSet) -> str:
    fields = (run.cases.column(field) for run in runs.runs for field in ("label", "prediction"))
    classes = {value for values in fields for value in values if value is not None}
    if runs.predictions and runs.predictions.positive is not None:
        classes.add(runs.predictions.positive)
    return class_among(given, map(str, classes))


def _lacking(ratio: RatioEntry, runs: RunSet) -> InvalidInput | None:
    figures = _figures(runs)
    for name in (ratio.numerator, ratio.denominator):
        if not matching(name, figures):
            as_count = option("Options.columns", {name: "count"})
            return InvalidInput(
                f"the cases have no score or count {quoted(name)}",
                hint=f"If it is a column, read it with {as_count}.",
            )
    return None


def _figures(runs: RunSet) -> dict[str, str]:
    """Return the cases' scores, counts and resources by name. A resource has its column's too."""
    names = runs.case_fields & set(_RESOURCES.values())
    for run in runs.runs:
        names.update(run.cases.score_names(), *filter(None, run.cases.column("counts")))
    by_column = {
        column: _RESOURCES[reading.role]
        for column, reading in runs.columns.items()
        if _RESOURCES.get(reading.role) in names
    }
    return by_column | {name: name for name in names}

"""Metrics that runs do not declare: the policy's ratios, and the figures that a caller asks for."""

from collections.abc import Iterable, Iterator, Mapping

import attrs

from scopestore.config import RatioEntry
from scopestore.errors import InvalidInput, quoted
from scopestore.importers.names import matching
from scopestore.measures.formulas.names import FORMULA_NAMES, metric_named
from scopestore.records.run_sets import RunSet
from scopestore.records.runs import Metric

Ratios = Mapping[str, RatioEntry]

_AS_A_COUNT = 'If it is a column, give it the role "count" under [compare.columns].'


def added_metrics(runs: RunSet, ratios: Ratios, asked: Iterable[str] = ()) -> dict[str, Metric]:
    """Return the ratios that these runs have the figures for, and the metrics `asked` for.

    Raises:
        InvalidInput: The runs cannot give a metric that is asked for.
    """
    added = {}
    figures = _figure_names(runs) if ratios else set()
    for name, ratio in ratios.items():
        above, below = matching(ratio.numerator, figures), matching(ratio.denominator, figures)
        if above and below and name not in runs.score_names:
            added[name] = Metric(formula="ratio", of=[above, below], better=ratio.better)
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
        elif problem := _lacking(ratio, runs):
            yield f"The ratio {quoted(name)} is not used: {problem}. {_AS_A_COUNT}"


def _asked_for(name: str, runs: RunSet, ratios: Ratios) -> Metric:
    if name in ratios:
        problem = f"there is no {quoted(name)}: {_lacking(ratios[name], runs)}"
        raise InvalidInput(problem, hint=_AS_A_COUNT)
    if name in FORMULA_NAMES and FORMULA_NAMES[name].needs == "parts":
        raise InvalidInput(
            f"{name} is counted as text is read, and these results were read without it",
            hint="Import their file again, asking for that metric.",
        )
    return metric_named(name, runs.predictions, runs.case_fields)


def _lacking(ratio: RatioEntry, runs: RunSet) -> str | None:
    figures = _figure_names(runs)
    for name in (ratio.numerator, ratio.denominator):
        if not matching(name, figures):
            return f"the cases have no score or count {quoted(name)}"
    return None


def _figure_names(runs: RunSet) -> set[str]:
    """Return the names of the cases' own scores, counts and resources."""
    names = runs.case_fields & {"cost", "latency_ms", "tokens"}
    for run in runs.runs:
        names.update(run.cases.score_names(), *filter(None, run.cases.column("counts")))
    return names

"""The results in an Inspect AI log -> its headline, the rules of its scores, and its totals."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from scopestore.importers import names
from scopestore.importers.samples import Sample
from scopestore.importers.tools.inspect_ai.log import LogHeader, LogMetric, LogScorer
from scopestore.importers.values import figure
from scopestore.measures.figures import counted
from scopestore.records.runs import Direction, Metric
from scopestore.records.totals import Total

_MEANS = ("accuracy", "mean")
_SPREADS = ("stderr", "std", "var", "bootstrap_stderr", "bootstrap_std")


def score_rules(header: LogHeader, scores: Sequence[str]) -> dict[str, Metric]:
    """Return each score's direction, and mark the headline's as primary."""
    scorers = header.scorers
    named = (scorer for scorer in scorers if _is_wanted(scorer, header.headline))
    ranked = [*(_score_name(scorer, scores) for scorer in (*named, *scorers)), *scores]
    headline = next((name for name in ranked if name in scores), None)
    accuracies = {_score_name(s, scores) for s in scorers if "accuracy" in (s.metrics or ())}

    def direction(name: str) -> Direction:
        """Guess which way is better, since Inspect does not say.

        Where the name gives no clue, it is higher for an accuracy, or a headline that is no count.
        """
        by_name = names.direction(name.rpartition("/")[2])
        is_merit = name in accuracies or (name == headline and not names.is_count(name))
        return "higher" if by_name == "unknown" and is_merit else by_name

    directions = {name: direction(name) for name in scores}
    return {
        name: Metric(better=better, primary=(name == headline and better != "unknown") or None)
        for name, better in directions.items()
    }


def totals(
    header: LogHeader, rules: Mapping[str, Metric], samples: Sequence[Sample]
) -> Iterator[tuple[str, Total]]:
    """Yield every figure that the log reports, under its name in a run."""
    scored = Counter(name for _, name in {(s.id, name) for s in samples for name in s.scores})
    for scorer in header.scorers:
        score = _score_name(scorer, list(rules))
        rule = rules.get(score, Metric())
        cases = scorer.scored_samples or scored[score]
        suffix = "" if scorer.reducer in (None, "mean") else f" ({scorer.reducer})"
        leading = _leading_metric(scorer, header)
        for name, metric in (scorer.metrics or {}).items():
            if (value := figure(metric.value)) is not None:
                kind = name.rpartition("/")[2]
                is_untested = kind not in _SPREADS and not _is_mean(scorer, name, metric)
                # Such as pass@4, which can fall while the mean over epochs rises.
                is_headline = is_untested and bool(rule.primary) and name == leading
                better = "lower" if names.direction(kind) == "lower" else rule.better
                total = Total(
                    value=value,
                    over=f"{counted(cases, 'scored case')}, errors left out" if cases else None,
                    not_a_mean=is_untested or None,
                    primary=is_headline or None,
                    better=better if is_headline else None,
                )
                yield f"{score}/{name}{suffix}", total


def stated_means(header: LogHeader, scores: Sequence[str]) -> dict[str, float]:
    """Return, by score, the figure that the log gives as its plain mean."""
    stated: dict[str, float] = {}
    for scorer in header.scorers:
        for name, metric in (scorer.metrics or {}).items():
            if _is_mean(scorer, name, metric) and (value := figure(metric.value)) is not None:
                stated.setdefault(_score_name(scorer, scores), value)
    return stated


def _score_name(scorer: LogScorer, scores: Sequence[str]) -> str:
    keyed = f"{scorer.scorer}/{scorer.name}"
    return keyed if keyed in scores else scorer.name


def _is_wanted(scorer: LogScorer, headline: Mapping[str, str | None]) -> bool:
    """Whether a scorer fits each field that the headline sets."""
    fields = {"scorer": scorer.scorer, "score": scorer.name, "reducer": scorer.reducer}
    if any(headline.get(field) not in (None, own) for field, own in fields.items()):
        return False
    return headline.get("metric") in (None, *(scorer.metrics or ()))


def _leading_metric(scorer: LogScorer, header: LogHeader) -> str | None:
    """Return the metric that speaks for a scorer: the declared one, or else as a rule the first."""
    metrics, wanted = scorer.metrics or {}, header.headline.get("metric")
    if header.eval.headline_metric and any(_is_wanted(s, header.headline) for s in header.scorers):
        if not _is_wanted(scorer, header.headline):
            return None
        if wanted:
            return wanted
    first = wanted if wanted in metrics else next(iter(metrics), None)
    if first is not None and metrics[first].grouped:  # Older releases put the groups first.
        return next((name for name, metric in metrics.items() if metric.is_of_all_groups), first)
    return first


def _is_mean(scorer: LogScorer, name: str, metric: LogMetric) -> bool:
    """Whether a metric is the plain mean of its score over all cases."""
    if scorer.reducer not in (None, "mean"):
        return False
    if metric.grouped:
        weighs_groups = (metric.params or {}).get("all") == "groups"
        return metric.grouped in _MEANS and metric.is_of_all_groups and not weighs_groups
    return name.rpartition("/")[2] in _MEANS

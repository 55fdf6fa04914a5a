"""Holds what was read against the means that its file states, so that a misread cannot pass."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from statistics import fmean

from scopestore.errors import InvalidInput, quoted
from scopestore.records.runs import Run

_COARSEST_ROUNDING = 2  # Decimal places. A mean written as 0.5 or 1 is taken to be exact to these.


def check_stated_means(runs: Sequence[Run], stated: Mapping[str, float]) -> None:
    """Raise InvalidInput unless each stated mean is one that the runs' cases give."""
    for name, value in stated.items():
        check_stated_mean(name, value, list(_usual_means(runs, name)))


def check_stated_mean(name: str, stated: float, means: Sequence[float]) -> None:
    """Raise InvalidInput unless a stated mean is one of `means`, or there are none."""
    if means and not any(agrees(stated, mean) for mean in means):
        raise InvalidInput(
            f"the file states a mean of {stated:.6g} for {quoted(name)}, and its cases give "
            f"{means[0]:.6g}",
            hint="It may grade or weigh its cases in a way of its own, or lack some. Write a "
            "table with each case's score as a number.",
        )


def _usual_means(runs: Sequence[Run], name: str) -> Iterator[float]:
    """Yield the means that a tool may mean: by case or pooled, with a missing score as 0 or not."""
    known: dict[str, list[float]] = defaultdict(list)
    zeroed: dict[str, list[float]] = defaultdict(list)
    zeroed_but_errors: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        columns = run.cases.column("id"), run.cases.scores(name), run.cases.column("outcome")
        for case, score, outcome in zip(*columns, strict=True):
            zeroed[case].append(score or 0)
            if score is not None:
                known[case].append(score)
            if score is not None or outcome != "failed":
                zeroed_but_errors[case].append(score or 0)
    if not known:
        return
    for cases in (known.values(), zeroed.values(), zeroed_but_errors.values()):
        yield fmean(map(fmean, cases))
        yield fmean(score for scores in cases for score in scores)


def agrees(stated: float, mean: float) -> bool:
    """Whether a stated figure is the mean, as far as its digits go."""
    exponent = Decimal(repr(stated)).as_tuple().exponent
    places = max(-exponent if isinstance(exponent, int) else 0, _COARSEST_ROUNDING)
    return math.isclose(stated, mean, rel_tol=1e-6, abs_tol=0.5001 * 10**-places)

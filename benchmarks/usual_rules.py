"""The rules that people usually block a change by, as peers for scopestore's verdict."""

from collections.abc import Callable

from scipy import stats

from scopestore.measures.grid import Matrix


def lower_mean(old: Matrix, new: Matrix) -> bool:
    return bool(new.mean() < old.mean() - 1e-12)


def two_sd_band(old: Matrix, new: Matrix) -> bool | None:
    """The new mean lies more than two of the baseline's standard deviations below the old."""
    if old.shape[1] < 2:
        return None
    return bool(new.mean() < old.mean() - 2 * old.mean(axis=0).std(ddof=1) - 1e-12)


def paired_t(old: Matrix, new: Matrix) -> bool:
    differences = new.mean(axis=1) - old.mean(axis=1)
    if differences.mean() >= 0 or differences.std() == 0:
        return bool(differences.mean() < 0)
    return bool(stats.ttest_1samp(differences, 0).pvalue < 0.05)


USUAL_RULES: dict[str, Callable[[Matrix, Matrix], bool | None]] = {
    "lower mean": lower_mean,
    "2 sd band": two_sd_band,
    "paired t": paired_t,
}

"""Holm's correction for many tests."""

from collections.abc import Sequence


def holm_levels(p_values: Sequence[float | None], alpha: float) -> list[float]:
    """The level that each test is held to: it is significant exactly if p <= its level.

    None stands for a test with nothing to shuffle, which can raise no false alarm and so takes
    no share of alpha.
    """
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    passed: dict[int, float] = {}
    for p, index in ranked:
        level = alpha / (len(ranked) - len(passed))
        if p > level:
            break
        passed[index] = level
    remaining = len(ranked) - len(passed)
    levels = []
    for index, p_value in enumerate(p_values):
        if index in passed:
            levels.append(passed[index])
        elif p_value is None:  # Its level is the one that it would get as one more test.
            levels.append(alpha / (remaining + 1))
        else:
            levels.append(alpha / remaining)
    return levels

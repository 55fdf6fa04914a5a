"""A gate's rule as a phrase."""

from scopestore.measures.figures import counted
from scopestore.records.gates import DEFAULT_K, GateRule


def in_words(rule: GateRule) -> str:
    """Return the rule as a phrase, such as "correct at least 0.9 on part=de"."""
    phrase = f"{rule.metric} {_test(rule)}"
    if rule.slice_names == ["all"]:
        return f"{phrase}, also on each slice"
    if places := ", ".join(rule.slice_names):
        return f"{phrase} on {places}"
    return phrase


def _test(rule: GateRule) -> str:
    if rule.is_bound:
        limits = (("at least", rule.at_least), ("at most", rule.at_most))
        return " and ".join(f"{word} {limit:.12g}" for word, limit in limits if limit is not None)
    if rule.max_regressed is not None:
        test = f"regressed on at most {counted(rule.max_regressed, 'case')}"
        return f"{test} by more than {rule.by:g}" if rule.by else test
    direction = "not worse" if rule.better is None else "better"
    return f"{direction} by more than {_allowance(rule)}"


def _allowance(rule: GateRule) -> str:
    if rule.allowance == "sd":
        k = DEFAULT_K if rule.k is None else rule.k
        return f"{k:g} sd"
    if rule.allowance == "interval":
        return "the interval's width"
    return str(rule.allowance)

"""A gate's rule as a phrase."""

from scopestore.measures.figures import counted
from scopestore.records.gates import DEFAULT_K, GateRule


def in_words(rule: GateRule) -> str:
    if rule.is_bound:
        limits = (("at least", rule.at_least), ("at most", rule.at_most))
        test = " and ".join(f"{word} {limit:.12g}" for word, limit in limits if limit is not None)
    elif rule.max_regressed is not None:
        test = f"regressed on at most {counted(rule.max_regressed, 'case')}"
        test += f" by more than {rule.by:g}" if rule.by else ""
    else:
        size = {
            "noise": "noise",
            "sd": f"{DEFAULT_K if rule.k is None else rule.k:g} sd",
            "interval": "the interval's width",
        }.get(str(rule.allowance), rule.allowance)
        test = f"{'not worse' if rule.better is None else 'better'} by more than {size}"
    places = ", ".join(rule.slice_names)
    return f"{rule.metric} {test}" + {"": "", "all": ", also on each slice"}.get(
        places, f" on {places}"
    )

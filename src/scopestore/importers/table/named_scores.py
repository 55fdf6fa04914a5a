"""A row's list of named scores, such as `"metrics": [{"name": "f1", "score": 0.5}]`."""

import re
from collections import Counter
from typing import Any

# Retrieved documents have names and scores too, so the list's own name must say what it holds.
_LIST_NAME = re.compile(r"score|metric|eval|grade|feedback|criteri|judg", re.IGNORECASE)
_NAME_KEYS = ("name", "metric", "metric_name", "key", "evaluator", "scorer", "criterion")
_VALUE_KEYS = ("score", "value", "passed", "pass", "success")


def named_scores(key: str, value: Any) -> dict[str, Any]:
    """Return the scores by name; none if the value is no such list. A second `f1` is `f1 2`."""
    if type(value) is not list or not _LIST_NAME.search(key):
        return {}
    if not all(isinstance(item, dict) for item in value):
        return {}
    scores = {}
    seen: Counter[str] = Counter()
    for item in value:
        name = next((item[k] for k in _NAME_KEYS if isinstance(item.get(k), str)), None)
        if name is None:
            return {}
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name} {seen[name]}"
        scores[label] = next((item[k] for k in _VALUE_KEYS if k in item), None)
    has_values = any(k in item for item in value for k in _VALUE_KEYS)
    return scores if has_values else {}

"""Finds falls in series of run means with Apache Otava, looking after each new run.

It reads a JSON list of series, and prints for each the merge at its first alarm, or null.
"""

import json
import sys

from otava.analysis import compute_change_points


def first_alarm(series: list[float]) -> int | None:
    for merge in range(3, len(series)):
        points, _ = compute_change_points(series[: merge + 1], max_pvalue=0.001)
        if any(point.stats.mean_2 < point.stats.mean_1 for point in points):
            return merge
    return None


print(json.dumps(list(map(first_alarm, json.load(sys.stdin)))))

"""A small suite with a run each night: 30 cases that pass, 12 like coins, and 8 that fail."""

import random
from collections.abc import Collection
from typing import Any

import scopestore
from scopestore import Store


def results(
    night: int, broken: Collection[str] = (), *, top: int = 1, text: bool = False
) -> list[dict[str, Any]]:
    luck, rows = random.Random(night), []
    for number in range(50):
        case = f"c{number:02}"
        passes = number < 30 or (number < 42 and luck.random() < 0.5)
        row = {"id": case, "correct": top * (passes and case not in broken)}
        rows.append(row | ({"output": f"the answer to {case} on night {night}"} if text else {}))
    return rows


def grow(store: Store, nights: int, *, text: bool = False) -> None:
    scopestore.import_results(results(0, text=text), store=store, baseline="main")
    for night in range(1, nights):
        scopestore.compare("main", results(night, text=text), store=store, promote=True).assert_ok()

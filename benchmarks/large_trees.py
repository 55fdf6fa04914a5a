"""Time and peak memory of comparing large trees from the command line, as whole processes.

Run as: python -m benchmarks.large_trees
"""

import json
import random
import statistics
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.processes import measure

ROUNDS = 3
Nodes = list[dict[str, Any]]


@cache
def word(rank: int) -> str:
    return "".join(random.Random(rank).choices("abcdefghiklmnoprstuw", k=7))


def words(draw: random.Random, count: int) -> str:
    """Made-up words, some common and most rare, as in real names."""
    ranks = (int(30_000 ** draw.random()) for _ in range(count))
    return " ".join(map(word, ranks))


def node(draw: random.Random, children: Nodes) -> dict[str, Any]:
    sources = [{"path": f"src/{draw.randrange(10**6)}.py"}]
    return {
        "name": words(draw, 3),
        "description": words(draw, 10),
        "sources": sources,
        "children": children,
    }


def tree(size: int, seed: int) -> Nodes:
    draw = random.Random(seed)
    capabilities = [node(draw, [node(draw, []) for _ in range(9)]) for _ in range(size // 10)]
    return [
        node(draw, capabilities[start : start + 50]) for start in range(0, len(capabilities), 50)
    ]


def edited(size: int) -> tuple[Nodes, Nodes]:
    """A tenth of the capabilities and features renamed, and a twentieth of the features moved."""
    draw, new = random.Random(0), tree(size, 1)
    capabilities = [capability for ability in new for capability in ability["children"]]
    for capability in capabilities:
        for part in (capability, *capability["children"]):
            if draw.random() < 0.1:
                part["name"] = f"{part['name'].partition(' ')[2]} {words(draw, 1)}"
        if draw.random() < 0.45:
            draw.choice(capabilities)["children"].append(capability["children"].pop())
    return tree(size, 1), new


def flat(size: int) -> tuple[Nodes, Nodes]:
    old, new = ([node(draw, []) for _ in range(size)] for draw in map(random.Random, (1, 2)))
    return old, new


SHAPES: dict[str, Callable[[int], tuple[Nodes, Nodes]]] = {
    "a tenth renamed, a twentieth moved": edited,
    "unrelated trees": lambda size: (tree(size, 1), tree(size, 2)),
    "unrelated flat lists": flat,
}


def main() -> None:
    print("| trees | nodes a side | seconds | peak MB |\n|---|---|---|---|")
    for name, make in SHAPES.items():
        for size in (5_000, 50_000):
            with tempfile.TemporaryDirectory() as folder:
                for file, nodes in zip(("old.json", "new.json"), make(size), strict=True):
                    record = {"schema": "scopestore.assessment/1", "candidates": nodes}
                    Path(folder, file).write_text(json.dumps(record))
                command = ("compare", "old.json", "new.json", "--allow-unbound")
                seconds, megabytes = zip(
                    *(measure(Path(folder), *command) for _ in range(ROUNDS)), strict=True
                )
            print(
                f"| {name} | {size:,} | {statistics.median(seconds):.1f} | {max(megabytes):.0f} |"
            )


if __name__ == "__main__":
    main()

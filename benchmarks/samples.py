"""Seeded records and result files."""

import random
from pathlib import Path
from typing import Any

_TEXT = """the a of to and is in that it for refund order invoice account delivery customer agent
    policy answer question model label score review ticket payment address return late"""
_WORDS = _TEXT.split()


def small_record(seed: int) -> dict[str, Any]:
    """About 1 KB of JSON: a graded answer."""
    draw = random.Random(seed)
    return {
        "id": f"ticket-{seed}",
        "model": draw.choice(["small-2", "large-1"]),
        "prompt": " ".join(draw.choices(_WORDS, k=60)),
        "answer": " ".join(draw.choices(_WORDS, k=70)),
        "scores": {name: round(draw.random(), 4) for name in ("f1", "recall", "tone", "safety")},
        "usage": {"input": draw.randrange(2000), "output": draw.randrange(500)},
        "tags": draw.sample(_WORDS, 4),
        "passed": draw.random() < 0.7,
    }


def run_record(cases: int, seed: int) -> dict[str, Any]:
    draw = random.Random(seed)
    rows = [
        {
            "id": f"case-{case}",
            "slices": {"category": f"group-{case % 20}"},
            "scores": {"correct": int(draw.random() < 0.7), "f1": round(draw.random(), 6)},
            "latency_ms": round(200 + 800 * draw.random(), 1),
        }
        for case in range(cases)
    ]
    return {"schema": "scopestore.run/1", "config": {"seed": seed}, "cases": rows}


def write_results(path: Path, cases: int, seed: int, *, wide: bool = False) -> None:
    draw = random.Random(seed).random
    with path.open("w") as file:
        header = "id,category,correct"
        if wide:
            header += ",f1,latency_ms,cost"
        print(header, file=file)
        for case in range(cases):
            # Drawn even where they are left out, so that `correct` is the same in both shapes.
            more = f",{draw():.6f},{200 + 800 * draw():.1f},{draw() / 100:.6f}"
            row = f"case-{case},group-{case % 20},{int(draw() < 0.7)}"
            print(row + more if wide else row, file=file)

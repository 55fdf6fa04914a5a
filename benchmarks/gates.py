"""Gates on simulated suites whose truth is known, and the time that a large one takes.

Run as: python -m benchmarks.gates
"""

import random
import statistics
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.processes import measure
from benchmarks.simulation import Suite, evidence
from scopestore.comparison.gate.selecting import select
from scopestore.measures.grid import Matrix
from scopestore.records.comparison import Settings
from scopestore.records.gates import Gate, GateRule

ALLOWANCES = {"noise": "score test", "sd": "2 sd band", "interval": "interval band"}
CANDIDATES, REPEATS, CASES = 10, 5, 10_000
RULES = Path(__file__).parent.parent / "docs/examples/gate/gate.toml"


def has_a_winner(old: Matrix, candidates: list[Matrix], **test: object) -> bool:
    gate = Gate(require=[GateRule(metric="score", **test)])
    return bool(select(gate, evidence(old), list(map(evidence, candidates)), Settings()).winner)


def picks_one_of_five_alike(suite: Suite, repeats: int, seed: int) -> list[bool | None]:
    """By each of the allowances."""
    old, new = suite.draw(np.random.default_rng(seed), repeats, 5 * repeats)
    return [
        None if (way, repeats) == ("sd", 1) else has_a_winner(old, np.hsplit(new, 5), better=way)
        for way in ALLOWANCES
    ]


def write_repeats(path: Path, seed: int) -> None:
    draw = random.Random(seed).random
    with path.open("w") as file:
        print("id,trial,category,correct,latency_ms,cost", file=file)
        for trial in range(REPEATS):
            for case in range(CASES):
                figures = f"{int(draw() < 0.7 + seed / 200)},{200 + 700 * draw():.1f},{draw():.4f}"
                print(f"case-{case},{trial},group-{case % 10},{figures}", file=file)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, systems = Path(name), [f"system-{n}" for n in range(CANDIDATES + 1)]
        for seed, system in enumerate(systems):
            write_repeats(folder / f"{system}.csv", seed)
            measure(folder, "import", f"{system}.csv", "--baseline", system)
        print("| candidates | seconds | peak MB |\n|---|---|---|")
        for label, suffix in (("in the store", ""), ("as CSV files, to be stored", ".csv")):
            sides = [system + suffix for system in systems]
            rounds = [measure(folder, "gate", str(RULES), *sides) for _ in range(3)]
            seconds, megabytes = zip(*rounds, strict=True)
            print(f"| {label} | {statistics.median(seconds):.1f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    main()

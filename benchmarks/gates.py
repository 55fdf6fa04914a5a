"""Time and peak memory of a gate on many large candidates.

Run as: python -m benchmarks.gates
"""

import random
import statistics
import tempfile
from pathlib import Path

from benchmarks.processes import measure

CANDIDATES, REPEATS, CASES = 10, 5, 10_000
RULES = Path(__file__).parent.parent / "docs/examples/gate/gate.toml"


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

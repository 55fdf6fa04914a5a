"""Time and peak memory of importing an Inspect AI log whose bulk is transcripts.

Run as: python -m benchmarks.large_logs [--megabytes N]
"""

import argparse
import json
import random
import statistics
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.processes import measure

TEMPLATE = Path(__file__).parent.parent / "tests/data/tools/inspect/single-baseline.json"
SAMPLES, ROUNDS = 2_000, 3


def samples(template: dict[str, Any], megabytes: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(1)
    for number in range(SAMPLES):
        turns = (draw.randbytes(megabytes * 10**6 // SAMPLES // 40).hex() for _ in range(20))
        messages = [{"role": "assistant", "content": turn} for turn in turns]
        yield template | {"id": f"s{number}", "input": f"question {number}", "messages": messages}


def write_logs(folder: Path, megabytes: int) -> None:
    header = json.loads(TEMPLATE.read_text("utf-8"))
    template = header.pop("samples")[0]
    # The reader holds a log to the samples and totals that it states.
    header["eval"]["dataset"] = {"samples": SAMPLES}
    header["results"] = {"total_samples": SAMPLES, "completed_samples": SAMPLES, "scores": []}
    with (
        (folder / "log.json").open("w") as text,
        zipfile.ZipFile(folder / "log.eval", "w") as archive,
    ):
        archive.writestr("header.json", json.dumps(header))
        text.write(json.dumps(header).removesuffix("}") + ', "samples": [')
        for number, sample in enumerate(map(json.dumps, samples(template, megabytes))):
            archive.writestr(f"samples/s{number}_epoch_1.json", sample)
            if number > 0:
                text.write(",")
            text.write(sample)
        text.write("]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    largest = parser.parse_args().megabytes
    print(f"| {SAMPLES:,} samples | file MB | seconds | peak MB |\n|---|---|---|---|")
    for megabytes in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as name:
            write_logs(folder := Path(name), megabytes)
            for log in ("log.json", "log.eval"):
                rounds = (measure(folder, "import", log) for _ in range(ROUNDS))
                seconds, peaks = zip(*rounds, strict=True)
                size = (folder / log).stat().st_size / 1e6
                figures = f"{size:.0f} | {statistics.median(seconds):.1f} | {max(peaks):.0f}"
                print(f"| `{log}` | {figures} |")


if __name__ == "__main__":
    main()

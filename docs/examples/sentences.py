"""A sentence splitter in two versions, and its evaluation. Prints one CSV row per case.

    python sentences.py 1 > before.csv
    python sentences.py 2 > after.csv

Version 2 has learnt that a full stop may belong to an abbreviation or an initial. The cases and
their right answers, in sentences.tsv, are model-labelled.
"""

import csv
import re
import sys
from pathlib import Path

ABBREVIATIONS = {"Dr.", "Mr.", "Mrs.", "Prof.", "St.", "Fig.", "No.", "e.g.", "etc.", "vs."}


def split_1(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def split_2(text: str) -> list[str]:
    sentences: list[str] = []
    for piece in split_1(text):
        last_word = sentences[-1].split()[-1] if sentences else ""
        if last_word in ABBREVIATIONS or re.fullmatch(r"[A-Z]\.", last_word):
            sentences[-1] += " " + piece
        else:
            sentences.append(piece)
    return sentences


def main(version: str) -> None:
    split = {"1": split_1, "2": split_2}[version]
    results = csv.writer(sys.stdout, lineterminator="\n")
    results.writerow(["id", "kind", "version", "correct", "output"])
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as cases:
        for case in csv.DictReader(cases, delimiter="\t", quoting=csv.QUOTE_NONE):
            expected = case["sentences"].split(" | ")
            found = split(" ".join(expected))
            results.writerow(
                [case["id"], case["kind"], version, found == expected, " | ".join(found)]
            )


if __name__ == "__main__":
    main(sys.argv[1])

"""Outside formats -> records."""

from typing import Literal, get_args

# Here, so that `--help` can list them without loading any importer.
Format = Literal[
    "csv",
    "tsv",
    "json",
    "jsonl",
    "inspect",
    "lm-eval",
    "promptfoo",
    "junit",
    "trec",
    "rustev",
    "misterspec",
]
FORMATS = get_args(Format)

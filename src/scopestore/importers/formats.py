"""The importer table. It loads no importer, so that `--help` can list them all."""

from functools import cache

ENTRY_POINT_GROUP = "scopestore.importers"

DECLARED = "scopestore.importers.declared.known:ENTRIES"

# A format's name, and where its `Importer` or its entry is. Of two that detect a file, the earlier
# reads it.
BUILT_IN = {
    "parquet": "scopestore.importers.table.parquet:IMPORTER",
    "xlsx": "scopestore.importers.table.workbook:IMPORTER",
    "inspect": "scopestore.importers.tools.inspect_ai:IMPORTER",
    "junit": "scopestore.importers.tools.junit:IMPORTER",
    "trec": "scopestore.importers.tools.trec:IMPORTER",
    "lm-eval": "scopestore.importers.tools.lm_eval:IMPORTER",
    "rustev": "scopestore.importers.hosts.rustev:IMPORTER",
    "misterspec": "scopestore.importers.hosts.misterspec:IMPORTER",
    "promptfoo": "scopestore.importers.tools.promptfoo:IMPORTER",
    "swe-bench": DECLARED,
    "swe-bench-instances": DECLARED,
    "harbor": DECLARED,
    "deepeval": DECLARED,
    "evalplus": DECLARED,
    "evalplus-0.2": DECLARED,
    "aider": DECLARED,
    "mt-bench": DECLARED,
    "mt-bench-pairs": DECLARED,
    "alpaca-eval": DECLARED,
    "mlflow": DECLARED,
    "azure-ai": DECLARED,
    "json": "scopestore.importers.table:JSON",
    "jsonl": "scopestore.importers.table:JSON_LINES",
    "csv": "scopestore.importers.table:CSV",
    "tsv": "scopestore.importers.table:TSV",
}


@cache
def installed() -> list[tuple[str, str]]:
    """Return the name and the place of each importer that another package adds, by name."""
    from importlib.metadata import entry_points

    found = entry_points(group=ENTRY_POINT_GROUP)
    return sorted({(entry.name, entry.value) for entry in found})


def format_names() -> list[str]:
    """Return every format's name, in order of detection.

    Those of other packages come first, since the built-in ones claim any archive, XML or text.
    """
    added = [name for name, _ in installed() if name not in BUILT_IN]
    return list(dict.fromkeys([*added, *BUILT_IN]))


def is_format(name: str) -> bool:
    return name in BUILT_IN or name in format_names()

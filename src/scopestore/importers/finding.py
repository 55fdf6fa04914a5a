"""A path, a folder or a glob -> the result files behind it."""

from pathlib import Path

from scopestore.importers import registry
from scopestore.io import files


def find_files(path: str) -> list[str]:
    """Return the files to read, in natural order, as each importer lays its files out."""
    if not files.is_folder(path) and (files.exists(path) or not files.is_glob(path)):
        return [path]
    if main := main_files(path):
        return main
    importers = list(registry.all_importers())
    nested = [pattern for importer in importers for pattern in importer.nested_files]
    matched = files.expand(path, registry.result_suffixes(), or_else=nested)
    found = [name for match in matched for name in main_files(match) or [match]]
    for importer in importers:
        found = importer.without_companions(found) or found
    return found


def main_files(path: str) -> list[str]:
    """Return the only files to read in a folder that an importer knows by them."""
    if not files.is_folder(path):
        return []
    for importer in registry.all_importers():
        for pattern in importer.main_files:
            if found := sorted(map(str, Path(path).glob(pattern)), key=files.natural_order):
                return found
    return []

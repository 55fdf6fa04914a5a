"""The SQLite store: records, baselines, lineage and verification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scopestore.store.store import Store, StoreLike, as_optional_store, as_store, database_of

__all__ = ["Store", "StoreLike", "as_optional_store", "as_store", "database_of"]


def __getattr__(name: str) -> Any:
    """Import `Store` on first use, so that importing `raw` loads no record class."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.store"), name)

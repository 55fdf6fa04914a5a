"""The SQLite store: records, baselines, lineage and verification."""

from scopestore.store.store import Store, database_of

__all__ = ["Store", "database_of"]

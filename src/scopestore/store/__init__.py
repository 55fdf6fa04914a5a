"""The SQLite store: records, baselines, lineage and verification."""

from scopestore.store.store import Store

__all__ = ["Store"]

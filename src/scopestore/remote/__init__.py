"""A store's records and baselines on object storage. docs/sharing.md gives the layout."""

from scopestore.remote.addresses import is_address, open_bucket
from scopestore.remote.layout import Remote, Slot

__all__ = ["Remote", "Slot", "is_address", "open_bucket"]

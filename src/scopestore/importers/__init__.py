"""Outside formats -> records."""

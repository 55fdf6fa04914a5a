"""Outside formats -> records. docs/importers.md says how to add one."""

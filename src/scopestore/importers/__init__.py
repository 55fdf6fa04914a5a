"""Outside formats -> records. docs/shapes.md says how to add one."""

"""Looking at what a store holds: `show`, `list` and `lineage`."""

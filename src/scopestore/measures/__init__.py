"""Pure arithmetic on results. docs/statistics.md explains each method."""

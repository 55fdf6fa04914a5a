"""A table that says which of two sides won each case. docs/preferences.md gives the rules."""

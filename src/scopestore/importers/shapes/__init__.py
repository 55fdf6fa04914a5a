"""Finds the rows of results in JSON of any shape. docs/shapes.md gives the rules."""

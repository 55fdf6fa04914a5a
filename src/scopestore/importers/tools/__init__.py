"""Evaluation tools' own files -> runs, a module for each. docs/tools.md gives the rules."""

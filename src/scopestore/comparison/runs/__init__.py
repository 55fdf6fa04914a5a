"""Comparing two sets of runs. docs/statistics.md gives the method and its reasons."""

from scopestore.comparison.runs.compare import compare_runs

__all__ = ["compare_runs"]

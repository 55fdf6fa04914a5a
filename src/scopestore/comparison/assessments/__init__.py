"""Comparing capability trees. docs/assessment-method.md gives the method."""

from scopestore.comparison.assessments.compare import ProfileAndSeeds, compare_assessments

__all__ = ["ProfileAndSeeds", "compare_assessments"]

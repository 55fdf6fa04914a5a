"""Comparing capability trees. docs/assessment-method.md gives the method."""

from scopestore.comparison.assessments.compare import Yardsticks, compare_assessments

__all__ = ["Yardsticks", "compare_assessments"]

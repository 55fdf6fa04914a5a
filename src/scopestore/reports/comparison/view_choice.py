"""Choose the view that a comparison is reported through."""

from scopestore.errors import InvalidInput, quoted
from scopestore.option_names import option
from scopestore.records.comparison import Comparison, RunComparison
from scopestore.records.tree_comparison import AssessmentComparison
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.comparison.view import RunView


def view_of(comparison: Comparison) -> RunView | TreeView:
    """Return the view for a comparison of runs or of assessments, and refuse any other."""
    if isinstance(comparison, RunComparison):
        return RunView(comparison)
    if isinstance(comparison, AssessmentComparison):
        return TreeView(comparison)
    raise InvalidInput(
        f"the method {quoted(comparison.method)} is unknown here",
        hint=f"Upgrade scopestore, or use {option('format', 'json')}.",
    )

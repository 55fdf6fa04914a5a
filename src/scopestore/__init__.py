"""Git for evaluation evidence: keep runs, name baselines, and tell real change from noise.

The names in `__all__` are the public API. Each loads on first use, so that a command pays only for
what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scopestore.errors import (
        BlockingRegression,
        Conflict,
        IncompleteEvidence,
        InvalidInput,
        NotComparable,
        NotFound,
        ScopestoreError,
        StorageError,
    )
    from scopestore.importers.options import Options
    from scopestore.records.assessments import Assessment
    from scopestore.records.base import Document, Record, UnknownRecord
    from scopestore.records.cases import Case
    from scopestore.records.comparison import Comparison, RunComparison
    from scopestore.records.gates import Gate
    from scopestore.records.history import BaselineMove, Outcome, Receipt, Redaction
    from scopestore.records.retrieval import CaseSet
    from scopestore.records.runs import CaseDetails, RepeatSet, Run
    from scopestore.records.selections import Selection
    from scopestore.records.tree_comparison import AssessmentComparison
    from scopestore.records.yardsticks import Profile, RegressionSeed
    from scopestore.reports.comparison import render
    from scopestore.store import Store
    from scopestore.workflows.assessing import assess
    from scopestore.workflows.auditing import audit
    from scopestore.workflows.comparing import compare
    from scopestore.workflows.deciding import decide
    from scopestore.workflows.exporting import export
    from scopestore.workflows.gating import gate
    from scopestore.workflows.importing import import_results
    from scopestore.workflows.profiles import init_profile, set_profile
    from scopestore.workflows.retrieving import eval_retrieval
    from scopestore.workflows.seeds import add_seed
    from scopestore.workflows.sharing import heal, pull, push
    from scopestore.workflows.standing import standing
    from scopestore.workflows.story import why
    from scopestore.workflows.trends import case_history, score_history

__all__ = [
    "Assessment",
    "AssessmentComparison",
    "BaselineMove",
    "BlockingRegression",
    "Case",
    "CaseDetails",
    "CaseSet",
    "Comparison",
    "Conflict",
    "Document",
    "Gate",
    "IncompleteEvidence",
    "InvalidInput",
    "NotComparable",
    "NotFound",
    "Options",
    "Outcome",
    "Profile",
    "Receipt",
    "Record",
    "Redaction",
    "RegressionSeed",
    "RepeatSet",
    "Run",
    "RunComparison",
    "ScopestoreError",
    "Selection",
    "StorageError",
    "Store",
    "UnknownRecord",
    "add_seed",
    "assess",
    "audit",
    "case_history",
    "compare",
    "decide",
    "eval_retrieval",
    "export",
    "gate",
    "heal",
    "import_results",
    "init_profile",
    "pull",
    "push",
    "render",
    "score_history",
    "set_profile",
    "standing",
    "why",
]

# Lightest first: a name comes from the first of these that has it.
_MODULES = (
    "errors",
    "records.base",
    "records.runs",
    "records.history",
    "records.comparison",
    "records.assessments",
    "records.yardsticks",
    "records.tree_comparison",
    "records.retrieval",
    "records.gates",
    "records.selections",
    "store",
    "importers.options",
    "workflows.importing",
    "workflows.comparing",
    "reports.comparison",
    "workflows.profiles",
    "workflows.seeds",
    "workflows.assessing",
    "workflows.gating",
    "workflows.retrieving",
    "workflows.standing",
    "workflows.story",
    "workflows.trends",
    "workflows.deciding",
    "workflows.auditing",
    "workflows.sharing",
    "workflows.exporting",
)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

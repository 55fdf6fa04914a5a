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
    from scopestore.records.base import Document, Record, UnknownRecord
    from scopestore.records.cases import Case
    from scopestore.records.comparison import Comparison
    from scopestore.records.history import BaselineMove, Receipt
    from scopestore.records.runs import CaseDetails, RepeatSet, Run
    from scopestore.reports.comparison import render
    from scopestore.store import Store
    from scopestore.workflows.comparing import compare
    from scopestore.workflows.importing import import_results

__all__ = [
    "BaselineMove",
    "BlockingRegression",
    "Case",
    "CaseDetails",
    "Comparison",
    "Conflict",
    "Document",
    "IncompleteEvidence",
    "InvalidInput",
    "NotComparable",
    "NotFound",
    "Options",
    "Receipt",
    "Record",
    "RepeatSet",
    "Run",
    "ScopestoreError",
    "StorageError",
    "Store",
    "UnknownRecord",
    "compare",
    "import_results",
    "render",
]

# Lightest first: a name comes from the first of these that has it.
_MODULES = (
    "errors",
    "records.base",
    "records.runs",
    "records.history",
    "records.comparison",
    "store",
    "importers.options",
    "workflows.importing",
    "workflows.comparing",
    "reports.comparison",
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

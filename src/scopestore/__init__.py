"""Git for evaluation evidence: keep runs, name baselines, and tell real change from noise.

The names in `__all__` are the public API. Each loads its own module on first use, so that a program
pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scopestore.errors import BlockingRegression as BlockingRegression
    from scopestore.errors import Conflict as Conflict
    from scopestore.errors import IncompleteEvidence as IncompleteEvidence
    from scopestore.errors import InvalidInput as InvalidInput
    from scopestore.errors import NotComparable as NotComparable
    from scopestore.errors import NotFound as NotFound
    from scopestore.errors import ScopestoreError as ScopestoreError
    from scopestore.errors import StorageError as StorageError
    from scopestore.importers.importer import Importer as Importer
    from scopestore.importers.options import Options as Options
    from scopestore.importers.result_file import ResultFile as ResultFile
    from scopestore.importers.samples import RunDraft as RunDraft
    from scopestore.importers.samples import Sample as Sample
    from scopestore.records.assessments import Assessment as Assessment
    from scopestore.records.base import Document as Document
    from scopestore.records.base import Record as Record
    from scopestore.records.base import UnknownRecord as UnknownRecord
    from scopestore.records.cases import Case as Case
    from scopestore.records.comparison import Comparison as Comparison
    from scopestore.records.comparison import RunComparison as RunComparison
    from scopestore.records.gates import Gate as Gate
    from scopestore.records.history import BaselineMove as BaselineMove
    from scopestore.records.history import Outcome as Outcome
    from scopestore.records.history import Receipt as Receipt
    from scopestore.records.history import Redaction as Redaction
    from scopestore.records.profiles import Profile as Profile
    from scopestore.records.profiles import RegressionSeed as RegressionSeed
    from scopestore.records.result_tables import ResultTable as ResultTable
    from scopestore.records.retrieval import CaseSet as CaseSet
    from scopestore.records.runs import CaseDetails as CaseDetails
    from scopestore.records.runs import Metric as Metric
    from scopestore.records.runs import RepeatSet as RepeatSet
    from scopestore.records.runs import Run as Run
    from scopestore.records.selections import Selection as Selection
    from scopestore.records.tree_comparison import AssessmentComparison as AssessmentComparison
    from scopestore.reports.render import render as render
    from scopestore.store import Store as Store
    from scopestore.workflows.assessment.assessing import assess as assess
    from scopestore.workflows.assessment.blaming import blame as blame
    from scopestore.workflows.assessment.profiles import init_profile as init_profile
    from scopestore.workflows.assessment.profiles import set_profile as set_profile
    from scopestore.workflows.assessment.seeds import add_seed as add_seed
    from scopestore.workflows.audit.auditing import audit as audit
    from scopestore.workflows.baselines.deciding import decide as decide
    from scopestore.workflows.baselines.history import why as why
    from scopestore.workflows.baselines.slides import slide as slide
    from scopestore.workflows.baselines.standing import standing as standing
    from scopestore.workflows.baselines.trends import case_history as case_history
    from scopestore.workflows.compare.comparing import compare as compare
    from scopestore.workflows.compare.gating import gate as gate
    from scopestore.workflows.query.flaky_cases import flaky as flaky
    from scopestore.workflows.query.listing import list_records as list_records
    from scopestore.workflows.query.score_history import score_history as score_history
    from scopestore.workflows.query.tables import table as table
    from scopestore.workflows.retrieval import eval_retrieval as eval_retrieval
    from scopestore.workflows.sharing.datasets import export_dataset as export_dataset
    from scopestore.workflows.sharing.exporting import export as export
    from scopestore.workflows.sharing.pulling import heal as heal
    from scopestore.workflows.sharing.pulling import pull as pull
    from scopestore.workflows.sharing.pushing import push as push
    from scopestore.workflows.storing.importing import import_results as import_results

_MODULES = {
    "Assessment": "records.assessments",
    "AssessmentComparison": "records.tree_comparison",
    "BaselineMove": "records.history",
    "BlockingRegression": "errors",
    "Case": "records.cases",
    "CaseDetails": "records.runs",
    "CaseSet": "records.retrieval",
    "Comparison": "records.comparison",
    "Conflict": "errors",
    "Document": "records.base",
    "Gate": "records.gates",
    "Importer": "importers.importer",
    "IncompleteEvidence": "errors",
    "InvalidInput": "errors",
    "Metric": "records.runs",
    "NotComparable": "errors",
    "NotFound": "errors",
    "Options": "importers.options",
    "Outcome": "records.history",
    "Profile": "records.profiles",
    "Receipt": "records.history",
    "Record": "records.base",
    "Redaction": "records.history",
    "RegressionSeed": "records.profiles",
    "RepeatSet": "records.runs",
    "ResultFile": "importers.result_file",
    "ResultTable": "records.result_tables",
    "Run": "records.runs",
    "RunComparison": "records.comparison",
    "RunDraft": "importers.samples",
    "Sample": "importers.samples",
    "ScopestoreError": "errors",
    "Selection": "records.selections",
    "StorageError": "errors",
    "Store": "store",
    "UnknownRecord": "records.base",
    "add_seed": "workflows.assessment.seeds",
    "assess": "workflows.assessment.assessing",
    "audit": "workflows.audit.auditing",
    "blame": "workflows.assessment.blaming",
    "case_history": "workflows.baselines.trends",
    "compare": "workflows.compare.comparing",
    "decide": "workflows.baselines.deciding",
    "eval_retrieval": "workflows.retrieval",
    "export": "workflows.sharing.exporting",
    "export_dataset": "workflows.sharing.datasets",
    "flaky": "workflows.query.flaky_cases",
    "gate": "workflows.compare.gating",
    "heal": "workflows.sharing.pulling",
    "import_results": "workflows.storing.importing",
    "init_profile": "workflows.assessment.profiles",
    "list_records": "workflows.query.listing",
    "pull": "workflows.sharing.pulling",
    "push": "workflows.sharing.pushing",
    "render": "reports.render",
    "score_history": "workflows.query.score_history",
    "set_profile": "workflows.assessment.profiles",
    "slide": "workflows.baselines.slides",
    "standing": "workflows.baselines.standing",
    "table": "workflows.query.tables",
    "why": "workflows.baselines.history",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

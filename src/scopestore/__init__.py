"""Git for evaluation evidence: keep runs, name baselines, and tell real change from noise.

The names in `__all__` are the public API. Each loads its own module on first use, so that a program
pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scopestore.comparison.history.flakiness import Flakiness as Flakiness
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
    from scopestore.measures.breakdown import Figure as Figure
    from scopestore.records.assessments import Assessment as Assessment
    from scopestore.records.attachments import Attachment as Attachment
    from scopestore.records.base import Document as Document
    from scopestore.records.base import Record as Record
    from scopestore.records.base import Sealed as Sealed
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
    from scopestore.records.rankings import Ranking as Ranking
    from scopestore.records.result_tables import ResultTable as ResultTable
    from scopestore.records.results import Result as Result
    from scopestore.records.retrieval import CaseSet as CaseSet
    from scopestore.records.runs import CaseDetails as CaseDetails
    from scopestore.records.runs import Code as Code
    from scopestore.records.runs import ColumnReading as ColumnReading
    from scopestore.records.runs import Dataset as Dataset
    from scopestore.records.runs import Host as Host
    from scopestore.records.runs import Metric as Metric
    from scopestore.records.runs import Predictions as Predictions
    from scopestore.records.runs import RepeatSet as RepeatSet
    from scopestore.records.runs import Run as Run
    from scopestore.records.runs import Source as Source
    from scopestore.records.schemas import schema as schema
    from scopestore.records.selections import Selection as Selection
    from scopestore.records.slides import Slide as Slide
    from scopestore.records.tree_comparison import AssessmentComparison as AssessmentComparison
    from scopestore.reports.render import render as render
    from scopestore.store import Store as Store
    from scopestore.store.catalogue import Entry as Entry
    from scopestore.store.lineage import Step as Step
    from scopestore.store.verify import Verification as Verification
    from scopestore.web.reviewing import review as review
    from scopestore.workflows.assessment.assessing import Assessed as Assessed
    from scopestore.workflows.assessment.assessing import assess as assess
    from scopestore.workflows.assessment.blaming import Blame as Blame
    from scopestore.workflows.assessment.blaming import blame as blame
    from scopestore.workflows.assessment.profiles import init_profile as init_profile
    from scopestore.workflows.assessment.profiles import set_profile as set_profile
    from scopestore.workflows.assessment.seeds import add_seed as add_seed
    from scopestore.workflows.audit.auditing import Audit as Audit
    from scopestore.workflows.audit.auditing import audit as audit
    from scopestore.workflows.audit.findings import Finding as Finding
    from scopestore.workflows.baselines.deciding import decide as decide
    from scopestore.workflows.baselines.description import Description as Description
    from scopestore.workflows.baselines.history import MoveDetails as MoveDetails
    from scopestore.workflows.baselines.history import MoveHistory as MoveHistory
    from scopestore.workflows.baselines.history import why as why
    from scopestore.workflows.baselines.slides import slide as slide
    from scopestore.workflows.baselines.standing import Standing as Standing
    from scopestore.workflows.baselines.standing import standing as standing
    from scopestore.workflows.baselines.trends import CaseHistory as CaseHistory
    from scopestore.workflows.baselines.trends import case_history as case_history
    from scopestore.workflows.ci.checking import Checked as Checked
    from scopestore.workflows.ci.checking import ci as ci
    from scopestore.workflows.compare.case_pairs import CasePair as CasePair
    from scopestore.workflows.compare.case_pairs import compare_case as compare_case
    from scopestore.workflows.compare.comparing import compare as compare
    from scopestore.workflows.compare.gating import gate as gate
    from scopestore.workflows.compare.ranking import rank as rank
    from scopestore.workflows.query.flaky_cases import flaky as flaky
    from scopestore.workflows.query.listing import list_records as list_records
    from scopestore.workflows.query.score_history import Point as Point
    from scopestore.workflows.query.score_history import ScoreHistory as ScoreHistory
    from scopestore.workflows.query.score_history import score_history as score_history
    from scopestore.workflows.query.showing import show as show
    from scopestore.workflows.query.tables import table as table
    from scopestore.workflows.query.tracing import Trace as Trace
    from scopestore.workflows.query.tracing import lineage as lineage
    from scopestore.workflows.recording.recorder import Recorder as Recorder
    from scopestore.workflows.recording.recorder import record as record
    from scopestore.workflows.recording.unfinished import UnfinishedRecording as UnfinishedRecording
    from scopestore.workflows.recording.unfinished import discard_recording as discard_recording
    from scopestore.workflows.recording.unfinished import recordings as recordings
    from scopestore.workflows.recording.unfinished import store_recording as store_recording
    from scopestore.workflows.retrieval import Retrieved as Retrieved
    from scopestore.workflows.retrieval import eval_retrieval as eval_retrieval
    from scopestore.workflows.sharing.datasets import DatasetExport as DatasetExport
    from scopestore.workflows.sharing.datasets import export_dataset as export_dataset
    from scopestore.workflows.sharing.exporting import export as export
    from scopestore.workflows.sharing.pulling import heal as heal
    from scopestore.workflows.sharing.pulling import pull as pull
    from scopestore.workflows.sharing.pushing import push as push
    from scopestore.workflows.sharing.transfer import Transfer as Transfer
    from scopestore.workflows.storing.attaching import attach as attach
    from scopestore.workflows.storing.importing import import_results as import_results
    from scopestore.workflows.upkeep.matching import TextMatches as TextMatches
    from scopestore.workflows.upkeep.matching import redact_matching as redact_matching
    from scopestore.workflows.upkeep.pruning import Pruning as Pruning
    from scopestore.workflows.upkeep.pruning import prune as prune

_MODULES = {
    "Assessed": "workflows.assessment.assessing",
    "Assessment": "records.assessments",
    "AssessmentComparison": "records.tree_comparison",
    "Attachment": "records.attachments",
    "Audit": "workflows.audit.auditing",
    "BaselineMove": "records.history",
    "Blame": "workflows.assessment.blaming",
    "BlockingRegression": "errors",
    "Case": "records.cases",
    "CaseDetails": "records.runs",
    "CaseHistory": "workflows.baselines.trends",
    "CasePair": "workflows.compare.case_pairs",
    "CaseSet": "records.retrieval",
    "Checked": "workflows.ci.checking",
    "Code": "records.runs",
    "ColumnReading": "records.runs",
    "Comparison": "records.comparison",
    "Conflict": "errors",
    "Dataset": "records.runs",
    "DatasetExport": "workflows.sharing.datasets",
    "Description": "workflows.baselines.description",
    "Document": "records.base",
    "Entry": "store.catalogue",
    "Figure": "measures.breakdown",
    "Finding": "workflows.audit.findings",
    "Flakiness": "comparison.history.flakiness",
    "Gate": "records.gates",
    "Host": "records.runs",
    "Importer": "importers.importer",
    "IncompleteEvidence": "errors",
    "InvalidInput": "errors",
    "Metric": "records.runs",
    "MoveDetails": "workflows.baselines.history",
    "MoveHistory": "workflows.baselines.history",
    "NotComparable": "errors",
    "NotFound": "errors",
    "Options": "importers.options",
    "Outcome": "records.history",
    "Point": "workflows.query.score_history",
    "Predictions": "records.runs",
    "Profile": "records.profiles",
    "Pruning": "workflows.upkeep.pruning",
    "Ranking": "records.rankings",
    "Receipt": "records.history",
    "Record": "records.base",
    "Recorder": "workflows.recording.recorder",
    "Redaction": "records.history",
    "RegressionSeed": "records.profiles",
    "RepeatSet": "records.runs",
    "Result": "records.results",
    "ResultFile": "importers.result_file",
    "ResultTable": "records.result_tables",
    "Retrieved": "workflows.retrieval",
    "Run": "records.runs",
    "RunComparison": "records.comparison",
    "RunDraft": "importers.samples",
    "Sample": "importers.samples",
    "ScopestoreError": "errors",
    "ScoreHistory": "workflows.query.score_history",
    "Sealed": "records.base",
    "Selection": "records.selections",
    "Slide": "records.slides",
    "Source": "records.runs",
    "Standing": "workflows.baselines.standing",
    "Step": "store.lineage",
    "StorageError": "errors",
    "Store": "store",
    "TextMatches": "workflows.upkeep.matching",
    "Trace": "workflows.query.tracing",
    "Transfer": "workflows.sharing.transfer",
    "UnfinishedRecording": "workflows.recording.unfinished",
    "UnknownRecord": "records.base",
    "Verification": "store.verify",
    "add_seed": "workflows.assessment.seeds",
    "assess": "workflows.assessment.assessing",
    "attach": "workflows.storing.attaching",
    "audit": "workflows.audit.auditing",
    "blame": "workflows.assessment.blaming",
    "case_history": "workflows.baselines.trends",
    "ci": "workflows.ci.checking",
    "compare": "workflows.compare.comparing",
    "compare_case": "workflows.compare.case_pairs",
    "decide": "workflows.baselines.deciding",
    "discard_recording": "workflows.recording.unfinished",
    "eval_retrieval": "workflows.retrieval",
    "export": "workflows.sharing.exporting",
    "export_dataset": "workflows.sharing.datasets",
    "flaky": "workflows.query.flaky_cases",
    "gate": "workflows.compare.gating",
    "heal": "workflows.sharing.pulling",
    "import_results": "workflows.storing.importing",
    "init_profile": "workflows.assessment.profiles",
    "lineage": "workflows.query.tracing",
    "list_records": "workflows.query.listing",
    "prune": "workflows.upkeep.pruning",
    "pull": "workflows.sharing.pulling",
    "push": "workflows.sharing.pushing",
    "rank": "workflows.compare.ranking",
    "record": "workflows.recording.recorder",
    "recordings": "workflows.recording.unfinished",
    "redact_matching": "workflows.upkeep.matching",
    "render": "reports.render",
    "review": "web.reviewing",
    "schema": "records.schemas",
    "score_history": "workflows.query.score_history",
    "set_profile": "workflows.assessment.profiles",
    "show": "workflows.query.showing",
    "slide": "workflows.baselines.slides",
    "standing": "workflows.baselines.standing",
    "store_recording": "workflows.recording.unfinished",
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

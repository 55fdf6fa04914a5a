from scopestore.measures.retrieval import CaseResult
from scopestore.records.retrieval import RetrievalCase


def test_an_error_with_no_text_does_not_pass():
    case = RetrievalCase(id="q", query="why", required=["a"])
    assert not CaseResult(case=case, error="").passed

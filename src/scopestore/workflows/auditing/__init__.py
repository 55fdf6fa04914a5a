"""`audit`: whether the baselines got where they are by the rules."""

from scopestore.workflows.auditing.audit import Audit, audit

__all__ = ["Audit", "audit"]

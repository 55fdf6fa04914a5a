"""What `verify` and `audit` found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scopestore.canonical import ID_PREFIX, short_id
from scopestore.measures.figures import counted, listed
from scopestore.reports.page import Page

if TYPE_CHECKING:
    from scopestore.store.verify import Verification
    from scopestore.workflows.audit.auditing import Audit
    from scopestore.workflows.audit.findings import Finding


def verification_text(result: "Verification", page: Page) -> str:
    checked = f"{counted(result.records, 'record')} and {counted(result.baselines, 'baseline')}"
    for damage in result.repaired:
        page.paragraph(
            f"{_short(damage.subject)}: {damage.problem}",
            label="Repaired  " if damage.subject.startswith(ID_PREFIX) else "Reindexed ",
        )
    if result.ok:
        page.line(f"No damage in {checked}.")
    else:
        page.line(f"{counted(len(result.damage), 'problem')} in {checked}:", "bold red")
    for damage in result.damage:
        page.line(damage.subject)
        page.paragraph(damage.problem, label="  ")
        if damage.dependents:
            page.paragraph(f"linked from {_ids(damage.dependents)}", label="  ")
    if result.affected_records:
        page.paragraph(f"Resting on the damage: {_affected(result)}.")
    _bodies_not_held(page, result)
    if any(not damage.repairable for damage in result.damage):
        page.paragraph("Put a good copy of each record again, or use --repair --from URL.")
    if any(damage.repairable for damage in result.damage):
        page.line("`scopestore verify --repair` rebuilds the indexes.")
    return str(page)


def _bodies_not_held(page: Page, result: "Verification") -> None:
    if result.redacted:
        page.paragraph(f"Redacted: {_ids(result.redacted)}.")
    if result.deleted_rows:
        lost = counted(result.deleted_rows, "deleted record")
        page.paragraph(f"No repair brings back the {lost}. Only a put or a pull can.", "yellow")
    if result.pending_redactions:
        ids = _ids(result.pending_redactions)
        page.paragraph(
            f"Still held despite a redaction, until `redact` is run here: {ids}.", "yellow"
        )
    if result.pruned:
        page.line(f"Pruned: {counted(result.pruned, 'record')}.")
    if result.on_remote:
        page.line(f"Left on the remote: {counted(result.on_remote, 'record')}.")


def _affected(result: "Verification") -> str:
    records = counted(len(result.affected_records), "record")
    if result.affected_baselines:
        return f"{records}, and the history of {listed(result.affected_baselines, 10)}"
    return records


def audit_text(result: "Audit", page: Page) -> str:
    scope = f"{counted(result.moves, 'move')} of {counted(len(result.baselines), 'baseline')}"
    if result.recomputed:
        scope += f" and {counted(result.recomputed, 'verdict')}"
    if result.ok:
        page.line(f"No finding in {scope}.", "bold green")
    else:
        page.line(f"{counted(len(result.findings), 'finding')} in {scope}:", "bold red")
    _findings(page, result.findings)
    if not result.ok:
        page.paragraph(
            "To accept one, list its id under `accept` in [audit] in scopestore.toml.", "dim"
        )
    others = {
        "Not checked:": result.unchecked,
        "Accepted:": result.accepted,
        "Waived:": result.waived,
    }
    for title, findings in others.items():
        if findings:
            page.gap()
            page.line(title, "bold")
            _findings(page, findings)
    page.gap()
    page.paragraph(", ".join(result.rules) or "none", "dim", label="Rules  ")
    return str(page)


def _findings(page: Page, findings: Sequence["Finding"]) -> None:
    for finding in findings:
        place = " ".join(filter(None, [finding.name, _short(finding.subject)]))
        text = f"{place}: {finding.problem}" if place else finding.problem
        page.paragraph(text, label=f"  {finding.rule:<18}")


def _short(subject: str) -> str:
    return short_id(subject) if subject.startswith(ID_PREFIX) else subject


def _ids(ids: Sequence[str]) -> str:
    return listed(list(map(short_id, ids)), 5)

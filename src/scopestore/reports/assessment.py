"""One assessment: who made it, of what, and its tree."""

from collections.abc import Iterator, Sequence

from scopestore.measures.figures import counted
from scopestore.records.assessments import Assessment, Engine, Node, Target
from scopestore.reports.page import Page
from scopestore.reports.text import brief, clipped, dirty_mark

_MOST_NODES = 40


def maker(
    engine: Engine | None, mode: str | None, missing: Sequence[str], *, spell_out: bool = False
) -> str:
    """Describe an engine: `scoper 1.4.0 at a91d3e2 (dirty), llm-assisted`.

    `spell_out` adds its tag, and names the identity fields that are `missing`.
    """
    engine = engine or Engine()
    release = " ".join(filter(None, [engine.name or "engine", engine.version]))
    parts = [release + _state(engine.commit, engine.dirty)]
    if engine.tag and spell_out:
        parts.append(f"tag {engine.tag}")
    parts.append(mode or "mode unknown")
    if missing and spell_out:
        fields = ", ".join(name.rpartition(".")[2] for name in missing)
        parts.append(f"unbound (no {fields})")
    elif missing:
        parts.append("unbound")
    return ", ".join(parts)


def subject(target: Target | None) -> str:
    """Describe what was assessed: `shop at 4be1c07 (dirty)`."""
    target = target or Target()
    return f"{target.slug or 'unnamed target'}{_state(target.commit, target.dirty)}"


def assessment_facts(assessment: Assessment) -> Iterator[tuple[str, str]]:
    target = assessment.target or Target()
    engine = assessment.engine or Engine()
    yield "Target", ", ".join(filter(None, [subject(target), target.branch, target.source]))
    yield "Engine", maker(engine, assessment.mode, ())
    if engine.components:
        versions = {name: clipped(value, 24) for name, value in engine.components.items()}
        yield "Components", brief(versions)
    missing = assessment.missing_identity
    yield "Binding", f"unbound: it lacks {', '.join(missing)}" if missing else "bound"
    if review := assessment.review:
        decisions = counted(len(review.decisions), "decision") if review.decisions else None
        parts = [review.status, review.reviewer, decisions, review.notes]
        yield "Review", ", ".join(filter(None, parts))
    for label, rulings in (
        ("Rejected", assessment.rejected),
        ("Downgraded", assessment.downgraded),
    ):
        if rulings:
            yield label, clipped("; ".join(ruling.name for ruling in rulings), 400)
    if assessment.quality_gates:
        words = {True: "passed", False: "failed", None: "unknown"}
        gates = (f"{gate.name} {words[gate.passed]}" for gate in assessment.quality_gates)
        yield "Gates", clipped(", ".join(gates), 400)
    for label, summary in (("Facts", assessment.facts), ("Chunks", assessment.chunks)):
        if summary is not None:
            yield label, clipped(brief(summary), 200)


def outline(page: Page, assessment: Assessment, full: bool) -> None:
    """Write an assessment's tree. A long one is cut to two levels."""
    name, lines = outline_lines(assessment)
    page.line(f"{name.capitalize()} ({counted(len(lines), 'node')})", "bold")
    shown = lines
    if not full and len(lines) > _MOST_NODES:
        shown = [(depth, text) for depth, text in lines if depth < 2][:_MOST_NODES]
    for depth, text in shown:
        page.paragraph(text, label="  " * min(depth + 1, 20))
    if len(shown) < len(lines):
        page.line(f"  and {len(lines) - len(shown):,} more (--full)", "dim")


def outline_lines(assessment: Assessment) -> tuple[str, list[tuple[int, str]]]:
    """Return the name of the approved tree, or else of the candidates, and its nodes by depth."""
    name, tops = list(assessment.trees.items())[-1]
    return name, list(_lines(tops, 0))


def _lines(nodes: Sequence[Node], depth: int) -> Iterator[tuple[int, str]]:
    for node in nodes:
        yield depth, node.name + (f" [{node.utility}]" if node.utility else "")
        yield from _lines(node.children or (), depth + 1)


def _state(commit: str | None, dirty: bool | None) -> str:
    return (f" at {commit[:7]}" if commit else "") + dirty_mark(dirty)

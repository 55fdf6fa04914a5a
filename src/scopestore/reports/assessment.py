"""One assessment: who made it, of what, and its tree."""

from collections.abc import Iterator, Sequence
from itertools import islice

from scopestore.measures.figures import counted
from scopestore.records.assessments import Assessment, Engine, Node, Target
from scopestore.reports.page import Page
from scopestore.reports.text import brief, clipped

_MOST_NODES = 40


def maker(
    engine: Engine | None, mode: str | None, missing: Sequence[str], *, spell_out: bool = False
) -> str:
    """`scoper 1.4.0 at a91d3e2 (dirty), llm-assisted`."""
    engine = engine or Engine()
    release = " ".join(filter(None, [engine.name or "engine", engine.version]))
    tag = f", tag {engine.tag}" if engine.tag and spell_out else ""
    unbound = f", unbound (no {', '.join(name.rpartition('.')[2] for name in missing)})"
    binding = "" if not missing else unbound if spell_out else ", unbound"
    return f"{release}{_state(engine.commit, engine.dirty)}{tag}, {mode or 'mode unknown'}{binding}"


def subject(target: Target | None) -> str:
    target = target or Target()
    return f"{target.slug or 'unnamed target'}{_state(target.commit, target.dirty)}"


def assessment_facts(assessment: Assessment) -> Iterator[tuple[str, str]]:
    target, engine, review = (
        assessment.target or Target(),
        assessment.engine or Engine(),
        assessment.review,
    )
    yield "Target", ", ".join(filter(None, [subject(target), target.branch, target.source]))
    yield "Engine", maker(engine, assessment.mode, ())
    if engine.components:
        yield (
            "Components",
            brief({name: clipped(value, 24) for name, value in engine.components.items()}),
        )
    missing = assessment.missing_identity
    yield "Binding", f"unbound: it lacks {', '.join(missing)}" if missing else "bound"
    if review:
        decisions = review.decisions and counted(len(review.decisions), "decision")
        yield (
            "Review",
            ", ".join(
                filter(None, [review.status, review.reviewer, decisions or None, review.notes])
            ),
        )
    for label, rulings in (
        ("Rejected", assessment.rejected),
        ("Downgraded", assessment.downgraded),
    ):
        if rulings:
            yield label, clipped("; ".join(ruling.name for ruling in rulings), 400)
    if assessment.quality_gates:
        words = {True: "passed", False: "failed", None: "unknown"}
        yield (
            "Gates",
            clipped(
                ", ".join(f"{g.name} {words[g.passed]}" for g in assessment.quality_gates), 400
            ),
        )
    for label, summary in (("Facts", assessment.facts), ("Chunks", assessment.chunks)):
        if summary is not None:
            yield label, clipped(brief(summary), 200)


def outline(page: Page, assessment: Assessment, full: bool) -> None:
    """The approved tree if there is one. A long one is cut to its upper levels."""
    name, tops = list(assessment.trees.items())[-1]
    lines = list(_lines(tops, 0))
    page.line(f"{name.capitalize()} ({counted(len(lines), 'node')})", "bold")
    shown = lines if full or len(lines) <= _MOST_NODES else [line for line in lines if line[0] < 2]
    shown = shown if full else list(islice(shown, _MOST_NODES))
    for depth, text in shown:
        page.paragraph(text, label="  " * min(depth + 1, 20))
    if len(shown) < len(lines):
        page.line(f"  and {len(lines) - len(shown):,} more (--full)", "dim")


def _lines(nodes: Sequence[Node], depth: int) -> Iterator[tuple[int, str]]:
    for node in nodes:
        yield depth, node.name + (f" [{node.utility}]" if node.utility else "")
        yield from _lines(node.children or (), depth + 1)


def _state(commit: str | None, dirty: bool | None) -> str:
    return (f" at {commit[:7]}" if commit else "") + " (dirty)" * bool(dirty)

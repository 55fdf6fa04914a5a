"""Why a baseline is what it is, and when a case began to fail."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from scopestore.canonical import short_id
from scopestore.measures.figures import listed
from scopestore.records.base import Document, kind_of, set_fields
from scopestore.records.comparison import Comparison
from scopestore.records.history import Outcome
from scopestore.records.selections import Selection
from scopestore.reports.comparison.frame import headline
from scopestore.reports.page import Page, TableRow
from scopestore.reports.selection import headline as selection_headline
from scopestore.reports.text import brief, clipped, local_time, who
from scopestore.workflows.baselines.history import MoveDetails
from scopestore.workflows.baselines.standing import outcome_in_words

if TYPE_CHECKING:
    from scopestore.workflows.baselines.trends import CaseAt, CaseHistory

About = Callable[[str], str]  # A record's id -> what to recognise it by.

MOVES_ON_A_SCREEN = 4

_MOST_CHANGES = 12


def chapter_json(chapter: MoveDetails) -> dict[str, Any]:
    move, decision, grounds = chapter.move, chapter.decision, chapter.grounds
    results = ("method", "verdict", "blocking", "incomplete", "reasons", "winner", "links")
    said = {key: getattr(grounds, key) for key in results if hasattr(grounds, key)}
    is_small = decision is not None and decision is not grounds
    return {
        "move": {"id": move.id, **move.to_json()},
        "target": move.target,
        "replaced": chapter.replaced,
        "decision": chapter.decision_id
        and {"id": chapter.decision_id, **(decision.to_json() if decision and is_small else {})},
        "comparison": grounds and {"id": grounds.id, **said},
        "runs": chapter.runs,
        "code": set_fields(chapter.code) or None,
    }


def story_text(chapters: Sequence[MoveDetails], about: About, page: Page, full: bool) -> str:
    shown = chapters if full else chapters[:MOVES_ON_A_SCREEN]
    for steps, chapter in enumerate(shown):
        _chapter(page, steps, chapter, about, full)
    if len(shown) < len(chapters):
        page.line("There are earlier moves (--full).", "dim")
    return str(page)


def case_story_json(story: "CaseHistory") -> dict[str, Any]:
    def at(found: "CaseAt") -> dict[str, Any]:
        move = found.chapter.move
        return {
            "move": move.id,
            "target": move.target,
            "result": found.result,
            "scores": found.scores,
        }

    return {
        "case": story.case,
        "began_to_fail": story.turn and chapter_json(story.turn.chapter),
        "history": list(map(at, story.history)),
    }


def case_story_text(story: "CaseHistory", about: About, page: Page, full: bool) -> str:
    name = story.history[0].chapter.move.name
    steps = {id(found): number for number, found in enumerate(story.history)}
    now, turn = story.history[0].result, story.turn
    if turn:
        verbs = {"scored": "last fell", "flaky": "became flaky", "error": "began to error"}
        said = f"{verbs.get(turn.result, 'began to fail')} at {name}~{steps[id(turn)]}"
    elif any(found.result in ("fails", "error", "flaky") for found in story.history):
        said = f"already failed when {name} first had it"
    else:
        said = f"has never fallen in the history of {name}"
    since = {"passes": " It passes now.", "unknown": " It has no result now."}.get(now, "")
    page.paragraph(f"{story.case} {said}.{since}", "bold")
    page.gap()
    if turn:
        _chapter(page, steps[id(turn)], turn.chapter, about, full)
    spans = [list(span) for _, span in groupby(story.history, lambda at: (at.result, at.scores))]
    rows = []
    for span in spans if full else spans[:_MOST_CHANGES]:
        ends = dict.fromkeys(f"{name}~{steps[id(found)]}" for found in (span[0], span[-1]))
        scores = ", ".join(f"{score} {value:.4g}" for score, value in span[0].scores.items())
        rows.append(TableRow((" to ".join(ends), span[0].result, scores)))
    page.table(rows, "<<<", flexible=2, headed=False)
    if len(rows) < len(spans):
        page.line(f"and {len(spans) - len(rows):,} earlier changes (--full)", "dim")
    return str(page)


def _chapter(page: Page, steps: int, chapter: MoveDetails, about: About, full: bool) -> None:
    move = chapter.move
    when = f"{move.name}~{steps}  {local_time(move.time)}"
    page.line(f"{when}  {who(move.by)}", "bold")
    for label, fact in chapter_facts(chapter, about):
        page.paragraph(fact if full else clipped(fact, 3 * page.width), label=f"  {label:<10}")
    page.gap()


def chapter_facts(chapter: MoveDetails, about: About) -> Iterator[tuple[str, str]]:
    move, grounds, code = chapter.move, chapter.grounds, chapter.code
    yield "Target", f"{short_id(move.target)}: {about(move.target)}"
    if chapter.runs[1:]:
        yield "Runs", listed(list(map(short_id, chapter.runs)), 5)
    if code and code.commit:
        branch = f" on {code.branch}" * bool(code.branch)
        yield "Commit", code.commit[:10] + branch + " (dirty)" * bool(code.dirty)
    decision = chapter.decision
    echo = outcome_in_words(decision) if isinstance(decision, Outcome) else None
    if move.reason and (move.reason != echo or move.rejected):
        yield "Reason", move.reason + " (overrules a rejection)" * bool(move.rejected)
    if others := move.linked("previous")[1:]:
        yield "Resolves", f"a conflict with move {listed(list(map(short_id, others)))}"
    elif chapter.decision is not grounds or (move.previous and not grounds):
        yield "Decision", _decision(chapter)
    if isinstance(grounds, Comparison):
        said = " ".join([f"{headline(grounds)}.", *grounds.reasons[:1]])
        yield "Verdict", f"{short_id(grounds.id)}: {said}"
    elif isinstance(grounds, Selection):
        yield "Gate", f"{short_id(grounds.id)}: {selection_headline(grounds)}"


def _decision(chapter: MoveDetails) -> str:
    decision, move = chapter.decision, chapter.move
    if chapter.decision_id is None:
        return "none was recorded"
    if isinstance(decision, Outcome):
        by = who(decision.by, agent=decision.decider == "agent")
        notes = decision.notes if decision.notes != move.reason else None
        said = outcome_in_words(decision) + f", by {by}" + f": {notes}" * bool(notes)
    elif isinstance(decision, Document):
        said = brief(decision.content)
    else:
        said = kind_of(decision.schema) if decision else "redacted"
    return f"{short_id(chapter.decision_id)}: {said}"

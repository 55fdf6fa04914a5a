"""Why a baseline is what it is, and when a case began to fail."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING

from scopestore.canonical import short_id
from scopestore.measures.figures import listed
from scopestore.records.base import Document, kind_of
from scopestore.records.comparison import Comparison
from scopestore.records.history import Outcome
from scopestore.records.selections import Selection
from scopestore.reports.comparison.frame import headline
from scopestore.reports.history import naming, write_rejection
from scopestore.reports.listing import describer
from scopestore.reports.page import Page, TableRow
from scopestore.reports.selection import headline as selection_headline
from scopestore.reports.slide import write_slide
from scopestore.reports.text import brief, clipped, dirty_mark, local_time, who
from scopestore.workflows.baselines.history import MoveDetails, MoveHistory

if TYPE_CHECKING:
    from scopestore.workflows.baselines.trends import CaseHistory

About = Callable[[str], str]  # A record's id -> what to recognise it by.

MOVES_ON_A_SCREEN = 4

_MOST_CHANGES, _MOST_EXPLAINED, _SEARCHED_MOVES = 12, 5, 100


def why_text(history: MoveHistory, page: Page, full: bool) -> str:
    about = describer(history.store)
    write_rejection(page, history.rejection)
    write_slide(page, history.slide, full)
    moves = list(islice(history.from_the_start(), None if full else MOVES_ON_A_SCREEN + 1))
    shown = moves if full else moves[:MOVES_ON_A_SCREEN]
    for steps, details in enumerate(shown):
        _write_move(page, f"{history.name}~{steps}", details, about, full)
    if len(shown) < len(moves):
        _write_earlier_words(page, history)
        page.line("There are earlier moves (--full).", "dim")
    return str(page)


def _write_earlier_words(page: Page, history: MoveHistory) -> None:
    """List the earlier moves that someone explained or waived. Most are ties that CI promoted."""
    earlier = islice(enumerate(history.from_the_start()), MOVES_ON_A_SCREEN, _SEARCHED_MOVES)
    said = ((steps, details.move, _explanation(details)) for steps, details in earlier)
    for steps, move, words in islice((one for one in said if one[2]), _MOST_EXPLAINED):
        label = f"{history.name}~{steps}  {local_time(move.time)}  "
        page.paragraph(clipped(" ".join(words.split()), 2 * page.width), label=label)
    page.gap()


def _explanation(details: MoveDetails) -> str:
    if notes := details.notes:
        return notes
    decision = details.decision
    if isinstance(decision, Outcome) and decision.accepts:
        return decision.notes or ""  # An agent's notes name the waivers.
    return ""


def case_history_text(history: "CaseHistory", page: Page, full: bool) -> str:
    name = history.history[0].chapter.move.name
    steps = {id(found): number for number, found in enumerate(history.history)}
    now, turn = history.history[0].result, history.turn
    if turn:
        verbs = {"scored": "last fell", "flaky": "became flaky", "error": "began to error"}
        said = f"{verbs.get(turn.result, 'began to fail')} at {name}~{steps[id(turn)]}"
    elif any(found.result in ("fails", "error", "flaky") for found in history.history):
        said = f"already failed when {name} first had it"
    else:
        said = f"has never fallen in the history of {name}"
    since = {"passes": " It passes now.", "unknown": " It has no result now."}.get(now, "")
    page.paragraph(f"{history.case} {said}.{since}", "bold")
    page.gap()
    if turn:
        _write_move(page, f"{name}~{steps[id(turn)]}", turn.chapter, describer(history.store), full)
    spans = [list(span) for _, span in groupby(history.history, lambda at: (at.result, at.scores))]
    rows = []
    shown = spans if full else spans[:_MOST_CHANGES]
    for span in shown:
        ends = dict.fromkeys(f"{name}~{steps[id(found)]}" for found in (span[0], span[-1]))
        scores = ", ".join(f"{score} {value:.4g}" for score, value in span[0].scores.items())
        rows.append(TableRow((" to ".join(ends), span[0].result, scores)))
    page.table(rows, "<<<", flexible=2, headed=False)
    if len(rows) < len(spans):
        page.line(f"and {len(spans) - len(rows):,} earlier changes (--full)", "dim")
    return str(page)


def _write_move(page: Page, ref: str, details: MoveDetails, about: About, full: bool) -> None:
    move = details.move
    when = f"{ref}  {local_time(move.time)}"
    page.line(f"{when}  {who(move.by)}", "bold")
    for label, fact in move_facts(details, about):
        page.prose(fact if full else clipped(fact, 3 * page.width), label=f"  {label:<10}")
    page.gap()


def move_facts(details: MoveDetails, about: About) -> Iterator[tuple[str, str]]:
    move = details.move
    yield "Was at" if move.deleted else "Target", f"{about(move.target)} ({short_id(move.target)})"
    yield from choice_facts(details)


def choice_facts(details: MoveDetails) -> Iterator[tuple[str, str]]:
    """Yield the labelled facts about a move, other than its target."""
    move = details.move
    if move.is_deletion_or_rename or details.restores:
        yield "Name", naming(move) or "restored"
    if not move.is_deletion_or_rename:
        yield from _grounds_facts(details)
    elif move.reason:
        yield "Reason", move.reason


def _grounds_facts(details: MoveDetails) -> Iterator[tuple[str, str]]:
    move, grounds, code = details.move, details.grounds, details.code
    if len(details.runs) > 1:
        yield "Runs", listed(list(map(short_id, details.runs)), 5)
    if code and code.commit:
        branch = f" on {code.branch}" if code.branch else ""
        yield "Commit", code.commit[:10] + branch + dirty_mark(code.dirty)
    if move.reason and move.rejected:
        yield "Reason", f"{move.reason} (overrules a rejection)"
    elif details.given_reason:
        yield "Reason", details.given_reason
    for outcome in details.before:
        yield "Before", outcome_on_move(details, outcome)
    is_as_before = details.restores and details.replaced == move.target
    if others := move.linked("previous")[1:]:
        yield "Resolves", f"a conflict with move {listed(list(map(short_id, others)))}"
    elif details.decision is not grounds or (move.previous and not grounds and not is_as_before):
        yield "Decision", _decision(details)
    if isinstance(grounds, Comparison):
        said = " ".join([f"{headline(grounds)}.", *grounds.reasons[:1]])
        yield "Verdict", f"{said} ({short_id(grounds.id)})"
    elif isinstance(grounds, Selection):
        yield "Gate", f"{selection_headline(grounds)} (selection {short_id(grounds.id)})"
    for outcome in details.since:
        yield "Since", outcome_on_move(details, outcome)


def _decision(details: MoveDetails) -> str:
    decision = details.decision
    if details.decision_id is None:
        return "none was recorded"
    if isinstance(decision, Outcome):
        said = outcome_on_move(details, decision)
        return f"withdrawn since; it was {said}" if details.is_withdrawn else said
    if isinstance(decision, Document):
        said = brief(decision.content)
    else:
        said = kind_of(decision.schema) if decision else "redacted"
    return f"{said} ({short_id(details.decision_id)})"


def outcome_on_move(details: MoveDetails, outcome: Outcome) -> str:
    """Put an outcome into words, from the point of view of the move's target."""
    word: str = "needs a human" if outcome.judgement == "needs-human" else outcome.judgement
    if outcome.subject != details.move.target:
        word = f"the one before it {word}"
    by = who(outcome.by, agent=outcome.decider == "agent")
    said = f"{word}, by {by} ({short_id(outcome.id)})"
    if outcome.notes and outcome.notes != details.move.reason:
        said += f": {outcome.notes}"
    if outcome.accepts:
        said += f" (accepts the loss of {listed(outcome.accepts)})"
    return said

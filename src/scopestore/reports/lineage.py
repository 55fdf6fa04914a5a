"""A walk along links as a tree, as JSON, or as a Mermaid diagram."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from scopestore.canonical import short_id
from scopestore.records.base import kind_of
from scopestore.reports.page import Page
from scopestore.reports.text import clipped, printable
from scopestore.store.lineage import Step
from scopestore.workflows.query.tracing import Trace

_MOST_LINES = 60
_DEEPEST_INDENT = 10  # Past it, a line gives its depth as a number, so that lines stay short.
_MERMAID_SYNTAX = re.compile(r"[^a-zA-Z0-9 …-]")


def lineage_text(trace: Trace, about: Callable[[str], str], page: Page, full: bool) -> str:
    def line(head: str, record_id: str, schema: str, again: bool = False) -> None:
        head += f"{_kind(schema)} {short_id(record_id)}  "
        room = page.width - len(head)
        if again:
            tail = "(shown elsewhere)"
        elif room > 12:
            tail = about(record_id)
        else:
            tail = ""
        page.line((head + clipped(printable(tail), max(room, 17))).rstrip())

    line("", trace.root, trace.schema)
    for indent, step in islice(_tree(trace), None if full else _MOST_LINES):
        line(f"{indent}{clipped(step.relation, 30)}: ", step.id, step.schema, step.again)
    if not full and len(trace.steps) > _MOST_LINES:
        page.line(f"and {len(trace.steps) - _MOST_LINES:,} more links (--full)", "dim")
    return str(page)


def lineage_mermaid(trace: Trace) -> str:
    """Return a Mermaid flowchart. Arrows point as links do, from a later record to an earlier."""
    numbers = {trace.root: 0}
    lines = ["flowchart LR", _node(0, trace.root, trace.schema)]
    for step in trace.steps:
        if step.id not in numbers:
            numbers[step.id] = len(numbers)
            lines.append(_node(numbers[step.id], step.id, step.schema))
        source, target = (step.id, step.origin) if trace.down else (step.origin, step.id)
        lines.append(f'  r{numbers[source]} -->|"{_label(step.relation)}"| r{numbers[target]}')
    return "\n".join(lines)


def _tree(trace: Trace) -> Iterator[tuple[str, Step]]:
    """Yield each step, depth first, with the tree lines that go in front of it.

    A record's `previous` link comes after its other links, since it starts a long chain.
    """
    children = defaultdict(list)
    for step in trace.steps:
        children[step.origin].append(step)

    def below(record_id: str, rails: str, depth: int) -> list[tuple[Step, str, bool, int]]:
        steps = sorted(children[record_id], key=lambda step: step.relation == "previous")
        return [(step, rails, n == 0, depth) for n, step in enumerate(reversed(steps))]

    waiting = below(trace.root, "", 1)
    while waiting:
        step, rails, is_last, depth = waiting.pop()
        if depth > _DEEPEST_INDENT:
            branch, rail = f"[{depth:,}] ", ""
        elif is_last:
            branch, rail = "└─ ", "   "
        else:
            branch, rail = "├─ ", "│  "
        yield rails + branch, step
        if not step.again:
            waiting += below(step.id, rails + rail, depth + 1)


def _kind(schema: str) -> str:
    return clipped(kind_of(schema), 30) or "record"


def _node(number: int, record_id: str, schema: str) -> str:
    return f'  r{number}["{_label(_kind(schema))} {short_id(record_id)}"]'


def _label(text: str) -> str:
    """Escape users' text so that it cannot end a label or start markup: a quote is `#34;`."""
    plain = clipped(printable(text), 60)
    return _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", plain) or " "

"""A selection, candidate by candidate and rule by rule."""

from collections import Counter
from collections.abc import Iterator

from scopestore.canonical import short_id
from scopestore.comparison.history.wording import slide_warning
from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.selections import CandidateResult, RuleResult, Selection
from scopestore.reports import markup
from scopestore.reports.comparison.frame import dimensions_in_words
from scopestore.reports.page import Page
from scopestore.reports.text import named, provenance_mark, with_names

_STYLES = {"qualifies": "green", "rejected": "red", "fails": "red", "unknown": "yellow"}
_MARKS = {"qualifies": "🟢", "rejected": "🔴", "unknown": "🟡"}
_SECTIONS = {"integrity": "integrity: ", "require": "", "any": "any: "}
_MOST_SLICES = 5


def headline(selection: Selection) -> str:
    qualified = [name for name, candidate in ranked(selection) if candidate.rank]
    if len(qualified) > 1:
        by = f" by {', then '.join(selection.rank_by)}" if selection.rank_by else ""
        return f"Choose {qualified[0]}, the best{by} of {len(qualified)} that qualify"
    if qualified:
        return f"Choose {qualified[0]}"
    if unknown := sum(candidate.result == "unknown" for candidate in selection.candidates):
        return f"No candidate qualifies; {unknown:,} cannot be judged"
    return "No candidate qualifies"


def ranked(selection: Selection) -> list[tuple[str, CandidateResult]]:
    """Return each candidate with its name: those that qualify, best first, then the rest."""
    pairs = [(name_of(selection, n, c.id), c) for n, c in enumerate(selection.candidates, 1)]
    return sorted(pairs, key=lambda pair: pair[1].rank or len(pairs) + 1)


def name_of(selection: Selection, position: int, record_id: str) -> str:
    return named(selection.labels[position] if selection.labels else "", record_id)


def about(candidate: CandidateResult) -> str:
    parts = []
    if candidate.rank:
        parts.append(f"rank {candidate.rank}")
    for name, value in candidate.figures.items():
        figure = f"{name} {Notation.fitting(value, percent=False).value(value)}"
        if name in (candidate.estimated or ()):
            figure += " (estimated)"
        parts.append(figure)
    size = counted(candidate.cases, "case")
    if candidate.repeats > 1:
        size += f" x {candidate.repeats}"
    return ", ".join([*parts, size])


def changed(candidate: CandidateResult) -> str:
    """Return how a candidate's identity differs from the baseline's, or nothing."""
    return dimensions_in_words(candidate.dimensions or ())


def title(rule: RuleResult) -> str:
    return _SECTIONS[rule.section] + rule.rule


def by_rule(selection: Selection) -> list[tuple[str, list[RuleResult | None]]]:
    """Return each rule's title with its result for each candidate, in ranked order.

    A result is None where a check of the evidence concerns only other candidates.
    """
    candidates = [candidate for _, candidate in ranked(selection)]
    rows: dict[tuple[str, int], list[RuleResult | None]] = {}
    for column, candidate in enumerate(candidates):
        # A stored result names its rule only in words, and two rules may read alike.
        met = Counter[str]()
        for rule in candidate.rules:
            met[title(rule)] += 1
            row = rows.setdefault((title(rule), met[title(rule)]), [None] * len(candidates))
            row[column] = rule
    return [(name, row) for (name, _), row in rows.items()]


def details(rule: RuleResult, most: int | None = _MOST_SLICES) -> Iterator[str]:
    """Yield a rule's result on all cases, then on at most `most` slices, failures first.

    Slices that are not listed are counted. Those that hold are listed only if `most` is None, or
    if the rule has no result on all cases. What to do about unknown results comes last.
    """
    sliced = [check for check in rule.checks if check.slice]
    yield from (check.detail for check in rule.checks if not check.slice)
    ordered = sorted(sliced, key=lambda check: ["fails", "unknown", "holds"].index(check.result))
    is_brief = most is not None and len(sliced) < len(rule.checks)
    shown = [check for check in ordered if check.result != "holds" or not is_brief][:most]
    yield from (f"{check.slice} {check.result}: {check.detail}" for check in shown)
    if rest := ordered[len(shown) :]:
        holding = sum(check.result == "holds" for check in rest)
        more = counted(len(rest), "more slice" if shown else "slice")
        yield f"holds on {more}" if holding == len(rest) else f"holds on {holding:,} of {more}"
    if rule.left_out:
        small = listed(rule.left_out, 4 * most if most else len(rule.left_out))
        yield f"too small to judge: {small}"
    whole = [check for check in rule.checks if not check.slice]
    yield from dict.fromkeys(check.advice for check in (*whole, *shown) if check.advice)


def facts(selection: Selection) -> Iterator[tuple[str, str]]:
    yield "Baseline", name_of(selection, 0, selection.linked("baseline")[0])
    if provenance_mark(selection.provenance):
        yield "Figures", selection.provenance
    if selection.rank_by:
        yield "Rank by", ", ".join(selection.rank_by)


def selection_text(selection: Selection, page: Page, full: bool) -> str:
    page.paragraph(headline(selection), "bold")
    for name, candidate in ranked(selection):
        page.gap()
        page.paragraph(f"{name}: {candidate.result}", f"bold {_STYLES[candidate.result]}")
        page.paragraph(about(candidate), "dim", label="  ")
        if changes := changed(candidate):
            page.paragraph(changes, "dim", label="  Changed  ")
        for rule in candidate.rules:
            page.paragraph(title(rule), _STYLES.get(rule.result, ""), label=f"  {rule.result:<9}")
            for line in details(rule, None if full else _MOST_SLICES):
                page.paragraph(line, label=" " * 13)
    page.gap()
    for warning in warnings(selection):
        page.paragraph(warning, "yellow", label=f"{'Warning':<10}")
    for label, fact in facts(selection):
        page.paragraph(fact, "dim", label=f"{label:<10}")
    page.line(f"{'Selection':<10}{short_id(selection.id)}", "dim")
    return str(page)


def selection_markdown(selection: Selection) -> str:
    def blocks(most: int) -> Iterator[str]:
        yield f"### {markup.text(headline(selection))}\n"
        for name, candidate in ranked(selection)[:most]:
            yield f"#### {_MARKS[candidate.result]} {markup.text(name)}: {candidate.result}\n"
            yield f"{markup.text(about(candidate))}\n"
            if changes := changed(candidate):
                yield f"**Changed:** {markup.text(changes)}\n"
            yield "| Result | Rule | Figures |\n|:--|:--|:--|"
            for rule in candidate.rules[:most]:
                lines = "<br>".join(map(markup.text, details(rule, min(most, _MOST_SLICES))))
                yield f"| {rule.result} | {markup.text(title(rule))} | {lines} |"
            yield markup.more(len(candidate.rules) - most)
        yield markup.more(len(selection.candidates) - most)
        yield from (f"- **Warning:** {markup.text(warning)}" for warning in warnings(selection))
        yield from (f"- **{label}:** {markup.text(fact)}" for label, fact in facts(selection))
        yield f"\n<sub>scopestore selection {short_id(selection.id)}</sub>"

    return markup.fitted(blocks)


def warnings(selection: Selection) -> list[str]:
    slid = [slide_warning(selection.slide)] if selection.slide else []
    ids = [*selection.linked("baseline"), *(candidate.id for candidate in selection.candidates)]
    labels = dict(zip(ids, selection.labels, strict=False))
    return [*(with_names(warning, labels) for warning in selection.warnings), *slid]

"""A selection, candidate by candidate and rule by rule."""

from collections import Counter
from collections.abc import Iterator

from scopestore.canonical import short_id
from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.selections import CandidateResult, RuleResult, Selection
from scopestore.reports import markup
from scopestore.reports.page import Page

_STYLES = {"qualifies": "green", "rejected": "red", "fails": "red", "unknown": "yellow"}
_MARKS = {"qualifies": "🟢", "rejected": "🔴", "unknown": "🟡"}
_SECTIONS = {"integrity": "integrity: ", "require": "", "any": "any: "}
_MOST_SLICES = 5


def headline(selection: Selection) -> str:
    passed = [found for found in ranked(selection) if found[1].rank]
    if not passed:
        unknown = sum(found.result == "unknown" for found in selection.candidates)
        return "No candidate qualifies" + f"; {unknown:,} cannot be judged" * bool(unknown)
    others = f", the best of {len(passed)} that qualify" if passed[1:] else ""
    return f"Choose {passed[0][0]}{others}"


def ranked(selection: Selection) -> list[tuple[str, CandidateResult]]:
    """Those that qualify, best first, and then the rest; each under its name."""
    named = [(name_of(selection, n, c.id), c) for n, c in enumerate(selection.candidates, 1)]
    return sorted(named, key=lambda pair: pair[1].rank or len(named) + 1)


def name_of(selection: Selection, position: int, record_id: str) -> str:
    label = selection.labels[position] if selection.labels else ""
    return f"{label} ({short_id(record_id)})" if label else short_id(record_id)


def about(candidate: CandidateResult) -> str:
    figures = (
        f"{name} {Notation.fitting(value, percent=False).value(value)}"
        + " (estimated)" * (name in (candidate.estimated or ()))
        for name, value in candidate.figures.items()
    )
    size = counted(candidate.cases, "case") + f" x {candidate.repeats}" * (candidate.repeats > 1)
    return ", ".join([*[f"rank {candidate.rank}"] * bool(candidate.rank), *figures, size])


def title(rule: RuleResult) -> str:
    return _SECTIONS[rule.section] + rule.rule


def by_rule(selection: Selection) -> list[tuple[str, list[RuleResult | None]]]:
    """Each rule's result for each candidate, as ranked. A check of the evidence may concern one."""
    candidates = [candidate for _, candidate in ranked(selection)]
    rows: dict[tuple[str, int], list[RuleResult | None]] = {}
    for column, candidate in enumerate(candidates):
        met = Counter[str]()  # Two rules may read alike.
        for rule in candidate.rules:
            met[title(rule)] += 1
            row = rows.setdefault((title(rule), met[title(rule)]), [None] * len(candidates))
            row[column] = rule
    return [(name, row) for (name, _), row in rows.items()]


def details(rule: RuleResult, most: int | None = _MOST_SLICES) -> Iterator[str]:
    """The whole, and the slices that do not hold. Those that do are counted, if they are many."""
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
        named = listed(rule.left_out, 4 * most if most else len(rule.left_out))
        yield f"too small to judge: {named}"


def facts(selection: Selection) -> Iterator[tuple[str, str]]:
    yield from (("Warning", warning) for warning in selection.warnings)
    yield "Baseline", name_of(selection, 0, selection.linked("baseline")[0])
    yield "Figures", selection.provenance
    if selection.rank_by:
        yield "Rank by", ", ".join(selection.rank_by)


def selection_text(selection: Selection, page: Page, full: bool) -> str:
    page.paragraph(headline(selection), "bold")
    for name, candidate in ranked(selection):
        page.gap()
        page.paragraph(f"{name}: {candidate.result}", f"bold {_STYLES[candidate.result]}")
        page.paragraph(about(candidate), "dim", label="  ")
        for rule in candidate.rules:
            page.paragraph(title(rule), _STYLES.get(rule.result, ""), label=f"  {rule.result:<9}")
            for line in details(rule, None if full else _MOST_SLICES):
                page.paragraph(line, label=" " * 13)
    page.gap()
    for label, fact in facts(selection):
        page.paragraph(fact, "yellow" if label == "Warning" else "dim", label=f"{label:<10}")
    page.line(f"{'Selection':<10}{short_id(selection.id)}", "dim")
    return str(page)


def selection_markdown(selection: Selection) -> str:
    def blocks(most: int) -> Iterator[str]:
        yield f"### {markup.text(headline(selection))}\n"
        for name, candidate in ranked(selection)[:most]:
            yield f"#### {_MARKS[candidate.result]} {markup.text(name)}: {candidate.result}\n"
            yield f"{markup.text(about(candidate))}\n\n| Result | Rule | Figures |\n|:--|:--|:--|"
            for rule in candidate.rules[:most]:
                lines = "<br>".join(map(markup.text, details(rule, min(most, _MOST_SLICES))))
                yield f"| {rule.result} | {markup.text(title(rule))} | {lines} |"
            yield markup.more(len(candidate.rules) - most)
        yield markup.more(len(selection.candidates) - most)
        yield from (f"- **{label}:** {markup.text(fact)}" for label, fact in facts(selection))
        yield f"\n<sub>scopestore selection {short_id(selection.id)}</sub>"

    return markup.fitted(blocks)

"""A ranking as terminal text and Markdown, and the rows that its HTML shows too."""

from collections.abc import Iterator

import attrs

from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.rankings import RankedSystem, Ranking
from scopestore.reports import markup
from scopestore.reports.page import Page, TableRow

_MOST_LEADERS = 4


@attrs.frozen
class RankRow:
    system: RankedSystem
    rank: str
    value: str
    interval: str
    cost: str
    latency: str
    remark: str

    @property
    def figures(self) -> tuple[str, ...]:
        return self.value, self.interval, self.cost, self.latency


def headline(ranking: Ranking) -> str:
    names = [system.name for system in ranking.leaders]
    if len(names) == len(ranking.systems):
        return f"No system is told apart from the others on {ranking.metric}"
    if len(names) == 1:
        return f"{names[0]} is best on {ranking.metric}"
    if len(names) <= _MOST_LEADERS:
        return f"{', '.join(names[:-1])} or {names[-1]} may be best on {ranking.metric}"
    return f"Any of {len(names)} systems may be best on {ranking.metric}"


def headings(ranking: Ranking) -> tuple[str, ...]:
    """Return the headings of a row's `figures`."""
    unit = f" ({ranking.cost_unit})" if ranking.cost_unit else ""
    return ranking.metric, "95% interval", f"cost{unit}", "latency_ms"


def rank_rows(ranking: Ranking) -> list[RankRow]:
    systems = ranking.systems
    score = Notation.fitting(*(system.value for system in systems), percent=ranking.pass_fail)
    costs = _amounts([system.cost for system in systems])
    latencies = _amounts([system.latency_ms for system in systems])
    return [
        RankRow(
            system,
            rank="-".join(map(str, dict.fromkeys(system.rank))),
            value=score.value(system.value),
            interval=_interval(system, score),
            cost=cost,
            latency=latency,
            remark=f"worse and costlier than {listed(system.dominated_by, 1)}"
            if system.dominated_by
            else "",
        )
        for system, cost, latency in zip(systems, costs, latencies, strict=True)
    ]


def notes(ranking: Ranking) -> Iterator[str]:
    lower = " Lower is better." if ranking.better == "lower" else ""
    yield f"Figures are on the {counted(ranking.cases, 'case')} that every system scored.{lower}"
    if ranking.deterministic:
        yield "The runs are deterministic, so every difference is real."
    else:
        yield "Ranks come from paired tests, which can part systems whose intervals overlap."
        if all(system.repeats == 1 for system in ranking.systems):
            yield "With one run each, an unlucky run looks like a worse system."
    if any(system.cost is not None or system.latency_ms is not None for system in ranking.systems):
        yield "Cost and latency are means per case, and are not tested."


def ranking_text(ranking: Ranking, page: Page) -> str:
    rows = rank_rows(ranking)
    page.paragraph(headline(ranking), "bold")
    page.gap()
    table = [
        TableRow((row.rank, row.system.name, *row.figures, "*" if row.remark else ""))
        for row in rows
    ]
    page.table(
        [TableRow(("rank", "", *headings(ranking), ""), "dim"), *table], "<<>>>><", flexible=1
    )
    page.gap()
    for row in rows:
        if row.remark:
            page.paragraph(f"{row.system.name} is {row.remark}.", label="* ")
    for warning in ranking.warnings:
        page.paragraph(warning, "yellow", label="Warning  ")
    page.paragraph(" ".join(notes(ranking)), "dim")
    return str(page)


def ranking_markdown(ranking: Ranking) -> str:
    rows = rank_rows(ranking)
    shown = shown_columns(rows)

    def blocks(most: int) -> Iterator[str]:
        yield f"### {markup.text(headline(ranking))}\n"
        yield from (f"> ⚠️ {markup.text(warning)}\n" for warning in ranking.warnings[:most])
        titles = [markup.text(headings(ranking)[column]) for column in shown]
        yield f"| Rank | System | {' | '.join(titles)} | |"
        yield f"|:--|:--|{'--:|' * len(shown)}:--|"
        for row in rows[:most]:
            name = markup.code(row.system.name).replace("|", "\\|")
            cells = [row.rank, name, *(row.figures[n] for n in shown), markup.text(row.remark)]
            yield f"| {' | '.join(cells)} |"
        yield markup.more(len(rows) - most)
        yield " ".join(notes(ranking))

    return markup.fitted(blocks)


def shown_columns(rows: list[RankRow]) -> list[int]:
    """Return the places of the `figures` that any row has."""
    columns = zip(*(row.figures for row in rows), strict=True)
    return [place for place, cells in enumerate(columns) if any(cells)]


def _interval(system: RankedSystem, notation: Notation) -> str:
    if system.interval is None:
        return ""
    low, high = map(notation.value, system.interval)
    return f"{low.removesuffix('%')}..{high}"


def _amounts(values: list[float | None]) -> list[str]:
    """Write a column of costs or latencies, which is blank if no system has any."""
    known = [value for value in values if value is not None]
    notation = Notation.fitting(*known, percent=False, visible=min(known, default=0) / 10)
    return [notation.value(value) if known else "" for value in values]

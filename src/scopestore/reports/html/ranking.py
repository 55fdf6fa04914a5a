"""A ranking as one HTML file, with each figure and its interval on one axis."""

from scopestore.records.rankings import Ranking
from scopestore.reports import ranking as report
from scopestore.reports.html import charts
from scopestore.reports.html.templating import standalone


def ranking_html(ranking: Ranking) -> str:
    rows = report.rank_rows(ranking)
    whiskers = charts.on_one_axis([(one.value, one.interval) for one in ranking.systems])
    variables = {
        "headline": report.headline(ranking),
        "headings": report.headings(ranking),
        "shown": report.shown_columns(rows),
        "rows": list(zip(rows, whiskers, strict=True)),
        "warnings": ranking.warnings,
        "notes": list(report.notes(ranking)),
    }
    return standalone("ranking.html", variables)

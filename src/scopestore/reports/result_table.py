"""The start of a table of results, as terminal text."""

from scopestore.measures.figures import counted
from scopestore.records.result_tables import ResultTable, cell_text
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import clipped

_MOST_ROWS, _WIDEST_CELL = 20, 24


def table_text(table: ResultTable, page: Page, full: bool) -> str:
    def shown(cell: object) -> str:
        text = "" if cell is None else cell_text(cell)
        return text if full else clipped(text, _WIDEST_CELL)

    rows = table.rows if full else table.rows[:_MOST_ROWS]
    lines = [TableRow([shown(row.get(name)) for name in table.columns]) for row in rows]
    if lines:
        page.table(
            [TableRow(list(map(shown, table.columns)), "dim"), *lines], "<" * len(table.columns)
        )
    page.line(f"{len(rows):,} of {counted(len(table), 'row')}", "dim")
    return str(page)

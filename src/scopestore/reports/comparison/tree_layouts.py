"""A comparison of assessments in a terminal, and as a pull-request comment."""

from collections.abc import Iterator

from scopestore.reports.comparison import frame
from scopestore.reports.comparison.tree_view import TreeView
from scopestore.reports.markup import code, fitted, folded, more, text
from scopestore.reports.page import Page, TableRow
from scopestore.reports.text import clipped

_MOST_ITEMS = 3


def tree_text(view: TreeView, page: Page, full: bool) -> str:
    frame.text_head(view.comparison, page, alone=view.alone)
    if view.measures:
        rows = [TableRow(cells, frame.WORD_STYLES.get(cells[3], "")) for cells in view.measures]
        page.table([TableRow(("", "old", "new", "", ""), "dim"), *rows], "<>><<", spare=4)
    page.gap()
    for section in view.sections():
        page.line(section.heading, "bold")
        shown = section.items
        if not full and len(shown) > _MOST_ITEMS + 1:
            shown = shown[:_MOST_ITEMS]
        for item in shown:
            page.paragraph(item if full else clipped(item, 4 * page.width), label="  - ")
        if hidden := len(section.items) - len(shown):
            page.line(f"    and {hidden:,} more (--full)", "dim")
    page.gap()
    return frame.text_foot(view.comparison, view.facts(), page)


def tree_markdown(view: TreeView) -> str:
    sections = view.sections()

    def blocks(most: int) -> Iterator[str]:
        yield from frame.markdown_head(view.comparison, most, alone=view.alone)
        if view.measures:
            yield "| Measure | Old | New | | Meaning |\n|:--|--:|--:|:--|:--|"
            for name, old, new, word, meaning in view.measures:
                change = f"**{word}**" if word else ""
                yield f"| {code(name)} | {old} | {new} | {change} | {text(meaning)} |"
            yield ""
        for section in sections:
            items = [f"- {text(item, 600)}" for item in section.items[:most]]
            is_open = section.concerning and len(section.items) <= 10
            yield from folded(section.heading, [*items, more(len(section.items) - most)], is_open)
        yield from frame.markdown_foot(view.comparison, view.facts())

    return fitted(blocks)

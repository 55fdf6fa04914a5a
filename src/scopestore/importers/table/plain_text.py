"""Delimited text -> columns, with no list for each row."""

from collections.abc import Iterable

from scopestore.importers.table.table import MAX_CELL_LENGTH

_END = "\n"
_SAMPLE = 1_000


def shared(cells: list[str]) -> list[str]:
    """Return the cells with equal ones sharing their text, if they start with few values."""
    if 2 * len(set(cells[:_SAMPLE])) > _SAMPLE:
        return cells
    first: dict[str, str] = {}
    return list(map(first.setdefault, cells, cells))


def plain_columns(blocks: Iterable[str], delimiter: str, width: int) -> list[list[str]] | None:
    """Return the cells below the first line, if splitting alone gives what the csv module would.

    Return None for text with a quote, a space before a cell, or a row of another width or with no
    first cell. Each block is of whole lines.
    """
    columns: list[list[str]] = [[] for _ in range(width)]
    stride = width + 1
    for number, block in enumerate(blocks):
        if "\r" in block:
            block = block.replace("\r\n", "\n")
        if len(block) > MAX_CELL_LENGTH or '"' in block or "\r" in block:
            return None
        # Each line's end becomes a cell, which shows that the cells before it are one row's.
        joined = f"{block.removesuffix(_END)}{_END}".replace(_END, f"{delimiter}{_END}{delimiter}")
        if joined.startswith(" ") or (" " in joined and f"{delimiter} " in joined):
            return None
        cells = joined.split(delimiter)[:-1]
        rows = joined.count(_END)
        if len(cells) != rows * stride or cells[width::stride].count(_END) != rows:
            return None
        if not all(map(str.strip, cells[::stride])):
            return None
        for position, column in enumerate(columns, 0 if number else stride):
            if own := cells[position::stride]:
                column.append(_END.join(own))
    # Made last and a column at a time, each column's cells lie together in memory. They are then
    # quicker to go through, and the memory of those that are not kept can be given back.
    return list(map(_cells, columns))


def _cells(blocks: list[str]) -> list[str]:
    cells: list[str] = []
    while blocks:
        cells += shared(blocks.pop(0).split(_END))
    return cells

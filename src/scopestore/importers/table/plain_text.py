"""Delimited text -> columns, with no list for each row."""

from collections.abc import Iterable

from scopestore.importers.table.table import MAX_CELL_LENGTH

_END = "\n"


class GrowingColumns:
    """Columns of cells. In one that starts with few values, equal cells share their text."""

    def __init__(self, width: int) -> None:
        self.cells: list[list[str]] = [[] for _ in range(width)]
        self._shared: dict[int, dict[str, str]] = {}

    def extend(self, row_after_row: list[str], stride: int) -> None:
        for position, column in enumerate(self.cells):
            added = row_after_row[position::stride]
            if not column and 2 * len(set(added)) < len(added):
                self._shared[position] = {}
            shared = self._shared.get(position)
            column += added if shared is None else map(shared.setdefault, added, added)


def plain_columns(blocks: Iterable[str], delimiter: str, width: int) -> list[list[str]] | None:
    """Return the cells below the first line, if splitting alone gives what the csv module would.

    Return None for text with a quote, a space before a cell, or a row of another width or with no
    first cell. Each block is of whole lines.
    """
    columns, stride = GrowingColumns(width), width + 1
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
        columns.extend(cells if number else cells[stride:], stride)
    return columns.cells

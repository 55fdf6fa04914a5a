"""Laying out text for a terminal. Everything that goes through here is made printable."""

import textwrap
from collections.abc import Sequence

import attrs
from rich.cells import cell_len, chop_cells
from rich.style import Style

from scopestore.reports.text import clipped, printable

_NARROWEST_COLUMN = 12


@attrs.frozen
class TableRow:
    cells: Sequence[str]
    style: str = ""


@attrs.define
class Page:
    width: int = 80
    color: bool = False
    _lines: list[str] = attrs.field(factory=list, init=False)

    def __str__(self) -> str:
        return "\n".join(self._lines).rstrip()

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def line(self, text: str, style: str = "") -> None:
        """Add a line without wrapping it, since an id must stay whole to be copied."""
        self._lines.append(self._styled(printable(text), style))

    def paragraph(self, text: str, style: str = "", *, label: str = "") -> None:
        """Add wrapped text after a label. Later lines are indented to the label's width."""
        room = max(self.width - len(label), _NARROWEST_COLUMN)
        for number, line in enumerate(wrapped(text, room)):
            margin = label if number == 0 else " " * len(label)
            self._lines.append(self._styled(margin + line, style))

    def prose(self, text: str, style: str = "", *, label: str = "") -> None:
        """Add a person's own words as `paragraph` does, and keep their line breaks."""
        for number, line in enumerate(text.replace("\r\n", "\n").split("\n")):
            self.paragraph(line, style, label=label if number == 0 else " " * len(label))
            if number and not line.strip():
                self.gap()

    def table(
        self,
        rows: Sequence[TableRow],
        align: str,
        *,
        flexible: int = 0,
        spare: int | None = None,
        headed: bool = True,
        wrap: bool = False,
    ) -> None:
        """Add a table. `align` has < or > for each column, and `headed` means a heading row.

        On a narrow page the `flexible` column is cut, and then the `spare` one goes. With `wrap`,
        a cell of it that is too long gets lines of its own: above its row if it comes first.
        """
        cells = [list(map(printable, row.cells)) for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for column in range(len(widths)):  # A heading over nothing is left out.
            if headed and not any(texts[column] for texts in cells[1:]):
                widths[column] = 0
        slack = max(0, widths[flexible] - _NARROWEST_COLUMN)
        least = sum(widths) - slack + _gaps(widths)
        if spare is not None and least > self.width:
            widths[spare] = 0
        gaps = _gaps(widths)
        others = sum(widths) - widths[flexible]
        roomy = others + 2 * gaps + min(widths[flexible], 2 * _NARROWEST_COLUMN) <= self.width
        gap = "  " if roomy else " "
        room = max(self.width - others - len(gap) * gaps, _NARROWEST_COLUMN)
        widths[flexible] = min(widths[flexible], room)
        for row, texts in zip(rows, cells, strict=True):
            apart = ""
            if wrap and cell_len(texts[flexible]) > widths[flexible]:
                apart, texts[flexible] = texts[flexible], ""
            if flexible == 0:
                self.paragraph(apart, row.style)
            columns = zip(texts, widths, align, strict=True)
            fitted = (_fit(text, width, side) for text, width, side in columns if width)
            self._lines.append(self._styled(gap.join(fitted).rstrip(), row.style))
            if flexible > 0:
                self.paragraph(apart, row.style, label="    ")

    def _styled(self, text: str, style: str) -> str:
        return Style.parse(style).render(text) if self.color and style else text


def wrapped(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line, width)]


def _gaps(widths: Sequence[int]) -> int:
    """Count the gaps between the columns that are shown."""
    return sum(width > 0 for width in widths) - 1


def _fit(text: str, width: int, align: str) -> str:
    length = width
    while cell_len(cut := clipped(text, length)) > width:
        length -= 1
    padding = " " * (width - cell_len(cut))
    return cut + padding if align == "<" else padding + cut

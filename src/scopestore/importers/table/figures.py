"""A column as figures: one decimal mark and one unit throughout, and no stray word."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import attrs

from scopestore.errors import InvalidInput, quoted
from scopestore.importers.table import cells
from scopestore.importers.table.table import Column, Table
from scopestore.option_names import option

_PLAIN_CHARACTERS = b"0123456789.\n"
_NOT_A_FLOAT = re.compile(r"[^0-9.\neE+-]")
_TO_MILLISECONDS = {"ms": 0, "s": 3}
_LONGEST_STAND_IN = 40
_SAMPLE, _FEW_VALUES = 200, 20


@attrs.frozen
class Figures:
    values: Sequence[float | None]
    unit: str | None
    errored: frozenset[str] = frozenset()  # The cells that say that a case ended in an error.


@attrs.frozen
class FigureReader:
    table: Table
    numeric: Sequence[Column]  # Any of these may show which decimal mark the table uses.
    decimal: str | None

    def score(self, column: Column, *, percent_before: bool) -> Figures:
        """Read a column of scores, with percentages as fractions.

        `percent_before` says that the baseline's column was in percent. A column of bare numbers
        is then in percent too, if any is over 1.
        """
        in_percent = column.header.rstrip(")]").endswith("%")
        if not (percent_before or in_percent) and (plain := self._plain(column, 0)):
            return Figures(plain, None)
        known, statuses = _score_words(column)
        numbers = self._numbers(column, but={*known, *statuses})
        unit = self._one_unit(column, numbers)
        if unit is None and numbers:
            large = percent_before and any(n.times_ten_to(0) > 1 for n in numbers.values())
            unit = "%" if large or in_percent else None
        values = self._scaled(column, numbers, -2 if unit == "%" else 0) | known
        errored = frozenset(value for value, word in statuses.items() if word in cells.ERRORED)
        return Figures(list(map(values.get, column.cells)), unit, errored)

    def amount(self, column: Column, unit: str | None) -> Figures:
        """Read latencies in milliseconds, costs or counts. A unit in the cells overrules `unit`."""
        if plain := self._plain(column, _TO_MILLISECONDS.get(unit or "", 0)):
            return Figures(plain, unit)
        numbers = self._numbers(column, but=set())
        if unit in _TO_MILLISECONDS and all(n.unit in _TO_MILLISECONDS for n in numbers.values()):
            values = {v: n.times_ten_to(_TO_MILLISECONDS[n.unit or ""]) for v, n in numbers.items()}
        else:
            found = self._one_unit(column, numbers)
            unit = cells.CURRENCIES.get(found or "", found) or unit
            values = self._scaled(column, numbers, _TO_MILLISECONDS.get(unit or "", 0))
        for cell, value in values.items():
            if value < 0:
                missing = option("Options.missing", {column.name: cell})
                hint = f"If it stands for unknown, leave the cell empty or add {missing}."
                raise self.table.problem(column, cell, f"{quoted(cell)} is negative", hint)
        return Figures(list(map(values.get, column.cells)), unit)

    def floats(self, column: Column) -> list[float | None] | None:
        """Read a column of numbers as a program prints them quickly; return None for any other."""
        if "%" in column.header or _NOT_A_FLOAT.search("\n".join(column.cells)):
            return None
        try:
            values = [float(cell) if cell else None for cell in column.cells]
        except ValueError:
            return None
        is_finite = math.inf not in values and -math.inf not in values
        is_whole = not any("." in cell for cell in column.cells)
        return values if is_finite and (is_whole or self._decimal_mark(column) == ".") else None

    def _plain(self, column: Column, power: int) -> list[float | None] | None:
        """Read a column of nothing but digits and points quickly; return None for any other."""
        has_few_values = len(set(column.cells[:_SAMPLE])) <= _FEW_VALUES  # As pass/fail has.
        texts = column.values if has_few_values else column.cells
        text = "\n".join(texts)
        if not text.isascii() or text.encode().translate(None, _PLAIN_CHARACTERS):
            return None
        if "." in text and self._decimal_mark(column) != ".":
            return None
        is_whole = "." not in text and not power and max(map(len, texts), default=0) < 16
        scaled = [cell and f"{cell}e{power}" for cell in texts] if power else texts
        try:
            values = _each(int if is_whole else float, scaled)
        except ValueError:
            return None
        if math.inf in values:
            return None
        if has_few_values:
            return list(map(dict(zip(texts, values, strict=True)).get, column.cells))
        return values

    def _numbers(self, column: Column, but: set[str]) -> dict[str, cells.Number]:
        decimal = self._decimal_mark(column)
        numbers = {}
        for cell in column.values:
            if found := cells.number(cell, decimal):
                numbers[cell] = found
            elif cell not in but and not cells.is_unknown(cell):
                raise self._stray(column, cell, decimal)
        return numbers

    def _decimal_mark(self, column: Column) -> str:
        if mark := self.decimal or _shown_mark(column):
            return mark
        doubtful = next(filter(cells.is_ambiguous, column.values), None)
        if doubtful is None:
            return "."
        if mark := next(filter(None, map(_shown_mark, self.numeric)), None):
            return mark
        if "." in doubtful and self.table.delimiter != ";":
            return "."
        raise self.table.problem(
            column,
            doubtful,
            f"{quoted(doubtful)} may have a decimal mark or a thousands separator",
            f"Name the decimal mark with {option('Options.decimal', ',')} or "
            f"{option('Options.decimal', '.')}",
        )

    def _one_unit(self, column: Column, numbers: dict[str, cells.Number]) -> str | None:
        if not any(found.unit for found in numbers.values()):
            return None
        (first, example), *others = (
            item for item in numbers.items() if item[1].unit or item[1].times_ten_to(0)
        )
        for cell, found in others:
            if found.unit != example.unit:
                message = f"{quoted(cell)} is not in the same unit as {quoted(first)}"
                raise self.table.problem(column, cell, message, "Write the whole column one way.")
        return example.unit

    def _scaled(
        self, column: Column, numbers: dict[str, cells.Number], power: int
    ) -> dict[str, float]:
        values = {cell: found.times_ten_to(power) for cell, found in numbers.items()}
        for cell, value in values.items():
            if math.isinf(value):
                raise self._stray(column, cell, ".")
        return values

    def _stray(self, column: Column, cell: str, decimal: str) -> InvalidInput:
        if cells.number(cell, "," if decimal == "." else ".") and cells.decimal_mark(cell):
            message = f"{quoted(cell)} does not use the column's decimal mark, {quoted(decimal)}"
            return self.table.problem(column, cell, message, "Write the whole column one way.")
        value = cell if len(cell) <= _LONGEST_STAND_IN and cell.isprintable() else "VALUE"
        return self.table.problem(
            column,
            cell,
            f"cannot read {quoted(cell)} as a number or as pass/fail",
            "Correct it. If it stands for unknown, leave the cell empty or add "
            f"{option('Options.missing', {column.name: value})}. "
            "If the column is text, add "
            f"{option('Options.columns', {column.name: 'detail'})}.",
        )


def _each(read: Callable[[str], float], texts: Sequence[str]) -> list[float | None]:
    with suppress(ValueError):  # As for an empty cell.
        return list(map(read, texts))
    return [read(text) if text else None for text in texts]


def _score_words(column: Column) -> tuple[dict[str, float], dict[str, str]]:
    """Return the cells that are words for a score, and those that say why there is none.

    Beside numbers other than 0 and 1, no word is read.
    """
    words = {value: value.casefold() for value in column.values if not cells.is_number(value)}
    numbers = set(column.values) - words.keys()
    if not numbers <= {"0", "1", "0.0", "1.0"}:
        return {}, {}
    known = cells.WORDS if numbers else cells.SCORE_WORDS
    scores = {value: known[word] for value, word in words.items() if word in known}
    scores |= dict.fromkeys(filter(cells.is_explained_failure, words), 0.0)
    if numbers or cells.TRUTHS.keys() & words.values():
        return scores, {}
    statuses = cells.ERRORED | cells.SKIPPED
    return scores, {value: word for value, word in words.items() if word in statuses}


def _shown_mark(column: Column) -> str | None:
    return next(filter(None, map(cells.decimal_mark, column.cells)), None)

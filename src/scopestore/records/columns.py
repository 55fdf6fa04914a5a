"""A long list of JSON objects, kept as a column for each member."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import Any, overload

from scopestore import canonical

Row = dict[str, Any] | None
_Piece = str | list[str]  # The same in every row, or one for each.

_ROWS_AT_A_TIME = 2_000
_SAMPLE_ROWS = 1_000


class Columns(Sequence[Row], canonical.SelfWritingArray):
    """Each row has the members that are not None in it, and is itself None if it has none.

    A column has a value for every row, or is empty. It may be `Columns` in turn. Columns are
    shared and not copied, so they are only for reading.
    """

    def __init__(self, by_name: Mapping[str, Sequence[Any]]) -> None:
        self._length = max(map(len, by_name.values()), default=0)
        self.by_name = {name: column for name, column in by_name.items() if _has_values(column)}

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "Columns": ...
    def __getitem__(self, index: int | slice) -> "Row | Columns":
        rows = range(self._length)[index]
        if isinstance(rows, range):
            return self.take(rows)
        return _known(self.by_name, [column[rows] for column in self.by_name.values()])

    def __iter__(self) -> Iterator[Row]:
        columns = self.by_name.values()
        if not columns:
            return iter([None] * self._length)
        if self._are_few_distinct():  # As with slices. The rows that are alike share a dict.
            return map(cache(lambda *values: _known(self.by_name, values)), *columns)
        rows: list[dict[str, Any]] = [{} for _ in range(self._length)]
        for name, column in self.by_name.items():
            for row, value in zip(rows, column, strict=True):
                if value is not None:
                    row[name] = value
        return (row or None for row in rows)

    def take(self, rows: Sequence[int]) -> "Columns":
        """Return these rows, in this order."""
        if rows == range(self._length):
            return self
        taken = Columns({name: _taken(column, rows) for name, column in self.by_name.items()})
        taken._length = len(rows)
        return taken

    def written_items(self, depth: int) -> Iterator[bytes]:
        for start in range(0, self._length, _ROWS_AT_A_TIME):
            rows = range(start, min(start + _ROWS_AT_A_TIME, self._length))
            pieces = _merged([*self._pieces(rows, depth), ","])
            flat = [piece if isinstance(piece, str) else "" for piece in pieces] * len(rows)
            for position, piece in enumerate(pieces):
                if isinstance(piece, list):
                    flat[position :: len(pieces)] = piece
            yield "".join(flat).encode()[:-1]

    def _pieces(self, rows: range, depth: int) -> list[_Piece]:
        """Return the pieces that give each row's canonical text when they are joined."""
        pieces: list[_Piece] = []
        for name, key in self._keys.items():
            pieces += _member_pieces(f",{key}:", self.by_name[name], rows, depth + 1)
        if pieces and isinstance(pieces[0], str):
            return ["{" + pieces[0][1:], *pieces[1:], "}"]
        # The first member may be missing, so each row must lose its own first comma.
        members = zip(*(_for_each_row(piece, rows) for piece in ["", *pieces]), strict=True)
        return [["{" + row[1:] + "}" if row else "null" for row in map("".join, members)]]

    @cached_property
    def _keys(self) -> dict[str, str]:
        return canonical.written_keys(self.by_name)

    def _are_few_distinct(self) -> bool:
        columns = self.by_name.values()
        if any(isinstance(column, Columns) for column in columns):
            return False
        # A column of two types is left alone, since a cache would take 1 for true.
        kinds = (set(map(type, column)) - {type(None)} for column in columns)
        if not all(kind in ({str}, {int}, {float}) for kind in kinds):
            return False
        sample = list(islice(zip(*columns, strict=True), _SAMPLE_ROWS))
        return len(set(sample)) <= len(sample) / 2


def packed(values: Sequence[float | None]) -> Sequence[float | None]:
    """Return floats in a quarter of the memory if all are known, and other figures as they are."""
    if values and type(values[0]) is float:
        with suppress(TypeError):
            return array("d", values)  # type: ignore[type-var]
    return values


def _has_values(column: Sequence[Any]) -> bool:
    if isinstance(column, Columns):
        return bool(column.by_name)
    return bool(column) and (column[0] is not None or column.count(None) < len(column))


def _member_pieces(lead: str, column: Sequence[Any], rows: range, depth: int) -> list[_Piece]:
    """Return a member's key and value for each row, and nothing for a row that lacks it."""
    if isinstance(column, Columns):
        first, *others = column._pieces(rows, depth)
        if isinstance(first, str):
            return [lead, first, *others]
        written = first
    else:
        values = column[rows.start : rows.stop]
        if isinstance(values, list) and canonical.are_plain_texts(values):
            return [f'{lead}"', values, '"']
        written = canonical.written_values(values, depth)
        if isinstance(values, array) or None not in values:
            return [lead, written]
    return [["" if value == "null" else lead + value for value in written]]


def _merged(pieces: list[_Piece]) -> list[_Piece]:
    """Join neighbouring pieces that are the same in every row."""
    merged: list[_Piece] = []
    for piece in pieces:
        if merged and isinstance(piece, str) and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    return merged


def _for_each_row(piece: _Piece, rows: range) -> list[str]:
    return [piece] * len(rows) if isinstance(piece, str) else piece


def _known(names: Mapping[str, Any], values: Sequence[Any]) -> Row:
    return {name: v for name, v in zip(names, values, strict=True) if v is not None} or None


def _taken(column: Sequence[Any], rows: Sequence[int]) -> Sequence[Any]:
    if isinstance(column, Columns):
        return column.take(rows)
    values = map(column.__getitem__, rows)
    return array(column.typecode, values) if isinstance(column, array) else list(values)

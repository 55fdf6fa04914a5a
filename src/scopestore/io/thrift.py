"""Thrift's compact protocol, in which Parquet states its sizes. The Parquet library hides them."""

import io
from typing import Any, BinaryIO

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def read_struct(stream: BinaryIO) -> dict[int, Any]:
    """Return a struct's integers, lists and structs by field number; other fields are None.

    Raise ValueError at damage.
    """
    fields, number = {}, 0
    while header := _byte(stream):
        step, kind = divmod(header, 16)
        number = number + step if step else _signed(stream)
        fields[number] = None if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _value(stream: BinaryIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        return _signed(stream)
    if kind == _STRUCT:
        return read_struct(stream)
    if kind in (_LIST, _SET):
        size, item = divmod(_byte(stream), 16)
        return [_value(stream, item) for _ in range(_unsigned(stream) if size == 15 else size)]
    if kind in (_TRUE, _FALSE, _BYTE):
        _byte(stream)
    elif kind == _DOUBLE:
        for _ in range(8):
            _byte(stream)
    elif kind == _BINARY:
        stream.seek(_unsigned(stream), io.SEEK_CUR)
    else:
        raise ValueError(f"a field has the unknown type {kind}")
    return None


def _signed(stream: BinaryIO) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)


def _unsigned(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = _byte(stream)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("a number is too long")


def _byte(stream: BinaryIO) -> int:
    if not (data := stream.read(1)):
        raise ValueError("it ends too early")
    return data[0]

"""Case text that mostly repeats from night to night, and a look inside the store that holds it."""

import random
import sqlite3
from contextlib import closing, suppress
from typing import Any

import zstandard

from scopestore import Store


def prose(seed: object, size: int = 1000) -> str:
    return random.Random(str(seed)).randbytes(size // 2).hex()


def details(night: int, cases: int = 40, **outputs: str) -> dict[str, Any]:
    """A record of case text in which only case c0 is the night's own, but for `outputs`."""
    texts = {f"c{n}": {"input": prose(n), "output": prose(("out", n))} for n in range(cases)}
    for case, output in {"c0": prose(("night", night)), **outputs}.items():
        texts[case]["output"] = output
    return {"schema": "scopestore.case-details/1", "cases": texts}


def rows(store: Store, sql: str) -> list[Any]:
    with closing(sqlite3.connect(store.path / "store.sqlite")) as connection:
        return connection.execute(sql).fetchall()


def size(store: Store) -> int:
    return (store.path / "store.sqlite").stat().st_size


def all_bytes(store: Store) -> bytes:
    """Every file in the store as it is, and every body and block unpacked."""
    found = [file.read_bytes() for file in store.path.rglob("*") if file.is_file()]
    for (body,) in rows(store, "SELECT body FROM records UNION ALL SELECT body FROM blocks"):
        with suppress(zstandard.ZstdError, TypeError):
            found.append(zstandard.decompress(body))
    return b"".join(found)

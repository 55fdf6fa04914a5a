"""A set of text that moves to a temporary file when it grows, so that memory does not."""

import sqlite3
from collections.abc import Iterable, Iterator


class SpillingSet:
    def __init__(self, ranked: Iterable[tuple[str, float]]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE members (text TEXT PRIMARY KEY, rank) WITHOUT ROWID")
        try:
            self._database.executemany("INSERT OR IGNORE INTO members VALUES (?, ?)", ranked)
        except BaseException:
            self.close()
            raise

    def add(self, text: str) -> None:
        self._database.execute("INSERT OR IGNORE INTO members VALUES (?, 0)", [text])

    def update(self, texts: Iterable[str]) -> None:
        rows = ((text,) for text in texts)
        self._database.executemany("INSERT OR IGNORE INTO members VALUES (?, 0)", rows)

    def close(self) -> None:
        self._database.close()

    def __contains__(self, text: str) -> bool:
        found = self._database.execute("SELECT 1 FROM members WHERE text = ?", [text])
        return found.fetchone() is not None

    def __iter__(self) -> Iterator[str]:
        """Yield the members, lowest rank first."""
        return (
            text for (text,) in self._database.execute("SELECT text FROM members ORDER BY rank")
        )

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM members").fetchone()[0])

"""Full-text search over scopestore's own modules and pages, with SQLite's FTS5.

`plain` and `weighted` are two rankings. As a command: python search.py plain < case.json
"""

import json
import re
import sqlite3
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
DEPTH = 10
OUTLINE = re.compile(r'^(?:#+ |def |class |""")(.+)', re.MULTILINE)


@cache
def index(tokenizer: str) -> sqlite3.Connection:
    """A file's outline, its headings or definitions, is what a caller would be handed."""
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute(
        f"CREATE VIRTUAL TABLE files USING fts5(path, outline, body, tokenize='{tokenizer}')"
    )
    for file in sorted([*ROOT.glob("src/scopestore/**/*.py"), *ROOT.glob("docs/*.md")]):
        body = file.read_text("utf-8")
        if file.name != "retrieval.md":  # It quotes the cases' answers.
            row = (file.relative_to(ROOT).as_posix(), "\n".join(OUTLINE.findall(body)), body)
            database.execute("INSERT INTO files VALUES (?, ?, ?)", row)
    return database


def search(case: dict, tokenizer: str, weights: tuple[float, float, float]) -> list[dict]:
    words = re.findall(r"[^\W_]+", case.get("query") or case.get("task") or case["target"])
    found = index(tokenizer).execute(
        "SELECT path, outline FROM files WHERE files MATCH ?"
        " ORDER BY path IS NOT ?, bm25(files, ?, ?, ?), path LIMIT ?",
        [" OR ".join(f'"{word}"' for word in words), case.get("target"), *weights, DEPTH],
    )
    items, room = [], case.get("budget", float("inf"))
    for path, outline in found:
        tokens = len(path + outline) // 4
        if (room := room - tokens) < 0:
            break
        items.append({"id": path, "tokens": tokens, "tier": int(path != case.get("target"))})
    return items


def plain(case: dict) -> list[dict]:
    """BM25 over each file's text."""
    return search(case, "unicode61", (0, 0, 1))


def weighted(case: dict) -> list[dict]:
    """Stemmed, and a word counts for more in a path or an outline."""
    return search(case, "porter", (8, 4, 1))


if __name__ == "__main__":
    ranking = {"plain": plain, "weighted": weighted}[sys.argv[1]]
    print(json.dumps(ranking(json.load(sys.stdin))))

"""Short ways to write runs and files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from hypothesis import strategies as st

ERROR = "error"


def run(values, *, slices=None, name="correct", **fields):
    """A run's JSON from one value per case: a score, None for unscored, or ERROR."""
    cases = []
    for number, value in enumerate(values):
        case = {"id": f"c{number:03}"}
        if value == ERROR:
            case["outcome"] = "failed"
        elif value is not None:
            case["scores"] = {name: value}
        if slices:
            case["slices"] = {"part": slices[number]}
        cases.append(case)
    return {"schema": "scopestore.run/1", "cases": cases, **fields}


def document(content, **links):
    return {"schema": "scopestore.document/1", "content": content, "links": links}


def repeats(columns, **fields):
    return [run(values, repeat=number, **fields) for number, values in enumerate(columns)]


def noisy(steady, count=3):
    """Repeats that share the steady cases, and then differ on a few flaky ones."""
    return [[*steady, *(int(flaky == repeat) for flaky in range(count))] for repeat in range(count)]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def table(name, values):
    rows = (
        f"c{number:03},{'' if value is None else value}\n" for number, value in enumerate(values)
    )
    return write(name, "id,correct\n" + "".join(rows))


def metric(result, name="correct"):
    return next(found for found in result.metrics if found.name == name)


def tamper(store, sql, *parameters):
    with closing(sqlite3.connect(store.path / "store.sqlite")) as connection, connection:
        connection.execute(sql, parameters)


def digest(record_id):
    return bytes.fromhex(record_id.removeprefix("blake3:"))


def json_values(integers):
    scalars = st.none() | st.booleans() | st.text() | integers
    return st.recursive(
        scalars | st.floats(allow_nan=False, allow_infinity=False),
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
        max_leaves=15,
    )


ENGINE = {
    "name": "scoper",
    "version": "1.0",
    "commit": "a" * 40,
    "dirty": False,
    "components": {"scanner": "1", "generator": "1", "ruleset": "1", "schema": "1"},
}


def node(name, *children, cites=(), **fields):
    """A child may be just a name."""
    below = [node(child) if isinstance(child, str) else child for child in children]
    parts = {"sources": [{"path": path} for path in cites], "children": below}
    return {"name": name, **fields, **{key: value for key, value in parts.items() if value}}


def assessment(*tops, **fields):
    return {
        "schema": "scopestore.assessment/1",
        "mode": "deterministic-only",
        "target": {"slug": "shop", "commit": "b" * 40, "dirty": False},
        "engine": ENGINE,
        "candidates": list(tops),
        **fields,
    }


def shop(*capabilities, **fields):
    return assessment(node("Sell", *capabilities), **fields)


PAY = node("Take Payments", "Charge", "Refund", cites=["src/pay.py"])
SHIP = node("Ship Orders", "Print Label", "Track", cites=["src/ship.py"])
ROUTE = node("Route LLM Requests", cites=["src/words.py", "tests/test_words.py"])
PROFILE = {
    "target": "shop",
    "expected": [
        {
            "name": "Sell",
            "capabilities": [
                {
                    "name": "Take Payments",
                    "aliases": "Bill",
                    "evidence": "src/pay*",
                    "features": ["Charge", "Refund"],
                },
                {"name": "Ship Orders", "features": ["Print Label", "Track"]},
            ],
        }
    ],
    "forbidden": [{"name": "Route LLM Requests", "reason": "Only words."}],
    "paths": {"native": "src/", "vocabulary": "src/words.py"},
}


TOOLS = Path(__file__).parent / "data/tools"


def load_json(path):
    return json.loads(Path(path).read_text("utf-8"))


def write_json(name, value):
    return write(name, json.dumps(value))


def stored_text(store):
    """Every byte of every record, to search for what must not be there."""
    return b"".join(store.get_raw(entry.id) for entry in store.entries()).decode()

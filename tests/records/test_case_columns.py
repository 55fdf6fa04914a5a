import math
import random
import struct

import pytest
import rfc8785
from hypothesis import given, seed
from hypothesis import strategies as st

from scopestore import InvalidInput, Run
from scopestore.canonical import canonical_bytes
from scopestore.records import columns
from scopestore.records.cases import Cases
from scopestore.records.columns import Columns, packed
from tests.builders import json_values

EDGES = [0.0, -0.0, 1.0, -10.0, 1e-4, 1e-5, 1e-6, 9.9e-7, 1.00000001, 1e15, 2.0**53, 1e16, 1e21]
floats = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from(EDGES)
integers = st.integers(-(2**53) + 1, 2**53 - 1)
texts = st.text() | st.sampled_from(["null", "", ",\n  ", '","', "1.0,", "\ufb33", "😀"])
KINDS = [floats, integers, floats | integers | st.booleans(), texts, json_values(integers)]


@st.composite
def tables(draw, length=None, levels=2):
    """Draw columns, and the same as rows."""
    length = draw(st.integers(0, 7)) if length is None else length
    by_name, rows = {}, [{} for _ in range(length)]
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        if levels and draw(st.integers(0, 3)) == 0:
            by_name[name], values = draw(tables(length, levels - 1))
        else:
            kind = draw(st.sampled_from(KINDS))
            cells = kind | st.none() if draw(st.booleans()) else kind
            values = draw(st.lists(cells, min_size=length, max_size=length))
            is_packed = kind is floats and draw(st.booleans())
            by_name[name] = packed(values) if is_packed else values
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[name] = value
    return Columns(by_name), [row or None for row in rows]


@seed(19)
@given(tables(), st.integers(1, 8))
def test_columns_are_written_as_the_rfc_writes_their_rows(table, rows_at_a_time):
    held, rows = table
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "_ROWS_AT_A_TIME", rows_at_a_time)
        assert canonical_bytes({"cases": held}) == rfc8785.dumps({"cases": rows})
    assert rfc8785.dumps(list(held)) == rfc8785.dumps(rows)
    assert [held[row] for row in range(len(held))] == rows
    assert canonical_bytes(held[::-2]) == rfc8785.dumps(rows[::-2])


def test_numbers_of_every_size_are_written_as_the_rfc_writes_them():
    draw = random.Random(19)
    numbers = list(filter(math.isfinite, struct.unpack("5000d", draw.randbytes(40_000))))
    for power in range(-12, 25):
        numbers += (float(f"{draw.uniform(-9, 9):.{n % 17}f}e{power}") for n in range(200))
    numbers += EDGES
    draw.shuffle(numbers)
    expected = rfc8785.dumps([{"n": number} for number in numbers])
    assert canonical_bytes(Columns({"n": packed(numbers)})) == expected
    assert canonical_bytes(Columns({"n": numbers})) == expected


@pytest.mark.parametrize(
    "values", [[None, math.nan], [1.5, math.inf], [1, 10**30], ["a", "\ud800"], [1, {1}]]
)
def test_a_value_that_is_not_json_is_refused_at_its_path(values):
    with pytest.raises(InvalidInput) as refusal:
        canonical_bytes({"cases": Columns({"id": ["a", "b"], "scores": Columns({"f1": values})})})
    assert refusal.value.where == "$.cases[1].scores.f1"


def test_cases_read_alike_from_columns_and_from_dicts():
    rows = [
        {"id": "a", "correct": 1, "f1": 0.5, "category": "x", "cost": 0.1, "input_tokens": 3},
        {"id": "b", "correct": None, "f1": 0.25, "category": None, "cost": 0.2, "error": "boom"},
        {"id": "c", "correct": 0, "f1": 1.0, "category": "x", "cost": 0.3, "output_tokens": 4},
    ]
    run = Run.from_rows(rows)
    assert isinstance(run.cases.held, Columns)
    for kept in ("abc", "ac", "b", ""):
        ours = run.cases.where(kept.__contains__)
        plain = Cases([case for case in run.to_json()["cases"] if case["id"] in kept])
        assert ours == plain
        assert (list(ours), ours.fields) == (list(plain), plain.fields)
        assert ours.score_names() == plain.score_names()
        assert ours.scores("correct") == plain.scores("correct")
        assert ours.labellings() == plain.labellings()
        for field in (*plain.fields, "weight"):
            assert ours.column(field) == plain.column(field)

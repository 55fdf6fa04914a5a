import enum
import json
import math
import random
import struct
from collections import OrderedDict

import blake3
import numpy as np
import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from scopestore import InvalidInput, canonical
from scopestore.canonical import canonical_bytes, id_of
from scopestore.io.json_text import parse_json
from tests.builders import json_values


def test_rfc_8785_vectors(corpus):
    inputs = sorted((corpus / "jcs/input").iterdir())
    assert len(inputs) == 6
    for path in inputs:
        ((_, value),) = parse_json(path.read_text(encoding="utf-8"))
        assert canonical_bytes(value) == (corpus / "jcs/output" / path.name).read_bytes()


def test_blake3_vectors(corpus):
    cases = json.loads((corpus / "jcs/blake3_test_vectors.json").read_text())["cases"]
    assert len(cases) == 35
    for case in cases:
        data = bytes(i % 251 for i in range(case["input_len"]))
        assert id_of(data) == "blake3:" + case["hash"][:64]


@given(json_values(st.integers(-(2**53) + 1, 2**53 - 1)))
def test_ids_agree_with_the_rfc8785_package(value):
    expected = "blake3:" + blake3.blake3(rfc8785.dumps(value)).hexdigest()
    assert id_of(canonical_bytes(value)) == expected


def test_doubles_of_every_size_agree_with_the_rfc8785_package():
    draw = random.Random(1)
    numbers = [struct.unpack("d", draw.randbytes(8))[0] for _ in range(5000)]
    numbers += [draw.uniform(-10, 10) * 10.0**power for power in range(-9, 24) for _ in range(200)]
    edges = [10.0**power for power in range(-9, 24)] + [2.0**53, 2.0**63, 2.0**64, -0.0]
    numbers += [
        near for e in edges for near in (e, math.nextafter(e, 0), math.nextafter(e, math.inf))
    ]
    for number in filter(math.isfinite, numbers):
        assert canonical_bytes([number, {"k": number}]) == rfc8785.dumps([number, {"k": number}])


@pytest.mark.parametrize("number", [2**53 + 1, 2**64 - 1, -(2**63), 10**20, -(10**19)])
def test_long_integers_keep_their_digits(number):
    assert canonical_bytes({"n": number}) == b'{"n":%d}' % number


@pytest.mark.parametrize(
    ("value", "where", "words"),
    [
        ({"a": [1, math.nan]}, "$.a[1]", "NaN"),
        ({"a b": -math.inf}, "$['a b']", "infinity"),
        ({"n": 2**64 + 1}, "$.n", "64 bits"),
        ([10**400], "$[0]", "64 bits"),
        ({"t": "\ud83d"}, "$.t", "surrogate"),
        ({"o": {"\ud83d": 1}}, "$.o", "surrogate"),
        ({"o": {1: 1}}, "$.o", "not text"),
        ({"s": {1}}, "$.s", "set"),
    ],
)
def test_refusals_name_the_path(value, where, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        canonical_bytes(value)
    assert caught.value.where == where


def test_subclasses_are_their_plain_values():
    colour = enum.Enum("Colour", {"RED": "red"}, type=str)
    value = OrderedDict([("b", (np.float64(0.5), colour.RED)), (colour.RED, 1.0)])
    assert canonical_bytes(value) == b'{"b":[0.5,"red"],"red":1}'


def test_the_value_is_not_changed():
    value = {"a": [1e30, {"b": 2.0}]}
    canonical_bytes(value)
    assert repr(value) == "{'a': [1e+30, {'b': 2.0}]}"


def test_depth_limit():
    value = json.loads("[" * 200 + "]" * 200)
    assert len(canonical_bytes(value)) == 400
    with pytest.raises(InvalidInput, match="200 levels"):
        canonical_bytes([value])


def test_size_limit(monkeypatch):
    monkeypatch.setattr(canonical, "MAX_BYTES", 10)
    assert canonical_bytes("12345678")
    with pytest.raises(InvalidInput, match="limit"):
        canonical_bytes("123456789")


def test_a_long_text_is_written_in_pieces_that_join_up():
    text = 'é"\n😀x' * 2**19
    for value in ([text], {"a": text}, {"a": "x\n" * 2**20}):
        assert canonical_bytes(value) == rfc8785.dumps(value)

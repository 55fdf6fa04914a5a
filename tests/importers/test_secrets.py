import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scopestore
from scopestore.importers.secrets import hide_keys, hide_keys_in_column
from tests.builders import stored_text, write

KEY = "sk-proj-A1b2C3d4E5f6G7h8"
ERROR = f"401: Incorrect API key provided: {KEY}"
ROWS = [{"id": "a", "correct": None, "error": ERROR}, {"id": "b", "correct": 1, "output": KEY}]
FILES = {
    "a.csv": f"id,correct,error,output\na,,{ERROR},\nb,1,,{KEY}\n",
    "a.json": json.dumps(ROWS),
    "a.xml": f'<testsuite><testcase name="a"><failure message="{ERROR}"/></testcase></testsuite>',
}


@pytest.mark.parametrize("name", [*FILES, "rows"])
def test_a_key_is_hidden_alike_in_every_format(name, store):
    scopestore.import_results(ROWS if name == "rows" else write(name, FILES[name]), store=store)
    assert KEY not in stored_text(store)
    assert "401: Incorrect API key provided: [hidden]" in stored_text(store)


STARTS = """
    sk- sk_ pk- pk_ gsk_ xai- hf_ hf- ghp_ gho_ ghu- ghs_ ghr_ xoxb- AKIA ASIA AIza ://user:
    Authorization: COOKIE: api_key= ApiKey: ?key= &x-key= ?sig= &sig= ?code= &code= TOKEN=
    secret: Password=
""".split()  # noqa: SIM905


@pytest.mark.parametrize("start", [*STARTS, "Bearer "])
def test_the_quick_search_finds_every_kind_of_key(start):
    cells = [None] * 1500 + [f"see x {start}A1b2C3d4E5f6G7h8i9@host"]
    assert "[hidden]" in hide_keys_in_column(cells)[-1]


pieces = st.sampled_from([*STARTS, "A1b2C3d4E5f6G7h8", " ", "@", "\n"]) | st.text(max_size=3)


@given(st.lists(st.none() | st.lists(pieces, max_size=5).map("".join), max_size=5))
def test_the_quick_search_changes_no_result(cells):
    assert hide_keys_in_column(cells) == list(map(hide_keys, cells))

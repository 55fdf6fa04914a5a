import csv
import io

from hypothesis import given, seed
from hypothesis import strategies as st

from scopestore.importers.table.plain_text import plain_columns

cells = st.sampled_from(["a", "1.5", "b c", "é"] * 8 + ["", " ", " x", "x ", '"q"', "\r", "\f"])
rows = st.lists(cells, min_size=3, max_size=3) | st.lists(cells, max_size=7)
lines = st.builds(lambda row, end: ",".join(row) + end, rows, st.sampled_from(["\n", "\r\n"]))


@seed(19)
@given(st.lists(lines, max_size=4), st.integers(0, 4))
def test_splitting_gives_what_the_csv_module_does_or_nothing(body, cut):
    blocks = filter(None, ["".join(["id,a,b\n", *body[:cut]]), "".join(body[cut:])])
    if (found := plain_columns(blocks, ",", 3)) is not None:
        read = csv.reader(io.StringIO("".join(body), newline=""), skipinitialspace=True)
        assert list(map(list, zip(*found, strict=True))) == list(read)
        assert all(map(str.strip, found[0]))


def test_plain_text_is_split():
    blocks = ["id,ok\r\na b,1\r\n", "c,\nd,0"]
    assert plain_columns(blocks, ",", 2) == [["a b", "c", "d"], ["1", "", "0"]]

import pytest

from scopestore import InvalidInput
from scopestore.importers.table import delimited, table


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_are_counted_by_rows_and_not_by_lines(monkeypatch, end):
    for module in (delimited, table):
        monkeypatch.setattr(module, "MAX_CELLS", 30)
    rows = ["id,correct,output", *(f'c{n},1,"two{end}lines"' for n in range(11))]
    assert len(delimited.table_from_text(end.join(rows[:-1])).places) == 10
    assert len(delimited.table_from_text(end.join(["id,ok", "a,1", *[","] * 40])).places) == 1
    with pytest.raises(InvalidInput, match="past the limit"):
        delimited.table_from_text(end.join(rows))

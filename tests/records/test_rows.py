import attrs
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scopestore import Case, InvalidInput, Run
from scopestore.records.cases import Cases
from scopestore.records.codec import is_plainly_valid, seal, validate
from scopestore.records.converter import converter

SCALARS = st.sampled_from([None, True, 0, 1, -1, 0.5, -0.5, "", "a", "failed"])
MEMBERS = SCALARS | st.lists(SCALARS, max_size=2)
VALUES = MEMBERS | st.dictionaries(st.just("a"), MEMBERS)
FIELDS = "id slices outcome scores latency_ms cost tokens counts estimated cached retrieval other"
FULL = {"id": "c", "slices": {"a": ["x"], "b": "y"}, "scores": {"a": True, "b": 0.5}, "cost": 1}


def passes_one_by_one(rows):
    try:
        converter(strict=True).structure(rows, list[Case])
    except InvalidInput:
        return False
    return True


@given(VALUES)
def test_columns_are_judged_as_single_cases_are(value):
    changed = [{"id": "d", field: value} for field in FIELDS.split()]
    for rows in [*([FULL, row] for row in changed), *([row] for row in changed), [FULL, value]]:
        assert Cases(rows).are_sound() == passes_one_by_one(rows)


@given(VALUES | st.sampled_from([("a",), np.float64(0.5), 1e20, 2.0, {"a": ("b",)}]))
def test_a_run_that_skips_validation_would_pass_it(value):
    for field in [*FIELDS.split(), *attrs.fields_dict(Run)]:
        for changes in ({field: value}, {"cases": [{"id": "c", field: value}]}):
            run = {"schema": Run.SCHEMA, "cases": [FULL]} | changes
            sealed = seal(run)
            assert not is_plainly_valid(run) or validate(sealed.data).id == sealed.id

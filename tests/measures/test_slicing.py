import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scopestore import Run
from scopestore.measures.grid import CaseIndex
from scopestore.measures.slicing import slice_cases

VALUE = st.sampled_from("xyz")
LABELS = st.none() | st.dictionaries(st.sampled_from("ab"), VALUE | st.lists(VALUE, max_size=2))
RUNS = st.lists(st.dictionaries(st.sampled_from("pqrs"), LABELS), min_size=1, max_size=4)


@given(RUNS)
def test_a_case_is_where_every_run_that_labels_it_puts_it(labelled):
    runs = [Run(cases=[{"id": id, "slices": own} for id, own in one.items()]) for one in labelled]
    row_of = CaseIndex(runs)
    expected, disputed = {}, {}
    for case, row in row_of.items():
        for name in "ab":
            said = [set(one[case][name]) for one in labelled if name in (one.get(case) or {})]
            for value in set.intersection(*said) if said else ():
                expected.setdefault((name, value), []).append(row)
            if any(values != said[0] for values in said):
                disputed[name] = disputed.get(name, 0) + 1
    found = slice_cases(runs, row_of, np.ones(len(row_of), dtype=bool))
    assert {(part.name, part.value): part.rows.tolist() for part in found.slices} == expected
    assert found.disputed == disputed

import pytest

from scopestore import InvalidInput, RunDraft, Sample
from scopestore.importers.building import build_runs

# Case a has 1, 1 and 1; case b has 0 and an error.
SAMPLES = [
    *(Sample(id="a", repeat=repeat, scores={"pass": 1}) for repeat in (1, 2, 3)),
    Sample(id="b", repeat=1, scores={"pass": 0}),
    Sample(id="b", repeat=2, failed=True),
]


@pytest.mark.parametrize("stated", [1 / 2, 3 / 4, 3 / 5, 0.7500001])
def test_a_mean_that_the_cases_explain_is_accepted(stated):
    assert len(build_runs(RunDraft(SAMPLES, stated_means={"pass": stated}))) == 3


@pytest.mark.parametrize("stated", [0.25, 0.51, 0.7501, 1])
def test_any_other_is_refused(stated):
    with pytest.raises(InvalidInput, match=f"states a mean of {stated:g} for 'pass'"):
        build_runs(RunDraft(SAMPLES, stated_means={"pass": stated}))

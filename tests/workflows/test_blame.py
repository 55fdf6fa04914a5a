"""Which release made it worse, and a measure's history."""

import json

import pytest

from scopestore import InvalidInput, NotFound, blame, compare, score_history, set_profile
from tests.builders import ENGINE, PAY, PROFILE, ROUTE, SHIP, shop


def release(version, *capabilities, **fields):
    return shop(*capabilities, engine=ENGINE | {"version": version}, **fields)


def blamed(store, **arguments):
    return [found.engine.version for found in blame(store=store, **arguments).made_worse]


@pytest.fixture
def releases(store):
    """None is promoted or compared, and they are stored out of order."""
    set_profile(PROFILE, store=store)
    return store.put_many(
        [
            release("1.10", PAY, ROUTE),
            release("1.2", PAY, SHIP),
            release("1.10rc1", PAY),
            release("1.9", PAY | {"sources": [{"path": "tests/test_pay.py"}]}, SHIP),
            release("2.0", PAY, SHIP),
        ]
    )


@pytest.mark.parametrize(
    ("arguments", "versions"),
    [
        ({}, ["1.9", "1.10rc1", "1.10"]),
        ({"measure": "coverage"}, ["1.10rc1"]),
        ({"measure": "forbidden"}, ["1.10"]),
        ({"measure": "misplaced"}, []),
        ({"capability": "ship orders"}, ["1.10rc1"]),
        ({"capability": "Bill"}, ["1.9"]),
        ({"capability": "Route LLM Requests"}, ["1.10"]),
    ],
)
def test_the_release_is_found(store, releases, arguments, versions):
    assert blamed(store, **arguments) == versions


def test_other_modes_targets_and_unbound_assessments_are_not_blamed(store, releases):
    unbound = store.put(shop(PAY, engine={"version": "3"}))
    store.put(release("2.1", PAY, mode="manual-review"))
    store.put(release("2.2", PAY, target={"slug": "other"}))
    assert blamed(store, target="shop", measure="coverage") == ["1.10rc1"]
    assert blame(store=store, target="shop").unbound == [unbound]
    with pytest.raises(InvalidInput, match="several targets"):
        blame(store=store)


def test_a_changed_target_is_pointed_out(store, releases, run_cli):
    store.put(release("2.1", PAY, target={"slug": "shop", "commit": "c" * 40}))
    assert [found.target_changed for found in blame(store=store).made_worse][-2:] == [False, True]
    assert "may be the cause: shop at ccccccc" in run_cli("blame").stdout


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"measure": "coverge"}, NotFound, "coverage"),
        ({"capability": "Ship Ordres"}, NotFound, "Ship Orders"),
        ({"target": "shoe"}, NotFound, "shop"),
        ({"measure": "coverage", "capability": "Bill"}, InvalidInput, "together"),
    ],
)
def test_refusals(store, releases, arguments, error, words):
    with pytest.raises(error, match=words):
        blame(store=store, **arguments)


def test_the_command(releases, run_cli):
    text = run_cli("blame", "--measure", "coverage").stdout
    assert text.startswith("Worse with scoper 1.10rc1 at aaaaaaa")
    assert "coverage: 100.0% → 57.1%" in text
    found = json.loads(run_cli("blame", "--capability", "Ship Orders", "--format", "json").stdout)
    assert found["made_worse"] == [releases[2]]
    assert found["history"][2]["previous"] == releases[3]


def test_a_measures_history_does_not_depend_on_comparisons(store, releases):
    for id in releases[1:3]:
        store.set_baseline("main", id)

    def history():
        return [point.value for point in score_history("main", "coverage", store=store)]

    before = history()
    compare(*releases[1:3], store=store, profile={"expected": ["Something Else"]})
    assert history() == before == [pytest.approx(4 / 7), 1]

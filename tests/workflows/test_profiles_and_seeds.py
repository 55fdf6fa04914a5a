"""Profiles, seeds, and what they keep from becoming a baseline."""

import json

import pytest

from scopestore import InvalidInput, add_seed, compare, set_profile
from tests.builders import ENGINE, PAY, PROFILE, ROUTE, SHIP, node, shop, write

GOOD, BAD = shop(PAY, SHIP), shop(PAY, SHIP, ROUTE)


def test_a_drafted_profile_passes_its_own_assessment(run_cli, store):
    odd = node("NO", node("1e3", cites=["src/[id].py"]), node("x: y", "List"), "List", "List")
    store.set_baseline("main", store.put(shop(PAY, odd, node("Use SDK", utility="dependency"))))
    write("profile.yaml", run_cli("profile", "init", "main").stdout)
    result = compare("profile.yaml", "main", store=store)
    assert (result.verdict, result.measures[0].challenger, result.measures[1].challenger) == (
        "tie",
        1,
        1,
    )
    assert compare("profile.yaml", shop(odd), store=store).blocking


def test_a_stored_profile_changes_only_with_links(store):
    first = set_profile(PROFILE, store=store)
    changed = PROFILE | {"description": "changed"}
    assert set_profile(PROFILE, store=store) == first
    with pytest.raises(InvalidInput, match="reason="):
        set_profile(changed, store=store)
    unlinked = store.put(store.get(first).to_json() | {"description": "changed"})
    with pytest.raises(InvalidInput, match="must link"):
        store.set_baseline("profile/shop", unlinked)
    with pytest.raises(InvalidInput, match="for profiles"):
        store.set_baseline("profile/shop", store.put(GOOD))
    second = store.get(set_profile(changed, store=store, reason="why not"))
    assert second.linked("supersedes") == [first]
    assert store.get(*second.linked("decision")).content["reason"] == "why not"


def test_which_profile_is_active(store):
    stored = set_profile(PROFILE, store=store)
    assert compare(GOOD, BAD, store=store).linked("profile") == [stored]
    write("scopestore.toml", '[assess]\nprofile = "p.json"')
    write("p.json", json.dumps(PROFILE | {"forbidden": []}))
    result = compare(GOOD, BAD, store=store)
    assert not result.challenger.forbidden
    assert "differs from profile/shop" in result.context.warnings[0]
    assert compare(GOOD, BAD, store=store, profile="profile/shop").challenger.forbidden


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("expected: [A]\nforbiden: []", "Did you mean 'forbidden'"),
        ("forbiden: [{name: A, reason: B}]", "Did you mean 'forbidden'"),
        ("expected:\n- name: A\n  alias: [B]", r"expected\[0\].alias"),
        ("forbidden:\n- name: A", "reason: this field is required"),
        ("target: shop", "says nothing"),
        ("expected: [A]\nexpected: [B]", "twice"),
    ],
)
def test_bad_profiles(text, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        compare(GOOD, GOOD, profile=write("p.yaml", text))
    assert caught.value.where.startswith("p.yaml")


def test_neither_a_seed_nor_its_assessment_can_be_a_baseline(store, run_cli):
    set_profile(PROFILE, store=store)
    bad = store.put(BAD)
    seed = store.get(run_cli("seed", "add", "routing", bad).stdout.strip())
    assert store.resolve("known-bad/routing") == seed.id
    assert (seed.polarity, seed.explanation) == ("negative", "Only words.")
    assert seed.pattern.evidence == ["src/words.py", "tests/test_words.py"]
    for name, target in (("main", bad), ("main", seed.id), ("known-bad/x", store.put(GOOD))):
        with pytest.raises(InvalidInput, match="known-bad/"):
            store.set_baseline(name, target)
    assert "Only words." in run_cli("show", bad).stdout


def test_a_seed_needs_a_capability_that_is_there(store):
    with pytest.raises(InvalidInput, match="capability="):
        add_seed("x", BAD, store=store)
    with pytest.raises(InvalidInput, match="Did you mean 'Route LLM Requests'"):
        add_seed("x", BAD, store=store, capability="Route Requests", explanation="why")
    assert not store.exists


def test_a_dirty_assessment_is_marked_and_guarded(store, run_cli):
    dirty = store.put(GOOD | {"engine": ENGINE | {"dirty": True}})
    run_cli("baseline", "set", "main", dirty, exit=4)
    run_cli("baseline", "set", "main", dirty, "--allow-dirty")
    for command in ("show main", "list", "baseline list", "baseline log main", "compare main main"):
        assert "(dirty)" in run_cli(*command.split()).stdout


def test_bound_is_computed_and_cannot_be_claimed(store, run_cli):
    unbound = GOOD | {"engine": {"version": "1"}}
    shown = json.loads(run_cli("show", store.put(unbound), "--format", "json").stdout)
    assert (shown["bound"], shown["missing_identity"][0]) == (False, "engine.commit")
    with pytest.raises(InvalidInput, match="unknown field"):
        store.put(unbound | {"bound": True})

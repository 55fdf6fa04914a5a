"""Losses that a gain, a new name or a loose rule could hide, and honest changes that look alike."""

import pytest

from scopestore import add_seed, compare, init_profile, render
from tests.builders import PAY, PROFILE, ROUTE, SHIP, assessment, node, shop

GOOD = shop(PAY, SHIP)
BAD = shop(PAY, SHIP | {"children": []}, ROUTE | {"children": SHIP["children"]})
EVIDENCE = ["src/words.py", "tests/test_words.py"]
OLD_BETTER, NEW_BETTER = ("old-better", True), ("new-better", False)
MIXED, REVIEW, TIE = ("needs-review", True), ("needs-review", False), ("tie", False)


def standing(old, new, profile=PROFILE, **arguments):
    result = compare(old, new, profile=profile, **arguments)
    return result.verdict, result.blocking


def checked(tree, *missing):
    return tree | {"target": tree["target"] | {"missing_files": list(missing)}}


def pay(charge, refund=("src/pay.py",)):
    features = node("Charge", cites=charge), node("Refund", cites=refund)
    return checked(shop(node("Take Payments", *features, cites=["src/pay.py"]), SHIP))


@pytest.mark.parametrize(
    ("returning", "expected"),
    [
        (node("Route LLM Requests Quickly", cites=["src/x.py"]), REVIEW),
        (node("LLM Request Routing", cites=["src/x.py"]), REVIEW),
        (node("Route LLM Reqests", cites=["src/x.py"]), REVIEW),
        (node("LLM Request Routing", cites=["src/x.py", "src/words.py"]), MIXED),
        (node("LLM Request Routing", "Track", cites=["src/x.py"]), MIXED),
        (node("Take Payments", cites=EVIDENCE), MIXED),
        (node("Other", node("Pick a Vendor", cites=EVIDENCE), cites=["src/x.py"]), MIXED),
    ],
)
def test_a_seed_that_returns_beside_a_gain(store, returning, expected):
    add_seed("routing", BAD, store=store, capability=ROUTE["name"], explanation="Only words.")
    result = compare(shop(PAY), shop(PAY, SHIP, returning), profile=PROFILE, store=store)
    assert (result.verdict, result.blocking) == expected
    assert len(result.challenger.known_bad or result.challenger.near_matches) == 1


def test_a_seed_under_the_name_of_a_missing_capability_is_no_gain(store):
    add_seed("routing", BAD, store=store, capability=ROUTE["name"], explanation="Only words.")
    impostor = shop(PAY, SHIP | {"sources": ROUTE["sources"]})
    assert standing(shop(PAY), impostor, store=store) == MIXED
    vouching = {"expected": [{"name": "Ship Orders", "evidence": EVIDENCE}]}
    assert standing(shop(PAY), impostor, vouching, store=store) == NEW_BETTER


def test_a_forbidden_name_that_gains_a_word_is_not_mended():
    near = ROUTE | {"name": "Route LLM Requests Quickly"}
    assert standing(shop(PAY, SHIP, ROUTE), shop(PAY, SHIP, near)) == REVIEW


def test_an_expected_name_is_no_near_match():
    profile = {"expected": ["Route Requests"], "forbidden": PROFILE["forbidden"]}
    assert compare(profile, shop(node("Route Requests", cites=["src/x.py"]))).verdict == "tie"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (pay(["src/pay.py"]), pay(["README.md"]), OLD_BETTER),
        (pay(["README.md"]), pay(["src/pay.py"]), NEW_BETTER),
        (pay(["src/pay.py"], ["README.md"]), pay(["README.md"]), OLD_BETTER),
        (pay(["src/pay.py"]), pay(["src/pay.py", "tests/test_pay.py"]), TIE),
        (pay(["src/pay.py"]), pay(["src/pay_cards.py"]), TIE),
        (pay(["src/pay.py"]), pay(["src/ship.py"]), REVIEW),
        (pay(["src/pay.py"]), pay(["src/pay.py", "src/a.py", "src/b.py", "src/c.py"]), REVIEW),
        (pay(["src/pay.py"]), checked(pay(["src/pay.py"]), "src/pay.py"), OLD_BETTER),
    ],
)
def test_changes_of_evidence(old, new, expected):
    assert standing(old, new) == expected


def test_files_that_nobody_looked_up_are_not_taken_to_exist():
    more = shop(node("Take Payments", *PAY["children"], cites=["src/pay.py", "src/pay2.py"]), SHIP)
    assert standing(GOOD, more) == REVIEW
    assert standing(GOOD, checked(more)) == TIE
    assert standing(GOOD, checked(more, "src/pay2.py")) == OLD_BETTER
    assert standing(more, checked(more, "src/pay2.py")) == TIE


@pytest.mark.parametrize("folder", ["src", "src/", "."])
def test_citing_a_folder_cites_what_is_in_it(folder):
    others = [node(name, cites=[f"src/{name}.py"]) for name in "abcde"]
    old = checked(shop(node("x", cites=["src/x.py"]), *others))
    new = checked(shop(node("x", cites=["src/x.py", folder]), *others))
    assert [loss.kind for loss in compare(old, new).losses] == ["cites-everything"]


def test_the_profile_can_accept_weak_evidence():
    guide = shop(PAY, node("Guide", cites=["docs/guide.md"]))
    assert standing(shop(PAY), guide, {"expected": ["Take Payments"]}) == OLD_BETTER
    accepting = {"expected": ["Take Payments", {"name": "Guide", "evidence": "/docs/"}]}
    assert standing(shop(PAY), guide, accepting) == REVIEW
    assert compare(accepting, guide).verdict == "tie"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (assessment(node("Trade", PAY, SHIP)), REVIEW),
        (shop(PAY, SHIP | {"children": [node("Print a Shipping Label"), node("Track")]}), REVIEW),
        (shop(PAY, SHIP | {"children": [node("Mine Coins"), node("Track")]}), OLD_BETTER),
    ],
)
def test_a_rename_is_no_loss_and_a_replacement_is(new, expected):
    assert standing(GOOD, new) == expected


def test_a_share_that_falls_with_no_node_the_worse_does_not_block():
    guide, wrap = node("Guide", cites=["README.md"]), node("Wrap", cites=["src/wrap.py"])
    assert standing(shop(PAY, SHIP, guide, wrap), shop(PAY, SHIP, guide)) == REVIEW


def test_disowning_a_capability_needs_review():
    wrap = node("Wrap", cites=["src/wrap.py"])
    assert standing(shop(PAY, wrap), shop(PAY, SHIP, wrap | {"utility": "fixture"})) == REVIEW


def test_the_report_says_which_changes_are_unexplained():
    result = compare(shop(PAY), shop(PAY, SHIP, node("Wrap", cites=["src/w.py"])), profile=PROFILE)
    assert result.reasons[-1] == "No profile or seed explains these changes: 1 added."
    assert "Unexplained (1)\n  - Sell > Wrap (added)" in render(result)


@pytest.mark.parametrize(("rule", "warns"), [("src/", True), ("/src/", False), ("./src/", False)])
def test_a_rule_that_makes_an_example_native_is_pointed_out(rule, warns):
    tree = shop(node("Run Tasks", cites=["examples/x/src/tasks.py"]))
    result = compare({"paths": {"native": rule}}, tree)
    assert any("examples/x/src/tasks.py" in warning for warning in result.warnings) == warns
    assert result.challenger.capabilities[0].derived == ("repo-owned" if warns else "mention-only")


def test_a_draft_anchors_its_evidence():
    draft = init_profile(shop(node("Start", cites=["main.py", "src/a.py"])))
    assert draft.expected[0].children[0].evidence == ["/main.py", "src/a.py"]
    assert compare(draft, shop(node("Start", cites=["lib/main.py"]))).challenger.unsupported

import pytest

from scopestore import InvalidInput, NotComparable, add_seed, compare, render
from tests.builders import ENGINE, PAY, PROFILE, ROUTE, SHIP, assessment, node, run, shop

GOOD = shop(PAY, SHIP)
BAD = shop(
    node("Take Payments", "Refund", cites=["src/pay.py"]),
    node("Ship Orders", "Print Label", cites=["src/ship.py"]),
    ROUTE | {"children": [node("Charge"), node("Track")]},
)


def judge(old, new, **arguments):
    return compare(old, new, profile=PROFILE, **arguments)


def standing(result):
    return result.verdict, result.blocking


def measure(result, name):
    found = next(measure for measure in result.measures if measure.name == name)
    return found.baseline, found.challenger, found.change


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param(GOOD, shop(SHIP, PAY), ("tie", False), id="the same"),
        pytest.param(GOOD, BAD, ("old-better", True), id="forbidden"),
        pytest.param(BAD, GOOD, ("new-better", False), id="mended"),
        pytest.param(BAD, BAD, ("tie", True), id="still forbidden"),
        pytest.param(GOOD, shop(PAY), ("old-better", True), id="a capability lost"),
        pytest.param(shop(PAY), shop(PAY), ("tie", False), id="never found"),
        pytest.param(shop(PAY), shop(SHIP), ("needs-review", True), id="one lost, one gained"),
        pytest.param(
            GOOD, shop(PAY, SHIP | {"children": []}), ("old-better", True), id="features lost"
        ),
        pytest.param(
            GOOD, shop(PAY | {"name": "bill"}, SHIP), ("needs-review", False), id="an alias"
        ),
        pytest.param(
            GOOD, shop(PAY | {"name": "Money"}, SHIP), ("needs-review", False), id="by evidence"
        ),
        pytest.param(
            GOOD, shop(PAY, SHIP | {"utility": "dependency"}), ("old-better", True), id="disowned"
        ),
        pytest.param(
            GOOD,
            shop(node("Take Payments", "Charge", "Refund", SHIP, cites=["src/pay.py"])),
            ("old-better", True),
            id="demoted",
        ),
        pytest.param(GOOD, assessment(), ("old-better", True), id="nothing at all"),
    ],
)
def test_verdicts(old, new, expected):
    assert standing(judge(old, new)) == expected


def test_a_changed_tree_with_nothing_to_judge_by_needs_review():
    assert standing(compare(GOOD, BAD)) == ("needs-review", False)
    assert standing(compare(GOOD, GOOD)) == ("tie", False)


def test_measures_of_the_motivating_failure():
    result = judge(GOOD, BAD)
    assert measure(result, "native_precision") == (1, pytest.approx(2 / 3), "worse")
    assert measure(result, "coverage") == (1, 1, "none")
    assert [(found.path[-1], found.belongs_under) for found in result.challenger.misplaced] == [
        ("Charge", ["Sell", "Take Payments"]),
        ("Track", ["Sell", "Ship Orders"]),
    ]
    shares = {role: share for role, share in result.challenger.source_refs.items() if share}
    assert shares == pytest.approx(
        {"source": 2 / 7, "tests": 1 / 7, "vocabulary": 1 / 7, "nothing": 4 / 7}
    )


@pytest.mark.parametrize(
    ("utility", "blocks"),
    [(None, True), ("repo-owned", True), ("facade", True), ("dependency", False)],
)
def test_a_forbidden_capability_blocks_only_as_the_repositorys_own(utility, blocks):
    labelled = ROUTE | {"name": "route llm request", "utility": utility}
    assert judge(GOOD, shop(PAY, SHIP, labelled)).blocking == blocks


@pytest.mark.parametrize(
    ("source", "derived"),
    [
        ({"path": "lib/a.py"}, "repo-owned"),
        ({"path": "lib/latest_news.py", "role": "source"}, "repo-owned"),
        ({"path": "lib/a.py", "role": "latest db-schema"}, "repo-owned"),
        ({"path": "vendor/a.py"}, "dependency"),
        ({"path": "lib/a.py", "role": "dependency_declaration"}, "dependency"),
        ({"path": "Dockerfile"}, "tooling"),
        ({"path": "tests/test_a.py", "role": "source"}, "fixture"),
        ({"path": "lib/a.py", "role": "schema-example"}, "schema-example"),
        ({"path": "README.md"}, "mention-only"),
        ({"path": "SCOPE.md"}, "mention-only"),
    ],
)
def test_utility_is_derived_and_a_false_claim_shown(source, derived):
    tree = shop(
        *({"name": "X", "sources": [source], "utility": claim} for claim in (None, "repo-owned"))
    )
    found = {item.claimed: item for item in compare(tree, tree).challenger.capabilities}
    assert found[None].utility == found["repo-owned"].derived == derived
    assert bool(found["repo-owned"].disputed) == (derived != "repo-owned")


def test_path_rules_overrule_the_engine():
    rules = {
        "native": "lib/",
        "dependencies": "lib/ext/",
        "fixtures": "*.fix",
        "schema_examples": "s/",
        "optional_infrastructure": "ops/",
    }
    tree = shop(
        *(
            node(path, cites=[path])
            for path in ("lib/a", "lib/ext/b", "lib/f.fix", "ops/d", "s/e", "z/f")
        )
    )
    derived = [item.derived for item in compare({"paths": rules}, tree).challenger.capabilities]
    assert derived == [
        "repo-owned",
        "dependency",
        "fixture",
        "tooling",
        "schema-example",
        "tooling",
    ]


def test_trees_are_chosen_and_both_are_searched():
    reviewed = BAD | {"approved": GOOD["candidates"], "mode": "agent-reviewed"}
    both = GOOD | {"approved": GOOD["candidates"]}
    result = judge(both, reviewed)
    assert (result.tree, result.changes, result.blocking) == ("approved", [], True)
    assert result.challenger.forbidden[0].trees == ["candidates"]
    assert all(mode in render(result) for mode in ("deterministic-only", "agent-reviewed"))
    assert judge(both, reviewed, tree="candidates").changes
    assert judge(GOOD, GOOD | {"approved": BAD["candidates"]}).blocking
    with pytest.raises(NotComparable, match="no approved tree"):
        judge(GOOD, reviewed, tree="approved")


@pytest.mark.parametrize(
    ("capability", "matched_by"),
    [
        (node("Route LLM requests"), ["name"]),
        (node("Unify Vendors", "Charge", "Track", cites=["src/x.py"]), ["features"]),
        (ROUTE | {"name": "Unify Vendors"}, ["evidence"]),
        (node("Unify Vendors", "Charge", cites=["src/x.py"]), None),
        (node("Unify Vendors", ROUTE | {"name": "Pick"}), ["evidence"]),
        (node("Scan", cites=["src/words.py"]), None),
        (ROUTE | {"utility": "dependency"}, None),
    ],
)
def test_a_seeds_pattern_is_flagged_under_any_name(store, capability, matched_by):
    add_seed(
        "routing", BAD, store=store, capability="Route LLM Requests", explanation="Only words."
    )
    result = compare(GOOD, shop(capability), store=store)
    assert [flag.matched_by for flag in result.challenger.known_bad] == (
        [matched_by] if matched_by else []
    )
    assert (result.blocking, result.baseline.known_bad) == (bool(matched_by), [])
    elsewhere = [side | {"target": {"slug": "other"}} for side in (GOOD, shop(capability))]
    assert not compare(*elsewhere, store=store).blocking


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (GOOD, ("tie", False)),
        (BAD, ("old-better", True)),
        (shop(PAY), ("old-better", True)),
        (shop(PAY | {"name": "Mine Coins"}, SHIP), ("needs-review", False)),
        (assessment(node("Sell", PAY), node("Other", SHIP)), ("needs-review", False)),
        (shop(PAY, SHIP | {"children": []}), ("needs-review", False)),
    ],
)
def test_one_assessment_alone(tree, expected):
    assert standing(compare(PROFILE, tree)) == expected


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({"engine": ENGINE | {"commit": ""}}, "engine.commit"),
        ({"engine": ENGINE | {"components": {"scanner": "1"}}}, "engine.components.generator"),
        ({"engine": ENGINE | {"commit": "unknown"}}, "engine.commit"),
        ({"mode": "llm-assisted"}, "engine.components.prompt"),
    ],
)
def test_unbound_is_refused_or_needs_review(change, missing):
    with pytest.raises(NotComparable, match=missing):
        judge(GOOD | change, GOOD)
    result = judge(GOOD, BAD | change, allow_unbound=True)
    assert standing(result) == ("needs-review", True)
    assert result.changes


def test_the_right_home_of_a_seeds_features_is_not_flagged(store):
    bad = shop(ROUTE | {"children": PAY["children"]}, SHIP)
    add_seed("routing", bad, store=store, capability=ROUTE["name"], explanation="Only words.")
    for name in ("Take Payments", "Money"):
        assert standing(judge(bad, shop(PAY | {"name": name}, SHIP), store=store)) == (
            "new-better",
            False,
        )


def test_a_plain_list_is_of_capabilities():
    assert compare(GOOD, shop(PAY), profile={"expected": ["Take Payments", "Ship Orders"]}).blocking


def test_an_empty_tree_is_never_better():
    only_forbids = {"forbidden": PROFILE["forbidden"]}
    assert compare(BAD, assessment(), profile=only_forbids).verdict == "needs-review"


def test_names_that_differ_in_a_small_word_are_not_one():
    profile = {"forbidden": [{"name": "Convert from PDF", "reason": "It only writes them."}]}
    blocked = [
        compare(profile, shop(name)).blocking for name in ("Convert to PDF", "ConvertFromPDF")
    ]
    assert blocked == [False, True]


def test_a_review_that_drops_expected_capabilities_is_pointed_out():
    assert "approved tree lacks 2" in judge(GOOD, GOOD | {"approved": []}).warnings[0]


def test_a_dependency_that_is_only_mentioned_is_disputed():
    result = judge(GOOD, shop(ROUTE | {"utility": "dependency"}))
    assert result.challenger.capabilities[0].disputed


def test_dimensions_and_dirty_marks():
    result = judge(GOOD, GOOD | {"engine": ENGINE | {"version": "1.1", "dirty": True}})
    assert result.dimensions_changed == ["engine"]
    assert all(
        "scoper 1.1 at aaaaaaa (dirty)" in render(result, form, width=200)
        for form in ("text", "markdown")
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [(GOOD, run([1])), (run([1]), GOOD), (GOOD, PROFILE), (GOOD, GOOD | {"target": {"slug": "x"}})],
)
def test_refusals(old, new):
    with pytest.raises(InvalidInput):
        compare(old, new)

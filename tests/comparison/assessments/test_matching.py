import random
import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scopestore import compare
from scopestore.comparison.assessments.matching import match
from scopestore.importers.assessments import assessment_from
from scopestore.measures.flat_tree import Tree
from tests.builders import assessment, node
from tests.support import hierarchies

# Few names, so that siblings and cousins often share one.
NAMES = st.sampled_from(
    ["List", "list", "List items", "Pay", "Take pay", "Ship", "Shipping", "漢", "?"]
)
FIELDS = st.fixed_dictionaries(
    {"cites": st.lists(st.sampled_from(["a.py", "b.py", "c.py"]), max_size=2)},
    optional={"description": NAMES},
)
NODES = st.recursive(
    st.builds(lambda name, fields: node(name, **fields), NAMES, FIELDS),
    lambda inner: st.builds(
        lambda name, below, fields: node(name, *below, **fields),
        NAMES,
        st.lists(inner, max_size=4),
        FIELDS,
    ),
    max_leaves=12,
)
TREES = st.lists(NODES, max_size=4)


def changes(old, new):
    result = compare(assessment(*old), assessment(*new))
    return [
        (c.change, c.old_path and "/".join(c.old_path), c.new_path and "/".join(c.new_path))
        for c in result.changes
    ]


def shuffled(nodes, draw):
    reordered = draw.sample(nodes, len(nodes))
    return [item | {"children": shuffled(item.get("children", []), draw)} for item in reordered]


def paths(nodes, above=""):
    for item in nodes:
        yield above + item["name"]
        yield from paths(item.get("children", []), f"{above}{item['name']}/")


@given(TREES, st.integers())
def test_a_tree_against_itself_or_reordered_has_no_changes(tree, seed):
    assert changes(tree, tree) == changes(tree, shuffled(tree, random.Random(seed))) == []


@given(TREES, TREES, st.integers())
def test_order_never_changes_the_result(old, new, seed):
    draw = random.Random(seed)
    assert changes(old, new) == changes(shuffled(old, draw), shuffled(new, draw))


@given(TREES, TREES)
def test_every_node_is_accounted_for_exactly_once(old, new):
    matching = match(*(Tree(assessment_from(side).candidates) for side in (old, new)))
    assert {new: old for old, new in matching.forward.items()} == matching.backward
    assert len(matching.forward) == len(matching.backward)
    found = changes(old, new)
    for side, tree, paired, kind, column in (
        (old, matching.old, matching.forward, "removed", 1),
        (new, matching.new, matching.backward, "added", 2),
    ):
        kept = ["/".join(tree.path(number)) for number in paired if number]
        alone = [change[column] for change in found if change[0] == kind]
        assert Counter(kept + alone) == Counter(paths(side))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param(
            [node("Billing", "Charge", "Refund")],
            [node("Money", "Charge", "Refund")],
            [("renamed", "Billing", "Money")],
            id="a renamed parent does not move its children",
        ),
        pytest.param(
            [node("A", "Export reports", "x"), node("B", "y")],
            [node("A", "x"), node("B", "y", "Export the report")],
            [
                (change, "A/Export reports", "B/Export the report")
                for change in ("renamed", "moved")
            ],
            id="renamed and moved",
        ),
        pytest.param(
            [node("A", node("One", description="Keeps the ledger balanced"), "p", "q")],
            [node("A", node("Two", description="Keeps the ledger balanced"), "r")],
            [
                ("removed", "A/p", None),
                ("removed", "A/q", None),
                ("renamed", "A/One", "A/Two"),
                ("added", None, "A/r"),
            ],
            id="by description",
        ),
        pytest.param(
            [node("One", cites=["a.py"]), node("Uno", cites=["b.py"])],
            [node("Eins", cites=["./b.py:12"]), node("Yksi", cites=["a.py"])],
            [("renamed", "Uno", "Eins"), ("renamed", "One", "Yksi")],
            id="by sources",
        ),
        pytest.param(
            [node("Cook", "Bake")],
            [node("Fly", "Land")],
            [
                ("removed", "Cook", None),
                ("removed", "Cook/Bake", None),
                ("added", None, "Fly"),
                ("added", None, "Fly/Land"),
            ],
            id="unrelated nodes are not renames",
        ),
        pytest.param(
            [node("A", "List"), node("B", "List", "x")],
            [node("A", "List"), node("B", "x")],
            [("removed", "B/List", None)],
            id="namesakes keep to their parents",
        ),
        pytest.param(
            [node("Same", "a", "b"), node("Same", "c", "d")],
            [node("Same", "c", "d", "0"), node("Same", "a", "b", "z")],
            [("added", None, "Same/0"), ("added", None, "Same/z")],
            id="siblings of one name",
        ),
    ],
)
def test_changes(old, new, expected):
    assert sorted(changes(old, new), key=str) == sorted(expected, key=str)


def test_a_match_with_a_close_rival_is_doubtful():
    old = assessment(node("Export data"))
    (sure,) = compare(old, assessment(node("Export all data"))).changes
    split = compare(old, assessment(node("Export data as CSV"), node("Export data as XML"))).changes
    assert not sure.doubtful
    assert [change.doubtful for change in split if change.change == "renamed"] == [True]


def test_the_deepest_tree_that_a_record_can_hold():
    def chain(leaf):
        tree = node(leaf)
        for level in range(97):
            tree = node(f"level {level}", tree)
        return [tree]

    assert [change for change, _, _ in changes(chain("Export data"), chain("Export all data"))] == [
        "renamed"
    ]


def test_real_taxonomies(corpus):
    f1s = [score.f1 for score in hierarchies.scores(corpus).values()]
    assert len(f1s) == 3
    assert min(f1s) >= hierarchies.LEAST_F1
    assert statistics.mean(f1s) >= hierarchies.LEAST_MEAN_F1

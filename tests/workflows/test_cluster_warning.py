"""The warning about a column whose cases move together."""

import random

import numpy as np
import pytest

import scopestore
from scopestore import Options
from scopestore.measures.design_effect import grouped


def warned(result):
    return [warning for warning in result.context.warnings if "move together" in warning]


def sides(documents, *, together, column="doc_id"):
    chance = random.Random(1)

    def side():
        luck = [chance.random() < 0.5 for _ in range(documents)]
        return [
            {"id": f"q{doc}-{n}", column: f"d{doc}"}
            | {"correct": luck[doc] if together and n else chance.random() < 0.5}
            for doc in range(documents)
            for n in range(5)
        ]

    return side(), side()


@pytest.mark.parametrize(("challenger", "warns"), [("promptA_cut", True), ("promptB", False)])
def test_real_answers(corpus, run_cli, challenger, warns):
    files = (corpus / f"predictions/qa_{name}.csv" for name in ("promptA", challenger))
    shown = " ".join(run_cli("compare", *files).output.split())
    assert ("--column doc_id=cluster" in shown) == warns


@pytest.mark.parametrize(("documents", "role"), [(20, "slice"), (200, "detail")])
def test_a_slice_or_text(documents, role, store):
    old, new = sides(documents, together=True)
    scopestore.import_results(old, store=store)
    result = scopestore.compare(old, new, store=store)
    assert result.baseline.columns["doc_id"].role == role
    assert f"the {documents} groups" in warned(result)[0]
    stored = scopestore.compare(
        *result.linked("baseline"), *result.linked("challenger"), store=store
    )
    assert (stored.id, warned(stored)) == (result.id, warned(result))
    assert not warned(scopestore.compare(*sides(documents, together=False)))


def test_the_advice_ends_it():
    options = Options(columns={"doc_id": "cluster"})
    assert not warned(scopestore.compare(*sides(20, together=True), options=options))


def test_a_part_of_the_id():
    old, new = (
        [{"turn": row.pop("id")[-1], **row} for row in rows]
        for rows in sides(20, together=True, column="conversation_id")
    )
    assert "the 20 groups" in warned(scopestore.compare(old, new))[0]
    options = Options(columns={"conversation_id": "cluster"})
    assert not warned(scopestore.compare(old, new, options=options))


def test_a_topic_is_no_cluster():
    assert not warned(scopestore.compare(*sides(20, together=True, column="topic")))


def test_few_flips_in_uneven_groups_seldom_warn():
    chance, alarms = np.random.RandomState(0), 0
    for _ in range(300):
        group_of = np.repeat(np.arange(20), chance.geometric(0.1, 20))
        values = grouped(chance.choice([-1.0, 0, 1], len(group_of), p=[0.02, 0.96, 0.02]), group_of)
        alarms += bool(values and values.is_beyond_chance(0.01))
    assert alarms <= 7

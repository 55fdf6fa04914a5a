import jsonschema
import pytest

import scopestore
from scopestore import Case, InvalidInput, Run, UnknownRecord
from scopestore.canonical import canonical_bytes, id_of
from scopestore.records.codec import RECORD_TYPES, decode, validate
from scopestore.records.json_schema import json_schema
from tests.builders import PAY, PROFILE, ROUTE, SHIP, run, shop, write

FULL_RUN = {
    "schema": "scopestore.run/1",
    "provenance": "host-asserted",
    "host": {"system": "bot", "flow": "triage", "version": "2.3.0", "run": "ci-1"},
    "dataset": {"id": "tickets", "split": "final-test"},
    "config": {"model": "small", "nested": {"stop": None}},
    "deterministic": False,
    "metrics": {"correct": {"better": "higher", "primary": True, "tolerance": 0}},
    "repeat": 0,
    "cases": [
        {
            "id": "a",
            "slices": {"tags": ["x", "y"]},
            "outcome": "answered",
            "scores": {"correct": True},
        },
        {"id": "b", "outcome": "failed", "cost": 0, "latency_ms": None, "tokens": {"input": 3}},
    ],
}
SOME_ID = "blake3:" + "0" * 64


def one_case(**fields):
    return {"schema": "scopestore.run/1", "cases": [{"id": "a", **fields}]}


@pytest.mark.parametrize("read", [validate, decode])
def test_typing_keeps_defaults_zeros_and_nulls(read):
    data = canonical_bytes(FULL_RUN | {"code": None})
    record = read(data)
    assert record.cases[1].cost == 0
    assert record.id == id_of(data)
    assert Run(cases=list(record.cases)).to_json()["cases"] == FULL_RUN["cases"]


def test_unset_fields_are_left_out():
    assert Run(cases=[Case(id="a")]).to_json() == one_case()


def test_changing_the_json_form_leaves_the_record_alone():
    record = validate(canonical_bytes(FULL_RUN))
    record.to_json()["cases"][0]["scores"]["correct"] = False
    assert record.to_json() == FULL_RUN


BADLY_TYPED = [
    (one_case(score={"x": 1}), "$.cases[0].score", "Did you mean 'scores'"),
    (one_case(id=7), "$.cases[0].id", "expected text"),
    (one_case(scores={"x": "1"}), "$.cases[0].scores.x", "expected a number"),
    (one_case(cost=True), "$.cases[0].cost", "expected a number"),
    (one_case(outcome="faild"), "$.cases[0].outcome", "Did you mean 'failed'"),
    (one_case(estimated="abc"), "$.cases[0].estimated", "expected a list"),
    (run([1], deterministic="false"), "$.deterministic", "expected true or false"),
    (run([1], repeat=1.5), "$.repeat", "whole number"),
    (run([1], links={"details": ["abc"]}), "$.links.details[0]", "not an id"),
    (
        {"schema": "scopestore.repeat-set/1", "links": {"run": [SOME_ID], "runs": []}},
        "$.links.runs",
        "Did you mean 'run'",
    ),
    ({"schema": "scopestore.run/1"}, "$.cases", "required"),
    ({"schema": "scopestore.repeat-set/1"}, "$.links.run", "required"),
]


@pytest.mark.parametrize(
    ("value", "where", "words"),
    [
        *BADLY_TYPED,
        (one_case(cost=-1), "$.cases[0].cost", "negative"),
        (run([]) | {"cases": [{"id": "a"}, {"id": "a"}]}, "$.cases[1].id", "twice"),
        ({"schema": "scopestore.runs/1"}, "$.schema", "Did you mean 'scopestore.run/1'"),
    ],
)
def test_nothing_is_coerced_or_dropped(value, where, words):
    with pytest.raises(InvalidInput, match=words) as caught:
        validate(canonical_bytes(value))
    assert caught.value.where == where


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (one_case(mood="good") | {"weather": {"rain": 1}}, Run),
        (run([1], kind="simulation"), UnknownRecord),
        ({"schema": "scopestore.wish/3", "links": {"about": [SOME_ID]}, "x": None}, UnknownRecord),
    ],
)
def test_what_a_newer_release_wrote_is_read_whole(value, kind):
    record = decode(canonical_bytes(value))
    assert type(record) is kind
    assert record.to_json() == value


def test_every_stored_record_fits_its_json_schema(store):
    write("a.csv", "id,trial,correct,output\na,1,1,x\na,2,0,y\n")
    scopestore.import_results("a.csv", store=store, baseline="main")
    scopestore.compare("main", "a.csv", store=store)
    store.put_many([FULL_RUN, None])
    scopestore.set_profile(PROFILE, store=store)
    scopestore.add_seed("routing", shop(PAY, ROUTE), store=store)
    scopestore.compare(shop(PAY, SHIP), shop(PAY, ROUTE), store=store)
    scopestore.gate({"any": [{"metric": "correct", "better": 0}]}, run([0]), run([1]), store=store)
    scopestore.eval_retrieval(write("c.yaml", "{id: a, query: q, required: b}"), list, store=store)
    scopestore.decide("main", "tied", store=store)
    scopestore.attach("main", "a.csv", write("roc.png", b"\x89PNG"), store=store)
    store.put(store.get(store.redact(store.put("gone"), reason="a key").id))
    assert {entry.schema for entry in store.entries()} == set(RECORD_TYPES)
    for entry in (entry for entry in store.entries() if entry.state == "held"):
        jsonschema.validate(store.get(entry.id).to_json(), json_schema(RECORD_TYPES[entry.schema]))


@pytest.mark.parametrize("value", [value for value, _, _ in BADLY_TYPED])
def test_the_json_schema_refuses_what_put_refuses(value):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(value, json_schema(RECORD_TYPES[value["schema"]]))

"""A record stands for its ref, and a misspelt relation is an error."""

import pytest

import scopestore
from scopestore import Document, InvalidInput, NotFound, Run
from scopestore.records.codec import RECORD_TYPES
from scopestore.records.relations import BUILT_IN_RELATIONS
from tests.builders import document, repeats, run


@pytest.fixture
def result(store):
    scopestore.import_results(run([1, 0]), store=store, baseline="main")
    return scopestore.compare("main", run([1, 1]), store=store)


def test_a_store_takes_a_record_for_its_ref(store, result):
    old, new = (store.get(result.linked(side)[0]) for side in ("baseline", "challenger"))
    assert old in store
    assert store.resolve(old) == store.resolve(store.entry(old)) == store.resolve("main")
    assert store.get(old) == store.find(old) == old
    assert store.get_raw(old) == store.get_raw("main")
    assert store.baseline_move(old) is None
    assert (
        set(store.ancestors(result))
        == {step.id for step in store.links(result)}
        == {old.id, new.id}
    )
    assert list(store.descendants(new, schema="comparison")) == [result.id]
    assert store.backlinks(new, "challenger") == [result.id]
    move = store.set_baseline("main", new, expect=old, decision=result)
    assert (move.target, move.linked("decision")) == (new.id, [result.id])
    for expect in (move, [move, old], store.entry(old)):
        assert store.verify(expect=expect).ok
    assert not store.verify(expect=Document(content="never stored")).ok
    assert store.redact(old, reason="a secret").subject == old.id


@pytest.mark.parametrize("given", [run([1, 0]), repeats([[1, 0], [1, 1]])], ids=["run", "repeats"])
def test_functions_take_a_record_for_its_ref(store, given):
    id = scopestore.import_results(given, store=store, baseline="main")
    record = store.get(id)
    assert scopestore.show(record, store=store).baselines == ["main"]
    assert scopestore.standing(record, store=store).word == "baseline"
    assert scopestore.lineage(record, store=store).root == id
    assert scopestore.export(record, "out.json", store=store) == id
    assert scopestore.compare_case(record, record, "c001", store=store).id == "c001"
    assert scopestore.decide(record, "tied", store=store).subject == id
    scopestore.import_results(run([0, 0]), store=store, baseline="main", expect=record)
    assert store.resolve("main~1") == id


def test_a_record_that_is_not_stored_is_not_found(store):
    record = Run.from_rows([{"id": "a", "correct": 1}])
    assert record not in store
    with pytest.raises(NotFound):
        store.get(record)


@pytest.mark.parametrize("value", [None, 7, {"id": "a"}, scopestore.Case(id="main")])
def test_what_is_neither_is_refused(store, result, value):
    with pytest.raises(InvalidInput, match="neither a ref nor a record"):
        store.get(value)


def test_a_misspelt_relation_is_refused_at_once(store, result, run_cli):
    for ask in (
        lambda: store.ancestors(result, relation="basline"),
        lambda: store.descendants("main", relation=["challenger", "basline"]),
        lambda: store.links(result, relation="basline"),
        lambda: store.backlinks("main", "basline"),
        lambda: scopestore.lineage(result, store=store, relation="basline"),
        lambda: result.linked("basline"),
        lambda: Document(content=1).linked("basline"),
    ):
        with pytest.raises(NotFound, match="Did you mean 'baseline'"):
            ask()
    assert "mean 'baseline'" in run_cli("lineage", "main", "--relation", "basline", exit=3).stderr


def test_a_relation_is_known_once_the_store_holds_it(store, result):
    with pytest.raises(NotFound):
        store.backlinks("main", "basline")
    note = store.put(document("mine", basline=[result.id], prompt=[result.id]))
    assert store.backlinks(result, "basline") == [note]
    assert store.get(note).linked("basline") == [result.id]
    assert list(store.ancestors("main", relation="prompt")) == []
    with pytest.raises(NotFound, match="Did you mean 'prompt'"):
        store.ancestors(note, relation="promt")


def test_a_relation_that_a_record_merely_lacks_is_empty(store, result):
    assert result.linked("history") == result.linked("candidate") == []
    assert list(store.ancestors(result, relation="gate")) == []
    for relation in ("prompt", "dataset", "runs", "precision"):
        assert Document(content=1).linked(relation) == []


def test_the_built_in_relations_cover_every_type():
    for kind in RECORD_TYPES.values():
        assert {*(kind.RELATIONS or ()), *kind.REQUIRED_RELATIONS} <= BUILT_IN_RELATIONS

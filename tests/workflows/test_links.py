"""Links that a user gives a run, to its prompt, its dataset or its parent."""

import pytest

import scopestore
from scopestore import Document, InvalidInput, NotFound, import_results
from tests.builders import run, table, write
from tests.support.nightly import results

ROWS = [{"id": f"c{n}", "correct": n % 2, "output": f"the answer to {n}"} for n in range(4)]


def test_a_run_links_to_refs_and_records_and_keeps_its_text(store):
    prompt, first, second = store.put("Be brief."), store.put([1]), store.put([2])
    parent = import_results(ROWS, store=store, baseline="main")
    links = {"prompt": Document(content="Be brief."), "parent": "main"}
    child = import_results(ROWS, store=store, links=links | {"data": [first, second[7:19], first]})
    assert store.get(child).links == {
        "details": store.get(parent).linked("details"),
        "prompt": [prompt],
        "parent": [parent],
        "data": [first, second],
    }
    assert list(store.descendants(prompt, schema="run")) == [child]
    assert store.verify().ok


def test_no_links_leave_the_id_as_it_was(store):
    plain = import_results(ROWS, store=store)
    assert import_results(ROWS, store=store, links={"prompt": []}) == plain


def test_each_run_of_a_repeat_set_links_and_no_unlinked_run_is_stored(store, run_cli):
    prompt = store.put("Be brief.")
    files = [table("a.csv", [1, 0]), table("b.csv", [1, 1])]
    stored = run_cli("import", *files, "--link", f"prompt={prompt}").stdout.strip()
    runs = store.get(stored).linked("run")
    assert [store.get(id).links for id in runs] == [{"prompt": [prompt]}] * 2
    assert {entry.id for entry in store.entries("run")} == set(runs)
    assert import_results(files[::-1], store=store, links={"prompt": prompt}) == stored


def test_put_and_import_give_a_linked_run_one_id(store):
    prompt = store.put("Be brief.")
    expected = store.put(run([1, 0], links={"prompt": [prompt]}))
    assert store.put(run([1, 0]), links={"prompt": prompt}) == expected
    assert store.put(store.check(run([1, 0])), links={"prompt": prompt}) == expected
    assert import_results(run([1, 0]), store=store, links={"prompt": prompt}) == expected


def test_put_many_links_each_value(store):
    subject = store.put("subject")
    ids = store.put_many([1, {"a": 2}], links={"about": subject})
    assert store.backlinks(subject, "about") == ids


@pytest.mark.parametrize(
    ("links", "kind", "words"),
    [
        ({"prompt": "nothing"}, NotFound, "the link 'prompt': no baseline"),
        ({"prompt": "prompt.txt"}, NotFound, "That is a file"),
        ({"prompt": Document(content="unstored")}, NotFound, "Put that record first"),
        ({"prompt": 7}, InvalidInput, "neither a ref nor a record"),
        ({"": "main"}, InvalidInput, "cannot name a relation"),
        (["main"], InvalidInput, "not a mapping"),
        ({"details": "main"}, InvalidInput, "kept for a run's own cases"),
    ],
)
def test_a_bad_link_stores_nothing(store, links, kind, words):
    write("prompt.txt", "Be brief.")
    store.set_baseline("main", store.put("anything"))
    before = list(store.entries())
    with pytest.raises(kind, match=words):
        import_results(ROWS, store=store, links=links)
    assert list(store.entries()) == before


@pytest.mark.parametrize("source", ["main", "main.json"])
def test_what_has_an_id_already_takes_no_links(store, source):
    import_results(ROWS, store=store, baseline="main")
    scopestore.export("main", "main.json", store=store)
    with pytest.raises(InvalidInput, match="part of its id"):
        import_results(source, store=store, links={"parent": "main"})


def test_show_names_the_links(store, run_cli):
    prompt = store.put("Be brief.")
    id = import_results(ROWS, store=store, links={"prompt": prompt})
    assert f"Links      prompt={prompt[7:17]}\n" in run_cli("show", id).stdout


@pytest.mark.parametrize("relation", ["prompt", "run", "target", "subject"])
def test_linked_runs_are_a_history_in_a_store_and_in_an_export(store, relation):
    prompts = store.put_many([f"prompt {night}" for night in range(6)])
    for night, prompt in enumerate(prompts):
        import_results(results(night), store=store, links={relation: prompt}, baseline="main")
    challenger = results(9, broken=["c00", "c01", "c02", "c03"])
    expected = scopestore.compare("main", challenger, store=store)
    assert (expected.blocking, len(expected.linked("history")) >= 5) == (True, True)

    scopestore.export("main", "main.json", store=store, history=True)
    with scopestore.Store("ci") as other:
        assert scopestore.compare("main.json", challenger, store=other).id == expected.id
        import_results("main.json", store=other)
        assert [other.entry(id).state for id in prompts] == ["remote"] * 5 + ["held"]
        assert scopestore.compare("main", challenger, store=other).id == expected.id
        import_results(results(7), store=other, links={"parent": "main"}, baseline="main")
        scopestore.export("main", "next.json", store=other, history=True)
        assert other.verify().ok
    assert scopestore.compare("next.json", challenger).blocking

"""Every function that takes evidence takes it in every form, and a store as a path."""

from pathlib import Path

import pandas as pd
import pytest

import scopestore
from scopestore import InvalidInput, NotComparable, NotFound, Run
from scopestore.io import json_text
from tests.builders import PAY, PROFILE, SHIP, run, shop, table, write, write_json

ROWS = [{"id": "a", "correct": 1}, {"id": "b", "correct": 0}]
RULES = {"require": [{"metric": "correct", "at_least": 0.5}]}
STORE = ".scopestore"


def as_path(record):
    return Path(write_json("given.json", record.to_json()))


def as_export(record):
    scopestore.export(record, "export.json", store=STORE)
    return "export.json"


def as_ref(record):
    with scopestore.Store(STORE) as store:
        return store.put(record)[:20]


FORMS = {
    "ref": as_ref,
    "path": as_path,
    "path as text": lambda record: str(as_path(record)),
    "export": as_export,
    "record": lambda record: record,
    "JSON": lambda record: record.to_json(),
}
RUN_FORMS = FORMS | {"rows": lambda _: ROWS, "frame": lambda _: pd.DataFrame(ROWS)}
# Each returns the id that it took the evidence for.
TAKE_RUNS = {
    "baseline": lambda given: scopestore.compare(given, ROWS, store=STORE).linked("baseline")[0],
    "challenger": lambda given: scopestore.compare(ROWS, given, store=STORE).linked("challenger")[
        0
    ],
    "gate": lambda given: scopestore.gate(RULES, given, given, store=STORE).winner,
    "import_results": lambda given: scopestore.import_results(given, store=STORE),
    "export": lambda given: scopestore.export(given, "out.json", store=STORE),
    "decide": lambda given: scopestore.decide(given, "rejected", store=STORE).subject,
}


@pytest.mark.parametrize("form", RUN_FORMS)
@pytest.mark.parametrize("function", TAKE_RUNS)
def test_a_run_in_any_form(function, form, store):
    store.put(record := Run.from_rows(ROWS))
    assert TAKE_RUNS[function](given := RUN_FORMS[form](record)) == record.id
    word = "rejected" if function == "decide" else "challenger"
    assert scopestore.standing(given, store=Path(STORE)).word == word


@pytest.mark.parametrize("form", FORMS)
def test_an_assessment_and_a_profile_in_any_form(form, store):
    record = store.get(store.put(shop(PAY, SHIP)))
    given = FORMS[form](record)
    assert scopestore.compare(given, given, store=STORE).linked("challenger") == [record.id]
    assert scopestore.import_results(given, store=STORE) == record.id
    new = write_json("new.json", shop(PAY))
    assessed = scopestore.assess(from_file=new, against=given, store=STORE)
    assert assessed.comparison.linked("baseline") == [record.id]
    seed = scopestore.add_seed("s", given, store=STORE, capability="Ship Orders", explanation="no")
    assert store.get(seed).linked("assessment") == [record.id]

    profile = scopestore.init_profile(given, store=STORE)
    given = FORMS[form](profile)
    assert scopestore.compare(given, new, store=STORE).linked("profile") == [profile.id]
    assert scopestore.set_profile(given, store=STORE) == profile.id


@pytest.mark.parametrize("form", [*FORMS, "table", "TOML"])
def test_a_gate_in_any_form(form, store):
    record = store.get(store.put({"schema": "scopestore.gate/1", **RULES}))
    toml = write("gate.toml", '[[require]]\nmetric = "correct"\nat_least = 0.5')
    given = FORMS[form](record) if form in FORMS else {"table": RULES, "TOML": toml}[form]
    assert scopestore.gate(given, ROWS, ROWS, store=STORE).linked("gate") == [record.id]


@pytest.mark.parametrize("form", FORMS)
def test_a_repeat_set_in_any_form(form, store):
    record = store.get(scopestore.import_results([run([1, 0]), run([1, 1])], store=store))
    given = FORMS[form](record)
    assert scopestore.compare(given, run([1, 1]), store=STORE).baseline.repeats == 2
    scopestore.export(given, "out.json", store=STORE)
    assert scopestore.import_results("out.json", store="other") == record.id


@pytest.mark.parametrize("name", ["export", "assessment", "run", "table"])
def test_a_file_is_parsed_once(name, store, monkeypatch):
    scopestore.export(run([1]), "export.json", store=store)
    write_json("assessment.json", shop(PAY))
    write_json("run.json", run([1]) | {"config": {"expected": "a word that trees have too"}})
    write_json("table.json", ROWS)
    texts, decode = [], json_text._decode

    def counting(decoder, text, *place):
        texts.append(text)
        return decode(decoder, text, *place)

    monkeypatch.setattr(json_text, "_decode", counting)
    scopestore.compare(f"{name}.json", f"{name}.json")
    assert len(texts) == 2  # Once for each side.


def test_the_other_functions_take_a_stores_path_too(store):
    scopestore.import_results(table("a.csv", [1]), store=STORE, baseline="main")
    result = scopestore.compare("main", table("b.csv", [0]), store=STORE)
    remote = Path("remote").absolute()
    calls = {
        "audit": lambda: scopestore.audit(store=STORE).moves == 1,
        "why": lambda: len(list(scopestore.why("main", store=STORE))) == 1,
        "score_history": lambda: (
            next(scopestore.score_history("main", "correct", store=STORE)).value
        ),
        "case_history": lambda: scopestore.case_history("main", "c000", store=STORE).history,
        "render": lambda: "c000" in scopestore.render(store.get(result.id), "html", store=STORE),
        "push": lambda: scopestore.push(remote, store=STORE).records,
        "pull": lambda: scopestore.pull(remote, store="copy").records,
        "heal": lambda: scopestore.heal(remote, store="copy").ok,
    }
    assert [name for name, call in calls.items() if not call()] == []


def test_what_is_of_the_wrong_kind_is_named(store):
    tree = write_json("tree.json", shop(PAY))
    with pytest.raises(NotComparable, match=r"tree\.json is not a run: its type is assessment"):
        scopestore.compare(ROWS, tree)
    with pytest.raises(NotComparable, match=r"a\.csv is not an assessment"):
        scopestore.compare(tree, table("a.csv", [1]))
    with pytest.raises(NotComparable, match="is not a gate: its type is profile"):
        scopestore.gate(PROFILE | {"schema": "scopestore.profile/1", "forbidden": []}, ROWS, ROWS)
    with pytest.raises(InvalidInput, match="7 is not evidence"):
        scopestore.compare(7, ROWS)
    with pytest.raises(InvalidInput, match="7 is not a store"):
        scopestore.compare(ROWS, ROWS, store=7)


def test_only_what_is_stored_can_be_judged(store):
    store.put({"a": "document"})
    with pytest.raises(NotFound, match=r"does not hold a\.csv"):
        scopestore.decide(table("a.csv", [1]), "rejected", store=store)


def test_a_file_wins_over_a_name_only_where_it_always_did(store):
    stored = scopestore.import_results(ROWS, store=store, baseline="main")
    write("main/a.csv", "id,correct\na,1\n")
    assert scopestore.import_results("main", store=store) != stored
    assert scopestore.decide("main", "tied", store=store).subject == stored
    with pytest.raises(InvalidInput, match="both a ref in the store and a file"):
        scopestore.compare("main", ROWS, store=store)


def test_an_error_names_the_keyword_in_python_and_the_flag_in_a_shell(run_cli):
    file = write("a.csv", "id,note\na,some words\n")
    with pytest.raises(InvalidInput) as error:
        scopestore.compare(file, file)
    assert 'Options(columns={"NAME": "score"})' in error.value.hint
    assert "--column NAME=score" in run_cli("compare", file, file, exit=4).stderr

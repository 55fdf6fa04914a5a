import pytest

from scopestore import Conflict, Gate, InvalidInput, compare, decide, gate, import_results, render
from tests.builders import run, table, write

RULES = {"require": [{"metric": "correct", "at_least": 0.5}]}
TOML = '[[require]]\nmetric = "correct"\nat_least = 0.5\n'


def test_exit_codes(run_cli):
    good, bad, unknown = table("g.csv", [1] * 8), table("b.csv", [0] * 8), table("u.csv", [1])
    for candidates, code in (([bad, unknown, good], 0), ([bad, unknown], 12), ([bad], 11)):
        run_cli("gate", write("gate.toml", TOML), good, *candidates, exit=code)


def test_promotion_records_the_selection(store):
    old = import_results(run([0, 0]), store=store, baseline="main")
    assert gate(RULES, "main", run([0, 0], repeat=1), store=store, promote="main").winner is None
    assert store.resolve("main") == old
    selection = gate(RULES, "main", run([1, 0]), run([1, 1]), store=store, promote="main")
    move = store.baseline_move("main")
    assert (move.target, move.linked("decision")) == (selection.candidates[1].id, [selection.id])
    assert store.get(selection.id) == selection
    assert isinstance(store.get(selection.linked("gate")[0]), Gate)
    assert "host-asserted" in render(selection, "json")
    assert "host-asserted" not in render(selection, "text") + render(selection, "markdown")


def test_a_name_that_moved_meanwhile_stays(store):
    import_results(run([0, 0]), store=store, baseline="main")
    other = store.put(run([1, 0]))

    def interfere(step, done=None):
        if step == "Judging":
            store.set_baseline("main", other)

    with pytest.raises(Conflict, match="has moved"):
        gate(RULES, "main", run([1, 1]), store=store, promote="main", progress=interfere)
    assert store.resolve("main") == other


def test_the_held_out_budget(store):
    def tried(model, dataset="d", values=(1, 1)):
        return run(values, config={"model": model}, dataset={"id": dataset, "split": "final-test"})

    def spent(candidate):
        selection = gate(RULES | {"max_evaluations": 2}, "main", candidate, store=store)
        return selection.evaluations, selection.candidates[0].result

    import_results(tried("base"), store=store, baseline="main")
    compare("main", tried("a"), store=store)
    compare(tried("x", "other"), tried("y", "other"), store=store)
    assert spent(tried("b")) == spent(tried("b")) == (2, "qualifies")
    assert spent(tried("a", values=(1, 0))) == (2, "qualifies")
    assert spent(tried("c")) == (3, "unknown")


def test_a_name_is_promoted_only_over_what_was_judged(store):
    best = import_results(run([1, 1]), store=store, baseline="main")
    with pytest.raises(Conflict, match="not what was judged"):
        gate(RULES, run([0, 0]), run([1, 0]), store=store, promote="main")
    assert store.resolve("main") == best


def test_a_rejected_winner_is_promoted_only_with_a_reason(store):
    import_results(run([0, 0]), store=store, baseline="main")
    decide(winner := store.put(run([1, 1])), "rejected", store=store)
    with pytest.raises(InvalidInput, match="rejected"):
        gate(RULES, "main", winner, store=store, promote="main")
    gate(RULES, "main", winner, store=store, promote="main", allow_rejected=True, reason="misread")
    assert (store.resolve("main"), store.baseline_move("main").reason) == (winner, "misread")

"""Every route that moves a name, against every guard."""

import contextlib
from functools import partial

import pytest

import scopestore
from scopestore import Conflict, InvalidInput
from scopestore.workflows.baselines.request import Promotion
from scopestore.workflows.storing.importing import import_evidence
from scopestore.workflows.storing.putting import put_files
from tests.builders import ENGINE, PAY, PROFILE, ROUTE, SHIP, shop, write, write_json


class Runs:
    """Retrieval runs, which every route for runs can make or take."""

    def __init__(self, store):
        self.store = store
        self.old = self.make("old", baseline="main").id

    def make(self, variant, **settings):
        count = 5 if variant == "incomplete" else 40
        cases = [{"id": f"c{n}", "query": f"q{n}", "required": ["a"]} for n in range(count)]
        misses = {"old": ["c0"], "blocking": [f"c{n}" for n in range(20)]}.get(variant, [])
        return scopestore.eval_retrieval(
            write_json("cases.yaml", cases),
            lambda case: ["b"] if case["id"] in misses else ["a"],
            store=self.store,
            **settings,
        )


class Assessments:
    def __init__(self, store):
        self.store = store
        write_json("profile.json", PROFILE)
        write("scopestore.toml", '[assess]\nprofile = "profile.json"')
        self.old = self.make("old", baseline="main", only_if_passed=False).id

    def make(self, variant, **settings):
        capabilities = {"old": [PAY], "blocking": [PAY, SHIP, ROUTE]}.get(variant, [PAY, SHIP])
        engine = ENGINE | {"dirty": variant == "dirty"}
        if variant == "unbound":
            engine["commit"] = "unknown"
        file = write_json("analysis.json", shop(*capabilities, engine=engine))
        return scopestore.assess(from_file=file, store=self.store, allow_unbound=True, **settings)


def compared(kind, new, **settings):
    unbound = {"allow_unbound": True} if isinstance(kind, Assessments) else {}
    return scopestore.compare("main", new, store=kind.store, **unbound, **settings)


def by_compare(kind, variant, new, progress, **allowed):
    compared(kind, new, promote=True, progress=progress, **allowed)


def by_running(kind, variant, new, progress, **allowed):
    """`assess` or `eval_retrieval`."""
    kind.make(variant, baseline="main", progress=progress, **allowed)


def by_gate(kind, variant, new, progress, **allowed):
    rules = {"require": [{"metric": "pass", "not_worse": "noise"}]}
    scopestore.gate(
        rules, "main", new, store=kind.store, promote="main", progress=progress, **allowed
    )


def by_an_agent(kind, variant, new, progress, agent=True, **allowed):
    result = compared(kind, new, progress=progress)
    scopestore.decide(result, "preferred", store=kind.store, agent=agent, promote="main", **allowed)


def by_a_person(*arguments, **allowed):
    by_an_agent(*arguments, agent=False, **allowed)


def by_import(kind, variant, new, progress, **allowed):
    scopestore.export(new, "new.json", store=kind.store)
    scopestore.import_results("new.json", store=kind.store, baseline="main", **allowed)


def by_baseline_set(kind, variant, new, progress, **allowed):
    import_evidence(kind.store, new, scopestore.Options(), Promotion("main", **allowed))


def by_put(kind, variant, new, progress, **allowed):
    file = write("new.json", kind.store.get_raw(new))
    put_files(kind.store, [file], {}, Promotion("main", **allowed), progress)


AUTOMATIC = [by_compare, by_running, by_gate]
BY_HAND = [by_import, by_baseline_set, by_put]
ROUTES = [*AUTOMATIC, by_an_agent, by_a_person, *BY_HAND]
MOVES, STAYS = "moves", "stays"
# What an automatic route, an agent's decision, a person's decision and a move by hand each do.
GUARDS = {
    "nothing wrong": (MOVES, MOVES, MOVES, MOVES),
    "blocking": (STAYS, InvalidInput, MOVES, MOVES),
    "incomplete": (STAYS, InvalidInput, InvalidInput, MOVES),
    "unbound": (InvalidInput, InvalidInput, MOVES, MOVES),
    "moved meanwhile": (Conflict, Conflict, Conflict, MOVES),
    "needs a human": (Conflict, Conflict, MOVES, MOVES),
    "rejected": (InvalidInput,) * 4,
    "rejected, and allowed with no reason": (InvalidInput,) * 4,
    "rejected, and overruled": (MOVES,) * 4,
    "dirty": (InvalidInput,) * 4,
    "dirty, and allowed": (MOVES,) * 4,
    "known bad": (InvalidInput,) * 4,
}
ALLOWANCES = {
    "rejected, and allowed with no reason": {"allow_rejected": True},
    "rejected, and overruled": {"allow_rejected": True, "reason": "it was a slip"},
    "dirty, and allowed": {"allow_dirty": True},
}
ONLY_FOR = {
    "incomplete": Runs,
    "unbound": Assessments,
    "dirty": Assessments,
    "known bad": Assessments,
}


def situations():
    for guard in GUARDS:
        variant = guard.partition(",")[0]
        for kind in [ONLY_FOR[variant]] if variant in ONLY_FOR else [Runs, Assessments]:
            for route in ROUTES:
                if route is not by_gate or kind is Runs:
                    name = f"{guard}-{kind.__name__}-{route.__name__}"
                    yield pytest.param(guard, kind, route, id=name)


def expectation(guard, route):
    automatic, agent, person, by_hand = GUARDS[guard]
    if route in AUTOMATIC:
        return automatic
    return {by_an_agent: agent, by_a_person: person}.get(route, by_hand)


@pytest.mark.parametrize(("guard", "kind", "route"), list(situations()))
def test_every_route_meets_every_guard(guard, kind, route, store):
    kind, variant = kind(store), guard.partition(",")[0]
    new = kind.make(variant).id
    if variant == "rejected":
        scopestore.decide(new, "rejected", store=store, by="someone else")
    if variant == "needs a human":
        scopestore.decide(new, "needs-human", store=store, by="a checker", agent=True)
    if variant == "known bad":
        scopestore.add_seed("s", new, store=store, capability="Ship Orders", explanation="wrong")

    def progress(step, done=None):
        if variant == "moved meanwhile" and step == "Storing":
            store.set_baseline("main", kind.old, reason="away and back")

    expected, outcomes = expectation(guard, route), len(list(store.entries("outcome")))
    if variant == "known bad" and route in AUTOMATIC:
        expected = STAYS  # The seed makes the comparison block before any guard is asked.
    is_error = expected not in (MOVES, STAYS)
    with pytest.raises(expected) if is_error else contextlib.nullcontext():
        route(kind, variant, new, progress, **ALLOWANCES.get(guard, {}))

    if expected == MOVES:
        assert store.resolve("main") == new
        assert bool(store.baseline_move("main").linked("decision")) == (route not in BY_HAND)
    else:
        assert store.resolve("main") == kind.old
        assert len(list(store.entries("outcome"))) == outcomes
    if guard == "nothing wrong" and route not in BY_HAND:
        assert scopestore.audit(store=store, recompute=True).findings == []


@pytest.mark.parametrize("kind", [Runs, Assessments])
def test_a_first_move_stops_at_a_call_for_a_human_and_keeps_its_result(kind, store):
    kind = kind(store)
    new = kind.make("better").id
    scopestore.decide(new, "needs-human", store=store)
    with pytest.raises(Conflict, match="needs a human") as refusal:
        kind.make("better", baseline="other")
    assert (refusal.value.result.id, "other" in store) == (new, False)


@pytest.mark.parametrize("kind", [Runs, Assessments])
def test_no_setting_moves_a_name_past_a_failed_comparison_with_it(kind, store):
    kind = kind(store)
    assert kind.make("blocking", against="main", baseline="main", only_if_passed=False).move is None
    result = kind.make("blocking", against="main", baseline="other", only_if_passed=False)
    assert (result.move.target, result.move.linked("decision")) == (result.id, [])


@pytest.mark.parametrize("kind", [Runs, Assessments])
def test_expect_and_if_absent_bind_what_was_just_run(kind, store):
    kind = kind(store)
    new = kind.make("better", baseline="main", if_absent=True).id
    with pytest.raises(Conflict, match="expected"):
        kind.make("better", baseline="main", expect=new)
    assert (store.resolve("main"), list(store.entries("outcome"))) == (kind.old, [])


def test_the_documented_merge_steps_pass_the_audit(store, run_cli):
    Assessments(store).make("better")
    run_cli("assess", "--from", "analysis.json", "--fail-on-regression", "--baseline", "main")
    write("cases/a.yaml", "[{id: a, query: q, required: [x]}]")
    write("finders.py", "def late(case): return ['y', 'x']\ndef early(case): return ['x']")
    retrieval = ["eval-retrieval", "cases", "--baseline", "search", "--retriever"]
    run_cli(*retrieval, "finders:late")
    run_cli(*retrieval, "finders:early", "--against", "search", "--fail-on-regression")
    assert "No finding in 4 moves of 2 baselines" in run_cli("audit", "--recompute").stdout


def test_a_refused_move_still_prints_the_report(store, run_cli):
    new = Assessments(store).make("better").id
    run_cli("decide", new, "needs-human")
    printed = run_cli("assess", "--from", "analysis.json", "--baseline", "main", exit=5)
    assert "New is better" in printed.stdout
    assert "needs a human" in printed.stderr


def test_a_run_of_only_errors_is_no_baseline_whatever_the_verdict(store):
    old = Runs(store).old
    dead = partial(scopestore.eval_retrieval, "cases.yaml", lambda _: 1 / 0, store=store)
    assert dead(baseline="main").move is None
    with pytest.raises(InvalidInput, match="every case ended in an error"):
        dead(baseline="main", only_if_passed=False)
    assert store.resolve("main") == old


@pytest.mark.parametrize("kind", [Runs, Assessments])
def test_a_move_with_no_decision_does_not_overwrite_another(kind, store):
    kind = kind(store)

    def progress(step, done=None):
        if step == "Storing":
            store.set_baseline("other", kind.old)

    with pytest.raises(Conflict, match="has moved"):
        kind.make("better", baseline="other", only_if_passed=False, progress=progress)
    assert store.resolve("other") == kind.old


def test_only_the_whole_suite_against_the_present_target_is_promoted(store):
    kind = Runs(store)
    part = scopestore.compare("main", kind.make("incomplete").id, store=store, subset=True)
    with pytest.raises(InvalidInput, match="a subset is never promoted"):
        scopestore.decide(part, "preferred", store=store, promote="main")
    new = kind.make("better", baseline="main").id
    with pytest.raises(Conflict, match="has moved"):
        scopestore.compare("main~1", kind.old, store=store, promote=True)
    assert store.resolve("main") == new


def test_a_baseline_given_by_id_is_promoted_over_after_moving_back(store):
    kind = Runs(store)
    new = kind.make("better", baseline="main").id
    store.set_baseline("main", kind.old)
    assert kind.make("better", against=kind.old, baseline="main").move.target == new


def test_a_bound_assessment_can_replace_an_unbound_baseline(store):
    kind = Assessments(store)
    store.set_baseline("main", kind.make("unbound").id)
    result = kind.make("better", baseline="main")
    assert (result.move.target, result.move.linked("decision")) == (result.id, [])


def test_a_command_says_so_when_a_failed_comparison_holds_the_name(store, run_cli):
    write("cases/a.yaml", "[{id: a, query: q, required: [x]}]")
    write("rankers.py", "def good(case): return ['x']\ndef bad(case): return ['y']")
    retrieval = ["eval-retrieval", "cases", "--baseline", "search", "--retriever"]
    run_cli(*retrieval, "rankers:good")
    printed = run_cli(*retrieval, "rankers:bad", "--against", "search", exit=11).stderr
    assert "Baseline search stays where it is." in printed
    assert len(list(store.baseline_history("search"))) == 1

"""What the page, `why` and `baseline log` say of decisions."""

import re

import pytest

import scopestore
from tests.builders import run, table
from tests.support.pages import addresses, client_of, form, words
from tests.support.team import merges

NOTES = "Worth it.\nSupport agrees."


@pytest.fixture
def blocking(store):
    scopestore.import_results(table("old.csv", [1] * 30), store=store, baseline="main")
    return scopestore.compare("main", table("new.csv", [0] * 20 + [1] * 10), store=store)


def everywhere(store, run_cli):
    client = client_of(store)
    pages = [words(client.get(address)) for address in ("/", "/baseline/main")]
    printed = (
        run_cli(*command).stdout for command in (["why", "main"], ["baseline", "log", "main"])
    )
    return [*pages, *(" ".join(text.split()) for text in printed)]


def test_home_shows_the_notes_and_that_the_verdict_was_blocking(store, blocking):
    scopestore.decide(blocking.id, "preferred", store=store, notes=NOTES, promote="main")
    shown = words(client_of(store).get("/"), "baselines")
    assert re.search(r"new.csv \w+ ! Old is better \(blocking\) by .* Worth it. Support", shown)


@pytest.mark.parametrize("second_step", ["decide", "with a reason", "another person", "by hand"])
def test_notes_outlast_a_promotion_in_a_second_step(store, blocking, run_cli, second_step):
    scopestore.decide(blocking.id, "preferred", store=store, notes=NOTES)
    if second_step == "by hand":
        run_cli("baseline", "set", "main", "new.csv")
    else:
        more = {"with a reason": {"reason": "release"}, "another person": {"by": "second"}}
        terms = more.get(second_step, {})
        scopestore.decide(blocking.id, "preferred", store=store, promote="main", **terms)
    assert all("Worth it. Support agrees." in text for text in everywhere(store, run_cli))
    assert re.search(r"Worth it.\n +Support agrees.", run_cli("why", "main").stdout)


@pytest.mark.parametrize("by", [None, "another person"])
def test_a_baseline_that_was_rejected_says_so_and_moves_back(store, blocking, run_cli, by):
    old = store.resolve("main")
    scopestore.decide(blocking.id, "preferred", store=store, promote="main")
    scopestore.decide(blocking.id, "rejected", store=store, notes="It lies.", by=by)
    assert all("main points at a record that" in text for text in everywhere(store, run_cli))
    assert f"scopestore baseline set main {old[7:17]}" in run_cli("why", "main").stdout

    client = client_of(store)
    fields = dict(re.findall(r'name="(token|move)" value="(.*?)"', client.get("/").text))
    assert client.post("/baseline/main", data=fields | {"token": "guessed"}).status_code == 403
    assert client.post("/baseline/main", data=fields).status_code == 303
    assert client.post("/baseline/main", data=fields).status_code == 409
    assert store.resolve("main") == old
    assert not any("points at a record that" in text for text in everywhere(store, run_cli))


def test_a_rejection_that_was_overruled_is_no_alarm(store, blocking, run_cli):
    scopestore.decide(blocking.id, "rejected", store=store)
    run_cli("baseline", "set", "main", "new.csv", "--allow-rejected", "--reason", "needed")
    assert not any("points at a record that" in text for text in everywhere(store, run_cli))


def waits(store):
    return "new.csv against" in words(client_of(store).get("/"), "waiting")


@pytest.mark.parametrize(
    "route",
    [
        ["baseline", "set", "main", "new.csv"],
        ["import", "new.csv", "--baseline", "main"],
        ["decide", "new.csv", "rejected"],
    ],
)
def test_a_challenger_that_went_another_route_waits_no_longer(store, blocking, run_cli, route):
    assert waits(store)
    run_cli(*route)
    assert not waits(store)


def test_a_challenger_still_waits_where_only_another_name_took_it(store, blocking, run_cli):
    run_cli("baseline", "set", "nightly", "new.csv")
    assert waits(store)


def test_a_moved_baseline_is_told_and_recorded_notes_are_carried(store, blocking):
    scopestore.decide(blocking.id, "needs-human", store=store, notes="Ask support.")
    store.set_baseline("main", store.put(run([0] * 30)))
    client = client_of(store)
    page = client.get(f"/compare?id={blocking.id}")
    assert "main has moved since" in words(page)
    today = client.get(next(address for address in addresses(page) if "notes=" in address))
    assert ">Ask support.</textarea>" in today.text
    assert "has moved since" not in today.text


def test_a_refusal_names_the_control(store, blocking):
    scopestore.decide(blocking.id, "rejected", store=store, by="another person")
    client, address = client_of(store), f"/compare?id={blocking.id}"
    promote = f"main {store.baseline_move('main').id}"
    page = client.post(address, data=form(client, address, choice="Prefer new", promote=promote))
    alert = words(re.search(r'role="alert">(.*?)</p>', page.text, re.DOTALL)[1])
    assert "“Promote although it was rejected”" in alert
    assert "--" not in alert
    assert 'name="allow_rejected"' in page.text


def test_a_baselines_page_marks_its_moves_and_orders_its_cases(store):
    merges(store)
    client = client_of(store)
    page = client.get("/baseline/main")
    plot = page.text.partition('<ol class="values">')[2].partition("</ol>")[0]
    points = re.findall(r"<li><b>(.*?)</b> <a[^>]*>~(\d+)</a>(.*?)</li>", plot, re.DOTALL)
    history = scopestore.score_history("main", "correct", store=store).points
    assert [value for value, _, _ in points] == [f"{100 * p.value:.1f}" for p in history[19::-1]]

    def marked(word):
        return [int(back) for _, back, marks in points if f'aria-label="{word}"' in marks]

    slide = scopestore.slide("main", store=store)
    assert (marked("blocking"), marked("waived")) == ([22 - 9], [22 - 6])
    assert marked("slide") == [int(turn.ref.partition("~")[2]) for turn in slide.turns]
    kinds = re.findall(r"ticket-\d+ \S (turned|flaky)", words(page, "cases"))
    assert (len(kinds), kinds) == (25, sorted(kinds, reverse=True))
    assert "21–23 of 23" in words(client.get("/baseline/main?page=9"))  # noqa: RUF001


def test_rejecting_what_ci_promoted_does_not_make_it_wait(store, run_cli):
    scopestore.import_results(table("old.csv", [0] * 30), store=store, baseline="main")
    result = scopestore.compare("main", table("new.csv", [1] * 30), store=store, promote=True)
    assert "main still points at" in run_cli("decide", result.id, "rejected").stderr
    assert not waits(store)


def test_preferring_the_old_side_afterwards_offers_the_way_back(store, blocking, run_cli):
    scopestore.decide(blocking.id, "preferred", store=store, promote="main")
    scopestore.decide(blocking.id, "preferred", side="old", store=store, notes="A mistake.")
    assert all("decided against" in text for text in everywhere(store, run_cli))
    home = words(client_of(store).get("/"), "baselines")
    assert re.search("withdrawn .* Since: the one before it preferred.*A mistake", home)


def test_a_redacted_rejection_still_warns_and_a_redacted_promotion_does_not(store, blocking):
    def warns():
        return "may stand rejected" in words(client_of(store).get("/"))

    promotion = scopestore.decide(blocking.id, "preferred", store=store, promote="main")
    store.redact(promotion.id, reason="a key")
    assert not warns()
    store.redact(scopestore.decide("main", "rejected", store=store).id, reason="a key")
    assert warns()


def test_a_moved_baseline_is_told_under_its_new_name(store, blocking):
    store.set_baseline("main", store.put(run([0] * 30)))
    store.rename_baseline("main", "trunk")
    assert "trunk has moved since" in words(client_of(store).get(f"/compare?id={blocking.id}"))

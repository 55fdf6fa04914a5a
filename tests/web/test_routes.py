import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

import scopestore
from scopestore import Store
from scopestore.comparison.assessments.matching import match
from scopestore.comparison.assessments.side_by_side import side_by_side
from scopestore.importers.assessments import assessment_from
from scopestore.measures.flat_tree import Tree
from scopestore.option_names import option
from scopestore.reports.html.diffs import marked
from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession
from tests.builders import PAY, PROFILE, load_json, node, run, shop, table, write
from tests.support.pages import form


@pytest.fixture
def address(store):
    old = scopestore.import_results(run([0, 1]), store=store, baseline="main")
    return f"/compare?old={old}&new={store.put(run([1, 1]))}"


def test_every_type_of_record_has_a_page_and_looking_stores_nothing():
    with Store(shutil.copytree(Path(__file__).parent.parent / "data/format-1", "all")) as store:
        before = (store.path / "store.sqlite").read_bytes()
        client = create_app(ReviewSession(store)).test_client()
        paths = [
            "/?kind=everything&page=2",
            *(f"/baseline/{name}" for name in store.baselines()),
            *(f"/record/{entry.id}" for entry in store.entries()),
            *(f"/compare?id={entry.id}" for entry in store.entries("comparison")),
        ]
        assert {client.get(path).status_code for path in paths} == {200}
        assert (store.path / "store.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("bound", "host", "status"),
    [
        ("127.0.0.1", "localhost:9", 200),
        ("127.0.0.1", "[::1]:9", 200),
        ("127.0.0.1", "example.org", 400),
        ("127.0.0.1", "localhost.example.org", 400),
        ("127.0.0.1", "192.0.2.1", 400),
        ("0.0.0.0", "192.0.2.1:9", 200),
        ("0.0.0.0", "example.org", 400),
    ],
)
def test_a_foreign_host_is_refused(store, address, bound, host, status):
    answer = (
        create_app(ReviewSession(store), host=bound).test_client().get("/", headers={"Host": host})
    )
    assert (answer.status_code, str(store.path) in answer.text) == (status, status == 200)
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


def test_a_form_from_elsewhere_is_refused(store, address):
    client = create_app(ReviewSession(store)).test_client()
    fields = form(client, address, notes="keep me")
    for origin in ("http://example.org", "http://localhost:1", "null"):
        assert client.post(address, data=fields, headers={"Origin": origin}).status_code == 403
    stale = client.post(address, data=fields | {"token": "guessed"})
    assert (stale.status_code, "keep me" in stale.text) == (403, True)
    assert not list(store.entries("outcome"))


def test_the_same_form_twice_stores_one_outcome(store, address):
    client = create_app(ReviewSession(store)).test_client()
    fields = form(client, address, promote=f"main {store.baseline_move('main').id}")
    first = client.post(address, data=fields)
    stored = list(store.entries())
    assert client.post(address, data=fields).location == first.location
    assert (first.status_code, list(store.entries())) == (303, stored)


def test_read_only_has_no_form_and_is_needed_beyond_loopback(store, address, run_cli):
    client = create_app(ReviewSession(store), read_only=True).test_client()
    assert 'method="post"' not in client.get(address).text
    assert client.post(address, data={"choice": "Tie"}).status_code == 403
    assert "--read-only" in run_cli("review", "--host", "0.0.0.0", exit=2).stderr


def test_an_address_never_names_a_file(store, address):
    client = create_app(ReviewSession(store)).test_client()
    assert client.get(f"/compare?old=main&new={table('a.csv', [1, 1])}").status_code == 404
    assert client.get("/static/..").status_code == 404


def test_a_comparison_waits_until_it_is_decided(store, address):
    client = create_app(ReviewSession(store)).test_client()
    result = scopestore.compare("main", run([1, 1]), store=store)
    for judgement, waits in (("needs-human", True), ("tied", False)):
        scopestore.decide(result.id, judgement, store=store)
        assert ("No comparison is waiting" not in client.get("/").text) == waits


def test_what_was_redacted_leaves_a_page_that_was_cached(store):
    old = scopestore.import_results(
        write("a.csv", "id,correct,output\na,1,the secret"), store=store
    )
    client, address = (
        create_app(ReviewSession(store)).test_client(),
        f"/compare?old={old}&new={old}",
    )
    assert "the secret" in client.get(address).text
    store.redact(store.get(old).linked("details")[0], reason="a key")
    assert "the secret" not in client.get(address).text


def test_a_profile_and_an_assessment(store):
    profile, found = scopestore.set_profile(PROFILE, store=store), store.put(shop(PAY))
    page = (
        create_app(ReviewSession(store))
        .test_client()
        .get(f"/compare?old={profile}&new={found}")
        .text
    )
    assert ("Ship Orders" in page, "Prefer old" in page, "Reject new" in page) == (
        True,
        False,
        True,
    )


def test_a_moved_node_leads_to_its_place_on_another_page(store):
    def tree(prefix, first, last):
        return shop(
            node("A", *first), node("M", *(f"{prefix} {n}" for n in range(200))), node("Z", *last)
        )

    old, new = store.put_many([tree("n", ["Mover"], []), tree("n", [], ["Mover"])])
    client = create_app(ReviewSession(store)).test_client()
    page = client.get(f"/compare?old={old}&new={new}&show=all").text
    query, row = re.search(r'href="(\?[^"]*at=\d+)#(row-\d+)">to Z', page).groups()
    assert f'id="{row}"' not in page
    assert f'id="{row}"' in client.get("/compare" + query.replace("&amp;", "&")).text


def test_each_node_of_real_trees_is_in_one_row(corpus):
    files = (corpus / f"hierarchies/iab-content-2.2-3.0/{side}.json" for side in ("old", "new"))
    old, new = (Tree(assessment_from(load_json(file)).candidates) for file in files)
    rows = list(side_by_side(match(old, new)))
    assert sorted(row.old for row in rows if row.old) == list(old)
    assert sorted(row.new for row in rows if row.new) == list(new)


def test_differences_are_marked_by_word():
    old, new = marked("the quick brown fox", "the slow red fox")
    assert old == [("the ", False), ("quick brown", True), (" fox", False)]
    assert new == [("the ", False), ("slow red", True), (" fox", False)]


def test_html_needs_no_extra_and_review_says_which_it_needs():
    code = "import sys; sys.modules.update(flask=None, waitress=None)\n"
    code += "from scopestore.__main__ import main; main()"

    def without_extra(*arguments):
        return subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True
        )

    page = without_extra("compare", table("a.csv", [1]), table("b.csv", [0]), "--format", "html")
    assert (page.returncode, "c000" in page.stdout) == (0, True)
    refused = without_extra("review")
    assert (refused.returncode, "[ui]" in refused.stderr) == (3, True)


def test_no_details_keeps_stored_text_out_of_the_file(store, run_cli):
    run_cli("import", write("a.csv", "id,correct,output\na,1,the secret"), "--baseline", "main")
    report = ("compare", "main", "a.csv", "--format", "html")
    assert "the secret" in run_cli(*report).stdout
    assert "the secret" not in run_cli(*report, "--no-details").stdout


def test_a_sessions_settings_hold_for_every_pair(store):
    address = f"/compare?old={store.put(run([1] * 9))}&new={store.put(run([0] + [1] * 8))}"
    for deterministic, verdict in ((None, "Tie"), (True, "Old is better")):
        session = ReviewSession(store, deterministic=deterministic, tree="approved")
        assert f"<title>{verdict}" in create_app(session).test_client().get(address).text


def test_an_opened_file_is_judged_by_the_profile_and_the_baseline_as_they_are_now(store):
    store.set_baseline("main", store.put(shop()))
    session = ReviewSession(store, "main", str(write("new.json", json.dumps(shop(PAY)))))
    client, (old, new) = create_app(session).test_client(), session.opened
    before = form(client, address := f"/compare?old={old}&new={new}")
    assert address in unquote(client.get("/").text).replace("&amp;", "&")
    scopestore.set_profile(PROFILE, store=store)
    assert client.post(address, data=before).status_code == 409
    store.set_baseline("main", store.put(shop(node("Refunds"))))
    assert client.get(f"/compare?old=main&new={new}", follow_redirects=True).status_code == 200


def test_a_request_names_options_by_their_flags(store):
    app = create_app(ReviewSession(store))
    app.add_url_rule("/option", "option", lambda: option("allow_dirty"))
    assert app.test_client().get("/option").text == "--allow-dirty"


def test_a_selection_shows_what_changed_and_what_to_do(store):
    old, new = (run([1], config={"judge_model": name}) for name in ("strict", "kind"))
    rules = {"require": [{"metric": "correct", "at_least": 1}]}
    selection = scopestore.gate(rules, old, new, store=store)
    page = create_app(ReviewSession(store)).test_client().get(f"/record/{selection.id}").text
    assert "Changed: config.judge_model: strict → kind" in page
    assert "Score both with the same scorers" in page

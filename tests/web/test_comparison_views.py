"""What the views of two runs and of two trees show."""

import csv
import re

import pytest
from sklearn.metrics import confusion_matrix

import scopestore
from scopestore import Attachment
from scopestore.reports.html.comparison import ComparisonPage
from scopestore.workflows.compare.reviewing import ReviewedComparison, stored_review
from tests.builders import PAY, PROFILE, SHIP, assessment, node, run, shop, table, write
from tests.support.pages import addresses, client_of, words


@pytest.fixture
def store(store):
    """A store that exists, since a comparison of two files alone creates none."""
    store.put("a first record")
    return store


def body_of(result):
    return ComparisonPage(ReviewedComparison(result, None)).body


def plain(marked):
    return marked and "".join(text for text, _ in marked)


def test_repeats_are_labelled_by_their_files_also_from_the_store(store, run_cli):
    for side in ("old", "new"):
        for n in (1, 2, 3):
            write(f"{side}/run{n}.csv", f"id,correct,output\na,{n % 2},{side} said {n}")
    result = scopestore.compare("old", "new", store=store)
    for body in (body_of(result), ComparisonPage(stored_review(store, result.id)).body):
        case = body.cases.case("a")
        assert [(row.repeat, plain(row.old), plain(row.new)) for row in case.texts] == [
            (f"run{n}.csv", f"old said {n}", f"new said {n}") for n in (1, 2, 3)
        ]
        assert ("correct", "1 0 1", "1 0 1") in case.figures
    assert "[run2.csv] old said 2" in run_cli("compare", "old", "new", "--case", "a").stdout


def test_a_case_that_only_one_trial_has_keeps_its_place():
    lines = [f"{id},{n},1,said {n}" for id in "ab" for n in (1, 2, 3)]
    old = write("old.csv", "\n".join(["id,trial,correct,output", *lines]))
    new = write("new.csv", "\n".join(["id,trial,correct,output", "a,2,0,lone", *lines[3:]]))
    case = body_of(scopestore.compare(old, new)).cases.case("a")
    assert [(row.repeat, plain(row.new)) for row in case.texts] == [
        ("repeat 1", None),
        ("repeat 2", "lone"),
        ("repeat 3", None),
    ]
    assert ("correct", "1 1 1", "- 0 -") in case.figures


def test_repeats_whose_labels_only_overlap_are_paired_in_order():
    old, new = (
        [{"id": "a", "trial": n, "correct": n % 2, "output": f"said {n}"} for n in trials]
        for trials in ((0, 1), (1, 2))
    )
    texts = body_of(scopestore.compare(old, new)).cases.case("a").texts
    assert [row.repeat for row in texts] == ["0 → 1", "1 → 2"]


def test_tabs_count_what_the_filter_leaves(store):
    old, new = store.put_many([run([1, 1, 0, 0]), run([0, 0, 1, 0])])
    page = client_of(store).get(f"/compare?old={old}&new={new}&show=regressed&q=002")
    assert "regressed 0 improved 1 all 1" in words(page)
    assert "No case matches under “regressed”. See 1 case in the other tabs." in words(page)


def test_waived_cases_and_attachments_are_shown(store):
    write("scopestore.toml", '[[compare.waive]]\ncases = ["c001"]\nreason = "disputed"')
    result = scopestore.compare(
        table("a.csv", [1, 1, 1]), table("b.csv", [1, 0, 1]), store=store, deterministic=True
    )
    scopestore.attach(result.id, Attachment.of("<page>.html", "<script>"), store=store)
    client = client_of(store)
    page = client.get(f"/compare?id={result.id}")
    assert "waived 1 all 3" in words(page)
    assert "Attached: <page>.html, 8 bytes" in words(page)
    file = client.get(f"/record/{next(store.entries('attachment')).id}?file")
    assert (file.data, file.mimetype) == (b"<script>", "application/octet-stream")


def test_the_confusion_matrix_is_scikit_learns(corpus):
    files = [corpus / f"predictions/digits_{model}.csv" for model in ("logreg", "knn")]
    matrices = []
    for file in files:
        rows = list(csv.DictReader(file.read_text().splitlines()))
        matrices.append(confusion_matrix(*([row[c] for row in rows] for c in ("y_true", "y_pred"))))
    shown = body_of(scopestore.compare(*files)).confusions
    for side, expected in zip(("old", "new"), matrices, strict=True):
        counts = [[int(getattr(cell, side, 0)) for cell in row] for row in shown.rows]
        assert counts == expected.tolist()


@pytest.mark.parametrize(
    ("changed", "why"),
    [
        (PAY | {"sources": [{"path": "docs/pay.md"}]}, "It no longer cites src/pay.py."),
        (PAY | {"sources": [{"path": "src/pay.py", "role": "test"}]}, "other roles"),
        (PAY | {"kind": "ability"}, "Its kind went from capability to ability."),
    ],
)
def test_a_node_with_other_sources_or_another_kind_is_not_folded(changed, why):
    body = body_of(scopestore.compare(shop(PAY, SHIP), shop(changed, SHIP), profile=PROFILE))
    rows = [line for line in body.lines("changes", "") if getattr(line, "marks", None)]
    assert rows[0].names[0] == "Take Payments"
    assert why in dict(rows[0].new.marks)["edited"]


def test_every_missing_node_has_a_row_under_its_parent(store):
    features = [f"Feature {n}" for n in range(200)]
    expected = [{"name": "Sell", "capabilities": [{"name": "Take Payments", "features": features}]}]
    result = scopestore.compare({"target": "shop", "expected": expected}, shop(PAY), store=store)
    page = client_of(store).get(f"/compare?id={result.id}&show=missing&page=2")
    assert "missing 200" in words(page)
    titles = re.findall(r'<summary><span class="title">(.*?)<', page.text)
    assert titles[:3] == ["Sell", "Take Payments", "Feature 148"]
    assert "Feature 199" in titles


def test_a_node_that_was_misplaced_only_before_has_a_tab():
    old = shop(node("Take Payments", "Charge"), node("Ship Orders", "Print Label", "Refund"))
    new = shop(node("Take Payments", "Charge", "Refund"), node("Ship Orders", "Print Label"))
    tabs = body_of(scopestore.compare(old, new, profile=PROFILE)).tabs("")
    assert (tabs["misplaced"], tabs["moved"]) == (1, 1)


def test_a_search_of_trees_with_no_match_says_so(store):
    old, new = store.put_many([shop(PAY), shop(PAY, SHIP)])
    page = client_of(store).get(f"/compare?old={old}&new={new}&q=zebra")
    assert re.search(r'<p class="empty" data-noun="node">\s*No node matches', page.text)


def test_a_records_links_are_paged_newest_first(store):
    hub = store.put({"hub": 1})
    ids = [store.put({"spoke": n}, links={"hub": hub}) for n in range(60)]
    client = client_of(store)
    pages = (client.get(f"/record/{hub}?from={number}") for number in (1, 2, 3))
    linked = [a[8:] for page in pages for a in addresses(page) if a.startswith("/record/")]
    assert linked == ids[::-1]


def test_no_link_leads_nowhere_after_a_redaction(store):
    old = scopestore.import_results(table("old.csv", [0, 1]), store=store, baseline="main")
    rules = {"require": [{"metric": "correct", "at_least": 0}], "rank_by": ["correct"]}
    files = table("small.csv", [1, 1]), table("large.csv", [0, 0])
    selection = scopestore.gate(rules, "main", *files, store=store, promote="main")
    scopestore.import_results(run([1, 0]), store=store, baseline="main")
    client = client_of(store)
    assert "Choose small.csv" in words(client.get(f"/record/{selection.id}"))
    assert "ranked by correct" in words(client.get(f"/record/{selection.id}"))
    store.redact(selection.winner, reason="a key")
    starts = ("/", "/baseline/main", f"/record/{selection.id}")
    links = {address for start in starts for address in addresses(client.get(start))}
    for address in [*links, f"/compare?old={old}&new={selection.winner}"]:
        if address.startswith("/"):
            assert client.get(address, follow_redirects=True).status_code == 200, address


def test_a_profiles_name_and_an_assessments_outline(store):
    scopestore.set_profile(PROFILE, store=store)
    client = client_of(store)
    assert client.get("/record/profile/shop", follow_redirects=True).status_code == 200
    assert "Back to the records" in client.get("/no/such/page").text
    page = client.get(f"/record/{store.put(assessment(node('Sell', PAY)))}")
    assert words(page, "outline") == "Candidates 4 nodes Sell Take Payments Charge Refund"

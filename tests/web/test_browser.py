"""The page in a real Chromium, served by the real command."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import scopestore
from tests.builders import PAY, PROFILE, ROUTE, node, run, shop, table, write
from tests.conftest import require
from tests.support.browsers import QUIET, report_file
from tests.support.team import LONG_SLICE, team_store

SCRIPT = "<script>document.title='taken'</script><img src=x onerror=alert(1)>"

OLD_TREE = shop(PAY, node("Ship Orders", "Print Label", "Track"), node("Keep", "One", "Two"))
NEW_TREE = shop(
    node("Take Payments", "Charge", cites=["src/pay.py"]),
    node("Ship Orders", "Print Label", "Track", "Refund", node(SCRIPT, cites=[SCRIPT])),
    node("Keep", "One", "Two"),
    ROUTE,
)


def rows(broken):
    return [
        {
            "id": f"case-{n:02}" + SCRIPT * (n == 0),
            "trial": trial,
            "category": ["even", "odd"][n % 2],
            "correct": int(n not in broken),
            "input": f"What is number {n}?",
            "output": f"It is {SCRIPT if n in broken else 'certainly'} number {n}, take {trial}.",
        }
        for n in range(60)
        for trial in (1, 2)
    ]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """Any error in the console, or request that leaves this machine, fails the test."""
    problems = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.set_default_timeout(20_000)
        opened.on("console", lambda message: problems.append(message.text))
        opened.on("pageerror", lambda error: problems.append(str(error)))
        opened.on("dialog", lambda dialog: problems.append(dialog.message))
        local = ("http://127.0.0.1:", "file:", "data:")
        opened.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        yield opened
        assert opened.locator("main script, main img").count() == 0
    assert [problem for problem in problems if "409 (CONFLICT)" not in problem] == []


def pick(page, address, old, new):
    page.goto(address)
    page.get_by_label(f"Tick {old[7:17]}").check()
    page.get_by_label("Search the records").fill(new[7:17])
    page.keyboard.press("Enter")  # The first tick outlasts the search.
    page.wait_for_url(f"**q={new[7:17]}**")
    expect(page.get_by_label(f"Tick {old[7:17]}")).to_be_checked()
    page.get_by_label(f"Tick {new[7:17]}").check()
    page.get_by_role("button", name="Compare").click()


def outcomes(run_cli):
    listed = json.loads(run_cli("list", "--schema", "outcome", "--format", "json").stdout)
    return [json.loads(run_cli("get", entry["id"]).stdout) for entry in listed]


def test_two_assessments_from_the_pick_to_the_outcome(store, page, serve, run_cli):
    old, new = store.put_many([OLD_TREE, NEW_TREE])
    store.set_baseline("main", old)
    scopestore.set_profile(PROFILE, store=store)
    before = list(store.entries())
    pick(page, serve(), old, new)

    gone = page.locator(".cell.old.is-moved")
    expect(gone).to_contain_text("Refund")
    gone.get_by_role("link", name="to Ship Orders").click()
    expect(page.locator(":target .cell.new")).to_contain_text("It belongs under “Take Payments”")
    expect(page.locator(".is-forbidden")).to_contain_text("Only words.")
    expect(page.locator(".cell.new .title", has_text="Two")).to_be_hidden()
    page.keyboard.press("Enter")  # The keys go on from the row that the link led to.
    expect(page.locator(":target details[open]")).to_have_count(1)
    page.keyboard.press("j")
    expect(page.locator(":target ~ .pair summary:focus")).to_have_count(1)
    page.get_by_text("3 unchanged nodes: Keep").click()
    expect(page.locator(".cell.new .title", has_text="Two")).to_be_visible()
    page.locator(".title", has_text=SCRIPT).click()
    expect(page.locator("code", has_text=SCRIPT)).to_be_visible()
    assert list(store.entries()) == before

    page.get_by_label("Prefer old").check()
    page.get_by_label("Notes", exact=True).fill(SCRIPT)
    page.get_by_role("button", name="Record the decision").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Recorded")
    expect(page.locator(".events")).to_contain_text(SCRIPT)
    (outcome,) = outcomes(run_cli)
    assert (outcome["judgement"], outcome["links"]["subject"]) == ("preferred", [old, new])


def test_two_runs_by_keyboard_and_a_promotion(store, page, serve, run_cli):
    old = scopestore.import_results(rows({3}), store=store, baseline="main")
    new = scopestore.import_results(rows({0, 1}), store=store)
    pick(page, serve(), old, new)

    expect(page.locator(".differences svg")).to_have_count(3)
    expect(page.locator(".case .title")).to_have_text([f"case-00{SCRIPT}", "case-01"])
    page.get_by_label("Slice").select_option("category=odd")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".case .title")).to_have_text(["case-01"])
    expect(page.get_by_text("What is number 1?")).to_be_visible()
    expect(page.locator("del")).to_have_text(["certainly"] * 2)
    expect(page.locator("ins")).to_have_text([SCRIPT] * 2)
    page.get_by_role("link", name="all 30").click()
    page.wait_for_url("**show=all**")
    page.keyboard.press("n")
    page.wait_for_url("**page=2**")
    expect(page.locator(".pager")).to_contain_text("30 of 30")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".case[open]")).to_have_count(1)

    for key in ("d", "ArrowRight", "Tab", "o", "k", "Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Recorded")
    (outcome,) = outcomes(run_cli)
    assert (outcome["judgement"], outcome["notes"], store.resolve("main")) == (
        "preferred",
        "ok",
        new,
    )
    assert scopestore.audit(store=store, recompute=True).recomputed == 1


def test_a_baseline_that_moved_meanwhile_takes_the_notes_along(store, page, serve):
    scopestore.import_results(run([0, 1]), store=store, baseline="main")
    page.goto(serve("main", table("new.csv", [1, 1])))
    page.get_by_label("Notes", exact=True).fill("a long\nthought")
    page.get_by_label("Prefer new").check()
    page.get_by_label("Promote").check()
    page.get_by_role("link", name="all 2").click()  # The whole draft outlasts another page.
    page.wait_for_url("**show=all**")
    expect(page.get_by_label("Prefer new")).to_be_checked()
    store.set_baseline("main", store.put(run([0, 0])))
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_role("alert")).to_contain_text("main has moved since")
    expect(page.get_by_label("Notes", exact=True)).to_have_value("a long\nthought")
    assert not list(store.entries("outcome", "comparison"))

    page.get_by_role("alert").get_by_role("link").click()
    page.wait_for_url("**notes=**")
    expect(page.get_by_label("Notes", exact=True)).to_have_value("a long\nthought")
    page.get_by_label("Prefer new").check()
    page.get_by_label("Promote").check()
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_role("status")).to_contain_text("Recorded")
    page.get_by_role("link", name="scopestore").click()
    assert page.locator("#baselines .prose").inner_text() == "a long\nthought"


def test_a_draft_outlasts_a_reload_after_a_decision_and_back_resets_the_filters(store, page, serve):
    page.goto(serve(store.put(run([0, 1])), store.put(run([1, 1]))))
    page.get_by_label("Tie").check()
    page.get_by_label("Notes", exact=True).fill("first")
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.get_by_label("Notes", exact=True)).to_have_value("")
    page.get_by_label("Notes", exact=True).fill("second")
    write("scopestore.toml", "[compare]\ndeterministic = true")  # The comparison gets another id.
    page.reload()
    expect(page.get_by_label("Notes", exact=True)).to_have_value("second")

    page.get_by_label("Search the cases").fill("c001")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="See 1 case in the other tabs").wait_for()
    page.go_back()
    expect(page.locator(".case .title")).to_have_text(["c000"])
    expect(page.get_by_label("Search the cases")).to_have_value("")


def test_runs_are_found_sorted_ticked_and_ranked(store, page, serve):
    team_store(store)
    page.goto(serve())
    labels = page.locator(".runs tbody th .title")
    page.get_by_label("Column to filter on").select_option("config.temperature")
    page.get_by_label("Test").select_option("at least")
    page.get_by_label("Value to filter by").fill("0.25")
    page.get_by_role("button", name="Filter").click()
    expect(labels).to_have_count(3)
    page.get_by_role("button", name="cost_per_1000").click()
    expect(labels).to_have_text(["gpt-5.csv", "llama-70b.csv", "gpt-5-mini.csv"])
    page.get_by_role("button", name="cost_per_1000").click()
    expect(labels).to_have_text(["gpt-5-mini.csv", "llama-70b.csv", "gpt-5.csv"])
    for box in page.locator(".runs input").all():
        box.check()
    page.get_by_role("button", name="Rank 3").click()
    expect(page.locator(".ranking .interval")).to_have_count(3)
    expect(page.locator(".scatter .marker")).to_have_count(3)
    page.go_back()
    expect(page.locator(".runs input:checked")).to_have_count(3)

    page.get_by_role("link", name="scopestore").click()
    page.get_by_role("button", name="Move animals back").click()
    expect(page.locator("h1")).to_contain_text("forest.csv")


def test_the_file_stands_alone_and_filters(page):
    result = scopestore.compare(rows({3}), rows({0, 1}))
    page.goto(report_file(result))
    expect(page.locator(".case:visible")).to_have_count(60)
    page.get_by_role("button", name="regressed").click()
    page.get_by_label("Slice").select_option("category=even")
    expect(page.locator(".case:visible .title")).to_have_text([f"case-00{SCRIPT}"])
    assert page.locator(".verdict").evaluate("node => getComputedStyle(node).display") == "grid"


def test_the_file_lists_and_finds_the_cases_whose_text_it_leaves_out(page):
    result = scopestore.compare(run([1] * 1100 + [0] * 400), run([0] * 1100 + [1] * 400))
    page.goto(report_file(result))
    page.get_by_role("button", name="improved 400").click()
    expect(page.locator(".case:visible")).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".case:visible")).to_have_count(400)
    page.get_by_role("button", name="regressed").click()
    page.get_by_label("Search the cases").fill("c1499")
    expect(page.get_by_role("button", name="regressed 0")).to_be_visible()
    page.get_by_role("button", name="See 1 case in the other tabs").click()
    expect(page.locator(".case:visible > summary")).to_contain_text("correct 0 → 1")


def test_the_file_of_two_trees_filters_searches_and_lists_changes(page):
    page.goto(report_file(scopestore.compare(OLD_TREE, NEW_TREE, profile=PROFILE)))
    titles = page.locator(".cell.new .title:visible")
    expect(page.locator(".finding", has_text="Moved (1)")).to_be_visible()
    page.get_by_role("button", name="forbidden").click()
    expect(titles).to_have_text(["Sell", "Route LLM Requests"])
    page.get_by_role("button", name="changes").click()
    page.get_by_label("Search the nodes").fill("two")
    expect(titles).to_have_text(["Sell", "Keep", "Two"])
    page.get_by_label("Search the nodes").fill("no such node")
    expect(page.get_by_text("No node matches.")).to_be_visible()


BROKEN_WORDS = """() => [...document.querySelectorAll("th")].flatMap(heading => {
  const texts = document.createTreeWalker(heading, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
})"""


def test_no_view_scrolls_sideways_or_squeezes_its_labels(store, page, serve):
    views, address = team_store(store), serve()
    for width in (360, 900, 1440):
        page.set_viewport_size({"width": width, "height": 700})
        for path in views.values():
            assert page.goto(address + path).ok
            assert page.evaluate("document.documentElement.scrollWidth") == width, (width, path)
            assert page.evaluate(BROKEN_WORDS) == [], (width, path)
        page.goto(address + views["runs"])
        label = page.locator(".differences th", has_text=LONG_SLICE).first
        assert label.bounding_box()["width"] >= 150

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address + views["selection"])
    page.locator(".scroll").evaluate("table => table.scrollTo(9999, 0)")
    assert page.locator(".matrix tbody th").first.bounding_box()["x"] > 0

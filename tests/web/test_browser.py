"""The page in a real Chromium, served by the real command."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import scopestore
from tests.builders import PAY, PROFILE, ROUTE, node, run, shop
from tests.conftest import require

SCRIPT = "<script>document.title='taken'</script><img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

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


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "scopestore", "review", "--no-browser", "--port=0"]
            server = subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.terminate)
            return server.stdout.readline().strip()

        yield start


def pick(page, address, old, new):
    page.goto(address)
    page.get_by_label(f"{old[7:17]} as old").check()
    page.get_by_label("Search the records").fill(new[7:17])
    page.keyboard.press("Enter")  # The first pick outlasts the search.
    expect(page.get_by_label(f"{old[7:17]} as old")).to_be_checked()
    page.get_by_label(f"{new[7:17]} as new").check()
    page.get_by_role("button", name="Compare").click()


def outcomes(run_cli):
    listed = json.loads(run_cli("list", "--schema", "outcome", "--format", "json").stdout)
    return [json.loads(run_cli("get", entry["id"]).stdout) for entry in listed]


def test_two_assessments_from_the_pick_to_the_outcome(store, page, serve, run_cli):
    old, new = store.put_many([OLD_TREE, NEW_TREE])
    scopestore.set_profile(PROFILE, store=store)
    before = list(store.entries())
    pick(page, serve(), old, new)

    gone = page.locator(".cell.old.is-moved")
    expect(gone).to_contain_text("Refund")
    gone.get_by_role("link", name="to Ship Orders").click()
    expect(page.locator(":target .cell.new")).to_contain_text("It belongs under “Take Payments”")
    expect(page.locator(".is-forbidden")).to_contain_text("Only words.")
    expect(page.locator(".cell.new .title", has_text="Two")).to_be_hidden()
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
    page.get_by_role("link", name="all 60").click()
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


def test_a_baseline_that_moved_meanwhile_keeps_the_notes(store, page, serve):
    scopestore.import_results(run([0, 1]), store=store, baseline="main")
    page.goto(serve("main", store.put(run([1, 1]))))
    page.get_by_label("Notes", exact=True).fill("a long\nthought")
    page.get_by_role("link", name="all 2").click()  # The notes outlast another page.
    page.wait_for_url("**show=all**")
    page.get_by_label("Prefer new").check()
    page.get_by_label("Promote").check()
    store.set_baseline("main", store.put(run([0, 0])))
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_role("alert")).to_contain_text("has moved since")
    expect(page.get_by_label("Notes", exact=True)).to_have_value("a long\nthought")
    assert not list(store.entries("outcome", "comparison"))


def test_the_file_stands_alone_and_filters(page):
    result = scopestore.compare(rows({3}), rows({0, 1}))
    Path("report.html").write_text(scopestore.render(result, "html"), "utf-8")
    page.goto(Path("report.html").absolute().as_uri())
    expect(page.locator(".case:visible")).to_have_count(60)
    page.get_by_role("button", name="regressed").click()
    page.get_by_label("Slice").select_option("category=even")
    expect(page.locator(".case:visible .title")).to_have_text([f"case-00{SCRIPT}"])
    assert page.locator(".verdict").evaluate("node => getComputedStyle(node).display") == "grid"


def test_no_page_is_wider_than_a_phone(store, page, serve):
    old = scopestore.import_results(rows({3}), store=store, baseline="main")
    rules = {"require": [{"metric": "correct", "at_least": 0.5}]}
    selection = scopestore.gate(rules, "main", rows({1}), rows({2}), store=store, promote="main")
    trees = scopestore.compare(OLD_TREE, NEW_TREE, store=store, profile=PROFILE)
    address = serve()
    page.set_viewport_size({"width": 360, "height": 700})
    views = (f"record/{selection.id}", f"compare?id={trees.id}", f"compare?old={old}&new=main")
    for path in ("", "baseline/main", *views):
        assert page.goto(address + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path

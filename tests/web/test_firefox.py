"""What browsers do in their own ways, in a real Firefox: Back, drafts, and the one-file report."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import scopestore
from tests.builders import PAY, PROFILE, ROUTE, SHIP, run, shop
from tests.conftest import require
from tests.support.browsers import report_file

OLD = run([1, 1, 0, 0], slices="abab")
NEW = run([0, 0, 1, 0], slices="abab")


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def all(self, selector):
        found = self.driver.find_elements("css selector", selector)
        return [element for element in found if element.is_displayed()]

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def until(self, condition):
        wait = WebDriverWait(self.driver, 20, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def shows(self, selector, texts):
        return self.until(lambda: [element.text for element in self.all(selector)] == texts)

    def holds(self, selector, value):
        return self.until(lambda: self.one(selector).get_property("value") == value)


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    require(program and driver, "firefox and geckodriver are not on PATH; conda-forge has both")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    # What conda-forge puts on PATH is a launcher, which geckodriver refuses.
    beside = Path(program).parent / "FirefoxApp/firefox"
    options.binary_location = str(beside) if beside.exists() else program
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as started:
        yield Firefox(started)


def test_after_back_the_controls_agree_with_the_list(store, firefox, serve):
    firefox.driver.get(serve(store.put(OLD), store.put(NEW)))
    Select(firefox.one("[name=slice]")).select_by_value("part=b")
    firefox.one("[name=q]").send_keys("c00", webdriver.Keys.ENTER)
    assert firefox.shows(".case .title", ["c001"])
    firefox.driver.back()
    assert firefox.shows(".case .title", ["c000", "c001"])
    assert firefox.holds("[name=slice]", "")
    assert firefox.holds("[name=q]", "")


def test_a_draft_outlasts_paging_back_and_a_reload(store, firefox, serve):
    firefox.driver.get(serve(store.put(OLD), store.put(NEW)))
    firefox.one("[value='Reject new']").click()
    firefox.one("#notes").send_keys("two\nlines")
    firefox.one("a[href*='show=all']").click()
    assert firefox.until(lambda: len(firefox.all(".case")) == 4)
    assert firefox.until(firefox.one("[value='Reject new']").is_selected)
    firefox.one("#notes").send_keys(", and more")
    firefox.driver.back()
    assert firefox.holds("#notes", "two\nlines, and more")

    firefox.one(".decision button").click()
    assert firefox.shows(".events .prose", ["two\nlines, and more"])
    assert firefox.holds("#notes", "")
    firefox.one("#notes").send_keys("on second thought")
    firefox.driver.refresh()
    assert firefox.holds("#notes", "on second thought")


def test_the_file_of_runs_filters_and_follows_its_controls_after_back(firefox):
    firefox.driver.get(report_file(scopestore.compare(OLD, NEW)))
    firefox.one("[data-show=regressed]").click()
    Select(firefox.one("[name=slice]")).select_by_value("part=b")
    assert firefox.shows(".case .title", ["c001"])
    firefox.driver.get("about:blank")
    firefox.driver.back()
    by_slice = {"part=b": ["c001"], "": ["c000", "c001"]}
    assert firefox.shows(
        ".case .title", by_slice[firefox.one("[name=slice]").get_property("value")]
    )


def test_the_file_lists_cases_without_text_and_filters_trees(firefox):
    result = scopestore.compare(run([1] * 1000 + [0] * 3), run([0] * 1000 + [1] * 3))
    firefox.driver.get(report_file(result))
    firefox.one("[data-show=improved]").click()
    assert firefox.shows(".textless .title", ["c1000", "c1001", "c1002"])

    firefox.driver.get("about:blank")
    trees = scopestore.compare(shop(PAY, SHIP), shop(PAY, SHIP, ROUTE), profile=PROFILE)
    firefox.driver.get(report_file(trees))
    firefox.one("[name=q]").send_keys("refund")
    assert firefox.shows(".cell.new .title", ["Sell", "Take Payments", "Refund"])

"""Pictures of each view of the review page, at three widths, light and dark, to look through.

Run as: python -m benchmarks.screenshots FOLDER [VIEW...]
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import scopestore
from tests.support.browsers import QUIET
from tests.support.team import team_store

WIDTHS, SCHEMES = (375, 900, 1440), ("light", "dark")
SERVE = [sys.executable, "-m", "scopestore", "review", "--no-browser", "--port=0"]


def capture(address: str, views: dict[str, str], folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for scheme in SCHEMES:
            page = browser.new_page(color_scheme=scheme)
            for width in WIDTHS:
                page.set_viewport_size({"width": width, "height": 800})
                for view, path in views.items():
                    page.goto(address + path)
                    page.evaluate("document.querySelector('.case')?.setAttribute('open', '')")
                    page.screenshot(path=folder / f"{view}-{width}-{scheme}.png", full_page=True)
        if "baseline" in views:
            page = browser.new_page(viewport={"width": 1100, "height": 1540})
            page.goto(address + views["baseline"])
            page.evaluate("document.querySelector('.bar > span').remove()")  # The store's path.
            page.screenshot(path=folder / "review.png")


def main(folder: Path, wanted: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        with scopestore.Store(".scopestore") as store:
            views = team_store(store)
        with subprocess.Popen(SERVE, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                capture(address, {view: views[view] for view in wanted or views}, folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])

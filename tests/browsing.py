"""Drives the explorer's page in headless Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers import run

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Visit:
    """A page, whose actions wait until it has been drawn again."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        def act(*arguments, **options):
            result = getattr(self.page, name)(*arguments, **options)
            self.page.wait_for_selector("body[aria-busy=false]")
            return result

        return act

    def choose(self, **values):
        for name, value in values.items():
            self.select_option(f"#{name}", value)

    def count(self, selector):
        return self.page.locator(selector).count()

    def box(self, selector):
        return self.page.locator(selector).first.bounding_box()

    def saved(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return download.value.path().read_text()

    @property
    def uuas(self):
        return re.search(r"UUAS ([\d.]+)", self.inner_text("#count"))[1]


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def visit(browser):
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or trouble.append(request.url))

    def opened(path, address=""):
        (visited := Visit(page)).goto(path.as_uri() + address)
        return visited

    yield opened
    page.close()
    assert trouble == []


def explored(folder, *arguments):
    run("deltaparse", "explore", *arguments, "-o", folder / "my page.html")
    return folder / "my page.html"

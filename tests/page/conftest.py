"""A test that visits the page also fails on a script error or a request to the network.

Playwright is imported late, since the tests of the page's data run without it.
"""

import pytest


@pytest.fixture(scope="module")
def browser():
    from tests.page.browsing import CHROMIUM, playwright

    with playwright.sync_playwright() as driver:
        arguments = ["--disable-background-networking", "--disable-quic"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=arguments)


@pytest.fixture
def visit(project, browser):
    from tests.page.browsing import DESKTOP

    faults = []

    def check_request(request):
        if not request.url.startswith("file:"):
            faults.append(request.url)

    def open_page(address="", device=DESKTOP):
        page = browser.new_page(offline=True, **device)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_request)
        page.goto(f"file://{project.json('view')['path']}{address}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []

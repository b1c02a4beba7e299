"""Driving the page in a browser."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright; .ci/run gets it")
expect = playwright.expect
expect.set_options(timeout=30_000)  # Only keeps a failure from hanging.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium; .ci/run gets it")

DESKTOP = {"viewport": {"width": 1400, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
TITLE = "article > header h1, article > h1"


def expect_title(page, title):
    expect(page.locator(TITLE)).to_have_text(title)


def search(page, text):
    page.get_by_role("combobox").fill(text)
    return page.get_by_role("option")

import shutil

import pytest

from benchmarks.corpus import Corpus

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright; .ci/run gets it")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium; .ci/run gets it")
HOSTILE = '</script><img src="x" onerror="window.hacked=1"><script>window.hacked=1</script>'


@pytest.fixture
def visit(project):
    faults = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking", "--disable-quic"]
        )
        page = browser.new_page(offline=True)
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
        )

        def open_page():
            page.goto(f"file://{project.json('view')['path']}")
            page.wait_for_selector("#list a")
            return page

        yield open_page
        browser.close()
    assert faults == []


def test_search_notes_and_a_stale_model_with_its_citations_and_history(example, visit):
    example.api.models.create("Deploying", "How do we deploy?", wait=True)
    example.replace("pipelines/deploy.md", "5%", "7%")
    page = visit()
    assert "pipelines/deploy changed" in page.inner_text(
        ".state.stale"
    ) and "Version 1" in page.inner_text("#note")
    page.click("#note ol a >> text=pipelines/deploy")
    page.wait_for_selector("#note h2 >> text=Deploy to production")
    page.fill("#search", "连接池")
    assert page.locator("#list a").all_inner_texts() == ["连接池耗尽导致 API 返回 503"]


def test_html_in_a_note_stays_text(project, visit):
    body = (
        f"{HOSTILE}\n\n[x](javascript:window.hacked=1) ![y](http://127.0.0.1/y.png) {{{{script}}}}"
    )
    project.note("n", body, title=HOSTILE, tags=["<b>"])
    page = visit()
    page.hover("#graph canvas")
    assert page.inner_text("#note h2") == HOSTILE and HOSTILE in page.inner_text("#note .body")
    assert (
        page.locator("img, #note b, a[href^=javascript]").count() == 0
        and page.evaluate("window.hacked") is None
    )


def test_a_thousand_notes(project, visit):
    notes = Corpus().write(project.root, 1000)
    page = visit()
    page.fill("#search", " ".join(notes[777][1]))
    assert page.inner_text("#list a") == " ".join(
        notes[777][1]
    ) and "of 1000 notes" in page.inner_text("#count")

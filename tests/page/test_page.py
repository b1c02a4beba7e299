"""The page in a browser. Every test also fails on a script error or a request to the network."""

import shutil

import pytest

from benchmarks.corpus import Corpus
from tests.code import pinned

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright; .ci/run gets it")
expect = playwright.expect
expect.set_options(timeout=30_000)  # Only keeps a failure from hanging.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium; .ci/run gets it")

HOSTILE = '</script><img src="x" onerror="window.hacked=1"><script>window.hacked=1</script><!--'
DESKTOP = {"viewport": {"width": 1400, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
FILLER = "Some words that fill a line.\n\n" * 40
TITLE = "article > header h1, article > h1"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        arguments = ["--disable-background-networking", "--disable-quic"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=arguments)


@pytest.fixture
def visit(project, browser):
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


@pytest.fixture
def manual(project):
    """A long note with a wide table and wide code, and notes to link to."""
    columns = [f"configuration{number}" for number in range(12)]
    table = f"| {' | '.join(columns)} |\n{'|---' * 12}|\n| {' | '.join(columns)} |"
    links = "[one](ADR-1.md) [ten](ADR-10.md) [pool](连接池.md) [part](ADR-10.md#why_not)"
    sections = [
        f"# Manual\n\n## Start\n\n{table}\n\n```\n{'wide ' * 80}\n```\n\n{FILLER}",
        f"## Middle\n\n{links}\n\n{FILLER}",
        f"## End\n\nPin the provider with `~> 4.0`.\n\n{FILLER}",
    ]
    project.note("manual", "".join(sections))
    project.note("ADR-1", "# First\n\nA provider -> a version, 4.0 or so.")
    project.note("ADR-10", f"# Tenth\n\n{FILLER}## Why not?\n\nBecause.\n\n{FILLER}")
    project.note("连接池", "# 连接池\n\n仿真任务会在锁上阻塞。")


def expect_title(page, title):
    expect(page.locator(TITLE)).to_have_text(title)


def search(page, text):
    page.get_by_role("combobox").fill(text)
    return page.get_by_role("option")


def scroll_of(page):
    return page.evaluate("Math.round(scrollY)")


# The first screen, models and routes


def test_the_first_screen_shows_what_needs_attention(example, visit):
    example.api.models.create("Deploying", "How do we deploy?", wait=True)
    example.replace("pipelines/deploy.md", "5%", "7%")
    example.note("short-term/maxims/old", "Text.", title="An old thought", created="2020-01-01")
    (example.root / "pipelines/roll-back.md").unlink()
    page = visit()
    expect(page.locator(".state.stale ins")).to_have_text("7")
    expect(page.locator("section", has_text="not served")).to_contain_text("roll-backgone")
    expect(page.locator("section", has_text="Due for review")).to_contain_text("An old thought")
    page.locator(".reason").get_by_role("link", name="Deploy to production").click()
    expect_title(page, "Deploy to production")


def test_an_empty_bank(visit):
    page = visit()
    expect(page.locator("main")).to_contain_text("no notes yet")
    search(page, "anything")
    expect(page.get_by_role("status")).to_have_text("Nothing found")


def test_a_models_history_shows_the_difference_and_a_citation_opens_its_words(project, visit):
    project.note("kiln", f"{FILLER}The kiln is fired at `900` degrees.", title="Pottery")
    project.api.models.create("Firing", "How is the kiln fired?", wait=True)
    project.replace("kiln.md", "900", "950")
    project.api.models.refresh("firing", wait=True)
    page = visit("#models/firing")
    expect(page.locator(".version del")).to_have_text("900")
    expect(page.locator(".version ins")).to_have_text("950")
    citation = page.locator("article > .prose li", has_text="kiln").locator("sup a")
    expect(citation).to_have_attribute("title", "Pottery")
    citation.click()
    expect(page.locator("mark", has_text="The kiln is")).to_be_in_viewport()


def test_routes_and_slow_notes_have_a_screen(example, visit):
    page = visit()
    page.get_by_role("link", name="Routes", exact=True).click()
    expect(page.locator(".slow-note")).to_contain_text("Outbound traffic rose tenfold")
    page.locator("tr", has_text="回滚").get_by_role("link").click()
    expect_title(page, "Roll back a release")


def test_the_graph_is_drawn_on_its_own_screen_and_a_node_opens_its_note(project, visit):
    project.note("only", "Text.", title="The only note")
    page = visit("#only")
    expect(page.locator("canvas")).to_have_count(0)
    for _ in range(2):
        page.get_by_role("link", name="Show in the graph").click()
        page.locator("canvas").hover()
        expect(page.locator(".graph")).to_have_attribute("title", "The only note")
        page.locator("canvas").click()
        expect_title(page, "The only note")


# Reading


def test_links_open_their_targets(manual, visit):
    page = visit("#manual")
    for text, title in {"one": "First", "ten": "Tenth", "pool": "连接池"}.items():
        page.get_by_role("link", name=text, exact=True).click()
        expect_title(page, title)
        page.go_back()
    page.get_by_role("link", name="part").click()
    expect(page.get_by_role("heading", name="Why not?")).to_be_in_viewport()


def test_a_long_note_has_a_reading_width_and_a_list_of_contents(manual, visit):
    page = visit("#manual")
    assert 640 <= page.locator(".prose").bounding_box()["width"] <= 800
    assert page.locator("td").first.bounding_box()["height"] < 50  # One line.
    entry = page.get_by_label("Contents").get_by_role("link", name="End")
    for _ in range(2):  # The second click does not change the address.
        entry.click()
        expect(page.get_by_role("heading", name="End")).to_be_in_viewport()
        page.evaluate("scrollTo(0, 0)")


@pytest.mark.parametrize("address", ["#gone", "#ADR-", "#%E8%BF%9E%E6%8E", "#/x", "#constructor"])
def test_an_address_that_names_nothing_says_so(manual, visit, address):
    expect_title(visit(address), "Not found")


def test_an_id_with_signs_has_an_address(project, visit):
    project.note("a b/50% #1 & more", "Text.", title="Odd")
    page = visit()
    page.locator(".sidebar").get_by_role("link", name="Odd").click()
    page.reload()
    expect_title(page, "Odd")


def test_back_forward_and_reload_keep_the_reading_place(manual, visit):
    page = visit("#manual")
    link = page.get_by_role("link", name="ten", exact=True)
    link.scroll_into_view_if_needed()
    place = scroll_of(page)
    link.click()
    expect_title(page, "Tenth")
    assert scroll_of(page) == 0
    page.evaluate("scrollTo(0, 500)")

    page.go_back()
    expect(link).to_be_focused()
    assert scroll_of(page) == place > 0
    page.go_forward()
    expect_title(page, "Tenth")
    assert scroll_of(page) == 500

    page.evaluate("scrollTo(0, 700)")
    page.wait_for_function("() => history.state.scroll === 700")
    page.reload()
    assert scroll_of(page) == 700


def test_tabs_show_one_panel_and_a_search_opens_the_one_that_matches(project, visit):
    project.note("install", '=== "Linux"\n\n    Use apt.\n\n=== "Windows"\n\n    Use winget.')
    page = visit("#install")
    expect(page.get_by_text("Use winget.")).to_be_hidden()
    search(page, "winget").click()
    expect(page.locator(".prose mark")).to_be_visible()
    page.get_by_role("button", name="Linux").click()
    expect(page.locator(".prose").get_by_text("Use apt.")).to_be_visible()


def test_html_in_a_note_never_runs_or_loads(project, visit):
    body = f"""[x](javascript:window.hacked=1) ![y](http://127.0.0.1/y.png) {{{{script}}}}
<a href="javascript:window.hacked=1">z</a> <b onmouseover="window.hacked=1">bold</b>

{HOSTILE}"""
    project.note("n", body, title=HOSTILE, tags=["<i>"])
    project.write("MEMORY.md", f"| {HOSTILE} | `n` | {HOSTILE} |\n")
    page = visit("#n")
    expect_title(page, HOSTILE)
    expect(page.locator(".prose")).to_contain_text("<script>window.hacked=1</script>")
    page.hover(".prose b")
    for screen in ("Routes", "Graph"):
        expect(page.locator("img, i, main script, a[href^=javascript]")).to_have_count(0)
        page.get_by_role("link", name=screen, exact=True).click()
        expect_title(page, screen)
    expect(search(page, "hacked")).to_contain_text(HOSTILE)
    assert page.evaluate("window.hacked") is None


# Search


@pytest.mark.parametrize(
    ("text", "title", "match"),
    [
        ("how do I roll back a release?", "Roll back a release", "Roll"),
        ("rotating signing secrets", "Rotate a signing secret", "Rotate"),
        ("dead lett", "Replay dead letters", "letters"),
        ("circiut", "The circuit breaker", "circuit"),
        ("仿真阻塞", "连接池", "阻塞"),
        ("锁", "锁", "锁"),
        ("~>", "Manual › End", "~>"),
        ("provider ~> 4.0", "Manual › End", "~>"),
    ],
)
def test_search_finds_it_first_and_shows_the_match(example, manual, visit, text, title, match):
    first = search(visit(), text).first
    expect(first).to_contain_text(title)
    assert match in first.locator("mark").all_inner_texts()


def test_an_excerpt_holds_only_whole_words(project, visit):
    project.note("long", f"{'stoneware, ' * 30}kiln {'porcelain, ' * 30}")
    excerpt = search(visit(), "kiln").locator(".snippet").inner_text()
    assert set(excerpt.strip("…").split()) == {"stoneware,", "kiln", "porcelain,"}


def test_a_result_opens_at_its_match(manual, visit):
    page = visit()
    search(page, "~>").click()
    expect(page.locator(".prose mark")).to_have_text("~>")
    expect(page.locator(".prose mark")).to_be_in_viewport()


def test_a_thousand_notes(project, visit):
    notes = Corpus().write(project.root, 1000)
    title = " ".join(notes[777][1])
    page = visit()
    expect(page.locator(".about")).to_contain_text("1000 notes")
    search(page, title)
    page.keyboard.press("Enter")
    expect_title(page, title)


# The keyboard and the phone


def test_the_keyboard_alone_finds_and_opens_a_note(manual, visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("provider")
    results = page.get_by_role("option")
    expect(results).to_have_count(2)
    for key, chosen in [("ArrowDown", 1), ("ArrowDown", 0), ("ArrowUp", 1)]:
        page.keyboard.press(key)
        expect(results.nth(chosen)).to_have_attribute("aria-selected", "true")
    address = results.nth(1).get_attribute("href")
    page.keyboard.press("Enter")
    expect(page.get_by_role("listbox")).to_be_hidden()
    assert page.evaluate("location.hash") == address
    expect(page.locator("main :focus")).to_be_in_viewport()

    page.keyboard.press("Control+k")
    expect(results).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(page.locator("main :focus")).to_have_count(1)


def test_opening_a_note_moves_the_focus_to_it(manual, visit):
    page = visit()
    page.locator(".sidebar").get_by_role("link", name="Manual").press("Enter")
    expect(page.get_by_role("heading", name="Manual")).to_be_focused()
    page.keyboard.press("PageDown")
    page.wait_for_function("() => scrollY > 0")
    page.keyboard.press("Tab")
    expect(page.locator("main a:focus")).to_have_count(1)


def test_a_phone_shows_the_note_first(example, manual, visit):
    page = visit("#ADR-10", PHONE)
    expect(page.locator(TITLE)).to_be_in_viewport()
    expect(page.locator(".sidebar")).to_be_hidden()
    page.evaluate("scrollTo(0, 900)")
    page.get_by_role("button", name="All notes").tap()
    page.locator(".sidebar").get_by_role("link", name="Manual").tap()
    expect(page.get_by_role("heading", name="Manual")).to_be_in_viewport()
    expect(page.locator(".sidebar")).to_be_hidden()
    search(page, "仿真").tap()
    expect(page.locator(".prose mark")).to_be_in_viewport()


@pytest.mark.parametrize("address", ["#/", "#/routes", "#/graph", "#manual"])
def test_nothing_is_wider_than_a_phone(example, manual, visit, address):
    page = visit(address, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_note_whose_code_changed_is_shown_with_the_diff(project, visit):
    pinned.change(pinned.with_a_pinned_note(project))
    for address in ("", f"#{pinned.ID}"):
        notice = visit(address).locator("article .callout.warning")
        expect(notice).to_contain_text("times out after 600 seconds")
        expect(notice).to_contain_text("+    timeout = 30")

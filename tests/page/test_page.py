"""The page in a browser."""

import pytest

from benchmarks.corpus import Corpus
from tests.page.browsing import DESKTOP, PHONE, TITLE, expect, expect_title, needs_chromium, search

pytestmark = needs_chromium

HOSTILE = '</script><img src="x" onerror="window.hacked=1"><script>window.hacked=1</script><!--'
FILLER = "Some words that fill a line.\n\n" * 40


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


def scroll_of(page):
    return page.evaluate("Math.round(scrollY)")


# Models and routes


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
    page.locator(".sidebar").get_by_role("link", name="Routes").click()
    expect(page.locator(".slow-note")).to_contain_text("Outbound traffic rose tenfold")
    page.locator("tr", has_text="回滚").get_by_role("link").click()
    expect_title(page, "Roll back a release")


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
    entry = page.get_by_label("On this page").get_by_role("link", name="End")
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
    page.locator("main").get_by_role("link", name="Odd").click()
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


def test_a_note_that_is_linked_in_two_ways_is_listed_once(project, visit):
    project.note("clay", "# Clay\n\nIt is grey.")
    project.note("kiln", "# Kiln\n\nSee [[clay]].\n\nBased on: [[clay]]\n\nLeads to: [[clay]]")
    for address, title, other in [("#kiln", "Links to", "Clay"), ("#clay", "Linked from", "Kiln")]:
        rows = visit(address).locator("section", has_text=title).locator(".row")
        expect(rows).to_have_text([f"{other}based onleads to"])


@pytest.mark.parametrize("device", [DESKTOP, PHONE])
def test_no_date_in_a_table_is_broken_across_lines(project, visit, device):
    long = "a remark that takes all the room there is " * 12
    cells = ["2026-03-14", "14 March 2026", "2026年3月14日", "Agreed on 2026-03-15 for eu-west-1"]
    project.note("log", f"| A | B | C | D | E |\n{'|---' * 5}|\n| {' | '.join(cells)} | {long} |")
    lines_taken = """(wanted) => wanted.map((text) => {
        getSelection().removeAllRanges();
        window.find(text);
        const boxes = [...getSelection().getRangeAt(0).getClientRects()];
        return new Set(boxes.map((box) => box.top)).size;
    })"""
    wanted = [*cells[:3], "2026-03-15", "eu-west-1"]
    assert visit("#log", device).evaluate(lines_taken, wanted) == [1] * len(wanted)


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


@pytest.fixture
def records(project):
    """Numbered records, and a log that has their numbers and titles more often than they do."""
    project.note("decisions/0001-queues", "# Use queues\n\nOne for each region.")
    project.note("decisions/0012-retries", "# 12. Retries\n\nThere are five.")
    project.note("decisions/0120-retries-of-retries", "# ADR-120: Retries of retries\n\nRetries.")
    project.note("proposals/rfc-0007-sharding", "# Sharding\n\nBy customer.", aliases=["Splitting"])
    mentions = "ADR 1, ADR-12, 0012, RFC 7: use queues, retries, sharding, splitting over HTTP 1."
    project.note("2026-03-14-log", f"# Log\n\n## {mentions}\n\n{mentions}")
    project.note("utf-8", "# Encodings\n\nText.")
    return project


def assert_found_first(page, first_for):
    for name, queries in first_for.items():
        for query in queries:
            address = search(page, query).first.get_attribute("href")
            assert (query, address.partition("?")[0]) == (query, f"#{name}")


def test_a_number_or_an_exact_title_puts_its_note_first(records, visit):
    page = visit()
    first_for = {
        "decisions/0001-queues": ["1", "0001", "ADR 1", "decision 1", "use queues", "Use Queues?"],
        "decisions/0012-retries": ["12", "#12", "adr-0012", "ADR12", "Retries", "12. Retries"],
        "decisions/0120-retries-of-retries": ["120", "retries of retries"],
        "proposals/rfc-0007-sharding": ["7", "RFC 7", "sharding", "splitting"],
        "2026-03-14-log": ["HTTP 1"],
    }
    assert_found_first(page, first_for)


def test_a_record_comes_first_for_any_query_that_names_it(records, visit):
    records.note("ADR-8", "# Drop the cache\n\nIt was slow.")
    records.note("ADR-80", "# Why ADR-8 was wrong\n\nWhat is ADR-8? ADR-8.md says: drop the cache.")
    page = visit()
    first_for = {
        "ADR-8": ["ADR-8.md", "what is ADR-8", "ADR-8: Drop the cache", "什么是ADR-8", "adr 8?"],
        "ADR-80": ["Why ADR-8 was wrong", "what is ADR-80"],
        "decisions/0012-retries": ["0012-retries.md", "12: Retries", "why decision 12"],
        "2026-03-14-log": ["sharding over HTTP 1"],
    }
    assert_found_first(page, first_for)


def test_a_note_that_is_found_by_its_name_opens_at_its_top(project, visit):
    project.note("ADR-40", f"# Split the big tables\n\n{FILLER}Other ADRs say more.")
    page = visit()
    search(page, "ADR-40").first.click()
    expect_title(page, "Split the big tables")
    assert scroll_of(page) == 0


def test_a_result_does_not_open_at_a_match_in_a_later_section(project, visit):
    project.note("split", f"# Split the big tables\n\n{FILLER}## Later\n\nMore tables follow.")
    page = visit()
    search(page, "tables").filter(has_not_text="Later").click()
    expect_title(page, "Split the big tables")
    assert scroll_of(page) == 0


def test_the_sidebar_shows_each_records_number_once(records, visit):
    page = visit()
    for group in ("Decisions", "Knowledge", "proposals"):
        page.locator(".sidebar summary", has_text=group).click()
    rows = page.locator(".sidebar .rows a")
    expect(rows).to_have_text(
        ["1 Use queues", "12 Retries", "120 Retries of retries", "Log", "Encodings", "7 Sharding"]
    )


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("CellView", "CellViewByType"),
        ("cell view", "CellViewByType"),
        ("opencellviewbytype", "OpenCellViewByType"),
        ("Server", "Server"),
        ("addr", "addr"),
        ("resolve addr", "addr"),
    ],
)
def test_the_inner_part_of_a_name_is_found_and_marked(project, visit, text, match):
    project.note(
        "api", "# Calls\n\nUse `dbOpenCellViewByType`, `HTTPServer`, or `getaddrinfo` to resolve."
    )
    project.note("other", "# Other\n\nA cellview, seen by an observer.")
    page = visit()
    result = search(page, text).filter(has_text="Calls")
    expect(result.locator("mark").first).to_have_text(match)
    result.click()
    expect(page.locator(".prose mark").first).to_have_text(match)


def test_a_term_that_starts_a_word_is_not_matched_in_the_middle_of_others(project, visit):
    project.note("port", "# Network\n\nWe support one port.")
    project.note("other", "# Other\n\nWe support exports.")
    expect(search(visit(), "port").locator(".snippet mark")).to_have_text(["port"])


def test_a_routes_keyword_finds_its_entry(project, visit):
    project.note("kiln", "# Firing\n\nIt takes a day.")
    project.note("other", "# Other\n\n## Bisque\n\nBisque, bisque.")
    project.write(
        "MEMORY.md", "| bisque, 素烧 | `kiln` | Slowly. |\n| raku | `gone` | Outside. |\n"
    )
    page = visit()
    for keyword in ("bisque", "素烧"):
        first = search(page, keyword).first
        expect(first).to_contain_text("Firing")
        expect(first).to_contain_text(f"Route: {keyword}")
    search(page, "raku").click()
    expect_title(page, "Routes")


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
    page = visit("#ADR-1")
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


@pytest.mark.parametrize("address", ["#/", "#/review", "#/routes", "#/graph", "#manual"])
def test_nothing_is_wider_than_a_phone(example, manual, visit, address):
    page = visit(address, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

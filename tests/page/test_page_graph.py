"""The page's drawing of the notes and their links."""

from itertools import combinations

import pytest

from tests.page.browsing import DESKTOP, PHONE, expect, expect_title, needs_chromium

pytestmark = needs_chromium

DEPLOY = "Deploy to production"
MAXIM = "Keep payloads out of logs"


def label(page, title):
    return page.locator(".labels").get_by_role("link", name=title)


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def wait_until_at_rest(page):
    """Wait until the graph is drawn, and two looks in a row find its labels in the same places."""
    page.wait_for_function(
        """(seen) => {
            const before = seen.labels;
            seen.labels = document.querySelector(".labels")?.innerHTML;
            return seen.labels && seen.labels === before;
        }""",
        arg={},
        polling=400,
    )


def zoom_into_a_corner(page):
    wait_until_at_rest(page)
    frame = page.locator(".graph").bounding_box()
    page.mouse.move(frame["x"] + 5, frame["y"] + 5)
    page.mouse.wheel(0, -2000)
    expect(label(page, DEPLOY)).to_have_count(0)


def test_it_is_drawn_on_its_own_screen_and_a_dot_opens_its_note(project, visit):
    project.note("only", "Text.", title="The only note")
    page = visit("#only")
    expect(page.locator("canvas")).to_have_count(0)
    for _ in range(2):
        page.get_by_role("link", name="Show in the graph").click()
        wait_until_at_rest(page)
        page.locator("canvas").hover()
        expect(page.locator(".graph")).to_have_attribute("title", "The only note")
        page.locator("canvas").click()
        expect_title(page, "The only note")


@pytest.mark.parametrize("obstacle", ["zoom", "filter"])
def test_show_in_the_graph_brings_the_note_to_the_middle(example, visit, obstacle):
    page = visit("#/graph")
    if obstacle == "zoom":
        zoom_into_a_corner(page)
    else:
        page.get_by_role("button", name="Pipelines").click()
    page.locator(".sidebar summary", has_text="Pipelines").click()
    page.locator(".sidebar").get_by_role("link", name=DEPLOY).click()
    page.get_by_role("link", name="Show in the graph").click()
    expect(label(page, DEPLOY)).to_have_class("focus")
    wait_until_at_rest(page)
    expect(page.get_by_role("button", name="Pipelines")).to_have_attribute("aria-pressed", "true")
    page.mouse.click(*middle_of(page.locator("canvas")))
    expect_title(page, DEPLOY)


def test_reset_shows_everything_again(example, visit):
    page = visit("#/graph?note=pipelines/deploy")
    page.get_by_role("button", name="Maxims").click()
    zoom_into_a_corner(page)
    page.get_by_role("button", name="Reset").click()
    for title in (DEPLOY, MAXIM):
        expect(label(page, title)).to_be_visible()
    expect(page.locator(".labels .focus, .types [aria-pressed=false]")).to_have_count(0)
    assert page.evaluate("location.hash") == "#/graph"


@pytest.mark.parametrize("device", [DESKTOP, PHONE])
def test_labels_do_not_overlap_and_open_their_notes(example, visit, device):
    page = visit("#/graph?note=pipelines/deploy", device)
    wait_until_at_rest(page)
    labels = page.locator(".labels a")
    boxes = [one.bounding_box() for one in labels.all()]
    assert len(boxes) >= 3
    for one, other in combinations(boxes, 2):
        assert any(
            one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at]
            for at, size in (("x", "width"), ("y", "height"))
        )
    assert labels.evaluate_all("(all) => all.every((one) => one.scrollWidth <= one.clientWidth)")
    press = page.touchscreen.tap if device is PHONE else page.mouse.click
    press(*middle_of(label(page, DEPLOY)))
    expect_title(page, DEPLOY)


def test_the_keyboard_opens_a_label_and_a_drag_does_not(example, visit):
    page = visit("#/graph?note=pipelines/deploy")
    wait_until_at_rest(page)
    x, y = middle_of(label(page, DEPLOY))
    page.mouse.move(x + 40, y)
    page.mouse.down()
    page.mouse.move(x + 90, y + 30, steps=5)
    page.mouse.up()
    wait_until_at_rest(page)
    expect_title(page, "Graph")
    label(page, DEPLOY).press("Enter")
    expect_title(page, DEPLOY)


def test_after_back_the_buttons_agree_with_the_drawing(example, visit):
    page = visit("#/graph")
    page.locator(".sidebar summary", has_text="Pipelines").click()
    page.locator(".sidebar").get_by_role("link", name=DEPLOY).click()
    page.get_by_role("link", name="Show in the graph").click()
    maxims = page.get_by_role("button", name="Maxims")
    maxims.click()
    page.go_back()
    page.go_back()
    expect(maxims).to_have_attribute("aria-pressed", "false")
    wait_until_at_rest(page)
    expect(label(page, MAXIM)).to_have_count(0)
    maxims.click()
    expect(label(page, MAXIM)).to_be_visible()

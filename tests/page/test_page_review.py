"""The page's list of `pensieve review`."""

import pytest

from tests.code import pinned
from tests.page.browsing import DESKTOP, PHONE, expect, expect_title, needs_chromium

pytestmark = needs_chromium


@pytest.fixture
def changed(project):
    pinned.change(pinned.with_a_pinned_note(project))
    return project


def listed(page):
    return page.locator(".item").evaluate_all(
        """(cards) => cards.map((card) => ({
            ...card.dataset,
            commands: [...card.querySelectorAll(".commands code")].map((code) => code.textContent),
        }))"""
    )


def test_it_has_the_items_and_commands_of_review_in_order(changed, visit):
    changed.note("kiln", "The kiln is fired at 900 degrees.", title="Firing the kiln")
    changed.api.models.create("Firing", "How is the kiln fired?", wait=True)
    changed.note("glaze", "The glaze is mixed by weight.", title="Mixing the glaze")
    changed.api.models.create("Glazing", "How is the glaze mixed?", wait=True)
    changed.replace("kiln.md", "900", "950")
    changed.note("short-term/maxims/old", "Text.", title="An old thought", created="2020-01-01")
    changed.note("retired", "See `src/net.py::connect`.", status="retired", created="2020-01-01")
    wanted = changed.json("review")["items"]
    assert {item["kind"] for item in wanted} >= {
        "stale_note",
        "stale_model",
        "pending_model",
        "due",
    }
    page = visit("#/review")
    assert listed(page) == [
        {key: item[key] for key in ("kind", "id", "commands")} for item in wanted
    ]
    expect_title(page, f"{len(wanted)} items to review")
    expect(page.locator(".screens .badge")).to_have_text(str(len(wanted)))
    expect(page.locator("[data-kind=stale_model] ins")).to_have_text("950")
    page.locator(".reason").get_by_role("link", name="Firing the kiln").click()
    expect_title(page, "Firing the kiln")


@pytest.mark.parametrize("address", ["#/review", f"#{pinned.ID}"])
def test_a_change_stands_beside_the_sentence_that_it_puts_in_doubt(changed, visit, address):
    page = visit(address)
    said, change = page.locator(".said .prose"), page.locator(".change")
    expect(said).to_have_text(
        "A connection times out after 600 seconds, as set in src/net.py::connect."
    )
    expect(change.locator("del")).to_have_text("600")
    expect(change.locator("ins")).to_have_text("30")
    left, right = said.bounding_box(), change.bounding_box()
    assert left["x"] + left["width"] < right["x"]
    assert left["y"] == pytest.approx(right["y"], abs=5)


def test_on_a_phone_the_change_is_under_the_sentence_and_long_lines_wrap(changed, visit):
    pinned.change(changed, "30", " + ".join(["seconds"] * 20))
    page = visit("#/review", PHONE)
    said, change = (page.locator(name).bounding_box() for name in (".said", ".change"))
    assert said["y"] + said["height"] <= change["y"]
    assert page.locator(".diff").evaluate("(diff) => diff.scrollWidth <= diff.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_long_diff_says_how_many_lines_are_folded(changed, visit):
    pinned.change(changed, "30", "30" + "".join(f"\n    step({at})" for at in range(40)))
    page = visit("#/review")
    expect(page.get_by_text("step(39)")).to_be_hidden()
    page.get_by_text("28 more lines").click()
    expect(page.get_by_text("step(39)")).to_be_visible()


def test_the_copied_command_settles_the_item(changed, visit):
    page = visit("#/review", {**DESKTOP, "permissions": ["clipboard-read", "clipboard-write"]})
    button = page.get_by_role("button", name="Copy pensieve confirm")
    button.click()
    expect(button).to_have_text("Copied")
    changed.run(*page.evaluate("navigator.clipboard.readText()").split()[1:])
    expect(visit("#/review").locator("main")).to_contain_text("Nothing to review")


def test_the_place_of_a_sentence_opens_the_note_at_its_words(changed, visit):
    page = visit("#/review")
    page.locator(".place a").click()
    expect(page.locator("article > .prose mark").first).to_contain_text("A connection times out")


def test_code_that_git_never_had_is_shown_as_it_is_now(project, visit):
    project.code("src/net.py", pinned.NET)
    project.api.notes.add("knowledge", "Connection timeout", pinned.BODY)
    pinned.change(project)
    change = visit("#/review").locator(".change")
    expect(change).to_contain_text("As it is now")
    expect(change).to_contain_text("timeout = 30")


def test_a_claim_that_quotes_a_file_stands_beside_that_files_new_line(changed, visit):
    changed.commit()
    changed.api.models.create("Closing", pinned.OTHER_QUESTION, wait=True)
    citation = {"id": "code:src/net.py", "quote": "connection.shut(grace=5)"}
    claims = [{"text": "The grace is 5 seconds.", "citations": [citation]}]
    basis = changed.api.models.brief("closing").basis
    changed.api.models.submit("closing", {"basis": basis, "claims": claims})
    pinned.change(changed, "grace=5", "grace=8")
    item = visit("#/review").locator("[data-kind=stale_model]")
    expect(item.locator(".said .prose")).to_have_text("The grace is 5 seconds.")
    expect(item.locator(".change ins")).to_have_text("8")
    assert "+connection.shut(grace=8)" in changed.run("review").stdout


def test_a_title_that_is_a_sentence_is_quoted_in_a_reason(project, visit):
    project.api.retain("The kiosk shows the time.")
    project.api.models.create("Kiosk", "What does the kiosk show?", wait=True)
    project.api.retain("The kiosk shows notices.")
    expect(visit("#/review").locator(".reason > p")).to_have_text(
        "“The kiosk shows notices” is new or changed."
    )


def test_new_evidence_in_a_long_note_is_shown_first_with_its_place(project, visit):
    project.note("kiln", "The kiln is fired at 900 degrees.", title="Firing the kiln")
    others = "".join(f"\n\n## Glaze {at}\n\nGlaze {at} is mixed cold." for at in range(5))
    project.note("shop", f"# The shop{others}")
    project.api.models.create("Firing", "How is the kiln fired?", wait=True)
    project.note("shop", f"# The shop{others}\n\n## Firing the kiln\n\nThe kiln is fired by gas.")
    first = visit("#/review").locator(".reason .said").first
    expect(first.locator(".prose")).to_have_text("The kiln is fired by gas.")
    expect(first.locator(".place")).to_contain_text("shop.md:")


def test_unjudged_facts_are_one_item_that_leads_to_each(project, visit):
    project.note("facts", "# About facts\n\nA note that has the item's id.")
    project.api.retain("Dana uses email.", at="2026-01-01")
    project.api.retain("Dana uses Slack.", at="2026-02-01")
    (item,) = project.api.review().items
    page = visit("#/review")
    assert listed(page) == [{"kind": "facts", "id": "facts", "commands": item.commands}]
    expect(page.locator(".item > header")).to_have_text("Facts to judge")
    expect(page.locator(".item > p")).to_have_text(item.why)
    expect(page.locator(".said .prose")).to_have_text(["Dana uses Slack.", "Dana uses email."])
    page.locator(".place a").first.click()
    expect_title(page, "Dana uses Slack.")


def test_a_row_has_its_header_and_code_keeps_its_lines(project, visit):
    project.code("src/net.py", pinned.NET)
    table = "| Call | Seconds |\n|---|---|\n| `src/net.py::connect` | 600 |\n| Any other | 5 |"
    code = "```sh\nconnect --wait 600\n\n# see `src/net.py::connect`\n- retry\n```"
    project.api.notes.add("knowledge", "Limits", f"{table}\n\n{code}")
    project.commit()
    pinned.change(project)
    said = visit("#/review").locator(".said").first
    expect(said.locator("th")).to_have_text(["Call", "Seconds"])
    expect(said.locator("td")).to_have_text(["src/net.py::connect", "600", "Any other", "5"])
    assert said.locator("pre").inner_text().strip().split("\n") == code.split("\n")[1:-1]
    assert project.api.review().items[0].evidence[0].text == f"{table}\n\n{code}"


def test_a_guess_about_a_doc_is_shown_on_that_doc_alone(project, visit):
    project.code("src/old.py", "SIZE = 1\n")
    project.code("docs/guide.md", "# Guide\n\nThe size is set in `src/old.py`.\n")
    project.write("config.toml", 'include = ["docs"]\n')
    project.commit()
    project.git("rm", "-q", "src/old.py")
    project.commit()
    expect(visit("#/review").locator("main")).to_contain_text("Nothing to review")
    expect(visit("#repo:docs/guide").locator(".item")).to_contain_text("Code may have changed")

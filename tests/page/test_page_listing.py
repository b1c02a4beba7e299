"""The page's first screen, which is the contents."""

from benchmarks.corpus import Corpus
from tests.code import pinned
from tests.page.browsing import expect, expect_title, needs_chromium

pytestmark = needs_chromium


def lines_of(contents):
    return [item.text.replace("`", "") + (item.mark or "") for item in contents.items]


def test_it_has_the_lines_that_an_agent_is_given_and_each_opens_its_note(example, visit):
    given = example.api.contents()
    page = visit()
    expect(page.locator(".titles li")).to_have_text(lines_of(given))
    addresses = page.locator(".titles a").evaluate_all("(links) => links.map((one) => one.hash)")
    assert addresses == [f"#{item.id}" for item in given.items]
    rule = page.locator(".titles a").first
    title = rule.inner_text()
    rule.click()
    expect_title(page, title)


def test_a_note_whose_code_changed_is_marked_and_review_is_a_click_away(project, visit):
    pinned.change(pinned.with_a_pinned_note(project))
    page = visit()
    expect(page.locator(".titles .badge")).to_have_text("code changed")
    page.get_by_role("link", name="1 item to review").click()
    expect(page.locator(".change ins")).to_have_text("30")


def test_a_large_bank_has_topics_which_list_what_did_not_fit(project, visit):
    Corpus().write(project.root, 400)
    given = project.api.contents()
    page = visit()
    expect(page.locator(".titles li")).to_have_text(lines_of(given))
    expect(page.locator(".topics a")).to_have_text([f"{t.name}{t.count}" for t in given.topics])
    page.locator(".topics a").first.click()
    expect_title(page, given.topics[0].name)
    expect(page.locator(".titles a")).to_have_count(given.topics[0].count)
    page.locator("main").get_by_role("link", name="Contents").click()
    expect(page.locator(".titles li")).to_have_count(len(given.items))


def test_a_route_that_is_not_served_is_counted_in_the_sidebar(example, visit):
    (example.root / "pipelines/roll-back.md").unlink()
    expect(visit().locator("[data-name='/routes'] .badge")).to_have_text("1")


def test_it_names_only_what_the_pages_readers_may_see(project):
    key = "sk-ant-api03-" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY" * 5
    project.note("knowledge/open", "# Kilns are hot\n\nVery.")
    project.note("knowledge/ignored", "# Ignored salaries\n\nHigh.")
    project.note("knowledge/tagged", "# Tagged wishes\n\nTea.", tags=["user:mia"])
    project.note("maxims/key", f"# Sign each call\n\nUse {key} to sign.")
    project.api.notes.add("knowledge", "Personal habits", "Early.", personal=True)
    project.code(".gitignore", "ignored.md\n")
    project.commit()
    project.run("view", "--output", "page.html", "--tag", "user:lee")
    page = (project.path / "page.html").read_text(encoding="utf-8")
    assert '"text": "Kilns are hot"' in page
    hidden = ["Ignored salaries", "Tagged wishes", "Personal habits", key[13:30]]
    assert [words for words in hidden if words in page] == []

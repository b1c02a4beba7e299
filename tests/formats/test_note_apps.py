"""What Obsidian and Logseq hide stays hidden, and what they show is read."""

import re

import pytest

from pensieve.formats.parse import parse
from pensieve.page import markdown as page
from tests.support import as_text, ids

BLOCK = "6356e902-3b7b-4cb2-8c3e-6a904c813c40"


def searched(body):
    return " ".join(passage.text for passage in parse("a.md", body).content.passages)


@pytest.mark.parametrize(
    "body",
    [
        "Before %%secret%% after.",
        "Before\n\n%%\nsecret\n\nsecret\n%%\n\nafter.",
        "Before %% secret\nsecret %% after.",
        "Before %% secret\n\nsecret %%\n\nafter.",
        "Before after.\n\n%%\nsecret, and never closed",
        "- Before\n- %%secret%%\n\t- after.",
        "> Before %%secret%%\n> after.",
        "Before `%%` and %%secret%% after.",
        "Before\n\n%%\n```\nsecret\n```\n%%\n\nafter.",
        "| Before |\n|---|\n| after %%secret%% |",
        "Before <!-- secret --> after.",
        "| Before <!-- secret --> |\n|---|\n| after |",
        "Before\n\n{% comment %}\nsecret\n\nsecret\n{% endcomment %}\n\nafter.",
        "Before ^secret-1\n\nafter.\n\n^secret",
        "- Before\n  id:: secret\n  collapsed:: secret\n\t- after.",
        "- Before\n- id:: secret\n  collapsed:: true\n\t- after.",
        "- Before\n  :LOGBOOK:\n  CLOCK: [secret]\n  :END:\n- after.",
        "- Before\n  #+BEGIN_COMMENT\n  secret\n  #+END_COMMENT\n- after.",
    ],
)
def test_hidden_text_is_neither_searched_nor_on_the_page(body):
    html = page.to_html(body, links=None)
    for shown in (searched(body), html, " ".join(page.paragraphs(body))):
        assert "secret" not in shown
        assert re.search("(?s)Before.*after", shown)
    assert "<pre" not in html


@pytest.mark.parametrize(
    "body",
    [
        "Start a cell with %%time, or with %%bash for a script.",
        "It prints 50%% and then 100%% at the end.",
        "Write `%%` for one, and `%%%%` for two.",
        "```mermaid\n%% one\nA --> B\n%% two\n```",
        "    %%\n    rule\n    %%",
        "Use %% for a percent sign.\n\nSo %% is not a field.",
        "It needs React ^18",
        "Stop it with ^C",
        "Call std::move here.",
        "```\nid:: 7\n```",
    ],
)
def test_the_same_signs_elsewhere_are_text(body):
    assert set(body.replace("```", " ").split()) <= set(searched(body).replace("```", " ").split())


def test_line_numbers_survive():
    passages = parse("a.md", "%%\na\nb\n%%\n\n## Part\n\nText.").content.passages
    assert [(passage.line, passage.text) for passage in passages] == [(8, "Text.")]


def test_a_hidden_draft_is_no_answer_and_a_fact_hides_nothing(project):
    project.note("kiln", "# Kiln\n\n## Summary\n\nIt is blue. %%The firing limit is 900 degrees.%%")
    assert "900" not in as_text(project.api.ask("What is the kiln's firing limit?"))
    project.api.retain("Both %% and %% print a sign.")
    assert "%% and %%" in as_text(project.api.recall("print a sign"))


@pytest.mark.parametrize("hidden", ["%%{}%%", "<!-- {} -->"])
def test_a_route_dies_when_its_sentence_is_hidden(project, hidden):
    said = "The firing limit is 900 degrees."
    project.note("kiln", f"# Kiln\n\n{said}\n\nIt is blue.")
    project.run("route", "add", "firing limit", "kiln")
    project.replace("kiln.md", said, hidden.format(said))
    assert "900" not in as_text(project.api.ask("firing limit"))


def test_a_pages_properties_are_its_frontmatter():
    parsed = parse(
        "pages/kiln.md",
        "title:: Kiln/Care\nalias:: [[oven care]], upkeep\ntags:: #pottery #[[hot work]]\n"
        "type:: [[Guide]]\n\n- Sweep it weekly.\n  owner:: Dana\n",
    )
    note = parsed.note
    assert (note.id, note.type, note.title) == ("pages/kiln", "knowledge", "Kiln/Care")
    assert (note.tags, parsed.problems) == (("hot work", "pottery"), [])
    assert parsed.content.aliases == ("oven care", "upkeep")
    assert note.lead == "Sweep it weekly. **owner:** Dana"


def test_logseqs_own_markup():
    assert searched(f"- See [the chart]((({BLOCK}))) {{{{embed (({BLOCK}))}}}}") == "See the chart"
    assert searched("## Care\n\t- Sweep it.\n\t\t- Weekly.") == "- Sweep it.\n  - Weekly."
    assert searched("```make\n# Clean\n\t- rm a\n```") == "```make\n# Clean\n\t- rm a\n```"
    (warning,) = parse("a.md", "#+BEGIN_WARNING\nIt is hot.\n#+END_WARNING").content.passages
    assert (warning.role, warning.text) == ("pitfall", "It is hot.")


def test_logseqs_code_keeps_its_lines_on_a_page_with_no_other_code():
    block = "#+BEGIN_SRC sh\n# Build\nmake  all\n#+END_SRC"
    assert searched(block) == "```sh\n# Build\nmake  all\n```"
    assert searched("- " + block.replace("\n", "\n  ")) == searched(block)


def test_links_by_alias_title_file_name_and_the_end_of_a_path(project):
    project.note("pages/one", "alias:: First\n\n- A")
    project.note("pages/two", "title:: Second page\n\n- B")
    project.note("pages/kiln___care%3F", "- C")
    for id in ("pages/care?", "vault/a/Notes", "vault/b/Notes"):
        project.note(id.replace("?", ""), "D")
    project.note("pages/all", "[[first]] [[Second page]] [[kiln/care?]] [[a/Notes]]")
    assert project.api.doctor().findings == []
    linked = {edge.target for edge in project.api.graph().edges}
    assert linked == {"pages/one", "pages/two", "pages/kiln___care%3F", "vault/a/Notes"}
    assert ids(project.api.recall("kiln care"))[0] == "pages/kiln___care%3F"


@pytest.mark.parametrize(
    ("body", "quote"),
    [
        ("- Sweep it.\n  collapsed:: true", "Sweep it. collapsed:: true"),
        ("- ## Care\n  collapsed:: true", "- collapsed:: true"),
        ("Sweep it. ^a1b2c3", "Sweep it. ^a1b2c3"),
        ("Sweep it. %%Ask Dana.%% Weekly.", "Sweep it. %%Ask Dana.%% Weekly."),
        ("Sweep it. %%Ask Dana.%%", "Sweep it. %%Ask"),
        ("<ul>\n<li>Sweep it.</li>\n<li>Weekly.</li>\n</ul>", "Sweep it. Weekly."),
        ("```markdown\n# Care\n\nSweep it.\n```", "# Care"),
    ],
)
def test_a_quote_stored_when_the_note_was_read_another_way_still_holds(body, quote):
    assert parse("a.md", body).content.says(quote)

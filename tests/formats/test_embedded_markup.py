"""HTML, components and directives keep their meaning, and a wrapped file is still a note."""

import pytest

from pensieve.formats import rewrite
from pensieve.formats.parse import parse

PLANS = "| plan | limit |\n|---|---|\n| starter | 500 |"


def texts(body, path="a.md"):
    return [passage.text for passage in parse(path, body).content.passages]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>plan</th><th>limit</th></tr><tr><td>starter</td><td>500</td></tr></table>",
        "<TABLE>\n<thead><tr><th>plan<th>limit</thead>\n<tr><td><b>starter</b><td>500\n</TABLE>",
        "<table>\n<tr><th>plan</th><th>limit</th></tr>\n\n<tr><td>starter</td><td>500</td></tr></table>",
    ],
)
def test_an_html_table_is_read_as_a_markdown_one(html):
    assert texts(html) == texts(PLANS) == [PLANS]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ul><li>starter</li><li>500</li></ul>", "- starter\n- 500"),
        ("<ol><li>Load<ul><li>gently</ul><li>Fire</ol>", "1. Load\n   - gently\n2. Fire"),
        ("<dl><dt>starter</dt><dd>500</dd></dl>", "- starter\n\n  500"),
        ("<div><p>starter</p><p>500<br>more</p></div>", "starter 500 more"),
        (
            "<table><tr><td>a<ul><li>b<li>c</ul></td><td>d</td></table>",
            "|  |  |\n|---|---|\n| a b c | d |",
        ),
        ("<p>un<b>usual</b> &amp; rare</p>", "unusual & rare"),
        ("<pre>a\n  b</pre>", "```\na\n  b\n```"),
    ],
)
def test_words_of_different_elements_stay_apart(html, text):
    assert texts(html) == [text]


@pytest.mark.parametrize("unseen", ["<script>\nrun()\n</script>\n\n", '<a id="hot"></a>\n'])
def test_a_script_or_an_anchor_is_not_quoted(unseen):
    assert texts(f"{unseen}Hot.") == ["Hot."]


def test_html_headings_give_the_title_and_the_sections():
    parsed = parse("a.md", "<h1>Kiln</h1>\n<h2>Firing</h2>\n\nHot.")
    assert (parsed.note.title, parsed.content.passages[0].headings) == ("Kiln", ("Firing",))


def test_a_field_with_no_description_keeps_its_switches():
    field = '<ParamField path="cone" type="int" required deprecated={false} />'
    assert texts(field, "a.mdx") == ["**`cone` (type: int, required)**"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.rst", ".. versionremoved:: 3.0\n   The flag."),
        ("a.rst", ".. version-removed:: 3.0 The flag."),
        ("a.rst", ".. deprecated-removed:: 2.0 3.0\n\n   The flag."),
        ("a.md", "```{versionremoved} 3.0\nThe flag.\n```"),
        ("a.md", ":::{versionremoved} 3.0\n\nThe flag.\n:::"),
    ],
)
def test_a_removal_says_so(path, body):
    (text,) = texts(body, path)
    assert "removed in 3.0" in text.lower()
    assert text.endswith("The flag.")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.mdx", '<ParamField path="max_retries" default="5">\n  How often.\n</ParamField>'),
        (
            "a.mdx",
            '<ParamField\n  body="max_retries"\n  default={5}\n>\n\nHow often.\n</ParamField>',
        ),
        ("a.mdx", "<ResponseField name='max_retries' default='5'>How often.</ResponseField>"),
        ("a.mdx", '<Option name="max_retries" defaultValue={5} description="How often." />'),
        ("a.md", '<ParamField path="max_retries" default="5">\n  How often.\n</ParamField>'),
    ],
)
def test_a_field_keeps_its_name_and_default(path, body):
    (text,) = texts(body, path)
    assert text.replace("*", "").replace("):", ")") == "`max_retries` (default: 5) How often."


def test_a_directive_keeps_its_default_and_its_sentence():
    body = (
        ".. confval:: retries\n   :default: 5\n\n   How often.\n\n.. availability:: Not on Windows."
    )
    assert "**default:** 5" in texts(body, "a.rst")[0]
    assert "**Availability:** Not on Windows." in texts(body, "a.rst")[0]


def test_colour_codes_are_no_part_of_a_word():
    assert texts("\x1b[1;31mTimeout\x1b[0m in the kiln") == ["Timeout in the kiln"]


NOTE = "# Kiln\n\n## Firing\n\nRun it:\n\n```sh\nfire\n```\n\n## Cooling\n\nWait a day.\n"


@pytest.mark.parametrize("header", ["", "---\ntags: [a]\n---\n"])
@pytest.mark.parametrize("fence", ["```markdown", "````md", "~~~ Markdown"])
def test_a_file_wrapped_in_a_fence_reads_like_a_bare_one(header, fence):
    wrapped = f"{fence}\n{header}{NOTE}{fence.rstrip('Mmarkdown ')}\n"
    bare = parse("a.md", f"\n{header}{NOTE}")
    parsed = parse("a.md", wrapped)
    assert parsed.content.passages == bare.content.passages
    assert (parsed.note.title, parsed.note.tags) == ("Kiln", bare.note.tags)
    edited = parse("a.md", rewrite.update(wrapped, {"status": "archived"}))
    assert (edited.note.retired, edited.note.tags) == (True, bare.note.tags)
    assert [one.text for one in edited.content.passages] == texts(NOTE)


def test_a_note_that_only_starts_and_ends_with_code_is_not_wrapped():
    assert parse("a.md", "```md\n# Sample\n```\n\nThen:\n\n```sh\nrun\n```\n").note.title == "a"

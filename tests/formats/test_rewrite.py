import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pensieve import InputError
from pensieve.bank.config_edits import with_setting
from pensieve.bank.files import normalise
from pensieve.formats import frontmatter, rewrite
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.text.escape import one_line

LINES = [
    "# a comment",
    "",
    "title: A: colon",
    "tags: [a,  b]   # why",
    "list:\n  - x\n  - y",
    "text: |\n  status: no",
    "未知: 值",
]
lines = st.lists(st.sampled_from(LINES), max_size=5)


@given(lines, lines, st.sampled_from(["\n", "\r\n"]), st.text(), st.text())
def test_an_update_keeps_every_other_byte(before, after, end, value, body):
    head, tail = (
        "".join(f"{line}\n" for line in part).replace("\n", end)
        for part in (["---", "id: x", *before], [*after, "---"])
    )
    updated = rewrite.update(f"{head}status: active{end}{tail}{body}", {"status": value})
    assert updated.startswith(head)
    assert updated.endswith(tail + body)
    assert (
        str(
            yaml.load(updated[len(head) : len(updated) - len(tail + body)], yaml.BaseLoader)[
                "status"
            ]
        )
        == value
    )


def test_a_nested_key_changes_alone_and_keeps_its_comment():
    raw = "---\ntrigger:\n    # slow down\n    a: 1  # seconds\n    b: 2\nname: x\n---\nBody"
    assert rewrite.update(raw, {"trigger.a": 5}) == raw.replace("a: 1", "a: 5")
    assert rewrite.update(raw, {"trigger.b": None, "trigger.c": True}) == raw.replace(
        "b: 2", "c: true"
    )
    assert (
        rewrite.update("---\ntrigger: {a: 1}\n---\n", {"trigger.b": 2})
        == "---\ntrigger:\n  a: 1\n  b: 2\n---\n"
    )


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[semantic]\nenabled = true\n"),
        ("[Semantic] # a\nEnabled  =  false  # b\n", "[Semantic] # a\nEnabled  =  true  # b\n"),
        ("[semantic]\nx = 'y'\n\n[llm]\n", "[semantic]\nx = 'y'\nenabled = true\n\n[llm]\n"),
        ("semantic.x = 1\n", "semantic.x = 1\nsemantic.enabled = true\n"),
        ("semantic = {enabled = false}\n", "semantic = {enabled = true}\n"),
    ],
)
def test_a_setting_changes_alone(before, after, end):
    edited = with_setting(f"# Top\n\n{before}".replace("\n", end), "semantic", "enabled", True)
    assert edited == f"# Top\n\n{after}".replace("\n", end)


@pytest.mark.parametrize("raw", ["semantic = 1\n", "semantic = \n", "[[semantic]]\n"])
def test_a_setting_that_cannot_be_edited_is_refused(raw):
    with pytest.raises(InputError, match="by hand"):
        with_setting(raw, "semantic", "enabled", True)


def test_toml_frontmatter_keeps_its_comments_and_line_ends():
    raw = "+++\r\n# Top\r\nStatus  = 'a'  # why\r\nx = [\r\n  1,\r\n]\r\n+++\r\nBody\n"
    assert rewrite.update(raw, {"status": "b"}) == raw.replace("'a'", "'b'")
    assert rewrite.update(raw, {"x": None, "y": ["z"]}) == raw.replace(
        "x = [\r\n  1,\r\n]", 'y = ["z"]'
    )


@pytest.mark.parametrize(
    ("changes", "after"),
    [({"a": None}, '{"b": {"c": 2}}'), ({"b.d": 3}, '{"a": 1, "b": {"c": 2, "d": 3}}')],
)
def test_frontmatter_in_braces_stays_json(changes, after):
    raw = '---\n{"a": 1, "b": {"c": 2}}\n---\nBody'
    assert rewrite.update(raw, changes) == f"---\n{after}\n---\nBody"


def test_a_note_with_no_frontmatter_gains_some():
    assert (
        rewrite.update("# Title\r\n", {"status": "archived"})
        == "---\r\nstatus: archived\r\n---\r\n# Title\r\n"
    )


@given(st.text())
def test_any_text_stays_one_value(text):
    parts = frontmatter.split(rewrite.document({"title": text, "type": "maxim"}, "Body"))
    assert frontmatter.read(parts, "n").values == {"title": text, "type": "maxim"}


@given(st.text(min_size=1).map(lambda text: f"x{one_line(normalise(text))}x"), st.booleans())
def test_cited_text_reads_back_as_it_was_written(text, dated):
    extras = {"date": "2026-01-02", "proof": 3, "until": "2026-03-04"} if dated else {}
    written = [
        Claim(f"{text} [^9] <!-- pensieve:keep -->.", (Citation("a/b", text),), "Part", **extras),
        Claim("Run:\n```sh\nmake\n\nmake test\n```", (Citation("c", "Run:"),), "Part"),
    ]
    assert cited_text.read(cited_text.render(written)) == written

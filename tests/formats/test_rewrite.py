import yaml
from hypothesis import given
from hypothesis import strategies as st

from pensieve.bank.files import normalise
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim
from pensieve.formats import frontmatter, rewrite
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

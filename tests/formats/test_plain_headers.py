import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pensieve.formats import frontmatter, yaml_header

_PIECES = [*"aZ9_é字", "no", "null", "1.10", *" :,.'\"-+/?()[]{}#&*!|>%@`~\\\t\x85\xa0", ", ", ": "]
_TEXT = st.lists(st.sampled_from(_PIECES[:8] * 4 + _PIECES), max_size=5).map("".join)
_LINE = st.tuples(st.sampled_from(["a: {}", "b: [{}]", "c: '{}'", "A: {}", "  {}"]), _TEXT)


def parts_of(header):
    return frontmatter.Parts("---\n", header, "---\n", "")


@settings(max_examples=1500)
@given(st.lists(_LINE, min_size=1, max_size=2))
@example([("a: {}", "x"), ("a: {}", "the last one counts")])
def test_a_header_that_passes_for_plain_is_read_as_yaml_reads_it(lines):
    parts = parts_of("".join(form.format(text) + "\n" for form, text in lines))
    assert frontmatter.read(parts, "") == yaml_header.read(parts, "", typed=False)


@pytest.mark.parametrize(
    "line",
    [
        "title: Don't retry (yet), or why?",
        "tags: []",
        "tags: [user:alice, 中文, two words]",
        "created: '2026-03-04T10:00:00.5+01:00'",
    ],
)
def test_the_usual_lines_need_no_yaml(line, monkeypatch):
    parts = parts_of(f"{line}\n")
    expected = yaml_header.read(parts, "", typed=False)
    monkeypatch.delattr(yaml_header, "read")
    assert frontmatter.read(parts, "") == expected

"""Seeded fuzzing of the parsers that were written here. A failure shows the text that caused it."""

import json
import random
import string
from contextlib import suppress

import pytest

from pensieve import InputError
from pensieve.answer.routes import table
from pensieve.answer.routes.table import Route
from pensieve.bank import scope
from pensieve.bank.files import normalise, split_lines
from pensieve.formats import conflicts, frontmatter, references, rewrite
from pensieve.formats.claims import cited_text
from pensieve.install import json_text
from tests.support import LONG

ROUNDS = 40_000 if LONG else 2_000
NOISE = [*string.punctuation, " ", "  ", "\t", "\n", "\n", "\r\n", "a", "b1", "光", "：", "\u2028"]


def texts(seed, *pieces):
    """Texts made of a grammar's own pieces, in any order and among stray characters."""
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        pools = chance.choices([pieces, NOISE], [3, 1], k=chance.randint(1, 14))
        yield "".join(map(chance.choice, pools))


def header_of(text):
    parts = frontmatter.split(normalise(text))
    return parts, frontmatter.read(parts, "note")


@pytest.mark.parametrize(
    ("frame", "pieces"),
    [
        ("---\n{}\n---\nBody", ["title: ", "tags: ", "status: ", "\n", "\n  ", "\n- ", "[a]", "x"]),
        ("---\n{}\n---\nBody", ["a: &x 1\n", "b: *x\n", "status: |\n", "  y\n", "c: 'q\n", "? "]),
        ("---\n{{{}}}\n---\nBody", ['"status": 1', '"tags": ["a"]', ", ", "\n", "a: {b: c}"]),
        ("+++\n{}\n+++\nBody", ['status = "x"\n', 'tags = ["a"]\n', "[t]\n", 'a = """\n', '"""\n']),
    ],
)
def test_frontmatter_is_read_and_then_changed_exactly_or_not_at_all(frame, pieces):
    changed = 0
    for text in map(frame.format, texts("frontmatter", *pieces)):
        assert frontmatter.split(text).joined() == text
        parts, before = header_of(text)
        tags = frontmatter.read_tags(parts, before)
        with suppress(InputError):
            new_parts, after = header_of(rewrite.update(text, {"status": "archived"}))
            changed += 1
            assert after.values["status"] == "archived", text
            assert new_parts.body == parts.body, text
            if not before.error and parts.opening:
                assert after == frontmatter.Header(before.values | {"status": "archived"}), text
                assert tags is None or frontmatter.read_tags(new_parts, after) == tags, text
    assert changed > ROUNDS / 50


def test_a_row_is_added_to_any_memory_file_and_no_line_is_lost():
    pieces = ["| a | b | c |\n", "| a | b |\n", "|---|---|\n", "|", "[[", "]]", "[slow]", "\n"]
    pieces += [f"{table.START}\n", f"{table.END}\n", f"{table.HEADER[0]}\n", "- [t](x.md)", "`"]
    for text in texts("memory", *pieces):
        for add, learned in ((table.with_own, False), (table.with_learned, True)):
            route = Route(("new",), "decisions/new", "One | line.", learned=learned)
            added = add(text, route)
            lines = iter(line.rstrip("\r\n") for line in split_lines(added))
            assert all(line.rstrip("\r\n") in lines for line in split_lines(text)), text
            assert route in [found._replace(line=0) for found in table.parse(added)], text


def test_claims_are_read_from_any_text_with_their_lines():
    pieces = [
        "\n- ",
        "[^1]",
        "[^",
        "9" * 5000,
        "]",
        " _(",
        ")_",
        " facts",
        "\n## ",
        "\n  ",
        "Was: ",
    ]
    found = 0
    for text in texts("claims", *pieces, "\n[^1]: `a`: “q”", "`: “", "”", "<!-- pensieve:keep -->"):
        for line, _ in cited_text.parse(text):
            found += 1
            assert text.split("\n")[line].startswith("- "), text
    assert found > ROUNDS / 50


def test_references_come_from_their_line():
    pieces = [
        "[[",
        "]]",
        "](",
        ")",
        "`",
        "a.md",
        "src/",
        "../",
        "b.py",
        "::f",
        "#",
        "<",
        ">",
        "%20",
    ]
    found = 0
    for text in texts("references", *pieces):
        assert {link.line for link in references.links([(7, text)], "a/b.md")} <= {7}, text
        for ref in references.code_refs([(7, text)]):
            found += 1
            assert not ref.path.startswith(("/", "../")), text
            assert ref.symbol in text.replace("%20", " "), text
    assert found > ROUNDS / 50


def test_one_side_of_any_conflict_is_made_of_its_lines():
    for text in texts("conflicts", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "```\n", "x\n"):
        for ours in (True, False):
            assert set(split_lines(conflicts.side(text, ours=ours))) <= set(split_lines(text)), text
        assert bool(conflicts.first_line(text)) == (conflicts.side(text) != text), text


def test_a_tag_expression_is_refused_or_means_what_python_makes_of_it():
    chance, read = random.Random("tags"), 0
    for text in texts("tags", " a ", " b ", " and ", " or ", " not ", "(", ")", '"a b"'):
        with suppress(InputError):
            parsed = scope.from_options(where=text)
            assert scope.from_groups([parsed.as_group()]).parts == (parsed,), text
    for _ in range(ROUNDS):
        text = " ".join(chance.choices(["a", "b", "a", "and", "or", "not", "(", ")"], k=5))
        with suppress(InputError):
            parsed = scope.from_options(where=text)
            read += 1
            for tags in ([], ["a"], ["b"], ["a", "b"]):
                assert parsed.admits(tags) == eval(text, {tag: tag in tags for tag in "ab"}), text
    assert read > ROUNDS / 200


def any_json(chance, depth):
    if not depth or chance.random() < 0.3:
        return chance.choice([None, True, -1.5, "", '"}],:', "光\n"])
    items = [any_json(chance, depth - 1) for _ in range(chance.randint(0, 3))]
    return items if chance.random() < 0.5 else dict(zip(["a", "}", '"'], items, strict=False))


def test_adding_to_json_and_taking_it_out_again_keeps_every_byte():
    chance = random.Random("json")
    for _ in range(ROUNDS):
        document = {"top": any_json(chance, 3)}
        separators = chance.choice([(",", ":"), (" , ", " : ")])
        text = json.dumps(document, indent=chance.choice([None, 2, "\t"]), separators=separators)
        place, container = [], document
        while container and chance.random() < 0.7:
            keys = list(container) if isinstance(container, dict) else range(len(container))
            if not isinstance(container[key := chance.choice(keys)], dict | list):
                break
            place, container = [*place, key], container[key]
        value = chance.choice([{}, [], {"x": [1]}])
        if isinstance(container, dict):
            added, key = json_text.append(text, place, "new", value), "new"
            container[key] = value
        else:
            added, key = json_text.append(text, place, None, value), len(container)
            container.append(value)
        assert json.loads(added) == document, text
        assert json_text.remove(added, [*place, key]) == text

"""Whether parsing is linear in hostile text: python -m benchmarks.parsing [PARSER ...]

Each parser gets a long run of each punctuation mark, and of the openings of its own syntax, at one
size and at ten times that. Linear work takes about 10 times as long, and quadratic work 100 times.
"""

import string
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pensieve import InputError
from pensieve.answer.routes import table
from pensieve.bank import scope
from pensieve.bank.note import CodeRef
from pensieve.code.mentions import Mentions
from pensieve.formats import conflicts, frontmatter, markdown, mdx, references, rewrite, rst
from pensieve.formats.claims import cited_text
from pensieve.formats.parse import parse
from pensieve.text import asked_time, escape, secrets, sentences, terms

_SIZE = 2_000
_LINEAR = 30  # The highest ratio that noise and caches can explain.
_TOO_QUICK = 0.005  # Seconds, at the larger size. Below it a ratio is mostly noise.
_UNITS = (*string.punctuation, *" \t\na1光。，：“”", "a ", "a.", "a/", "- a\n", "\n\n")


class Parser(NamedTuple):
    run: Callable[[str], object]
    openings: tuple[str, ...] = ()  # Each is put before every run, and is also repeated itself.


def _header(text: str, fence: str = "---") -> object:
    parts = frontmatter.split(f"{fence}\n{text}\n{fence}\n")
    return frontmatter.read_tags(parts, frontmatter.read(parts, "note"))


def _references(text: str) -> object:
    prose = list(enumerate(text.split("\n")))
    return list(references.links(prose, "note.md")), list(references.code_refs(prose))


def _mentions(text: str) -> object:
    return Mentions("repo:guide.md", f"{text} a.py").cites(CodeRef("a.py", "", 1))


def _claims(text: str) -> object:
    return cited_text.parse(text), cited_text.kept_blocks(text), cited_text.without_seen(text)


PARSERS = {
    "frontmatter": Parser(_header, ("a", "a: b: c\n", "tags: a", "tags: #a", "tags:\n- #a")),
    "toml": Parser(lambda text: _header(text, "+++"), ("a", "a = ", "[a")),
    "rewrite": Parser(lambda text: rewrite.update(f"---\na: b{text}c\n---\n", {"a": 1})),
    "references": Parser(_references, ("](", "](<", "[[", "`a/", "a.py::", "a://")),
    "claims": Parser(_claims, ("- a", "- a[^1]\n## b\n", "- a _(", "[^1]: `a", "`: “", "[^1")),
    "mentions": Parser(_mentions, ("## ", "## 1.2.3", "<!-- pensieve:ignore", "e.g. a.py ")),
    "conflicts": Parser(conflicts.first_line, ("<<<<<<< ", "<<<<<<< a\n```")),
    "routes": Parser(lambda text: list(table.parse(text)), ("| a | [[", "- [a](", "| a | b |\n")),
    "tags": Parser(lambda text: scope.from_options(where=text), ("a or ", '"')),
    "secrets": Parser(secrets.find_secret, ("sk-", "eyJ-", "a://a:", "token", "Bearer ")),
    "dates": Parser(lambda text: asked_time.named_in.__wrapped__(text, None), ("2026", "in may")),
    "escape": Parser(lambda text: escape.from_inert(escape.inert(text)), ("<", "[")),
    "sentences": Parser(sentences.split),
    "terms": Parser(terms.terms),
    "note": Parser(lambda text: parse("note.md", text), ("# ", "<!--")),
    "rst": Parser(rst.as_markdown, (".. a:: ", ":a:`", "a\n==\n", "+--+\n|", "a::\n\n  ")),
    "mdx": Parser(mdx.as_markdown, ("<A ", "<A b={", "import ", "{/*")),
    "site syntax": Parser(
        lambda text: markdown.structure(text, 1),
        (":::a ", ":::a\n", "!!! a ", '=== "', "{{<", "{{< note >}}\n", "```{note}\n", "> [!a]"),
    ),
    "note apps": Parser(
        lambda text: markdown.structure(text, 1),
        ("%%", "a %% ", "a %%\n\n", "%% `", "a:: b\n", ":LOGBOOK:\n", "a ^", "((", "# a\n\t- b\n"),
    ),
    "html": Parser(
        lambda text: markdown.structure(text, 1),
        ("<table>", "<table><tr><td>", "<ul><li>", "<div><Ab c=", "a <!--", "```a\n"),
    ),
}


def _samples(parser: Parser) -> Iterator[tuple[str, Callable[[int], str]]]:
    """Each sample's name, and how to make it at a size."""
    for unit in (*_UNITS, *parser.openings):
        for opening in ("", *parser.openings):
            yield (
                f"{opening!r} + {unit!r}…",
                lambda size, opening=opening, unit=unit: opening + unit * (size // len(unit)) + "]",
            )
    yield "distinct paths", lambda size: " ".join(f"`源/{n:05}.py`" for n in range(size // 13))


def _seconds(parser: Parser, text: str, rounds: int) -> float:
    """The best of some rounds, in processor time, so that other programs do not count."""
    times = []
    for _ in range(rounds):
        started = time.process_time()
        with suppress(InputError):
            parser.run(text)
        times.append(time.process_time() - started)
    return min(times)


def worst(parser: Parser) -> tuple[float, float, str]:
    """The highest ratio, the seconds at the larger size, and the sample."""
    found = (0.0, 0.0, f"every sample under {_TOO_QUICK * 1000:.0f} ms")
    for name, make in _samples(parser):
        if _seconds(parser, make(_SIZE * 10), 1) >= _TOO_QUICK:
            large = _seconds(parser, make(_SIZE * 10), 2)
            found = max(found, (large / _seconds(parser, make(_SIZE), 3), large, name))
    return found


def main(names: list[str]) -> int:
    print(f"Time at {_SIZE * 10:,} characters over time at {_SIZE:,}, for the worst sample:")
    ratios = []
    for name in names or PARSERS:
        ratio, seconds, sample = worst(PARSERS[name])
        ratios.append(ratio)
        figures = f"{ratio:6.1f}× {seconds * 1000:7.0f} ms" if ratio else " " * 18
        print(f"  {name:12}{figures}  {sample}", flush=True)
    return 0 if max(ratios) <= _LINEAR else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

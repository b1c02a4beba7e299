"""A markdown body as passages, each with its heading, line and role."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pensieve.bank import roles
from pensieve.bank.note import CHUNK_FENCE, Passage
from pensieve.text.escape import fenced
from pensieve.text.sentences import unwrap

_STEP_HEADING = re.compile(r"(task|step|任务|步骤) ?\d", re.IGNORECASE)


class Structure(NamedTuple):
    title: str
    passages: list[Passage]
    prose: list[tuple[int, str]]  # Each line outside code blocks, with its number.


@cache
def _parser() -> MarkdownIt:
    # Only the blocks are wanted: inline markup stays as written, and skipping it is most of the speed.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def structure(body: str, first_line: int) -> Structure:
    title = ""
    passages: list[Passage] = []
    prose: list[tuple[int, str]] = []
    above: dict[int, str] = {}  # The open headings, by level.
    for kind, level, offset, text in _blocks(_parser().parse(body.replace("\xa0", " "))):
        line = first_line + offset
        if kind not in ("code", "chunk"):
            prose += enumerate(text.split("\n"), line)
            text = unwrap(text)
        if kind == "heading" and level == 1 and not title:
            title = text
        elif kind == "heading":
            above = {depth: name for depth, name in above.items() if depth < level} | {level: text}
            if _STEP_HEADING.match(text):
                passages.append(Passage(text, line, text, "step", roles.PATH))
        elif text:
            names = list(reversed(above.values()))
            role = roles.of_label(text) or next(filter(None, map(roles.of_heading, names)), "")
            passage = Passage(text, line, names[0] if names else "", kind, role)
            passages.append(
                passage._replace(role=roles.REJECTED)
                if _is_an_option(passage, passages)
                else passage
            )
    return Structure(title, passages, prose)


def _is_an_option(passage: Passage, before: list[Passage]) -> bool:
    """Decision records often weigh the options under the heading Decision. Those must not read as advice."""
    if passage.role != roles.DECISION:
        return False
    listed = any(
        other.role == roles.REJECTED and other.heading == passage.heading for other in before[-1:]
    )
    return (listed and passage.kind != "text") or roles.weighs_options(passage.text)


def _blocks(tokens: list[Token]) -> Iterator[tuple[str, int, int, str]]:
    """Each block's kind, heading level, line offset and text."""
    lists: list[str] = []
    cells: list[str] = []
    row_line = 0
    for at, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                lists.append("step" if token.type == "ordered_list_open" else "item")
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case "fence" if token.info == CHUNK_FENCE:
                yield "chunk", 0, line, token.content.rstrip()
            case "fence" | "code_block":
                yield (
                    "code",
                    0,
                    line,
                    fenced(token.content, re.sub(r"\W.*", "", token.info.strip())),
                )
            case "html_block":
                yield "text", 0, line, re.sub(r"(?s)<!--.*?(-->|$)", "", token.content)
            case "tr_open":
                cells, row_line = [], line
            case "tr_close" if cells:
                yield "row", 0, row_line, " | ".join(cells)
            case "inline" if tokens[at - 1].type == "td_open":
                cells.append(token.content)
            case "inline" if tokens[at - 1].type == "heading_open":
                yield "heading", int(tokens[at - 1].tag[1]), line, token.content
            case "inline" if tokens[at - 1].type == "paragraph_open":
                yield (
                    lists[-1] if tokens[at - 2].type == "list_item_open" else "text",
                    0,
                    line,
                    token.content,
                )

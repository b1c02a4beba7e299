"""Whether a note is in force: its status, wherever a decision record keeps it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pensieve.bank import references, roles
from pensieve.bank.markdown import HEADING, ROW, Block
from pensieve.bank.metadata import labelled, text_of
from pensieve.bank.note import Link, slug_of

PROPOSED, DRAFT = "Proposed", "Draft"
_RETIRED, _ACCEPTED = "retired", "accepted"
# These retire any note whose status starts with one. The rest are also plain words of a manual, as
# in "Rejected requests are retried", so in a body they count only in a decision record.
_ALWAYS_RETIRING = ("superseded", "deprecated", "archived")
_ENGLISH = {
    _RETIRED: "super[sc]eded|deprecated|archived|rejected|declined|withdrawn|obsoleted?|replaced"
    "|abandoned|retired",
    _ACCEPTED: "accepted|approved|adopted|active|implemented|final",
    PROPOSED: "proposed|pending|(?:in|under) (?:review|discussion)",
    DRAFT: "draft|wip",
}
_CHINESE = {
    _RETIRED: "已?(?:废弃|弃用|废止|作废|过时|归档|拒绝|否决|驳回|撤回|取代|替代)"
    "|已?[被由].{0,200}(?:取代|替代|拒绝|否决)",
    _ACCEPTED: "已?(?:接受|采纳|通过|批准|实施|生效)",
    PROPOSED: "已?(?:提议|提案|提出)中?|待(?:定|审核?|评审|讨论|批准)|(?:讨论|评审)中",
    DRAFT: "草[案稿]",
}
_AFTER_A_STATUS = r"(?=\s*+(?:$|[^\w\s]|\d|(?:by|in|on|as|at|for|since|after|because|see)\b))"
_STATUS_LABEL = "(?:(?:current|decision|adr) )?status|(?:当前|决策)?状态"
_REPLACING_LABEL = "super[sc]edes|replaces|obsoletes|取代了?|替代了?"
_REPLACED_LABEL = "super[sc]eded[ -]by|replaced[ -]by"
_NUMBER = r"(?i)(?<![a-z])ADR[-_ ]?\d{1,6}(?![\d-])"
_RECORD_FOLDER = r"(?i)(?:^|[/:_-])(?:adrs?|decisions?|rfcs?|决策)(?:[/_-]|$)"
_LONGEST = 400


class Standing(NamedTuple):
    retired: bool
    label: str  # For a note that is not in force yet.
    supersedes: list[Link]  # As its body says.
    number: str  # `ADR-7`, for a record in a numbered file.


def of(path: str, title: str, meta: dict[str, Any], blocks: Sequence[Block]) -> Standing:
    """`blocks` are those of the body, with its headings."""
    declared = text_of(meta, "status", "状态")
    written = list(_statements(blocks))
    is_record = _is_record(path, meta, blocks)
    texts = [text for _, text in written]
    if declared:
        found = _states([declared])
    elif is_record:
        found = _states([*texts, *_in_title(title)])
    else:
        found = (
            _states(texts[:1])
            if re.match(rf"(?i)\W*(?:{_REPLACED_LABEL})", _first(texts))
            else set()
        )
    if _bare(declared or _first(texts)).startswith(_ALWAYS_RETIRING):
        found.add(_RETIRED)
    if not declared:
        found |= _states_in_keys(meta)

    retired = _RETIRED in found
    waiting = [] if retired or _ACCEPTED in found else sorted(found, reverse=True)
    # A record that was never in force has replaced nothing. One that was replaced in turn has.
    was_refused = re.search(
        "(?i)rejected|declined|withdrawn|拒绝|否决|驳回|撤回", declared or _first(texts)
    )
    replaced = [] if waiting or was_refused or not is_record else _replaced(path, written)
    number = (
        re.match(r"(?:adr[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", slug_of(path)) if is_record else None
    )
    return Standing(retired, _first(waiting), replaced, f"ADR-{int(number[1])}" if number else "")


def _first(texts: Sequence[str]) -> str:
    return texts[0] if texts else ""


def _is_record(path: str, meta: dict[str, Any], blocks: Sequence[Block]) -> bool:
    if text_of(meta, "type").lower() == "decision" or re.search(_RECORD_FOLDER, path):
        return True
    sections = (block.text for block in blocks if block.kind == HEADING)
    return any(
        roles.of_heading(name) in (roles.DECISION, roles.RESULT) for name in sections
    ) and any(
        roles.of_heading(block.text) in (roles.DECISION, roles.CONTEXT)
        for block in blocks
        if block.kind == HEADING
    )


def _statements(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Each line that tells of the note's status: under that heading, or labelled in its opening."""
    for block in blocks:
        heading = re.sub(r"^[\W\d]+", "", "".join(block.headings[-1:])[:_LONGEST])
        named = re.fullmatch(
            rf"(?i)(?:{_STATUS_LABEL})(?:\W*?[:：](.*)|\W*(?:状态|status)?\W*)", heading
        )
        if named and block.kind == HEADING and named[1]:
            yield block.line, named[1]
        elif named and block.kind not in (HEADING, ROW) and len(block.headings) <= 2:
            yield from enumerate((block.source or block.text).split("\n"), block.line)
    yield from labelled(blocks, _STATUS_LABEL)
    for label, wording in ((_REPLACED_LABEL, "Superseded by"), (_REPLACING_LABEL, "Supersedes")):
        for line, value in labelled(blocks, label, needs_colon=False):
            if _names_a_record(value):
                yield line, f"{wording} {value}"


def _names_a_record(text: str) -> bool:
    return re.match(rf"(?i)[\W_]{{0,6}}(?:\[|{_NUMBER[4:]})", text) is not None and text != "[]"


def _in_title(title: str) -> list[str]:
    """As in "[Superseded] Use one queue" and "使用单一队列（已废弃）"."""
    marks = re.findall(
        r"^[\[【(（]([^\]】)）]{1,40})|[\[【(（]([^\[【(（]{1,40})[\]】)）]$", title[:_LONGEST]
    )
    return [opening or closing for opening, closing in marks]


def _bare(text: str) -> str:
    return re.sub(r"^[\W_]*(status\W*)?", "", text[:_LONGEST].lower())


def _states(texts: Sequence[str]) -> set[str]:
    """A status may be a history, such as "Accepted 2021-03-01, superseded by ADR 9"."""
    found = set()
    for text in texts:
        text = re.sub(r"~~[^~]*~~|\[ \].*", "", text[:_LONGEST])
        if text.count("|") > 1 or text.count(" / ") > 1:
            continue  # A template's list of choices, left as it was.
        for piece in re.split(r"[,;，；→(（]|->|\. ", re.sub(r"(?i)\[x\]", "", text)):
            words = _bare(piece).replace("*", "").replace("_", " ")
            for state, english in _ENGLISH.items():
                pattern = rf"(?:now |later )?(?:{english}){_AFTER_A_STATUS}|(?:{_CHINESE[state]})(?![的了])"
                if re.match(pattern, words):
                    found.add(state)
    return found


def _states_in_keys(meta: dict[str, Any]) -> set[str]:
    successor = meta.get("superseded_by") or meta.get("superseded-by")
    if successor and str(successor).lower() not in ("none", "null", "~", "n/a", "-"):
        return {_RETIRED}
    if text_of(meta, "draft").lower() == "true" or text_of(meta, "published").lower() == "false":
        return {DRAFT}
    return set()


def _replaced(path: str, written: Sequence[tuple[int, str]]) -> list[Link]:
    found: list[Link] = []
    for line, text in written:
        said = re.search(
            rf"(?i)(?:^|[,;.(，；（])[\W_]{{0,6}}(?:{_REPLACING_LABEL})[*_:： ]*(.*)",
            text[:_LONGEST],
        )
        if said is None or not _names_a_record(said[1]):
            continue
        if re.search(
            r"(?i)\bin part\b|\bpart(?:ly|ial)|部分",
            re.sub(r"\[[^\[\]]*\]|\]?\([^()\s]*\.\w+\)", "", said[1]),
        ):
            continue
        targets = [link.target for link in references.links([(line, said[1])], path)]
        targets = targets or re.findall(_NUMBER, said[1])
        found += (Link(target, "supersedes", line) for target in targets)
    return list({link.target: link for link in found}.values())

"""Reading a note's status (retired, proposed, draft) and the records that it supersedes.

A person states these, so they are data: no doubt arises here, and anchors read the result.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pensieve.bank.note import Link, slug_of
from pensieve.formats import references, roles
from pensieve.formats.blocks import HEADING, ROW, Block
from pensieve.formats.metadata import labelled, opening_has, text_of
from pensieve.record import Record

PROPOSED, DRAFT = "Proposed", "Draft"
_RETIRED, _ACCEPTED = "retired", "accepted"
# These retire any note whose status starts with one. The rest are also plain words of a manual, as
# in "Rejected requests are retried", so in a body they count only in a decision record.
_ALWAYS_RETIRING = ("superseded", "superceded", "deprecated", "archived")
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
_ANY_STATUS = (
    rf"\b(?:{'|'.join(_ENGLISH.values())})\b"
    "|废弃|弃用|废止|作废|拒绝|否决|撤回|取代|替代|接受|采纳|通过|批准|提议|提案|待定|草[案稿]"
)
_AFTER_A_STATUS = r"(?=\s*+(?:$|[^\w\s]|\d|(?:by|in|on|as|at|for|since|after|because|see)\b))"
_STATUS_LABEL = "(?:(?:current|decision|adr) )?status|(?:当前|决策)?状态"
_REPLACING_LABEL = "super[sc]edes|replaces|obsoletes|取代了?|替代了?"
_REPLACED_LABEL = "super[sc]eded[ -]by|replaced[ -]by"
_STATUS_WORDS = ("status", "supersede", "supercede", "replace", "obsoletes", "状态", "取代", "替代")
_STATUS_HEADING = rf"(?i)(?:{_STATUS_LABEL})(?:\W*?[:：](.*)|\W*(?:状态|status)?\W*)"
_REPLACES = rf"(?i)(?:^|[,;.(，；（])[\W_]{{0,6}}(?:{_REPLACING_LABEL})[*_:： ]*(.*)"
_REFUSED = "(?i)rejected|declined|withdrawn|拒绝|否决|驳回|撤回"
_IN_PART = r"(?i)\bin part\b|\bpart(?:ly|ial)|部分"
_LINK_PARTS = r"\[[^\[\]]*\]|\([^()\s]*\.\w+\)"
_TITLE_MARK = r"^[\[【(（]([^\]】)）]{1,40})|[\[【(（]([^\[【(（]{1,40})[\]】)）]$"
_NUMBER = r"(?<![a-z])ADR[-_ ]?\d{1,6}(?![\d-])"
_NUMBERED_FILE = r"(?:adr[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)"
_RECORD_FOLDER = r"(?i)(?:^|[/:_-])(?:adrs?|decisions?|rfcs?|决策)(?:[/_-]|$)"
_TEMPLATE_NAME = "template|skeleton|模板"
_LONGEST = 400


class NoteStatus(Record):
    retired: bool
    label: str  # For a note that is not in force yet.
    supersedes: list[Link]  # As its body says.
    number: str  # `ADR-7`, for a record in a numbered file.
    is_a_template: bool = False  # It is the form from which records are made.


def read(path: str, title: str, meta: dict[str, Any], blocks: Sequence[Block]) -> NoteStatus:
    """Return the status given by the frontmatter, the title or the blocks of the body."""
    declared = text_of(meta, "status", "状态")
    written = list(_status_lines(blocks))
    texts = [text for _, text in written]
    is_unchosen = _lists_choices([declared] if declared else texts)
    if is_unchosen:
        declared, written, texts = "", [], []
    stated = declared or next(iter(texts), "")
    is_record = _is_record(path, meta, blocks)

    found = _states([declared]) if declared else _states_in_keys(meta)
    if is_record and not declared:
        found |= _states([*texts, *_in_title(title)])
    if _without_label(stated).startswith(_ALWAYS_RETIRING):
        found.add(_RETIRED)
    is_settled = _RETIRED in found or _ACCEPTED in found
    label = "" if is_settled else max(found, default="")
    if not is_record:
        return NoteStatus(_RETIRED in found, label, [], "")

    # A record that was never in force has replaced nothing. One that was replaced in turn has.
    was_in_force = not label and not re.match(_REFUSED, _without_label(stated).removeprefix("已"))
    replaced = _superseded_links(path, written) if was_in_force else []
    number = re.match(_NUMBERED_FILE, slug_of(path))
    name = f"ADR-{int(number[1])}" if number else ""
    is_a_template = is_unchosen and re.search(_TEMPLATE_NAME, slug_of(path)) is not None
    return NoteStatus(_RETIRED in found, label, replaced, name, is_a_template)


def _is_record(path: str, meta: dict[str, Any], blocks: Sequence[Block]) -> bool:
    if text_of(meta, "type").lower() == "decision" or re.search(_RECORD_FOLDER, path):
        return True
    sections = {roles.of_heading(block.text) for block in blocks if block.kind == HEADING}
    return roles.DECISION in sections or {roles.CONTEXT, roles.RESULT} <= sections


def _status_lines(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines about status: those in a Status section, then labelled ones."""
    in_section = False
    for block in blocks:
        if block.kind == HEADING:
            named = re.fullmatch(_STATUS_HEADING, re.sub(r"^[\W\d]+", "", block.text))
            in_section = named is not None
            if named and named[1]:
                yield block.line, named[1]
        elif in_section and block.kind != ROW:
            yield from enumerate((block.source or block.text).split("\n"), block.line)
    if not opening_has(blocks, _STATUS_WORDS):
        return
    yield from labelled(blocks, _STATUS_LABEL)
    for label, wording in ((_REPLACED_LABEL, "Superseded by"), (_REPLACING_LABEL, "Supersedes")):
        for line, value in labelled(blocks, label, needs_colon=False):
            if _names_a_record(value):
                yield line, f"{wording} {value}"


def _names_a_record(text: str) -> bool:
    return re.match(rf"(?i)[\W_]{{0,6}}(?:\[\[|\[[^\[\]]+\][(\[]|{_NUMBER})", text) is not None


def _in_title(title: str) -> list[str]:
    """Return the bracketed text at either end of a title, as in "[Superseded] Use one queue"."""
    return [before or after for before, after in re.findall(_TITLE_MARK, title[:_LONGEST])]


def _without_label(text: str) -> str:
    """Return the text in lower case, without leading punctuation or a "Status" label."""
    return re.sub(r"^[\W_]*(status\W*)?", "", text[:_LONGEST].lower())


def _without_rejected_choices(text: str) -> str:
    """Remove what is struck out or has an empty check box."""
    return re.sub(r"(?i)~~[^~]*~~|\[ \].*|\[x\]", "", text[:_LONGEST])


def _lists_choices(lines: Sequence[str]) -> bool:
    """Whether the lines only list the statuses to choose from, as a template's do.

    A record's history also names several, but with dates, arrows or the record that replaced it.
    """
    text = "\n".join(map(_without_rejected_choices, lines)).lower()
    if not text:
        return False
    words = re.findall(_ANY_STATUS, text)
    if len(set(words)) < 2:
        return False
    if len(lines) > 1 and re.fullmatch(rf"\W*(?:{_ANY_STATUS})\W*", lines[0].lower()):
        if any(_lists_choices([line]) for line in lines[1:]):
            return False  # One was chosen, and the template's hint was left below it.
    offered = re.findall(rf"(?:{_ANY_STATUS})[\s*_`\"',]*+(?:[|/｜或]|or\b)", text)
    is_history = re.search(r"\d|→|->|=>|\]\(|\[\[|\b(?:then|later|now)\b", text) is not None
    endings = {word for word in words if re.fullmatch(_ENGLISH[_RETIRED], word)}
    if is_history:
        return len(offered) > 1 or (len(endings) > 1 and len(set(words)) > 3)
    return bool(offered) or len(set(words)) > 2


def _states(texts: Sequence[str]) -> set[str]:
    """Return every state that the texts name. "Accepted 2021-03-01, superseded by ADR 9" has two."""
    found = set()
    for text in texts:
        standing = _without_rejected_choices(text)
        if _lists_choices([standing]):
            continue
        for piece in re.split(r"[,;，；→(（]|->|\. ", standing):
            words = _without_label(piece).replace("*", "").replace("_", " ")
            for state, english in _ENGLISH.items():
                in_english = rf"(?:now |later )?(?:{english}){_AFTER_A_STATUS}"
                if re.match(rf"{in_english}|(?:{_CHINESE[state]})(?![的了])", words):
                    found.add(state)
    return found


def _states_in_keys(meta: dict[str, Any]) -> set[str]:
    successor = meta.get("superseded_by") or meta.get("superseded-by")
    if successor and str(successor).lower() not in ("none", "null", "~", "n/a", "-"):
        return {_RETIRED}
    if text_of(meta, "draft").lower() == "true" or text_of(meta, "published").lower() == "false":
        return {DRAFT}
    return set()


def _superseded_links(path: str, written: Sequence[tuple[int, str]]) -> list[Link]:
    """Return a link to each record that the lines say is wholly superseded."""
    found: list[Link] = []
    for line, text in written:
        replacing = re.search(_REPLACES, text[:_LONGEST])
        if replacing is None or not _names_a_record(replacing[1]):
            continue
        if re.search(_IN_PART, re.sub(_LINK_PARTS, "", replacing[1])):
            continue
        targets = [link.target for link in references.links([(line, replacing[1])], path)]
        targets = targets or re.findall(_NUMBER, replacing[1], re.IGNORECASE)
        found += (Link(target, "supersedes", line) for target in targets)
    return list({link.target: link for link in found}.values())

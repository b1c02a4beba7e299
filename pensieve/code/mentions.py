"""Telling a citation of the project's code from a mention that claims nothing about it today.

Such a mention is an example, a line of a changelog, a file of the reader's own, or one that the
author has waived with `<!-- pensieve:ignore -->`.
"""

import re

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_FOLDERS, CodeRef, id_of
from pensieve.formats import frontmatter
from pensieve.formats.fences import in_code
from pensieve.record import Record

_WAIVER = re.compile(r"<!--\s*+pensieve:ignore\b([^<>]*)-->")
_REACH = 400  # The characters on either side of a mention that are read with it.

_CHANGELOG = r"change[-_ ]?logs?|release[-_ ]?notes|what'?s[-_ ]new|更新日志|变更日志|发布说明"
_CHANGELOG_NAME = re.compile(rf"(?i)(?:^|/)(?:{_CHANGELOG})(?![a-z])")
# These could also be the subject of an entry, so they count only outside the entry folders.
_DATED_NAME = re.compile(r"(?i)(?:^|/)(?:changes|history|news|releases|blog|_?posts)(?:[/.]|$)")
_PAST_HEADING = re.compile(
    rf"(?i)\W*+(?:(?:{_CHANGELOG}|unreleased|(?:version|release) history)\W*$"
    r"|(?:(?:version|release) \W?v?|v)\d+\.\d+|\d+\.\d+\.\d+\S*+(?:\W*$|\W++\d{4}-|\s++\())"
)
_EXAMPLE_HEADING = re.compile(r"(?i)\W*+(?:examples?\b|(?:\w+ )?examples?\W*$|示例|例子|举例)")
_EXAMPLE = re.compile(
    r"(?i)\b(?:for (?:example|instance)|such as|suppose|imagine|let's say)\b|\be\.g\b"
    r"|\bexamples?\W{0,2}:|例如|比如|举例|假设|示例[:：]"
)
_EXAMPLE_AFTER = re.compile(r"(?i)\W{0,4}for (?:example|instance)\b")
# Words that make the next name generic, or the reader's own file: "a `setup.py`".
_ANY_SUCH_FILE = re.compile(
    r"(?i)(?:\b(?:an?|any|no|like|your(?: [\w']+)?|an? \w+ (?:named|called))|[你您]的|一个|名为|类似)"
    r"\s?[`*_\"'“\[]*(?:\./)?$"
)
# A manual that tells its reader to make or remove a file, or to keep it out of git, does not
# claim that the project has it.
_TO_BE_MADE = re.compile(
    r"(?i)\b(?:create|generate|delete|remove|(?:not|never|n't) (?:commit|check in))s?"
    r"(?: the)?(?: file)? [`*_\[]*(?:\./)?$"
)
_THE_READERS = re.compile(
    r"(?i)[`*_\]]*(?: file)? (?:(?:in|to) your\b|(?:should|must) (?:not|never) be (?:checked in|committed))"
)
# A line that says a file was removed does not claim that it exists.
_HISTORY = re.compile(
    r"(?:was|were|been) (?:deleted|removed|renamed)|[Ff]ormerly|used to (?:be|live)|已被?(?:删除|移除|更名)"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?]\s|[。！？]")
_HEADING = re.compile(r" {0,3}(#{1,6})\s(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-+)\s*$")
_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d+[.)]\s|\|)")
# Settings, data and entry points. Each project has its own under the same names, so a manual
# that gives one with no folder speaks of the reader's.
_CONVENTIONAL = re.compile(
    r"(?i).*\.(?:toml|json|ya?ml|xml|txt|in|ini|cfg|lock|mod|sum|gradle)"
    r"|.*(?:config|conf|settings)\.\w+|(?:setup|main|index|app|__\w+__)\.\w+|\..*"
)


class _Block(Record):
    """A paragraph, list item, table row or heading."""

    lines: list[str]
    first: int  # The number of its first line.
    aside: bool  # It stands under a heading of examples or of a past version.
    lead_in: str  # The paragraph just above it, or above its list.
    waivers: str  # The comments that stand alone just above it.


class Mentions:
    """One note's text, for judging the paths that it names."""

    def __init__(self, path: str, text: str) -> None:
        self._included = path.startswith(INCLUDED)
        self._is_changelog = _is_changelog(path)
        self._blocks = _blocks(text)

    def is_waived(self, ref: CodeRef) -> bool:
        block = self._blocks.get(ref.line)
        if block is None:
            return False
        return _is_waived(ref, f"{block.waivers}\n{block.lines[ref.line - block.first]}")

    def cites(self, ref: CodeRef) -> bool:
        """Whether the mention claims that the code exists today."""
        if self._is_changelog:
            return False
        block = self._blocks.get(ref.line)
        if block is None:
            return True
        at = ref.line - block.first
        line = block.lines[at]
        if block.aside or self.is_waived(ref) or _HISTORY.search(line):
            return False
        if block.lead_in.endswith((":", "：")) and _EXAMPLE.search(_last_sentence(block.lead_in)):
            return False
        above = " ".join(text.strip() for text in block.lines[max(at - 4, 0) : at])
        places = [match.span() for match in re.finditer(re.escape(ref.path), line)]
        for start, end in places:
            before = f"{above[-_REACH:]} {line[max(start - _REACH, 0) : start].lstrip()}"
            if self._is_claim(ref, before, line[end : end + _REACH]):
                return True
        return not places  # It is spelt another way, with backslashes or percent signs.

    def _is_claim(self, ref: CodeRef, before: str, after: str) -> bool:
        sentence = _last_sentence(before)
        if _EXAMPLE.search(_without_closed_brackets(sentence)) or _EXAMPLE_AFTER.match(after):
            return False
        if _ANY_SUCH_FILE.search(sentence):
            return False
        if self._included and (_TO_BE_MADE.search(sentence) or _THE_READERS.match(after)):
            return False
        if not self._included or "/" in ref.path or ref.symbol:
            return True
        # In a manual, a bare file name counts only as a link target or at the start of inline code.
        if before.endswith(("](", "./")) and after.startswith((")", "#")):
            return True
        return before.endswith(("`", "`./")) and not _CONVENTIONAL.fullmatch(ref.path)


def _is_changelog(path: str) -> bool:
    name = id_of(path)
    is_entry = name.partition("/")[0] in ENTRY_FOLDERS.values()
    name = name.removeprefix(INCLUDED)
    if is_entry:
        return re.fullmatch(_CHANGELOG, name.rpartition("/")[2].lower()) is not None
    return bool(_CHANGELOG_NAME.search(name) or _DATED_NAME.search(name))


def _is_waived(ref: CodeRef, text: str) -> bool:
    """Whether a `pensieve:ignore` comment in `text` covers the citation.

    One that names paths covers only those. Text after `--` or a colon is its reason.
    """
    for remark in _WAIVER.findall(text):
        named = re.split(r"(?:^|\s)--\s|:\s", remark)[0].strip()
        listed = f" {re.sub('[`,]', ' ', named)} "
        if not named or f" {ref.path} " in listed or f" {ref.citation} " in listed:
            return True
    return False


def _last_sentence(text: str) -> str:
    return str(_SENTENCE_END.split(text[-_REACH:])[-1])


def _without_closed_brackets(sentence: str) -> str:
    """Remove closed parentheses, since an example inside them does not cover what follows."""
    return re.sub(r"(?<!\])[(（][^()（）]*[)）]", "", sentence)


def _blocks(text: str) -> dict[int, _Block]:
    """Map each prose line's number to the block that contains it."""
    parts = frontmatter.split(text)
    lines = parts.body.split("\n")
    found: dict[int, _Block] = {}
    asides: dict[int, bool] = {}  # By level: whether each open heading starts an aside.
    block: _Block | None = None
    lead_in = waivers = ""
    for at, (line, is_code) in enumerate(zip(lines, in_code(lines), strict=True)):
        number = parts.body_line + at
        if is_code or not line.strip():
            block, lead_in = None, "" if is_code else lead_in
            continue
        if _WAIVER.fullmatch(line.strip()):
            found[number] = _Block([line], number, True, "", "")
            block, waivers = None, f"{waivers[-_REACH:]}\n{line}"
            continue
        level, title = _heading(line, lines[at + 1] if at + 1 < len(lines) else "")
        if level:
            asides = {depth: aside for depth, aside in asides.items() if depth < level}
            asides[level] = _opens_an_aside(level, title)
        if block is None or level or _ITEM.match(line):
            block = _Block([], number, any(asides.values()), lead_in, waivers)
            waivers = ""
        block.lines.append(line)
        found[number] = block
        if not _ITEM.match(block.lines[0]):
            lead_in = " ".join(block.lines[-3:]).rstrip("* ")
        if level:
            block = None
    return found


def _heading(line: str, below: str) -> tuple[int, str]:
    """Return a line's heading level and title, or (0, "") if it is not a heading."""
    if match := _HEADING.match(line):
        return len(match[1]), match[2]
    if (match := _UNDERLINE.match(below)) and not _ITEM.match(line):
        return 1 if match[1] else 2, line
    return 0, ""


def _opens_an_aside(level: int, title: str) -> bool:
    title = title.strip()[:_REACH]
    if _PAST_HEADING.match(title):
        return True
    # A page whose title speaks of examples is about the project's own.
    return level > 1 and _EXAMPLE_HEADING.match(title) is not None

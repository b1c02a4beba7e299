"""What documentation sites add to markdown: tabs, callouts, labels and includes.

`plain` turns a body into ordinary markdown with the same line numbers, and says of each line which
tabs and callouts it stood in.
"""

import re

from pensieve.record import Record

_WARNINGS = ("warning", "caution", "danger", "attention", "error", "failure", "bug")
_CALLOUTS = ("note", "tip", "hint", "important", "admonition", "alert", "callout", "notice")
_NOT_PROSE = ("toctree", "image", "figure", "include", "literalinclude", "contents", "raw", "meta")
_CODE = ("code", "code-block", "code-cell", "sourcecode", "testcode", "doctest", "eval-rst")
_DEEPEST = 12  # Tabs and callouts, one inside another.

_FENCE = re.compile(r"(`{3,}|~{3,})([^`]*)")
# MkDocs: `!!! warning "Title"` and `=== "Tab"`, above an indented body.
_INDENTED = re.compile(r"(?:(?:!!!|\?\?\?\+?) *([\w-]+)[\w -]{0,40}|===[!+]? +(?=\"))(?:\"(.*)\")?")
# VitePress, Docusaurus and MyST: `::: warning Title`, `:::warning[Title]`, `:::{warning} Title`.
_COLONS = re.compile(r":{3,} *\{?([\w-]+)\}?(.*)")
_DIRECTIVE = re.compile(r"\{([\w-]+)\}(.*)")  # MyST, as the info string of a fence.
_ALERT = re.compile(r"> *\[!(\w+)\][+-]?(.*)")  # GitHub and Obsidian.
_BOLD_ALERT = re.compile(r"> *\*\*(Warning|Caution|Danger)\*\*()")  # GitHub's earlier form.
# Hugo: `{{< warning >}}` or `{{% alert color="warning" %}}`, and the same with a slash to end it.
_SHORTCODE = re.compile(r"\{\{[<%] *+(/?)([\w-]++)([^{}]*)[>%]\}\}")
_MACHINERY = re.compile(
    r"\([\w:.-]+\)=|<<< .*|-+8<-+.*|(?i:\[\[?_?toc_?\]\]?)|\{%.*%\}"
    r"|\{:[^{}]*\}|%%.*%%"  # Jekyll's attributes, and Obsidian's comments.
)
_OPTION = re.compile(r":[\w-]+:(?: .*)?")
# A body with none of these has no such syntax, and is not read line by line.
_SIGNS = (
    *("!!!", "???", "===", ":::", "`{", "~{", "[!", "> **", ")=", "<<<", "8<"),
    *("toc]", "toc_]", "{%", "{:", "{{", "%%"),
)


class Setting(Record):
    """What a line stands in."""

    tabs: tuple[str, ...] = ()
    warns: bool = False
    within: frozenset[int] = frozenset()  # The lines on which those tabs and callouts open.


class _Container(Record):
    kind: str
    title: str
    closer: str  # The line that ends it; `>` for a quote; empty if its body is indented.
    indent: int = 0
    opened_at: int = 0

    @property
    def is_tab(self) -> bool:
        return self.kind in ("tab", "tab-item", "tabbed")


def plain(body: str) -> tuple[str, dict[int, Setting]]:
    """The body as ordinary markdown, and the setting of each line that has one."""
    lowered = body.lower()
    if not any(sign[0] in lowered and sign in lowered for sign in _SIGNS):
        return body, {}
    reader = _Reader()
    lines, settings = [], {}
    for number, line in enumerate(body.split("\n")):
        lines.append(reader.read(line, number))
        if reader.containers:
            tabs = tuple(box.title for box in reader.containers if box.is_tab and box.title)
            warns = any(box.kind in _WARNINGS for box in reader.containers)
            within = frozenset(box.opened_at for box in reader.containers)
            settings[number] = Setting(tabs, warns, within)
    return "\n".join(lines), settings


class _Reader:
    def __init__(self) -> None:
        self.containers: list[_Container] = []
        self._fence = ""
        self._just_opened = False

    def read(self, line: str, number: int) -> str:
        line = self._leave_finished(line)
        text = line.strip()
        if self._fence:
            if text.startswith(self._fence) and not text.strip(self._fence[0]):
                self._fence = ""
            return line
        if self.containers and text and self._closes(text):
            self.containers.pop()
            return ""
        if any(box.kind in _NOT_PROSE for box in self.containers) or _MACHINERY.fullmatch(text):
            return ""
        if self._just_opened and _OPTION.fullmatch(text):
            if text.startswith(":class:") and self.containers:
                self._set_kind(text)
            return ""
        if shortcode := _SHORTCODE.fullmatch(text):
            self._read_shortcode(shortcode[2], shortcode[3], number, closes=bool(shortcode[1]))
            return ""
        margin = line[: len(line) - len(line.lstrip())]
        opened = self._opening(text, len(margin.expandtabs(4)))
        self._just_opened = opened is not None
        if opened and len(self.containers) < _DEEPEST:
            self.containers.append(opened._replace(opened_at=number))
            shown = opened.title and not opened.is_tab and opened.kind not in _NOT_PROSE
            return f"{margin}**{opened.title}**" if shown else ""
        if fence := _FENCE.fullmatch(text):
            self._fence = fence[1]
        return line

    def _set_kind(self, attributes: str) -> None:
        """A callout of no particular kind warns if its attributes say so."""
        if kinds := set(re.findall(r"\w+", attributes.lower())).intersection(_WARNINGS):
            self.containers[-1] = self.containers[-1]._replace(kind=min(kinds))

    def _read_shortcode(self, name: str, attributes: str, number: int, *, closes: bool) -> None:
        if closes:
            if self.containers and self.containers[-1].closer == f"/{name}":
                self.containers.pop()
        elif name in (*_WARNINGS, *_CALLOUTS) and len(self.containers) < _DEEPEST:
            if not attributes.rstrip().endswith("/"):
                self.containers.append(_Container(name, "", f"/{name}", opened_at=number))
                self._set_kind(attributes)

    def _leave_finished(self, line: str) -> str:
        """Close the containers that this line lies outside, and take off the others' indent."""
        for depth, box in enumerate(self.containers):
            if box.closer == ">" and not line.lstrip().startswith(">"):
                del self.containers[depth:]
                break
            if not box.closer and line.strip():
                margin = len(line) - len(line.lstrip())
                width = len(line[:margin].expandtabs(4))
                if width <= box.indent and not self._fence:
                    del self.containers[depth:]
                    break
                line = " " * max(box.indent, width - 4) + line[margin:]
        return line

    def _closes(self, text: str) -> bool:
        closer = self.containers[-1].closer
        return len(closer) >= 3 and text.startswith(closer[:3]) and not text.strip(closer[0])

    def _opening(self, text: str, indent: int) -> _Container | None:
        if match := _INDENTED.fullmatch(text):
            return _Container((match[1] or "tab").lower(), match[2] or "", "", indent)
        if match := _ALERT.fullmatch(text) or _BOLD_ALERT.fullmatch(text):
            return _Container(match[1].lower(), match[2].strip(), ">")
        if match := _COLONS.fullmatch(text):
            if match[2].startswith("."):  # `::: package.module` pulls in API docs.
                return None
            return _Container(match[1].lower(), match[2].strip(" []"), ":::")
        fence = _FENCE.fullmatch(text)
        if fence and (match := _DIRECTIVE.fullmatch(fence[2])) and match[1] not in _CODE:
            # In R Markdown and Quarto, the braces name a language.
            if match[1] in (*_WARNINGS, *_NOT_PROSE, *_CALLOUTS):
                return _Container(match[1], match[2].strip(), fence[1])
        return None

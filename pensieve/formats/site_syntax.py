"""The markdown-it rules for what documentation sites add to markdown. Search and the page share them.

Each site has its own way to write a callout, tab or fold. All become a *box*: a pair of tokens
around the content, of which `box_of` describes the first. A line that only instructs the site
generator, such as an include, becomes a `site_command` token. What Obsidian and Logseq hide is taken
out before any of that, by `note_apps`.

The `admon` plugin is not used for `!!!`, nor `container` for `:::`. The first ends a callout at two
blank lines and reads the rest as code; the second ends a box at a `:::` inside a code block.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.myst_blocks.index import target

from pensieve.formats import fences, note_apps
from pensieve.record import Record

_KINDS_BY_TONE = {
    "note": "note info abstract summary todo question example quote seealso"
    " admonition alert callout notice",
    "tip": "tip hint success",
    "important": "important",
    "warning": "warning attention",
    "danger": "danger caution error failure bug",
}
# The kinds of callout, each with the tone that gives it a colour.
TONES = {kind: tone for tone, kinds in _KINDS_BY_TONE.items() for kind in kinds.split()}
WARNINGS = frozenset(kind for kind, tone in TONES.items() if tone in ("warning", "danger"))
TABS = ("tab", "tab-item", "tabbed")
FOLDS = ("details", "dropdown")
NOT_PROSE = {"toctree", "image", "figure", "include", "literalinclude", "contents", "raw", "meta"}
# Sphinx's remarks on a version, each with the word that it shows.
VERSIONS = {
    **dict.fromkeys(("versionadded", "version-added"), "Added"),
    **dict.fromkeys(("versionchanged", "version-changed"), "Changed"),
    **dict.fromkeys(("versionremoved", "version-removed"), "Removed"),
    **dict.fromkeys(("deprecated", "version-deprecated"), "Deprecated"),
}
FIELD = "field"  # A box that describes one parameter or setting, which its title names.
LABELS = (FIELD, *VERSIONS)  # The text of these boxes would mislead without their title.
NOTE_APPS = "note_apps"  # The name of that rule.
_DEEPEST = 40  # Parser levels. Each box scans its lines once, so this keeps parsing linear.
_INDENT = 4

HEADING_ID = re.compile(r"\{:? ?#([^\s{}]*+)[^{}]*\}")  # `## Heading {#id}`
# MkDocs, above an indented body: `!!! note "Title"`, the folded `??? note`, and `=== "Tab"`.
_ADMONITION = re.compile(
    r"(?P<marker>!!!|\?\?\?\+?) *+(?P<kind>[\w-]++)"
    r'(?:[\w -]{0,40}"(?P<title>.*)"| inline(?: end)?|(?P<unquoted> .*))?'
)
_TAB = re.compile(r'===[!+]{0,2} +"(.*)"')
# VitePress, Docusaurus and MyST: `::: tip Title`, `:::tip[Title]`, `:::{tip} Title`.
# With a dot, as in `::: package.module`, it stands for API docs and has no body.
_COLONS = re.compile(r":{3,}+ *+\{?([\w-]++)\}?(?!\.)(.*)")
_DIRECTIVE = re.compile(r"\{([\w-]+)\}(.*)")  # MyST, as the info string of a code fence.
_OPTION = re.compile(r":([\w-]+):( .*)?")  # MyST, on the first lines of a box.
# Hugo: `{{< warning >}}` or `{{% alert color="warning" %}}`, and the same with a slash to end it.
_SHORTCODE = re.compile(r"\{\{[<%] *+(?P<slash>/?)(?P<name>[\w-]++)(?P<options>[^{}]*)[>%]\}\}")
# GitHub and Obsidian, on the first line of a quote: `[!NOTE] Title`, or just `**Warning**`.
_ALERT = re.compile(r"\[!(\w+)\][+-]?(.*)|\*\*(Warning|Caution|Danger)\*\*")
# Tables of contents, and Jekyll's attributes.
INVISIBLE = re.compile(r"(?i:\[\[?_?toc_?\]\]?)|\{:[^{}]*\}")
_COMMAND = re.compile(rf"{INVISIBLE.pattern}|<<< .*|-++8<-.*|\{{%.*%\}}|{_SHORTCODE.pattern}")

# Text without one of a rule's signs cannot match it, so a caller may switch the rule off.
SIGNS = {"container_backticks": ("`{",), "container_tildes": ("~{",), "myst_target": (")=",)}


class Box(Record):
    """A callout, tab, fold or other container."""

    kind: str  # In lower case: "warning", "tab", "code-group"…
    title: str = ""  # Markdown.
    collapsed: bool = False


def parser() -> MarkdownIt:
    """Return a new parser of CommonMark, tables and site syntax."""
    # The parser drops what is nested deeper, and each level of a list counts twice.
    md = MarkdownIt("commonmark", {"maxNesting": 120}).enable("table")
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    md.core.ruler.before("block", NOTE_APPS, _as_note_apps_show_it)
    md.block.ruler.before("code", "site_syntax", _site_syntax, {"alt": interrupts})
    md.block.ruler.before("fence", "myst_target", target, {"alt": interrupts})
    md.use(container_plugin, "backticks", "`", _is_box_directive)
    return md.use(container_plugin, "tildes", "~", _is_box_directive)


def box_of(token: Token) -> Box | None:
    """Return the box that a token opens, or that a fence such as ```{toctree} stands for."""
    if "box" not in token.meta and (directive := _DIRECTIVE.fullmatch(token.info)):
        return _directive(directive[1], directive[2].strip())
    return token.meta.get("box")


def is_markup(line: str) -> bool:
    """Whether a line only opens or closes a box, or is a command. For HTML, where no rule runs."""
    return line == ":::" or bool(_COMMAND.fullmatch(line) or _box_opened_by(line))


def _as_note_apps_show_it(state: StateCore) -> None:
    """The core rule that runs `note_apps`. A first parse finds the code, which it must not touch."""
    state.src = note_apps.with_outlines_as_lists(state.src)
    if not note_apps.is_used_in(state.src):
        return
    tokens: list[Token] = []
    _code_finder().block.parse(state.src, _code_finder(), {}, tokens)
    code = (token.map for token in tokens if token.type in ("fence", "code_block") and token.map)
    code_lines = {line for start, end in code for line in range(start, end)}
    state.src = note_apps.as_shown(state.src, code_lines)


@cache
def _code_finder() -> MarkdownIt:
    return parser()


def _directive(kind: str, argument: str) -> Box:
    if kind in VERSIONS and argument[:1].isdigit():
        return Box(kind, f"{VERSIONS[kind]} in {argument}")
    return Box(kind, argument)


def _is_box_directive(info: str, _fence: str) -> bool:
    """Whether a fence holds markdown. Braces may also name a language, as in R Markdown."""
    directive = _DIRECTIVE.fullmatch(info)
    return directive is not None and directive[1] in (*TONES, *FOLDS, *VERSIONS)


def _site_syntax(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The block rule for all that has no plugin. If `silent`, it only says whether it matches."""
    first = state.bMarks[start] + state.tShift[start]
    if state.src[first : first + 1] not in "!?=:{[*<-":
        return False
    line = _line(state, start)
    if not silent and _read_first_line(state, line):
        state.line = start + 1
        return True
    may_open = state.level < _DEEPEST and not state.is_code_block(start)
    box = _box_opened_by(line) if may_open else None
    follows_bullet = not silent and state.tokens and state.tokens[-1].type == "list_item_open"
    if box is None and (follows_bullet or not _COMMAND.fullmatch(line)):
        return False
    if silent:
        return True
    if box:
        _read_box(state, start, end, box)
    else:
        state.push("site_command", "", 0).content = line
        state.line = start + 1
    return True


def _read_first_line(state: StateBlock, line: str) -> bool:
    """Read a line that describes the quote or box just opened. Return whether it was one."""
    opener = state.tokens[-1] if state.tokens else None
    if opener is None or opener.nesting != 1:
        return False
    box = box_of(opener)
    if box and (option := _OPTION.fullmatch(line)):
        box = _styled(box, line) if option[1] == "class" else box
    elif not box and opener.type == "blockquote_open" and (alert := _ALERT.fullmatch(line)):
        box = Box((alert[1] or alert[3]).lower(), (alert[2] or "").strip())
    else:
        return False
    opener.meta["box"] = box
    return True


def _box_opened_by(line: str) -> Box | None:
    if match := _ADMONITION.fullmatch(line):
        kind = match["kind"].lower()
        if match["unquoted"] and kind not in TONES:
            return None  # Only an exclamation, such as `??? who wrote this`.
        title = match["title"] or match["unquoted"] or ""
        return Box(kind, title.strip(), collapsed=match["marker"] != "!!!")
    if match := _TAB.fullmatch(line):
        return Box("tab", match[1])
    if match := _COLONS.fullmatch(line):
        title = re.sub(r"\{[^{}]*\}$", "", match[2]).strip()
        is_bracketed = title.startswith("[") and title.endswith("]")
        return _directive(match[1].lower(), title[1:-1] if is_bracketed else title)
    match = _SHORTCODE.fullmatch(line)
    if match and match["name"] in TONES and not match["slash"]:
        has_body = not match["options"].rstrip().endswith("/")
        return _styled(Box(match["name"]), match["options"]) if has_body else None
    return None


def _styled(box: Box, options: str) -> Box:
    """Return the box as a warning if its options name one, as `:class: warning` does."""
    warnings = WARNINGS.intersection(re.findall(r"\w+", options.lower()))
    return box._replace(kind=min(warnings)) if warnings else box


def _read_box(state: StateBlock, start: int, end: int, box: Box) -> None:
    """Push the tokens of the box that opens at line `start`, and move past it."""
    line = _line(state, start)
    if line[0] in ":{":
        stop, is_closed = _end_of_enclosed(state, start, end)
        indent = state.blkIndent
    else:
        stop, indent = _end_of_indented(state, start, end)
        is_closed = False
    opener = state.push("box_open", "div", 1)
    opener.map, opener.markup, opener.meta["box"] = [start, stop], line[:3], box
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, stop
    state.md.block.tokenize(state, start + 1, stop)
    state.blkIndent, state.lineMax = outer
    state.push("box_close", "div", -1)
    state.line = stop + is_closed


def _end_of_indented(state: StateBlock, start: int, end: int) -> tuple[int, int]:
    """Return the line after an indented body, and the body's indent."""
    indent = state.sCount[start] + _INDENT
    for number in range(start + 1, end):
        if state.isEmpty(number):
            continue
        if state.sCount[number] <= max(state.sCount[start], state.blkIndent):
            return number, indent
        indent = min(indent, state.sCount[number])
    return end, indent


def _end_of_enclosed(state: StateBlock, start: int, end: int) -> tuple[int, bool]:
    """Return the line at which a `:::` or Hugo box ends, and whether that line closes it.

    A box that is never closed ends with whatever holds it.
    """
    shortcode = _SHORTCODE.fullmatch(_line(state, start))
    depth, fence = 1, ""
    for number in range(start + 1, end):
        line = _line(state, number)
        if line and state.sCount[number] < state.blkIndent:
            return number, False
        if fence := fences.after(line, fence):
            continue
        if shortcode:
            other = _SHORTCODE.fullmatch(line)
            if other and other["name"] == shortcode["name"]:
                depth += -1 if other["slash"] else 1
        elif line.startswith(":::"):
            depth += bool(_COLONS.fullmatch(line)) if line.strip(":") else -1
        if depth == 0:
            return number, True
    return end, False


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

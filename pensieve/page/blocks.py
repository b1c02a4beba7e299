"""Block rules for what docs sites add to markdown: callouts, tabs, labels and footnotes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

# MkDocs: `!!! note "Title"`, the folded `??? note`, and `=== "Tab"`, each over an indented body.
_ADMONITION = re.compile(r"(?P<marker>!!!|\?\?\?\+?) *(?P<kind>[\w-]+)(?P<title>.*)")
_TAB = re.compile(r'===[!+]{0,2} +"(?P<title>.*)"')
# VitePress: `::: tip Title`. Docusaurus: `:::tip[Title]`. MyST: `:::{tip}`, also with backticks.
_CONTAINER = re.compile(r"(?P<fence>:{3,}) *\{?(?P<kind>[\w-]+)\}?(?P<title>[ \[].*)?")
_DIRECTIVE = re.compile(r"(?P<fence>`{3,})\{(?P<kind>[\w-]+)\}(?P<title>.*)")
_CODE_FENCE = re.compile(r"`{3,}|~{3,}")
_LABEL = re.compile(r"\((?P<name>[\w.:-]+)\)=")
_FOOTNOTE = re.compile(r"\[\^(?P<name>[^\]\s]+)\]:(?P<text>.*)")
_INDENT = 4

_TONES = {
    "note": "note info abstract summary todo question example quote seealso admonition",
    "tip": "tip hint success",
    "important": "important",
    "warning": "warning attention",
    "danger": "danger caution error failure bug",
}
TONE_OF = {kind: tone for tone, kinds in _TONES.items() for kind in kinds.split()}
_FOLDED = ("details", "dropdown")


def add_to(parser: MarkdownIt) -> None:
    for rule in (_indented, _fenced, _label, _footnote):
        interrupts = ["paragraph", "reference", "blockquote", "list"]
        parser.block.ruler.before("fence", rule.__name__, rule, {"alt": interrupts})


def _indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start)
    match = _ADMONITION.fullmatch(line) or _TAB.fullmatch(line)
    if not match or silent:
        return bool(match)
    indent = state.sCount[start] + _INDENT
    stop = start + 1
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] >= indent):
        stop += 1

    if match.re is _TAB:
        _open(state, "div", "tab", match["title"])
    elif match["marker"] == "!!!":
        _open_callout(state, match["kind"], _quoted(match["title"]))
    else:
        _open(state, "details", "", _quoted(match["title"]) or match["kind"].capitalize())
    _fill_and_close(state, start + 1, stop, indent)
    state.line = stop
    return True


def _fenced(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start)
    match = _CONTAINER.fullmatch(line) or _DIRECTIVE.fullmatch(line)
    if not match or (match.re is _DIRECTIVE and match["kind"] not in (*TONE_OF, *_FOLDED)):
        return False
    stop = _closing_line(state, start, end, match["fence"])
    if stop is None or silent:
        return stop is not None

    kind = match["kind"].lower()
    title = re.sub(r"\{[^{}]*\}$", "", match["title"] or "").strip()
    if title.startswith("[") and title.endswith("]"):
        title = title[1:-1]
    if kind in TONE_OF:
        _open_callout(state, kind, title)
    elif kind in _FOLDED:
        _open(state, "details", "", title or "Details")
    elif kind == "tab-item":
        _open(state, "div", "tab", title)
    else:
        _open(state, "div", "code-group" if kind == "code-group" else "", title)
    _fill_and_close(state, start + 1, stop, state.blkIndent)
    state.line = stop + 1
    return True


def _label(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """MyST's `(name)=`, which names a place and shows nothing."""
    match = _LABEL.fullmatch(_line(state, start))
    if not match or silent:
        return bool(match)
    state.push("label_open", "span", 1).attrSet("data-anchor", match["name"])
    state.push("label_close", "span", -1)
    state.line = start + 1
    return True


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = _FOOTNOTE.fullmatch(_line(state, start))
    if not match or silent:
        return bool(match)
    stop = start + 1
    while stop < end and not state.isEmpty(stop) and not _FOOTNOTE.match(_line(state, stop)):
        stop += 1
    text = match["text"] + "\n" + state.getLines(start + 1, stop, state.blkIndent, False)
    state.env.setdefault("footnotes", set()).add(match["name"])
    state.push("footnote", "", 0).meta["name"] = match["name"]
    _push_text(state, text)
    state.push("footnote_end", "", 0).meta["name"] = match["name"]
    state.line = stop
    return True


def _line(state: StateBlock, number: int) -> str:
    """A line without its indent, or nothing if the indent makes it code."""
    if state.sCount[number] - state.blkIndent >= _INDENT:
        return ""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _quoted(title: str) -> str:
    """What stands between the outer quotes. Words before them only style the callout."""
    return title.partition('"')[2].rpartition('"')[0] if '"' in title else title.strip()


def _closing_line(state: StateBlock, start: int, end: int, fence: str) -> int | None:
    code_fence = ""
    for number in range(start + 1, end):
        line = _line(state, number)
        if code_fence:
            code_fence = "" if _closes(line, code_fence) else code_fence
        elif _closes(line, fence):
            return number
        elif line.startswith(fence):  # Only a shorter fence nests, so this one was left open.
            return None
        elif opening := _CODE_FENCE.match(line):
            code_fence = opening[0]
    return None


def _closes(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _open_callout(state: StateBlock, kind: str, title: str) -> None:
    tone = TONE_OF.get(kind.lower(), "note")
    _open(state, "div", f"callout {tone}", title or kind.capitalize())


def _open(state: StateBlock, tag: str, classes: str, title: str) -> None:
    state.push("box_open", tag, 1).attrSet("class", classes)
    if title:
        title_tag = "summary" if tag == "details" else "p"
        state.push("box_title_open", title_tag, 1).attrSet("class", "label")
        _push_text(state, title)
        state.push("box_title_close", title_tag, -1)


def _fill_and_close(state: StateBlock, start: int, stop: int, indent: int) -> None:
    """Read the lines as the body of the box that was opened last."""
    box = next(token for token in reversed(state.tokens) if token.type == "box_open")
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, stop
    state.md.block.tokenize(state, start, stop)
    state.blkIndent, state.lineMax = outer
    state.push("box_close", box.tag, -1)


def _push_text(state: StateBlock, text: str) -> None:
    token = state.push("inline", "", 0)
    token.content = text.strip()
    token.children = []

"""Converting MDX to markdown, line for line. Imports and JSX go; components become `:::` boxes."""

import re

from pensieve.formats import fences

_MODULE_LINE = re.compile(
    r"import\s+(?:[{*'\"]|[\w$]++\s*+(?:,|from\s+['\"]))"
    r"|export\s+(?:const|let|var|default|function|async|class|[{*])"
)
_IMPORT = re.compile(r"(?:\A|\n\n)\n?import [^\n]{1,200} from ['\"]")
_ATTRIBUTES = r"""(?:[^<>"'{}]|"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"""
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>[A-Z][\w.]*+)(?P<attributes>{_ATTRIBUTES})>")
_CODE_OR_MARKUP = re.compile(rf"(?P<code>`[^`]*+`)|\{{/\*[^{{}}]*\*/\}}|{_TAG.pattern}")
_LONGEST_TAG_LINES = 30
_DEEPEST = 9
_CALLOUTS = ("callout", "admonition", "aside", "alert", "notice", "banner")
_KINDS = ("warning", "caution", "danger", "error", "note", "tip", "info", "important")
_TABS = ("tab", "tabitem", "tabs.tab")


def is_used_in(body: str) -> bool:
    """Whether a `.md` body is really MDX, as in Docusaurus: it has an import outside code."""
    if "import " not in body or not _IMPORT.search(body):
        return False
    text = fences.without_code(body)
    return "<script" not in text and _IMPORT.search(text) is not None


def as_markdown(body: str) -> str:
    converter = _MdxConverter(body.split("\n"))
    while len(converter.done) < len(converter.lines):
        converter.done += converter.read(len(converter.done))
    return "\n".join(converter.done)


class _MdxConverter:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.done: list[str] = []
        self._open: list[tuple[str, str]] = []  # Each element's name and kind of box.
        self._fence = ""
        self._margin: int | None = 0  # Indentation means nothing in JSX. None: not yet seen.

    def read(self, at: int) -> list[str]:
        """Return the markdown for the line at `at`, and for any lines that continue it."""
        line = self.lines[at]
        text = line.strip()
        if not text:
            return [line]
        if self._fence or fences.opens_code(line):
            self._fence = fences.after(line, self._fence)
            return [self._dedented(line)]
        follows_prose = bool(self.done and self.done[-1].strip())
        if _MODULE_LINE.match(line) and not follows_prose:
            return self._module(at)
        if text.startswith("{/*") and "*/}" not in text:
            return self._comment(at)
        if re.match("</?[A-Z]", text) and (converted := self._tag(at)):
            return converted
        return [self._dedented(_CODE_OR_MARKUP.sub(lambda found: found["code"] or "", line))]

    def _module(self, start: int) -> list[str]:
        """Blank out an import or export. It ends at a blank line, unless brackets go on past it."""
        end, brackets = start, 0
        while end < len(self.lines):
            line = self.lines[end]
            goes_on = brackets > 0 and "".join(self.lines[end + 1 : end + 2])[:1] in " \t})]"
            if not (line.strip() or goes_on):
                break
            brackets += sum(map(line.count, "({[")) - sum(map(line.count, ")}]"))
            end += 1
        return [""] * (end - start)

    def _comment(self, start: int) -> list[str]:
        end = start
        while end + 1 < len(self.lines) and "*/}" not in self.lines[end]:
            end += 1
        return [""] * (end + 1 - start)

    def _tag(self, at: int) -> list[str] | None:
        """Convert the JSX tag that starts this line and may span more. None if there is no tag."""
        line = self.lines[at]
        source = "\n".join(self.lines[at : at + _LONGEST_TAG_LINES]).lstrip()
        tag = _TAG.match(source)
        if tag is None:
            return None
        blanks = [""] * tag[0].count("\n")
        rest = source[tag.end() :].partition("\n")[0]
        text = _CODE_OR_MARKUP.sub(lambda found: found["code"] or "", rest).strip()
        kind, title = _kind_and_title(tag["name"], tag["attributes"])
        if tag["closes"]:
            return [self._close(tag["name"]) or text, *blanks]
        stays_open = not tag["attributes"].endswith("/") and f"</{tag['name']}>" not in rest
        if stays_open and not text and len(self._open) < _DEEPEST:
            return [self._opening(tag["name"], kind, title), *blanks]
        label = title or (kind.capitalize() if kind in _KINDS else "")
        margin = self._dedented(line).partition("<")[0]
        return [*blanks, margin + (f"**{label}:** {text}" if label and text else text)]

    def _opening(self, name: str, kind: str, title: str) -> str:
        self._open.append((name, kind))
        self._margin = None
        if kind:
            return f":::{kind} {title}".rstrip()
        return f"**{title}**" if title else ""

    def _close(self, name: str) -> str:
        if not self._open or self._open[-1][0] != name:
            return ""
        _, kind = self._open.pop()
        self._margin = None if self._open else 0
        return ":::" if kind else ""

    def _dedented(self, line: str) -> str:
        indent = len(line) - len(line.lstrip())
        if self._margin is None and line.strip():
            self._margin = indent
        return line[min(indent, self._margin or 0) :]


def _kind_and_title(name: str, attributes: str) -> tuple[str, str]:
    """Return the kind of box that a component stands for ("" for none), and its title."""
    values = dict(re.findall(r"""\b(\w{1,20})=\{?["']([^"'\n]{0,200})["']""", attributes))
    title = values.get("title") or values.get("label", "")
    name = name.lower()
    if name in _TABS:
        return "tab-item", title or values.get("value", "")
    if name in _CALLOUTS:
        kind = values.get("type") or values.get("variant") or values.get("severity", "")
        kind = "warning" if kind == "warn" else kind
        return kind if kind in _KINDS else "note", title
    return name if name in _KINDS else "", title

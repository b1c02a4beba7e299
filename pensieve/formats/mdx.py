"""Converting MDX to markdown, line for line. Imports and JSX go; components become `:::` boxes."""

import re

from pensieve.formats import fences
from pensieve.formats.site_syntax import FIELD

_MODULE_LINE = re.compile(
    r"import\s+(?:[{*'\"]|[\w$]++\s*+(?:,|from\s+['\"]))"
    r"|export\s+(?:const|let|var|default|function|async|class|[{*])"
)
_IMPORT = re.compile(r"\n\nimport [^\n]{1,200} from ['\"]")
_ATTRIBUTES = r"""(?:[^<>"'{}]|"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"""
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>[A-Z][\w.]*+)(?P<attributes>{_ATTRIBUTES})>")
_CODE_OR_MARKUP = re.compile(rf"(?P<code>`[^`]*+`)|\{{/\*[^{{}}]*\*/\}}|{_TAG.pattern}")
_LONGEST_TAG_LINES = 30
_DEEPEST = 9
_CALLOUTS = ("callout", "admonition", "aside", "alert", "notice", "banner")
_KINDS = ("warning", "caution", "danger", "error", "note", "tip", "info", "important")
_TABS = ("tab", "tabitem", "tabs.tab")
_ATTRIBUTE = (
    r"""\b(\w{1,20}+)(?:=(?:\{?"([^"\n]{0,200})"|\{?'([^'\n]{0,200})'|\{([^{}\n]{0,200})\}))?"""
)
# The attributes that name a parameter or a setting, and those that describe it.
_NAMING = ("name", "path", "query", "body", "header", "param", "prop")
_DESCRIBING = ("type", "default", "defaultValue", "required", "optional", "deprecated")
_FIELD_COMPONENTS = ("field", "param", "parameter", "property")


def is_used_in(body: str) -> bool:
    """Whether a `.md` body is really MDX, as in Docusaurus: it has an import outside code."""
    if "import " not in body or not _IMPORT.search(f"\n\n{body}"):
        return False
    text = fences.without_code(body)
    return "<script" not in text and _IMPORT.search(f"\n\n{text}") is not None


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
        if kind == FIELD and tag["attributes"].endswith("/"):
            text = text or _values(tag["attributes"]).get("description", "")
        stays_open = not tag["attributes"].endswith("/") and f"</{tag['name']}>" not in rest
        if stays_open and not text and len(self._open) < _DEEPEST:
            return [self._opening(tag["name"], kind, title), *blanks]
        if kind == FIELD and not text:
            text, title = f"**{title}**", ""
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
    values = _values(attributes)
    title = values.get("title") or values.get("label", "")
    name = name.lower()
    if name in _TABS:
        return "tab-item", title or values.get("value", "")
    if name in _CALLOUTS:
        kind = values.get("type") or values.get("variant") or values.get("severity", "")
        kind = "warning" if kind == "warn" else kind
        return kind if kind in _KINDS else "note", title
    if label := field_label(name, attributes):
        return FIELD, label
    return name if name in _KINDS else "", title


def field_label(component: str, attributes: str) -> str:
    """Return "`retries` (type: int, default: 5)" for a component that describes a field, or ""."""
    values = _values(attributes)
    name = next((values[key] for key in _NAMING if values.get(key)), "")
    details = []
    for key in _DESCRIBING:
        is_switch = key in ("required", "optional", "deprecated")
        if is_switch and values.get(key) in ("", "true"):
            details.append(key)
        elif not is_switch and values.get(key):
            details.append(f"{key.removesuffix('Value')}: {values[key]}")
    if name and details:
        return f"`{name}` ({', '.join(details)})"
    return f"`{name}`" if name and component.lower().endswith(_FIELD_COMPONENTS) else ""


def _values(attributes: str) -> dict[str, str]:
    """Return each attribute's value. That of a bare one, such as `required`, is empty."""
    return {key: "".join(forms) for key, *forms in re.findall(_ATTRIBUTE, attributes)}

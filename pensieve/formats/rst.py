"""Converting reStructuredText to markdown, line for line, so that line numbers stay right.

Docutils is not used: it knows none of Sphinx's directives, and keeps no line for many blocks.
"""

import re
from collections.abc import Sequence

from pensieve.formats import rst_tables
from pensieve.formats.rst_inline import InlineConverter
from pensieve.formats.site_syntax import VERSIONS
from pensieve.text.escape import fenced

_DEEPEST = 12
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_DIRECTIVE = re.compile(r"\.\. +([\w:+-]{1,60}?) ?::(?: +(.*))?")
_FOOTNOTE = re.compile(r"\.\. +\[#?([\w.*-]*)\](?: +(.*))?")
_ITEM = re.compile(r"([-*+•]|(?:\d{1,3}|#)[.)]|\((?:\d{1,3}|#)\))(?: +|$)")
_FIELD = re.compile(r":([^:`\s][^:`]{0,80}):(?: +(.*))?")

_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "parsed-literal", "math")
_CALLOUTS = (
    *("warning", "caution", "danger", "attention", "error"),
    *("note", "tip", "hint", "important", "seealso"),
)
_TABS = ("tab", "tab-item", "group-tab", "tabbed")
_TITLED = (
    *("admonition", "topic", "sidebar", "rubric"),
    *("dropdown", "card", "grid-item-card", "table"),
)
# Each documents one named thing, which makes a heading.
_OBJECTS = (
    *("function", "method", "class", "exception", "attribute", "data", "decorator", "property"),
    *("option", "cmdoption", "envvar", "confval", "setting", "describe", "type", "macro"),
)
_DESCRIBING_OPTIONS = ("type", "default", "value")
_NOT_PROSE = (
    *("toctree", "contents", "include", "literalinclude", "image", "figure", "raw", "meta"),
    *("index", "highlight", "autosummary", "testsetup", "testcleanup", "role", "graphviz"),
)


def as_markdown(text: str) -> str:
    lines = [line.expandtabs().rstrip() for line in text.split("\n")]
    converter = _RstConverter(InlineConverter(lines))
    # One more line, on which a code block at the very end can close.
    return "\n".join(converter.convert([*lines, ""], 0)).removesuffix("\n")


class _RstConverter:
    def __init__(self, inline: InlineConverter) -> None:
        self._inline = inline
        self._styles: list[tuple[str, bool]] = []  # Of headings, in the order of their levels.
        self._level = 1

    def convert(self, lines: Sequence[str], depth: int) -> list[str]:
        if depth > _DEEPEST:
            return [line.strip() for line in lines]
        done: list[str] = []
        is_code_next = False
        while len(done) < len(lines):
            at = len(done)
            line = lines[at]
            if not line:
                done.append("")
                continue
            if line[0] == " ":
                body = _dedented(lines[at : _end_of_indent(lines, at)])
                if is_code_next and any(done[-2:]):
                    done += _indented(body, 4)  # This leaves the blank lines to other blocks.
                elif is_code_next:
                    _add_code(done, body, "")
                else:
                    done += self.convert(body, depth + 1)
            elif not self._add_construct(done, lines, depth):
                paragraph = lines[at : _end_of_paragraph(lines, at)]
                done += self._paragraph(paragraph)
                is_code_next = paragraph[-1].endswith("::")
                continue
            is_code_next = False
        return done

    def _add_construct(self, done: list[str], lines: Sequence[str], depth: int) -> bool:
        """Convert the heading, directive, table or item at the next line. False if none."""
        at = len(done)
        line = lines[at]
        if heading := self._heading(lines[at : at + 3]):
            done += heading
        elif line == ".." or line.startswith((".. ", "__ ")):
            self._add_explicit(done, line, _body_below(lines, at), depth)
        elif table := rst_tables.drawn_at(lines, at):
            done += rst_tables.as_markdown(table, self._inline.convert)
        elif len(line) > 3 and _ADORNMENT.fullmatch(line):
            done.append("")
        elif item := _ITEM.match(line):
            number = item[1].strip("().").replace("#", "1")
            marker = f"{number}. " if number.isdigit() else "- "
            done += self._item(
                marker, line[item.end() :], _body_below(lines, at, item.end()), depth
            )
        elif field := _FIELD.fullmatch(line):
            body = _body_below(lines, at)
            text = f"**{field[1]}:** {field[2] or ''}"
            done += self._item("- ", text, body, depth) if field[2] or any(body) else [""]
        elif line.startswith(">>>"):
            end = at
            while end < len(lines) and lines[end]:
                end += 1
            _add_code(done, lines[at : end + 1], "pycon")
        else:
            return False
        return True

    def _heading(self, lines: Sequence[str]) -> list[str] | None:
        first, second, third = [*lines, "", ""][:3]
        if _ADORNMENT.fullmatch(first) and second and third == first:
            title, style, blanks = second.strip(), (first[0], True), ([""], [""])
        elif _ADORNMENT.fullmatch(second) and len(second) >= min(len(first), 4) and second != "::":
            title, style, blanks = first, (second[0], False), ([], [""])
        else:
            return None
        if style not in self._styles:
            self._styles.append(style)
        self._level = min(self._styles.index(style) + 1, 6)
        return [*blanks[0], f"{'#' * self._level} {self._inline.convert(title)}", *blanks[1]]

    def _paragraph(self, lines: Sequence[str]) -> list[str]:
        text = "\n".join(line.removeprefix("| ") for line in lines)
        if text.endswith("::"):
            text = text[:-2] if text[-3:-2] in ("", " ", "\n") else text[:-1]
        # What would open a block in markdown is only text here.
        return re.sub(r"(?m)^(?=[#><]|~~~)", r"\\", self._inline.convert(text)).split("\n")

    def _item(self, marker: str, first: str, body: Sequence[str], depth: int) -> list[str]:
        opening, *rest = self.convert([first, *body], depth + 1)
        return [marker + opening, *_indented(rest, len(marker))]

    def _add_explicit(self, done: list[str], line: str, body: list[str], depth: int) -> None:
        """Convert a `..` block: a directive or footnote. Anything else becomes blank lines."""
        if directive := _DIRECTIVE.fullmatch(line):
            name = directive[1].lower().rpartition(":")[2]
            self._add_directive(done, name, directive[2] or "", body, depth + 1)
        elif footnote := _FOOTNOTE.fullmatch(line):
            done += self.convert([f"[{footnote[1]}] {footnote[2] or ''}", *body], depth + 1)
        else:
            done += [""] * (len(body) + 1)

    def _add_directive(
        self, done: list[str], name: str, argument: str, body: list[str], depth: int
    ) -> None:
        options, body = _without_options(body)
        if name == "admonition":
            name = next(
                (kind for kind in options.get("class", "").split() if kind in _CALLOUTS), name
            )
            argument = f"**{argument}**" if name in _CALLOUTS else argument
        if name in _NOT_PROSE:
            done += [""] * (len(body) + 1)
        elif name in _CODE:
            done += _fenced(body, argument if re.fullmatch(r"[\w+-]+", argument) else "")
        elif name in _CALLOUTS:
            self._add_callout(done, name, argument, body, depth)
        elif name in _TABS:
            done += [f'=== "{argument}"', *_indented(self.convert(body, depth), 4)]
        elif name in ("list-table", "csv-table"):
            table = rst_tables.from_list(body) if name == "list-table" else None
            table = table or rst_tables.from_csv(body, options.get("header", ""))
            done += ["", *rst_tables.as_markdown(table, self._inline.convert)]
        elif name in VERSIONS or name == "deprecated-removed":
            label, remark = _version_label(name, argument)
            first = f"*{label}:* {remark}" if remark or any(body) else f"*{label}.*"
            done += self.convert([first, *body], depth)
        elif argument and (name in _OBJECTS or (name.startswith("auto") and any(body))):
            heading = f"{'#' * min(self._level + depth, 6)} `{argument}`"
            described = [f":{key}: {options[key]}" for key in _DESCRIBING_OPTIONS if key in options]
            done += [heading, *self.convert([*described, *body[len(described) :]], depth)]
        elif name not in _TITLED and _is_prose(argument, body):
            done += self.convert([f"**{name.capitalize()}:** {argument}", *body], depth)
        else:
            title = f"**{self._inline.convert(argument)}**" if argument and name in _TITLED else ""
            done += [title, *self.convert(body, depth)]

    def _add_callout(
        self, done: list[str], kind: str, first: str, body: list[str], depth: int
    ) -> None:
        """Convert an admonition to MkDocs's `!!! kind`, or to a bold label if no line is free."""
        if not first:
            done += [f"!!! {kind}", *_indented(self.convert(body, depth), 4)]
        elif done and not done[-1]:
            done[-1] = f"!!! {kind}"
            done += _indented(self.convert([first, *body], depth), 4)
        else:
            done += self.convert([f"**{kind.capitalize()}:** {first}", *body], depth)


def _version_label(name: str, argument: str) -> tuple[str, str]:
    """Return words such as "Removed in 3.0", and the rest of the directive's first line."""
    version, _, remark = argument.partition(" ")
    if name in VERSIONS:
        return f"{VERSIONS[name]} in {version}", remark
    removal, _, remark = remark.partition(" ")
    return f"Deprecated in {version}, removed in {removal}", remark


def _is_prose(argument: str, body: Sequence[str]) -> bool:
    """Whether an unknown directive's first line starts its text, where most have a name or a path."""
    return argument.endswith((".", "!", "?", "。")) or (" " in argument and any(body[:1]))


def _fenced(body: list[str], language: str) -> list[str]:
    """Return a code directive as a code block, with one line for the directive and each of `body`."""
    code = "\n".join(body).strip("\n")
    lines = fenced(code, language).split("\n") if code else []
    spare = len(body) + 1 - len(lines)
    return lines + [""] * spare if spare >= 0 else ["", *_indented(body, 4)]


def _add_code(done: list[str], lines: Sequence[str], language: str) -> None:
    """Append code, with fences on the blank lines around it, or indented if there are none."""
    written = [at for at, line in enumerate(lines) if line]
    start = len(done)
    has_room = bool(written) and not lines[-1] and bool(done) and not done[-1]
    done += lines if has_room else _indented(lines, 4)
    if has_room:
        fence = fenced("\n".join(lines)).partition("\n")[0]
        done[start + written[0] - 1] = fence + language
        done[start + written[-1] + 1] = fence


def _without_options(body: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return a directive's `:name: value` options, and its body with those lines blanked."""
    options = {}
    used = 0
    for line in body:
        if field := _FIELD.fullmatch(line):
            options[field[1]] = field[2] or ""
        elif not (options and line.startswith(" ")):
            break
        used += 1
    return options, [""] * used + _dedented(body[used:])


def _end_of_indent(lines: Sequence[str], at: int) -> int:
    while at < len(lines) and lines[at][:1] in ("", " "):
        at += 1
    return at


def _end_of_paragraph(lines: Sequence[str], at: int) -> int:
    at += 1
    while at < len(lines) and lines[at][:1] not in ("", " "):
        at += 1
    return at


def _body_below(lines: Sequence[str], at: int, most: int | None = None) -> list[str]:
    return _dedented(lines[at + 1 : _end_of_indent(lines, at + 1)], most)


def _dedented(lines: Sequence[str], most: int | None = None) -> list[str]:
    margin = min((len(line) - len(line.lstrip(" ")) for line in lines if line), default=0)
    return [line[min(margin, most or margin) :] for line in lines]


def _indented(lines: Sequence[str], width: int) -> list[str]:
    return [" " * width + line if line else "" for line in lines]

"""Converting the inline markup of reStructuredText and Sphinx to markdown, keeping line breaks."""

import re
from collections.abc import Iterable

_MARKUP = re.compile(
    r"``(?P<literal>(?:[^`]|`(?!`)){1,1000}+)``"
    r"|(?:(?<![\w:]):(?P<role>[\w:+-]{1,40}):)?`(?P<text>[^`]{1,1000}+)`(?P<link>__?)?"
    r"|\|(?P<substitution>[^|\s][^|\n]{0,80}+)\|(?:__?)?"
    r"|(?<![\w.-])(?P<word>[^\W_][\w.-]{0,80}+)(?<=_)"
)
_TARGET = re.compile(r" *+\.\. _`?([^:`]{1,200}+)`?:(.*)")
_SUBSTITUTION = re.compile(r" *+\.\. \|([^|]{1,80}+)\| ++([\w-]++)::(.*)")
_LONGEST_REPLACEMENT = 200
_PROSE_ROLES = ("ref", "term", "abbr", "dfn", "guilabel", "menuselection", "emphasis", "numref")
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "issue": "#", "pr": "#"}


class InlineConverter:
    def __init__(self, lines: Iterable[str]) -> None:
        """Collect the link targets and substitutions that the lines of a whole file define."""
        self._targets: dict[str, str] = {}
        self._substitutions: dict[str, str] = {}
        for line in lines:
            if target := _TARGET.match(line):
                self._targets[target[1].lower()] = target[2].strip()[:_LONGEST_REPLACEMENT]
            elif defined := _SUBSTITUTION.match(line):
                text = defined[3].strip() if defined[2] == "replace" else ""  # Else a badge.
                self._substitutions[defined[1]] = text[:_LONGEST_REPLACEMENT].replace("``", "`")

    def convert(self, text: str) -> str:
        return _MARKUP.sub(self._with_its_line_breaks, text)

    def _with_its_line_breaks(self, match: re.Match[str]) -> str:
        converted = self._converted(match)
        lost = match[0].count("\n") - converted.count("\n")
        return converted + "\n" * lost

    def _converted(self, match: re.Match[str]) -> str:
        if literal := match["literal"]:
            return match[0] if "`" in literal else f"`{literal}`"
        if name := match["substitution"]:
            return self._substitutions.get(name, match[0])
        if word := match["word"]:
            name = word.removesuffix("_")
            return self._link(name, "") if name.lower() in self._targets else word
        if match["link"]:
            label, target = _label_and_target(match["text"])
            return self._link(label or target, target)
        return of_role(match["role"] or "", match["text"], page_ending=".rst")

    def _link(self, label: str, target: str) -> str:
        if not target or target.endswith("_"):
            name = " ".join((target.removesuffix("_") or label).lower().split())
            target = self._targets.get(name, "")
        return f"[{label}]({target})" if "/" in target or "." in target else label


def _label_and_target(text: str) -> tuple[str, str]:
    """Split `label <target>` in two. Plain text is a label with no target."""
    label, bracket, target = text.rpartition("<")
    if bracket and target.endswith(">") and label[-1:] in ("", " ", "\n"):
        return label.rstrip(), "".join(target[:-1].split())
    return text, ""


def of_role(role: str, text: str, *, page_ending: str) -> str:
    """Return, as markdown, what Sphinx shows for a role such as `py:func` or `doc`."""
    role = role.rpartition(":")[2]
    label, target = _label_and_target(text)
    if role == "doc":
        page = target or "".join(label.split())
        name = label if target else page.rpartition("/")[2]
        return name if ":" in page else f"[{name}]({page}{page_ending})"
    if role in _NUMBERED_ROLES and not target:
        return _NUMBERED_ROLES[role] + label
    if role == "ref" and not target:  # Sphinx shows the heading that has this label.
        return re.sub("[-_]", " ", label)
    if role in _PROSE_ROLES:
        return label or target
    if role and label.startswith("~"):  # Sphinx shows only the last part of such a name.
        label = label[1:].rpartition(".")[2]
    name = label or target
    return f"`{name if role in ('', 'file') else name.lstrip('!.')}`"

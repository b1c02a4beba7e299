"""Finding what a note refers to: other notes, and source files."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import EXACTLY, ON_A_SITE, SHORT_TERM, CodeRef, Link, id_of, is_note_file

_WIKI = re.compile(r"\[\[([^\[\]|#]++)[^\[\]]*+\]\]")
_MARKDOWN = re.compile(r"\]\(\s*+(?:<([^<>#]++)[^<>]*+>|([^\s()#]++)[^()]*+)\)")
_LABEL = re.compile(r"\[([^\[\]]++)\](?!\(|\[[^\]]|\])")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_ATTACHMENT = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|canvas|base"
    r"|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm)$"
)
# A placeholder, a table of contents, a shell's test, or a list of numbers or strings.
_NOT_A_NAME = (
    r"""(?i)[\s\\]*+|\s*+(?:none|_?toc_?)\s*| (?:-\w|!|\$).* |-?[\d.]++,[\d., -]*|["'].*["']"""
)
_LABEL_FIRST = re.compile(r"\[\[[^\[\]|]++\|")
_LABELS = {
    "based-on": re.compile(r"\W*(based[- ]on|基于)", re.IGNORECASE),
    "leads-to": re.compile(r"\W*(leads[- ]to|导致)", re.IGNORECASE),
}
_ENDING = re.compile(r"\.[A-Za-z]")
_LINES = r"[:#]L?\d[\d,L-]*"
_NAME = r"[\w$]++(?:-[\w$]++)*+"  # A key of a configuration file may have dashes.
_BARE_SYMBOL = rf"(?=[A-Za-z_$]){_NAME}(?:(?:::|[.#]){_NAME})*+"
# A code span marks where a symbol ends, so it may hold more: `(*T).Run`, `jobs[0].name`, `valid?`.
# What follows it in brackets is a call's arguments or a test's parameters.
_WHOLE_SYMBOL = r"(?P<symbol>(?:\(\*?\w++\)|[\w$@#~\"'])[^\s()]*?)(?:\(.*\)|\[[^\]\d][^\]]*\])?"
_BARE_PATH = re.compile(
    rf"(?<![\w/.~@*-])(?P<path>[\w.@/-]{{1,200}}\.[A-Za-z]\w{{0,7}})(?![\w/])"
    rf"(?:::(?P<symbol>{_BARE_SYMBOL})|{_LINES})?",
    re.ASCII,
)
# In a code span a path may hold spaces or any script, and needs no extension if it has a folder.
_PATH = r"[\w.@][\w.@+$ /\\()\[\]-]{0,200}?(?:\.[A-Za-z](?:\w{0,7}|\w++(?=::))|/\.?[\w-]+/?)"
# Before a symbol, these are files too: `.env`, `Makefile`. Any other bare word is a namespace.
_KNOWN_AS_A_FILE = r"(?:\.[\w-]++|(?:make|just|(?!Profile)[A-Z]\w{1,20}?)file)(?=::)"
_WHOLE_PATH = re.compile(
    rf"(?P<path>{_PATH}|{_KNOWN_AS_A_FILE})"
    rf"(?:::{_WHOLE_SYMBOL}|(?:{_LINES})?(?:\(\))?)"
)


def links(
    prose: Sequence[tuple[int, str]],
    path: str,
    definitions: Mapping[str, str] | None = None,
    *,
    label_first: bool = False,
) -> Iterator[Link]:
    """Yield the wiki and markdown links to notes.

    `definitions` are the targets of `[text][label]`. `label_first` is Dendron's `[[label|target]]`.
    """
    for at, (line, text) in enumerate(prose):
        if "]" not in text or _opens_a_toml_table(prose[at : at + 2]):
            continue
        text = _CODE_SPAN.sub("", text)
        kind = next((kind for kind, label in _LABELS.items() if label.match(text)), "related")
        if label_first:
            text = _LABEL_FIRST.sub("[[", text)
        for written in _WIKI.findall(text):
            target = written.strip().rstrip("\\")
            if not (re.fullmatch(_NOT_A_NAME, written) or _ATTACHMENT.search(target)):
                yield Link(id_of(target), kind, line)
        targets = _link_targets(text) + (_defined_targets(text, definitions) if definitions else [])
        for target in filter(is_note_file, targets):
            yield Link(link_target(target, path), kind, line)


def link_target(file: str, path: str) -> str:
    """Return the `Link.target` for a markdown link to `file` in the note at `path`."""
    if file.startswith("/"):
        return ON_A_SITE + id_of(file.lstrip("/"))
    prefix = INCLUDED if path.startswith(INCLUDED) else ""
    folder = posixpath.dirname(path.removeprefix(prefix))
    joined = posixpath.normpath(posixpath.join(folder, file))
    if joined.startswith("../") and not prefix:  # Out of the bank and into the project.
        return EXACTLY + id_of(INCLUDED + re.sub(r"^(\.\./)+", "", joined))
    return EXACTLY + id_of(prefix + joined.removeprefix(SHORT_TERM))


def code_refs(prose: Iterable[tuple[int, str]]) -> Iterator[CodeRef]:
    """Yield everything that looks like a file path, with any `::symbol`.

    Many are not paths. They are dropped later, when git has no record of them.
    """
    for line, text in prose:
        if "/" not in text and "::" not in text and not _ENDING.search(text):
            continue
        if "[[" in text or "://" in text:
            text = re.sub(r"://\S+", "", _WIKI.sub(" ", text))
        spans = _CODE_SPAN.findall(text) + _link_targets(text)
        matches = list(filter(None, map(_WHOLE_PATH.fullmatch, spans)))
        for match in matches:
            if match["symbol"] and " " not in match["path"]:  # Or its start would be found again.
                text = text.replace(f"`{match[0]}`", " ")
        for word in [word for word in text.split() if "." in word]:
            matches += _BARE_PATH.finditer(word)
        if not matches:
            continue
        found = {(_cited_path(match["path"]), match["symbol"] or "") for match in matches}
        fragments = _fragments({path for path, _ in found})
        for path, symbol in sorted(found):
            if not (path in fragments or path.startswith("/") or path in ("e.g", "i.e")):
                yield CodeRef(path, symbol, line)


def _opens_a_toml_table(lines: Sequence[tuple[int, str]]) -> bool:
    """Whether two lines are `[[name]]` and `key = value`, as in a site's own markup for code."""
    if len(lines) < 2 or not lines[0][1].lstrip().startswith("[["):
        return False
    return re.match(r"\s*+\[\[[\w.-]++\]\]\W*+[\w.-]++ ?= ?", lines[0][1] + lines[1][1]) is not None


def _cited_path(written: str) -> str:
    return re.sub(r"^(\.{1,2}/)+", "", written.replace("\\", "/").rstrip("/"))


def _fragments(paths: set[str]) -> set[str]:
    """Return the paths that are only the end of another that has a space or non-ASCII letters."""
    tails: set[str] = set()
    for path in paths:
        if not path.isascii() or (" " in path and "/" in path.split()[0]):
            tails.update(tail for at in range(1, len(path) + 1) if (tail := path[at:]) in paths)
    return tails


def _link_targets(text: str) -> list[str]:
    if "](" not in text:
        return []
    targets = (unquote(angled or bare) for angled, bare in _MARKDOWN.findall(text))
    return [target for target in targets if ":" not in target]


def _defined_targets(text: str, definitions: Mapping[str, str]) -> list[str]:
    """Return the local targets of `[text][label]`, `[label][]` and `[label]`."""
    labels = (" ".join(label.split()).upper() for label in _LABEL.findall(text))
    targets = (definitions[label].partition("#")[0] for label in labels if label in definitions)
    return [unquote(target) for target in targets if ":" not in target]

"""The page as one HTML document, with its data, styles and scripts inside it, and saving it."""

import json
import os
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from pensieve.bank import files, templates
from pensieve.bank.folder import Bank
from pensieve.bank.gate import is_inside
from pensieve.bank.note import is_note_file
from pensieve.errors import InputError
from pensieve.page import data
from pensieve.search.view import View

_MARK = b"<!-- pensieve:page -->\n"  # It ends a saved page. No other file is written over.
_STYLES = ("layout", "prose", "screens", "review")
_LIBRARIES = ("force-graph.min", "minisearch")
# These share one scope, and `main` starts the page.
_SCRIPTS = (
    "bank",
    "elements",
    "address",
    "words",
    "search-names",
    "search",
    "search-box",
    "sidebar",
    "prose",
    "model",
    "review",
    "note",
    "contents",
    "routes",
    "graph-labels",
    "graph",
    "main",
)


def render(view: View) -> str:
    records = json.dumps(data.gather(view), default=vars, ensure_ascii=False)
    script = _script()
    return templates.render(
        "view/page.html",
        style=_joined("view/styles/{}.css", _STYLES),
        # Either of these could end the block.
        data=records.replace("</", "<\\/").replace("<!", "\\u003c!"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        licences=templates.render("view/vendor/LICENSES.txt").replace("--", "- -"),
    )


def _script() -> str:
    libraries = _joined("view/vendor/{}.js", _LIBRARIES)
    own = _joined("view/scripts/{}.js", _SCRIPTS)
    return f'{libraries}\n(() => {{\n"use strict";\n{own}}})();\n'


def _joined(pattern: str, names: tuple[str, ...]) -> str:
    return "\n".join(templates.render(pattern.format(name)) for name in names)


def destination(bank: Bank, output: str | None) -> Path:
    """Return where to write the page. Raises InputError if that would replace another file."""
    if not output:
        return bank.state("view.html")
    path = Path(output).absolute()
    named = Path(os.path.normpath(path))
    if named.is_relative_to(bank.project):
        bank.gate.check(named)
    if is_note_file(path.name) and is_inside(path, bank.root):
        raise InputError(f"{output} is a place for a note. Give a name that ends in .html.")
    if path.exists() and not _is_replaceable(path):
        raise InputError(
            f"{output} exists and is not a page of Pensieve's, so it was left alone. "
            "Give another name, or delete it first."
        )
    return path


def write(path: Path, html: str) -> None:
    files.write(path, html.encode("utf-8", "replace") + _MARK, durable=False)


def _is_replaceable(path: Path) -> bool:
    """Whether the path is an empty file, or a page that Pensieve wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - len(_MARK), 0))
        return stream.read() in (b"", _MARK)

"""The page as one HTML document, with its data, styles and scripts inside it."""

import json
from base64 import b64encode
from hashlib import sha256

from pensieve.bank import templates
from pensieve.page import contents
from pensieve.search.view import View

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
    "overview",
    "routes",
    "graph-labels",
    "graph",
    "main",
)


def render(view: View) -> str:
    data = json.dumps(contents.gather(view), default=vars, ensure_ascii=False)
    script = _script()
    return templates.render(
        "view/page.html",
        style=_joined("view/styles/{}.css", _STYLES),
        data=data.replace("</", "<\\/").replace("<!", "\\u003c!"),  # Either could end the block.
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

"""`view`: the bank as one HTML file that needs no server and no network."""

import json
import re
from base64 import b64encode
from hashlib import sha256

from markdown_it import MarkdownIt

from pensieve.bank import claims, templates
from pensieve.bank.note import MODEL, OBSERVATION, Note
from pensieve.models import history, reading
from pensieve.models import model as models
from pensieve.search import graph
from pensieve.search.view import View

_VERSIONS = 10
# With HTML off, whatever a note holds comes out escaped. Images would reach the network.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "reference"])
)


def render(view: View) -> str:
    data = {
        "name": view.bank.project.name,
        "scope": str(view.scope) if view.scope.filters else "",
        "notes": [_note(view, note) for note in view.notes()],
        "edges": graph.build(view).edges,
    }
    script = (
        templates.render("view/vendor/force-graph.min.js") + "\n" + templates.render("view/page.js")
    )
    return templates.render(
        "view/page.html",
        style=templates.render("view/page.css"),
        data=json.dumps(data, default=vars, ensure_ascii=False).replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        licences=templates.render("view/vendor/LICENSES.txt").replace("--", "- -"),
    )


def _note(view: View, note: Note) -> dict[str, object]:
    body = claims.without_seen(view.content(note).body)
    shown: dict[str, object] = {
        key: getattr(note, key) for key in ("id", "type", "title", "date", "retired")
    }
    shown |= {"tags": note.tags or (), "path": view.bank.project_path(note.path)}
    if note.type in (MODEL, OBSERVATION):
        shown["citations"] = [
            {"number": number, **citation._asdict()}
            for number, citation in claims.footnotes(body).items()
        ]
    if note.type == MODEL:
        model = models.load(view, note)
        info = reading.info(view, model)
        versions = history.versions(view, model)[:_VERSIONS]
        shown |= {
            "state": info.state,
            "reasons": info.reasons,
            "query": info.source_query,
            "engine": info.engine,
        }
        shown["history"] = [
            {**vars(version), "content": _html(version.content, cited=True)} for version in versions
        ]
    return shown | {"html": _html(body, cited=note.type in (MODEL, OBSERVATION))}


def _html(body: str, *, cited: bool) -> str:
    body = re.sub(r"\A# .*", "", body)  # The page shows the title itself.
    if cited:
        body = re.sub(r"(?m)^\[\^\d+\]: .*|<!-- /?pensieve:keep -->", "", body)
    html = str(_MARKDOWN.render(body))
    return re.sub(r"\[\^(\d+)\]", r"<sup>\1</sup>", html) if cited else html

"""The drawing of the graph that is kept in `.state/`."""

from contextlib import suppress

from pensieve.bank import files
from pensieve.errors import WorkError
from pensieve.search.view import View
from pensieve.text.escape import fenced

FILE = "pensieve-user-data-graph.md"


def keep(view: View) -> None:
    """Redraw the graph file if the notes changed. Agents read it, so it uses the default scope."""
    scope = view.bank.default_scope()
    stamp = f"<!-- {view.graph_version()} {str(scope).encode().hex()} -->\n".encode()
    with suppress(OSError, WorkError):
        path = view.bank.state(FILE)
        with suppress(FileNotFoundError), path.open("rb") as stream:
            if stream.readline() == stamp:
                return
        from pensieve.search import graph

        drawing = fenced(graph.mermaid(graph.build(view.under(scope), graph.CURATED)), "mermaid")
        files.write(path, stamp + f"# Pensieve graph\n\n{drawing}\n".encode(), durable=False)

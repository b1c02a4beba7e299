"""Visualising the bank: the HTML page, and the graph as DOT or Mermaid text."""

from pathlib import Path

from pensieve.api.context import Context
from pensieve.search.audience import Audience
from pensieve.search.graph import dot, mermaid

__all__ = ["dot", "mermaid", "write_page"]


def write_page(context: Context, output: str | None) -> Path:
    """Write the bank's HTML page to `output`, or else into `.state/`, and return its path."""
    from pensieve.page import document, output_file

    path = output_file.destination(context.bank, output)
    reader = context._replace(retired=True)
    output_file.write(
        path, reader.read(lambda view: document.render(Audience(view, str(path)).view))
    )
    return path

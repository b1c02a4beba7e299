"""The link graph, and drawings of it."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from pensieve.bank import files
from pensieve.bank import note as n
from pensieve.errors import WorkError
from pensieve.record import Record, values_of
from pensieve.search.view import View
from pensieve.text.escape import fenced

FILE = "pensieve-user-data-graph.md"  # The drawing that is kept in `.state/`.
CURATED = (*n.ENTRY_TYPES, n.MODEL, n.SLOW)  # Facts and observations would drown a drawing.


class Node(Record):
    id: str
    type: str
    title: str
    tags: list[str]
    path: str


class Edge(Record):
    source: str
    target: str
    kind: str


class Graph(Record):
    nodes: list[Node]
    edges: list[Edge]


def build(view: View, types: Collection[str] = n.TYPES) -> Graph:
    """Return the notes of these types, with the links and citations between them."""
    notes = view.notes(types)
    ids = {note.row: note.id for note in notes}
    shown = set(ids.values())

    @cache
    def meaning(name: str) -> str:
        note_id = name.lstrip(n.EXACTLY)
        found = [] if note_id in shown else view.meanings(name)
        return found[0].id if len(found) == 1 else note_id

    edges = {
        Edge(ids[row], meaning(link.target), link.kind) for row, link in view.links() if row in ids
    }
    derived = (note for note in notes if note.type in n.DERIVED_TYPES)
    edges |= {Edge(note.id, source, "cites") for note in derived for source in view.sources(note)}
    nodes = [
        Node(note.id, note.type, note.title, list(note.tags or ()), note.path) for note in notes
    ]
    inside = (edge for edge in edges if edge.target in shown and edge.source != edge.target)
    return Graph(nodes, sorted(inside, key=values_of))


def keep_file(view: View) -> None:
    """Redraw the graph file if the notes changed. Agents read it, so it uses the default scope."""
    scope = view.bank.default_scope()
    stamp = f"<!-- {view.graph_version()} {str(scope).encode().hex()} -->\n".encode()
    with suppress(OSError, WorkError):
        path = view.bank.state(FILE)
        with suppress(FileNotFoundError), path.open("rb") as stream:
            if stream.readline() == stamp:
                return
        drawing = fenced(mermaid(build(view.under(scope), CURATED)), "mermaid")
        files.write(path, stamp + f"# Pensieve graph\n\n{drawing}\n".encode(), durable=False)


def mermaid(graph: Graph) -> str:
    names = {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
    lines = ["graph LR"]
    for kind in n.TYPES:
        if nodes := [node for node in graph.nodes if node.type == kind]:
            labelled = (
                f'    {names[node.id]}["{_label(node.title)}<br>{_label(node.id)}"]'
                for node in nodes
            )
            lines += [f"  subgraph {kind}", *labelled, "  end"]
    return "\n".join(
        [*lines, *(f"  {names[e.source]} -->|{e.kind}| {names[e.target]}" for e in graph.edges)]
    )


def dot(graph: Graph) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    nodes = (
        f"  {quoted(node.id)} [label={quoted(node.title)}, class={quoted(node.type)}];"
        for node in graph.nodes
    )
    edges = (
        f"  {quoted(edge.source)} -> {quoted(edge.target)} [label={quoted(edge.kind)}];"
        for edge in graph.edges
    )
    return "\n".join(
        ["digraph pensieve {", "  rankdir=LR;", "  node [shape=box];", *nodes, *edges, "}"]
    )


def _label(text: str) -> str:
    return re.sub(r"[^\w .,/-]", lambda match: f"#{ord(match[0])};", text)

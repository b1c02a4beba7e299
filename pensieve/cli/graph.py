import json
import sys
from collections.abc import Callable
from typing import Annotated

from pensieve.cli.options import Filtered, Reader, Types
from pensieve.cli.output import Output
from pensieve.cli.spec import Opt
from pensieve.errors import one_of
from pensieve.search import graph as graphs


def graph(
    pensieve: Reader,
    format: Annotated[str, Opt("--format", "mermaid, dot or json.", "FORMAT")] = "mermaid",
    types: Types = None,
) -> Output:
    """Print the graph of entries, models and their links."""
    writers: dict[str, Callable[[graphs.Graph], str]] = {
        "mermaid": graphs.mermaid,
        "dot": graphs.dot,
        "json": lambda found: json.dumps(found, default=vars, ensure_ascii=False, indent=2),
    }
    write = writers[one_of(format, writers, "--format")]
    found = pensieve.graph(types or ())
    return Output(found, write(found))


def view(
    context: Filtered,
    output: Annotated[
        str | None, Opt("--output", "Where to write the page. Default: .state/view.html.", "FILE")
    ] = None,
    no_open: Annotated[bool, Opt("--no-open", "Only write the page.")] = False,
) -> Output:
    """Browse the bank in one self-contained HTML page."""
    from pensieve.page import document, output_file
    from pensieve.search.audience import Audience

    path = output_file.destination(context.bank, output)
    html = context._replace(retired=True).read(
        lambda view: document.render(Audience(view, str(path)).view)
    )
    output_file.write(path, html)
    if not no_open and sys.stdout.isatty():
        import webbrowser

        webbrowser.open(path.as_uri())
    return Output({"path": str(path)}, f"Wrote {path}")

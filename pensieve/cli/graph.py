import json
import sys
from typing import Annotated

from pensieve.api import for_cli
from pensieve.cli.options import Filtered, Reader, Types
from pensieve.cli.output import Output
from pensieve.cli.spec import Opt
from pensieve.errors import one_of


def graph(
    pensieve: Reader,
    format: Annotated[str, Opt("--format", "mermaid, dot or json.", "FORMAT")] = "mermaid",
    types: Types = None,
) -> Output:
    """Print the graph of entries, models and their links."""
    format = one_of(format, ("mermaid", "dot", "json"), "--format")
    found = pensieve.graph(types or ())
    if format == "json":
        return Output(found, json.dumps(found, default=vars, ensure_ascii=False, indent=2))
    return Output(found, for_cli.drawing(found, format))


def view(
    context: Filtered,
    output: Annotated[
        str | None, Opt("--output", "Where to write the page. Default: .state/view.html.", "FILE")
    ] = None,
    no_open: Annotated[bool, Opt("--no-open", "Only write the page.")] = False,
) -> Output:
    """Browse the bank in one self-contained HTML page."""
    path = for_cli.write_page(context, output)
    if not no_open and sys.stdout.isatty():
        import webbrowser

        webbrowser.open(path.as_uri())
    return Output({"path": str(path)}, f"Wrote {path}")

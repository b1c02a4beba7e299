import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from pensieve.api import drawings
from pensieve.cli.options import Filtered, Reader, Types
from pensieve.cli.output import Output
from pensieve.cli.spec import Opt
from pensieve.errors import one_of

if TYPE_CHECKING:
    from pensieve.api.results import Graph


def graph(
    pensieve: Reader,
    format: Annotated[str, Opt("--format", "mermaid, dot or json.", "FORMAT")] = "mermaid",
    types: Types = None,
) -> Output:
    """Print the graph of entries, models and their links."""
    writers: dict[str, Callable[[Graph], str]] = {
        "mermaid": drawings.mermaid,
        "dot": drawings.dot,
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
    path = drawings.write_page(context, output)
    if not no_open and sys.stdout.isatty():
        import webbrowser

        webbrowser.open(path.as_uri())
    return Output({"path": str(path)}, f"Wrote {path}")

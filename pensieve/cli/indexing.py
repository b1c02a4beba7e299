from typing import Annotated

from pensieve.api import for_cli
from pensieve.api.display import count
from pensieve.cli.options import Found
from pensieve.cli.output import Output
from pensieve.cli.spec import Opt


def index(
    context: Found,
    rebuild: Annotated[bool, Opt("--rebuild", "Throw the index away first.")] = False,
) -> Output:
    """Warm the index now, which any command would do anyway."""
    notes = for_cli.update_index(context, rebuild=rebuild)
    return Output({"notes": notes}, f"Indexed {count(notes, 'note')}.")

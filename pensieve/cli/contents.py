from typing import Annotated

from pensieve.cli.options import LayeredReader
from pensieve.cli.output import Output, paragraphs
from pensieve.cli.spec import Arg, Opt


def contents(
    pensieve: LayeredReader,
    topic: Annotated[
        str | None, Arg("A section, tag or folder of a large bank, or any words.", "TOPIC")
    ] = None,
    page: Annotated[int, Opt("--page", "A further page of a long list.", "N")] = 1,
) -> Output:
    """List what the bank knows, by title."""
    found = pensieve.contents(topic, page=page)
    return Output(found, found.text, markdown=True)


def read(
    pensieve: LayeredReader,
    names: Annotated[
        list[str], Arg("A note's id or title, or an unmistakable part of either.", "NAME")
    ],
) -> Output:
    """Print notes in short form, and say whether their code has changed."""
    notes = pensieve.read(*names)
    return Output({"notes": notes}, paragraphs(*(note.text for note in notes)), markdown=True)

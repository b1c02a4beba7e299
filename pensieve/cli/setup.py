import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pensieve.api import installs
from pensieve.api.display import count
from pensieve.api.installs import Installs
from pensieve.cli.options import Dir, DryRun, Found
from pensieve.cli.output import Console, Output, say
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import one_of

if TYPE_CHECKING:
    from pensieve.api.results import Setup


_NEXT = """
Next:
  pensieve ask "{question}"{dir}
  pensieve note add knowledge "A title" --body "What you found out."{dir}
  pensieve install claude{dir}
  pensieve install semantic{dir}    # optional: also find answers that use other words"""
_MOST_NAMED = 8


def init(
    dir: Dir = None,
    no_include: Annotated[bool, Opt("--no-include", "Start without the project's docs.")] = False,
) -> Output:
    """Start a bank, or adopt an existing folder. Safe to repeat."""

    place = Installs.at(dir, Console(dir))
    result = place.init(include=not no_include)
    opening = "Set up" if result.created else "Already set up:"
    lines = [f"{opening} {result.path} ({count(result.notes, 'note')}).", *_docs_found(result)]
    if result.copied or result.routes_imported:
        routes = count(result.routes_imported, "route")
        clues = count(len(result.copied), "slow note")
        lines.append(f"Imported {routes} and {clues}.")
    if dir is None and place.is_above_working_folder:
        lines.append(
            "That bank lies above this folder. To give this folder its own, "
            "run `pensieve init --dir .pensieve`."
        )
    if result.created:
        lines.append(
            _NEXT.format(
                question=result.question or "a question",
                dir=f" --dir {shlex.quote(dir)}" if dir else "",
            )
        )
    if advice := place.engine_advice():
        lines.append(f"\n{advice}")
    return Output(result, "\n".join(lines))


def _docs_found(result: "Setup") -> Iterator[str]:
    if result.included:
        found = [
            name if number == 1 else f"{name} ({number:,})"
            for name, number in result.included.items()
        ]
        yield f"Found {count(sum(result.included.values()), 'doc')}: {_some(found)}."
        yield "They are read where they are, and never changed. config.toml has the list."
    if result.excluded:
        yield f"Left out as vendored or generated: {_some(result.excluded)}."
    if result.unread:
        yield f"Not read, being neither markdown nor reStructuredText: {_some(result.unread)}."


def _some(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    return f"{shown} and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else shown


def migrate(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Copy notes in from the older store locations."""

    result = Installs.at(dir, Console(dir)).migrate(dry_run=dry_run)
    lines = [f"{'Would copy' if dry_run else 'Copied'} {name}" for name in result.copied]
    lines += [
        f"Left {name}: the bank has a different file of that name." for name in result.conflicts
    ]
    if result.copied and not dry_run:
        lines.append("The older store is untouched. Delete it when you are satisfied.")
    return Output(
        result,
        "\n".join(lines) or "Nothing to copy.",
    )


def download(
    what: Annotated[str, Arg("tokenizer or embeddings.", "WHAT")], dir: Dir = None
) -> Output:
    """Fetch the token vocabulary or the embedding model."""

    what = one_of(what, ("tokenizer", "embeddings"), "What to download")
    say(f"Downloading the {what}…")
    if what == "tokenizer":
        path, advice = installs.download_tokenizer(), "Tokens are now counted with tiktoken."
    else:
        path, is_on = installs.download_embeddings(dir, Console(dir))
        advice = "" if is_on else "To use it, run `pensieve install semantic`."
    return Output({"path": str(path)}, f"Saved in {path}\n{advice}".rstrip())


def index(
    context: Found,
    rebuild: Annotated[bool, Opt("--rebuild", "Throw the index away first.")] = False,
) -> Output:
    """Warm the index now, which any command would do anyway."""
    notes = Installs(context).index(rebuild=rebuild)
    return Output({"notes": notes}, f"Indexed {count(notes, 'note')}.")

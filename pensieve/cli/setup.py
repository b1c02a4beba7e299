"""`init`, `migrate` and `download`."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pensieve.api import installs
from pensieve.api.display import count
from pensieve.cli.options import Dir, DryRun, Placed
from pensieve.cli.output import Console, Output, say
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import one_of

if TYPE_CHECKING:
    from pensieve.api.results import Setup


_NEXT = """
Next:
  pensieve contents{dir}
  pensieve ask "a question"{dir}
  pensieve note add knowledge "A title that states the point" --body "What you found out."{dir}
  pensieve install semantic{dir}    # optional: also find answers that use other words"""
_FIRST_DAY = """
To fill the bank on the first day:
  pensieve install claude{dir}    # or codex, gemini, cursor, copilot, opencode
  Then tell your coding agent: "learn this project\""""
_MOST_NAMED = 8


def init(
    context: Placed,
    dir: Dir = None,
    no_include: Annotated[bool, Opt("Start without the project's docs.")] = False,
) -> Output:
    """Start a bank, or adopt an existing folder. Safe to repeat."""
    result = installs.init(context, include=not no_include)
    held = count(result.notes - result.docs, "note")
    if result.docs:
        held += f" and {count(result.docs, 'doc')}"
    opening = "Set up" if result.created else "Already set up:"
    lines = [f"{opening} {result.path} ({held}).", *_docs_found(result)]
    if result.copied or result.routes_imported:
        routes = count(result.routes_imported, "route")
        clues = count(len(result.copied), "slow note")
        lines.append(f"Imported {routes} and {clues}.")
    if dir is None and installs.is_above_working_folder(context):
        lines.append(
            "That bank lies above this folder. To give this folder its own, "
            "run `pensieve init --dir .pensieve`."
        )
    flag = f" --dir {shlex.quote(dir)}" if dir else ""
    if result.created:
        lines.append(_NEXT.format(dir=flag))
    if advice := installs.engine_offer(context):
        lines.append(f"\n{advice}")
    if result.created:
        lines.append(_FIRST_DAY.format(dir=flag))
    return Output(result, "\n".join(lines))


def _docs_found(result: "Setup") -> Iterator[str]:
    if result.included:
        total = count(sum(result.included.values()), "doc")
        yield f"Found {total}: {_some(_largest_first(result.included))}."
        yield "They are read where they are, and never changed. config.toml has the list."
    if result.excluded:
        yield f"Left out as vendored or generated: {_some(result.excluded)}."
    if result.folders_not_its_own:
        folders = _some(_largest_first(result.folders_not_its_own))
        yield f"Left out as dependencies, build output or test data: {folders}."
    if result.unread:
        yield f"Not read, being neither markdown nor reStructuredText: {_by_folder(result.unread)}."
    # Every sizeable folder is named, however many there are.
    folders = ", ".join(_largest_first(result.folders_left_out))
    if others := ", ".join(filter(None, [folders, _some(result.docs_left_out)])):
        example = json.dumps(
            [*result.folders_left_out, *result.docs_left_out][0], ensure_ascii=False
        )
        yield f"Not included: {others}."
        yield f"To have one read, add it to `include` in config.toml, as in include = [{example}, …]."


def _largest_first(numbers: dict[str, int]) -> list[str]:
    names = sorted(numbers, key=lambda name: -numbers[name])
    return [name if numbers[name] == 1 else f"{name} ({numbers[name]:,})" for name in names]


def _by_folder(paths: list[str]) -> str:
    """List a few files by name, and many by their top-level folders."""
    if len(paths) <= _MOST_NAMED:
        return _some(paths)
    return _some(_largest_first(Counter(path.partition("/")[0] for path in paths)))


def _some(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    return f"{shown} and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else shown


def migrate(context: Placed, dry_run: DryRun = False) -> Output:
    """Copy notes in from the older store locations."""
    result = installs.migrate(context, dry_run=dry_run)
    lines = [f"{'Would copy' if dry_run else 'Copied'} {name}" for name in result.copied]
    lines += [
        f"Left {name}: the bank has a different file of that name." for name in result.conflicts
    ]
    if result.copied and not dry_run:
        lines.append("The older store is untouched. Delete it when you are satisfied.")
    return Output(result, "\n".join(lines) or "Nothing to copy.")


def download(what: Annotated[str, Arg("tokenizer or embeddings.")], dir: Dir = None) -> Output:
    """Fetch the token vocabulary or the embedding model."""
    what = one_of(what, ("tokenizer", "embeddings"), "What to download")
    say(f"Downloading the {what}…")
    if what == "tokenizer":
        path, advice = installs.download_tokenizer(), "Tokens are now counted with tiktoken."
    else:
        path, is_on = installs.download_embeddings(dir, Console(dir))
        advice = "" if is_on else "To use it, run `pensieve install semantic`."
    return Output({"path": str(path)}, f"Saved in {path}\n{advice}".rstrip())

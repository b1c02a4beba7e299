from typing import Annotated

from pensieve.api.context import Context
from pensieve.bank.config import Config
from pensieve.bank.folder import Bank
from pensieve.cli.options import Dir, DryRun, Found
from pensieve.cli.output import Console, Output, say
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError, one_of
from pensieve.search import index as indexes
from pensieve.text.sentences import count

_NEXT = """
Next:
  pensieve note add knowledge "A title" --body "What you found out."
  pensieve ask "a question"
  pensieve install claude
  pensieve install semantic    # optional: also find answers that use other words"""


def init(dir: Dir = None) -> Output:
    """Start a bank, or adopt an existing folder. Safe to repeat."""
    from pensieve.upkeep import setup

    bank = setup.place(dir, Console())
    result = Context(bank).run(setup.init)
    lines = [
        f"{'Set up' if result.created else 'Already set up:'} {result.path} ({count(result.notes, 'note')})."
    ]
    if result.copied or result.routes_imported:
        lines += [
            f"Imported {count(result.routes_imported, 'route')} and {count(len(result.copied), 'slow note')}."
        ]
    return Output(result, "\n".join(lines + [_NEXT] * bool(result.created)), changed=bank)


def migrate(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Copy notes in from the older store locations."""
    from pensieve.upkeep import setup

    bank = setup.place(dir, Console())
    result = Context(bank).run(lambda found: setup.migrate(found, dry_run=dry_run))
    lines = [f"{'Would copy' if dry_run else 'Copied'} {name}" for name in result.copied]
    lines += [
        f"Left {name}: the bank has a different file of that name." for name in result.conflicts
    ]
    lines += ["The older store is untouched. Delete it when you are satisfied."] * bool(
        result.copied and not dry_run
    )
    return Output(
        result,
        "\n".join(lines) or "Nothing to copy.",
        changed=bank if result.copied and not dry_run else None,
    )


def download(
    what: Annotated[str, Arg("tokenizer or embeddings.", "WHAT")], dir: Dir = None
) -> Output:
    """Fetch the token vocabulary or the embedding model."""
    from pensieve.engines import tokens
    from pensieve.search import embedder

    what = one_of(what, ("tokenizer", "embeddings"), "What to download")
    say(f"Downloading the {what}…")
    if what == "tokenizer":
        path, advice = tokens.download(), "Tokens are now counted with tiktoken."
    else:
        try:
            bank: Bank | None = Bank.find(dir, Console())
        except InputError:
            bank = None
        config = bank.config if bank else Config()
        path = embedder.download(
            config.semantic_model, bank.project if bank else None, Console().progress
        )
        advice = "" if config.semantic_enabled else "To use it, run `pensieve install semantic`."
    return Output({"path": str(path)}, f"Saved in {path}\n{advice}".rstrip())


def index(
    bank: Found, rebuild: Annotated[bool, Opt("--rebuild", "Throw the index away first.")] = False
) -> Output:
    """Warm the index now, which any command would do anyway."""
    if rebuild:
        indexes.discard(bank)
    notes = Context(bank).read(lambda view: len(view.notes()))
    return Output({"notes": notes}, f"Indexed {count(notes, 'note')}.")

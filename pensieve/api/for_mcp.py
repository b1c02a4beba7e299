"""What a server for agents needs beyond `Pensieve`: to keep to its scope, and follow its agent."""

from collections.abc import Iterable
from pathlib import Path

from pensieve.api.context import Context
from pensieve.bank import NAME, templates
from pensieve.bank.folder import Bank, Listener
from pensieve.bank.git import common_folder, git_root
from pensieve.errors import InputError
from pensieve.notes import given_text


def learning_steps() -> str:
    """Return the steps of "learn this project", which the skill has too."""
    return templates.render("claude/learn.md")


def confined(context: Context) -> Context:
    """Return a copy with the default scope made explicit, so a filter can only narrow it."""
    return context._replace(scope=context.effective_scope(context.bank.reloaded()))


def reporting_to(context: Context, listener: Listener) -> Context:
    """Return a copy that reports to `listener`, and repeats the warnings that were given before."""
    return context._replace(bank=context.bank.reporting_to(listener))


def tags_within_scope(
    context: Context, given: Iterable[str] | None, body: str = ""
) -> tuple[str, ...]:
    """Return the tags for a note that asks for some, by `given` or in the frontmatter of `body`.

    Raises if one of them would show the note outside the scope.
    """
    asked = [*(given or ()), *given_text.read(body).tags]
    return _checked_tags(context, asked) if asked else ()


def is_confined(context: Context, tags: list[str]) -> bool:
    """Whether a note with these tags is read within the scope only, as an untagged one is not."""
    try:
        return list(_checked_tags(context, tags)) == tags
    except InputError:
        return False


def _checked_tags(context: Context, asked: Iterable[str]) -> tuple[str, ...]:
    scope, tags = context.effective_scope(context.bank), context.tags_to_write(asked)
    own = scope.named_tags()
    if not scope.admits(tags) or (own and not set(tags) <= set(own)):
        raise InputError(f"The tags {', '.join(tags)} are not all within the scope: {scope}.")
    return tags


def has_other_checkouts(context: Context) -> bool:
    """Whether the project's repository has linked worktrees."""
    return context.has_project and (common_folder(context.bank.top) / "worktrees").is_dir()


def in_checkout_of(context: Context, folders: Iterable[Path]) -> Context:
    """Return the context for the checkout of the first folder that is in this repository.

    The scope stays. So does the bank, with a warning, if that checkout has no copy of it.
    """
    bank = context.bank
    tops = filter(None, (git_root(folder.resolve()) for folder in folders))
    top = next((top for top in tops if common_folder(top) == common_folder(bank.top)), bank.top)
    if top == bank.top:
        return context
    root = top / bank.root.relative_to(bank.top)
    if not root.is_dir():
        bank.warn(
            f"{top} has no bank. The one in {bank.top} is used, and is tied to the code there."
        )
        return context
    return context._replace(
        bank=Bank.find(root.parent if root.name == NAME else root, bank.listener)
    )

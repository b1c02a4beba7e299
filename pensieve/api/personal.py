"""Writing to the personal bank, the one layer that may be changed from a project."""

from collections.abc import Sequence
from typing import TypeVar

from pensieve.api.context import Context
from pensieve.bank import NO_LAYERS, layer_list, readers
from pensieve.bank.folder import Bank, Listener
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.scope import Scope
from pensieve.errors import InputError, WorkError
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import count

PREFIX = f"{PERSONAL}:"
# The fields of a result that hold a note's id, or a list of them.
_IDS = ("id", "replaces", "notes", "observations", "models")

_R = TypeVar("_R", bound=Record)


def bank(listener: Listener | None = None) -> Bank:
    """Return the personal bank, and make it if need be. Only the user can read its folder."""
    root = layer_list.personal_root()
    try:
        root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.mkdir(exist_ok=True)
    except OSError as error:
        raise WorkError(f"Cannot make the personal bank, {root}: {error.strerror}.") from None
    return Bank(root, listener)


def exists() -> bool:
    return layer_list.personal_root().exists()


def chosen(project: Context, personal: bool) -> Context:
    """Return the project's context or, if `personal`, the personal bank's under the same scope.

    A scope from the project's config means nothing elsewhere, so it gives new notes no tags.
    """
    if not personal:
        return project
    if not project.reads_layers:
        raise InputError(
            "Layers are switched off, so the personal bank is out of reach. "
            f"Leave out --no-layers, and unset {NO_LAYERS}."
        )
    reader, own = project.bank.reloaded(), bank(project.bank.listener)
    readers.add(own, reader)
    scope = project.effective_scope(reader)
    if scope.filters and scope == reader.configured_scope():
        scope = scope._replace(tags_new_notes=False)
    return project._replace(bank=own, scope=scope, layers=False, is_personal=True)


def home_of(project: Context, name: str) -> tuple[Context, str]:
    """Return the bank that holds a note to be changed, and the name that the note has there."""
    return chosen(project, _holds(project, name)), name.removeprefix(PREFIX)


def _holds(project: Context, name: str) -> bool:
    """Whether a note to be changed is in the personal bank. Raises if it is in another layer."""
    layer, is_prefixed, _ = name.partition(":")
    if not is_prefixed:
        return False
    roots = layer_list.roots(project.bank.warn)
    if layer == PERSONAL and layer not in roots:
        raise InputError(f"No note {name!r}: you have no personal notes yet.")
    if layer != PERSONAL and layer in roots:
        from pensieve.bank.layers import read_only

        raise read_only(layer, roots[layer])
    return layer == PERSONAL


def linkable(project: Context, names: Sequence[str], from_personal: bool) -> tuple[str, ...]:
    """Return the names as a note that links to them would have them. No link leaves its bank."""
    for name in names:
        if _holds(project, name) and not from_personal:
            raise InputError(
                f"{name} is a personal note, which a note of this project may not name. "
                "Write the new one with --personal."
            )
    return tuple(name.removeprefix(PREFIX) for name in names)


def warn_of_tagged(project: Context, tags: Sequence[str]) -> None:
    """Warn of each layer that has notes with all these tags, which `forget --tag` leaves."""

    def warn(views: list[View]) -> None:
        for layer in views[1:]:
            if tagged := layer.notes():
                flags = (word for tag in tags for word in ("--tag", tag))
                views[0].bank.warn(
                    f"Left {count(len(tagged), 'note')} with that tag in the bank {layer.bank.name}. "
                    f"`{layer.bank.command('forget', *flags)}` forgets there."
                )

    if project.layer_roots():
        project._replace(scope=Scope("all_strict", frozenset(tags)), retired=True).read_each(warn)


def shown(home: Context, result: _R) -> _R:
    """Return a result from the bank `home` with the ids and the path that hold in a project."""
    if not home.is_personal:
        return result

    def converted(key: str, value: object) -> object:
        if isinstance(value, list):
            return [converted(key, item) for item in value]
        if isinstance(value, Record):
            return shown(home, value)
        if key == "reason":  # Of a citation that was not pinned.
            return "a personal note is not tied to one project's code"
        if key == "path" and value:
            return (layer_list.personal_root().resolve() / str(value)).as_posix()
        return f"{PREFIX}{value}" if key in _IDS and value else value

    return result._replace(**{key: converted(key, value) for key, value in vars(result).items()})

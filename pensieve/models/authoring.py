"""Creating, changing and deleting models. Callers hold the bank's write lock."""

import tomllib
from collections.abc import Mapping, Set
from typing import Any

from pensieve.bank import templates
from pensieve.bank.files import digest
from pensieve.bank.note import MODEL
from pensieve.bank.scope import EVERYTHING, Scope, from_options
from pensieve.deps import actions
from pensieve.engines import schemas
from pensieve.errors import InputError, did_you_mean, one_of
from pensieve.formats import conflicts, rewrite
from pensieve.models import definition as definitions
from pensieve.models import history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER, TOP_KEYS, ModelDefinition
from pensieve.models.model import PLACEHOLDER, Model
from pensieve.search.view import View
from pensieve.text.sentences import count
from pensieve.text.terms import slug

PRESETS = ("engineering", "personal", "support", "sales")


def preset(
    name: str, prefix: str, lang: str, settings: Mapping[str, Any]
) -> dict[str, ModelDefinition]:
    """Return a preset's definitions by id. `settings` override all but the name and query."""
    entries = tomllib.loads(templates.render(f"presets/{one_of(name, PRESETS, 'The preset')}.toml"))
    in_chinese = one_of(lang, ("en", "zh"), "The language") == "zh"
    found = {}
    for key, entry in entries.items():
        chinese = entry.pop("zh")
        wording = chinese if in_chinese else entry
        title = f"{prefix}: {wording['name']}" if prefix else wording["name"]
        values = {**entry, **settings, "name": title, "source_query": wording["source_query"]}
        found[slug(f"{prefix} {key}")] = definitions.from_settings(values)
    return found


def create(view: View, wanted: Mapping[str, ModelDefinition], *, ids_are_made: bool) -> list[str]:
    """Write a placeholder file for each new model, and return the ids. If one is refused, none is.

    `ids_are_made`: the user did not choose the ids, so they may give way to a namesake's.
    """
    wanted = {name: _within(view, definition) for name, definition in wanted.items()}
    taken = {path.stem.casefold() for path in view.bank.path(FOLDER).glob("*.[mM][dD]")}
    if ids_are_made:
        wanted = _apart_from_namesakes(view, wanted, taken)
    for model_id, definition in wanted.items():
        if definitions.checked_id(model_id).casefold() in taken:
            raise InputError(
                f"A model {model_id!r} exists already. "
                "Use `pensieve model update`, or choose another --id."
            )
        _review(view, definition)
    for model_id, definition in wanted.items():
        settings = definition.settings()
        top = {key: settings.pop(key, None) for key in TOP_KEYS}
        header = {"id": model_id, "type": MODEL, **top, "trigger": settings or None}
        view.bank.write(f"{FOLDER}{model_id}.md", rewrite.document(header, PLACEHOLDER))
    return list(wanted)


def _apart_from_namesakes(
    view: View, wanted: Mapping[str, ModelDefinition], taken: Set[str]
) -> dict[str, ModelDefinition]:
    """End each id with a hash of its scope, if the plain ids are taken in another scope."""
    marked = {
        f"{name}-{_scope_mark(definition)}": definition for name, definition in wanted.items()
    }
    whole = view.under(EVERYTHING, retired=True)
    is_another_scopes = []
    for name, definition in wanted.items():
        if note := whole.get(FOLDER + name):
            other = models.load(whole, note).definition
            is_another_scopes.append(other and _scope_mark(other) != _scope_mark(definition))
    has_namesakes = is_another_scopes and all(is_another_scopes)
    return marked if has_namesakes or not taken.isdisjoint(marked) else dict(wanted)


def _scope_mark(definition: ModelDefinition) -> str:
    return digest(str(definition.scope.label()), 6)


def update(view: View, model: Model, changes: Mapping[str, Any]) -> None:
    """Change settings in place. None puts one back to its default."""
    stored = view.bank.read(model.note.path)
    if conflicts.first_line(stored.text):
        raise InputError(
            f"{model.note.path} has a merge conflict. "
            f"Run `{actions.refresh(model.id, force=model.needs_force).command(view)}` first."
        )
    if not changes:
        raise InputError("Nothing to change. Give at least one setting; --help lists them.")
    current = definitions.header_settings(model.content.meta, model.note.tags or (), model.id)
    definition = definitions.from_settings({**current, **changes})
    _review(view, definition)
    settings = definition.settings()
    raw = rewrite.update(
        stored.raw, {definitions.header_key(key): settings.get(key) for key in changes}
    )
    view.bank.rewrite(model.note.path, raw)


def delete(view: View, model: Model) -> None:
    """Delete a model, history first, so that a crash leaves none for a new model with its id."""
    history.erase(view.bank, model.id)
    view.bank.remove(model.note.path)


def in_scope(view: View, definition: ModelDefinition) -> int:
    return view.under(definition.scope).size(definition.evidence_types).notes


def why_empty(view: View, definition: ModelDefinition) -> str:
    """Explain why a model has no evidence, naming any tag in its scope that no note has."""
    if matching := in_scope(view, definition):
        notes = count(matching, "note")
        return f"None of the {notes} in its scope has the words of “{definition.source_query}”."
    known = sorted({tag for note in view.notes() if note.type != MODEL for tag in note.tags or ()})
    for tag in definition.scope.named_tags():
        if not view.under(Scope("any_strict", frozenset([tag]))).has_any(definition.evidence_types):
            return f"Its scope matches 0 notes: none has the tag {tag!r}.{did_you_mean(tag, known)}"
    return f"Its scope, {definition.scope}, matches 0 notes."


def _within(view: View, definition: ModelDefinition) -> ModelDefinition:
    """Return the definition, confined to its creator's scope."""
    scope, config = view.scope, view.bank.config
    if not scope.filters:
        return definition
    is_default = scope == view.bank.default_scope()
    if definition.scope.filters:
        return definition if is_default else _within_both(scope, definition)
    definition = definition._replace(tags=scope.tags_to_write())
    is_the_projects = scope == from_options(
        config.scope_tags, config.scope_match, config.scope_where
    )
    if is_the_projects and scope.admits(()):  # Any edit to a shared doc would make it stale.
        definition = definition._replace(stale_when=definition.stale_when or "relevant")
    if not is_default and definition.tags_match is None:
        scope = scope.without_untagged()
    if scope.tags:
        return definition._replace(tags_match=None if scope.op == "all_strict" else scope.op)
    return definition._replace(tag_groups=[scope.as_group()])


def _within_both(scope: Scope, definition: ModelDefinition) -> ModelDefinition:
    """Return a definition that has a scope of its own, confined to its creator's too."""
    own = definition.scope
    if scope.tags and own.tags == scope.tags:
        return definition
    groups = [own.as_group(), scope.as_group()]
    return definition._replace(tags=scope.tags_to_write(definition.tags), tag_groups=groups)


def _review(view: View, definition: ModelDefinition) -> None:
    if definition.response_schema:
        schemas.check_own(definition.response_schema)
    if advice := definitions.advice(definition):
        view.bank.warn(advice)
    if not (matching := in_scope(view, definition)):
        view.bank.warn(f"{definition.name}: {why_empty(view, definition)}")
    elif definition.scope.filters:
        view.bank.listener.notice(
            f"{definition.name}: its scope matches {count(matching, 'note')}."
        )

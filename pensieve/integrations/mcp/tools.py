"""The tools, in the order that a client lists them."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from pensieve.api import for_mcp
from pensieve.api.client import Pensieve, read_notes
from pensieve.api.context import Context
from pensieve.api.notes import NoteText
from pensieve.errors import InputError, PensieveError, WorkError
from pensieve.integrations.mcp.tool import McpTool, tool

_Question = Annotated[str, Field(description="Any language.")]
_Id = Annotated[str, Field(description="Its id.")]
_NewTags = Annotated[list[str] | None, Field(description="Default: the scope.")]
_Personal = Annotated[bool, Field(description="For all the user's projects.")]
_LISTED = ("id", "name", "source_query", "state", "reasons", "draft")  # Of each model.
# Each note's body as this server's one client last read or wrote it, by id.
_bodies_seen: dict[str, str] = {}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Verdict(_Strict):
    fact: int
    repeats: list[int] = []
    replaces: list[int] = []


@tool("contents", filters=True)
def contents(
    context: Context,
    topic: Annotated[str | None, Field(description="Part of a large bank.")] = None,
    page: Annotated[int, Field(description="Of a long list.")] = 1,
) -> object:
    """Call this first, unless you were given it: the titles of all that this project has learned."""
    return Pensieve(context).contents(topic, page=page).text


@tool("read")
def read(
    context: Context,
    names: Annotated[str | list[str], Field(description="Ids, titles or their parts.")],
) -> object:
    """Read the notes whose titles bear on your task, with the verdict on their code."""
    notes, fault = read_notes(context, _one_or_more(names))
    for note in notes:
        _see(context, note.id)
    texts = [note.text for note in notes]
    return "\n\n".join([*texts, f"Error: {fault}"] if fault else texts)


@tool("ask", filters=True, writes=True)
def ask(
    context: Context,
    question: _Question,
    learn: Annotated[bool, Field(description="Learn from repeats.")] = True,
    wrong: Annotated[bool, Field(description="Its last answer was wrong.")] = False,
    right: Annotated[str | None, Field(description="The path:line of its answer.")] = None,
) -> object:
    """Search this project's memory for what no title covers. Rely on it if `answered`; if
    `partial`, judge the passages yourself. A line with `drift` may be false: its code changed."""
    return Pensieve(context).ask(question, learn=learn, wrong=wrong, right=right)


@tool("recall", filters=True)
def recall(
    context: Context,
    query: Annotated[str, Field(description="Any words.")],
    limit: Annotated[int, Field(description="How many.")] = 10,
) -> object:
    """Search the notes."""
    return {"results": Pensieve(context).recall(query, limit)}


@tool("reflect", filters=True, calls_an_llm=True)
def reflect(
    context: Context,
    question: _Question,
    max_tokens: Annotated[int, Field(description="Its size limit.")] = 2048,
    since: Annotated[str | None, Field(description="Earliest date.")] = None,
    until: Annotated[str | None, Field(description="Latest date.")] = None,
) -> object:
    """Draw many notes into one cited answer. May call an LLM."""
    found = Pensieve(context).reflect(question, max_tokens=max_tokens, since=since, until=until)
    return found._replace(sources=[one for one in found.sources if one.id in found.text])


@tool("why")
def why(
    context: Context,
    path: Annotated[str | list[str], Field(description="File, folder or PATH::SYMBOL.")],
) -> object:
    """Before you change code: get its rules, decisions, pitfalls and commit messages."""
    return Pensieve(context).why(*_one_or_more(path))


@tool("note list")
def list_notes(context: Context) -> object:
    """List the notes, not the docs."""
    own = (note for note in Pensieve(context).notes.list() if not note.id.startswith("repo:"))
    return {"notes": [{"id": note.id, "title": note.title} for note in own]}


@tool("note show")
def read_note(context: Context, id: _Id) -> object:
    """Read a whole note."""
    return _see(context, id)


@tool("note add", writes=True)
def add_note(
    context: Context,
    type: Annotated[
        str, Field(description="knowledge, decision, maxim (a rule) or pipeline (steps).")
    ],
    title: Annotated[str, Field(description="States its point.")],
    body: Annotated[str, Field(description="Markdown, answer first.")],
    tags: _NewTags = None,
    long_term: Annotated[bool, Field(description="Skip the week's review.")] = False,
    personal: _Personal = False,
) -> object:
    """Save what took effort to work out. Beside each statement, cite the definition that makes it
    true, as `path/file.py::name`: that code is then watched. Correct what is `unresolved`."""
    written = Pensieve(context).notes.add(
        type,
        title,
        body,
        tags=for_mcp.tags_within_scope(context, tags, body),
        long_term=long_term,
        personal=personal,
    )
    with suppress(PensieveError):  # A personal note cannot be read while layers are off.
        _see(context, written.id)
    return written


@tool("note edit", writes=True, replaces=True)
def edit_note(
    context: Context,
    id: _Id,
    old: Annotated[str | None, Field(description="Occurs once.")] = None,
    new: Annotated[str | None, Field(description="Replaces `old`.")] = None,
    body: Annotated[str | None, Field(description="Or all its text.")] = None,
) -> object:
    """Correct a note or a model's claim. Any `changes` need `confirm`."""
    note, notes = _require_within_scope(context, id), Pensieve(context).notes
    if old is not None and new is not None and body is None:
        is_current = _bodies_seen.get(note.id) == note.body
        written = notes.replace(id, old, new)
        if not is_current:  # The agent has still not read what someone else wrote.
            return written
    elif body is not None and old is None and new is None:
        for_mcp.tags_within_scope(context, (), body)
        written = notes.edit(id, body, based_on=_bodies_seen.get(note.id))
    else:
        raise InputError("Give `old` and `new`, or else `body`.")
    _see(context, note.id)
    return written


@tool("note retire", writes=True, replaces=True)
def retire_note(
    context: Context,
    id: _Id,
    by: Annotated[str | None, Field(description="Its successor.")] = None,
) -> object:
    """Leave a note out of answers."""
    _require_within_scope(context, id)
    return Pensieve(context).notes.retire(id, by=by)


@tool("note promote", writes=True)
def promote_note(context: Context, id: _Id) -> object:
    """Keep a note for good."""
    return Pensieve(context).notes.promote(id)


@tool("retain", writes=True, replaces=True)
def retain(
    context: Context,
    text: Annotated[
        str | list[dict[str, Any]], Field(description="A fact, or {role, content} turns.")
    ],
    tags: _NewTags = None,
    type: Annotated[str, Field(description="world or experience (an event).")] = "world",
    at: Annotated[str | None, Field(description="Its date. Default: now.")] = None,
    document_id: Annotated[str | None, Field(description="Replaces what has this key.")] = None,
    append: Annotated[bool, Field(description="Add to it instead.")] = False,
    replaces: Annotated[str | list[str] | None, Field(description="Ids that it ends.")] = None,
    personal: _Personal = False,
) -> object:
    """Store one dated fact. If it ends one in `related`, repeat with `replaces`."""
    return Pensieve(context).retain(
        text,
        tags=for_mcp.tags_within_scope(context, tags),
        type=type,
        at=at,
        document_id=document_id,
        append=append,
        personal=personal,
        replaces=replaces or (),
    )


@tool("facts", filters=True)
def facts(
    context: Context, max_tokens: Annotated[int, Field(description="Its size limit.")] = 2048
) -> object:
    """List the facts that hold now, newest first."""
    return Pensieve(context).facts(max_tokens=max_tokens).text


@tool("consolidate --brief")
def consolidate_brief(context: Context, personal: _Personal = False) -> object:
    """Get facts to judge for repeats and ends."""
    return Pensieve(context).consolidate_brief(personal=personal)


@tool("consolidate --submit -", writes=True, replaces=True)
def consolidate_submit(
    context: Context,
    basis: Annotated[str, Field(description="From the brief.")],
    verdicts: Annotated[list[Verdict], Field(description="By number. May be empty.")],
    personal: _Personal = False,
) -> object:
    """Store your verdicts."""
    submission = {"basis": basis, "verdicts": [verdict.model_dump() for verdict in verdicts]}
    return Pensieve(context).consolidate_submit(submission, refresh=False, personal=personal)


@tool("review")
def review(
    context: Context, id: Annotated[str | None, Field(description="One, uncut.")] = None
) -> object:
    """After you change code: list what is in doubt, with diffs and the calls that settle it."""
    return Pensieve(context).review(id)


@tool("confirm", writes=True, replaces=True)
def confirm(
    context: Context, id: Annotated[str, Field(description="An id, or models/ID.")]
) -> object:
    """Record that a note or model still holds. Read `review` first."""
    return Pensieve(context).confirm(id)


@tool("check")
def check(
    context: Context,
    staged: Annotated[bool, Field(description="Judge the next commit.")] = False,
    since: Annotated[str | None, Field(description="And changes since this commit.")] = None,
) -> object:
    """Before a commit: find stale notes and broken rules."""
    report = Pensieve(context).check(staged=staged, since=since)
    return {"passed": report.passed, **vars(report)}


@tool()
def learn_project(context: Context) -> object:
    """Get the steps for "learn this project"."""
    return for_mcp.learning_steps()


@tool("model list")
def list_models(context: Context) -> object:
    """List the cited answers to standing questions."""
    found = Pensieve(context).models.list()
    return {"models": [{key: getattr(model, key) for key in _LISTED} for model in found]}


@tool("model show")
def read_model(context: Context, id: _Id) -> object:
    """Read a model. Trust it only if it is `fresh`."""
    return _model(context, id)


@tool("model create", writes=True)
def create_model(
    context: Context,
    name: Annotated[str, Field(description="Its name.")] = "",
    query: Annotated[str | None, Field(description="Its question.")] = None,
    preset: Annotated[
        str | None, Field(description="Or: engineering, personal, support or sales.")
    ] = None,
) -> object:
    """Create a draft, to write with `brief_model`."""
    models = Pensieve(context).models
    if preset is not None and query is None:
        made = models.create_preset(preset, name, engine="extractive", wait=True)
    elif preset is None and name and query is not None:
        made = [models.create(name, query, engine="extractive", wait=True)]
    else:
        raise InputError("Give a `name` and a `query`, or else a `preset`.")
    return {"created": [operation.model for operation in made]}


@tool("model refresh", writes=True, replaces=True, calls_an_llm=True)
def refresh_model(
    context: Context,
    id: Annotated[str | None, Field(description="Default: all stale.")] = None,
    wait: Annotated[bool, Field(description="Wait for it.")] = True,
) -> object:
    """Refresh stale models. May call an LLM."""
    models = Pensieve(context).models
    if id is None:
        return {"operations": models.refresh(stale=True, wait=wait)}
    queued = models.refresh(id, wait=wait)
    if queued and queued[0].status == "failed":
        raise WorkError(queued[0].message)
    return _model(context, id)


@tool("model brief")
def brief_model(
    context: Context,
    id: Annotated[str | None, Field(description="Default: all due.")] = None,
    search: Annotated[list[str] | None, Field(description="Words to look for.")] = None,
    page: Annotated[int, Field(description="From `next_page`.")] = 1,
) -> object:
    """Get the rules and evidence to write models yourself."""
    models = Pensieve(context).models
    if id is None:
        return models.brief_all(search=search or (), page=page)
    return models.brief(id, search=search or (), page=page)


@tool(writes=True, replaces=True)
def submit_model(
    context: Context,
    basis: Annotated[str, Field(description="From `brief_model`.")],
    id: Annotated[str | None, Field(description="Its id.")] = None,
    claims: Annotated[list[dict[str, Any]] | None, Field(description="As the brief says.")] = None,
    structured: Annotated[
        dict[str, Any] | None, Field(description="The result, if it has a schema.")
    ] = None,
    models: Annotated[
        list[dict[str, Any]] | None, Field(description="Or each one's `id` and `claims`.")
    ] = None,
) -> object:
    """Write models. Correct any claims that are `left_out`, and submit them all again."""
    if models is not None and id is None and claims is None:
        return Pensieve(context).models.submit_all({"basis": basis, "models": models})
    if models is not None or id is None or claims is None:
        raise InputError("Give `id` and `claims`, or else `models`.")
    submission: dict[str, Any] = {"basis": basis, "claims": claims}
    if structured is not None:
        submission["structured"] = structured
    return Pensieve(context).models.submit(id, submission)


def _model(context: Context, id: str) -> object:
    """Return a model without the sources that its text has no room for. The agent pays for each."""
    model = Pensieve(context).models.show(id)
    return model._replace(sources=[one for one in model.sources if one.id in model.content])


def _one_or_more(given: str | list[str]) -> list[str]:
    """Return the names as a list. An empty one gives an empty name, for the API to refuse."""
    return [given] if isinstance(given, str) else given or [""]


def _see(context: Context, id: str) -> NoteText:
    """Return a note, and remember its body as the one that the client's next edit starts from."""
    note = Pensieve(context).notes.show(id)
    _bodies_seen[note.id] = note.body
    return note


def _require_within_scope(context: Context, id: str) -> NoteText:
    """Return a note, unless it is also read outside the server's scope, as an untagged one is."""
    note = Pensieve(context).notes.show(id)
    if not for_mcp.is_confined(context, note.tags):
        raise InputError(
            f"{note.id} is also read outside this server's scope, so it is not changed from here."
        )
    return note


# Every tool above, in the order of its definition.
TOOLS = tuple(value for value in globals().values() if isinstance(value, McpTool))

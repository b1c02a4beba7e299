"""`model`: mental models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pensieve.api import for_cli
from pensieve.api.client import Pensieve
from pensieve.api.display import bullet, count, describe, fenced
from pensieve.api.inputs import read_json
from pensieve.cli import ops
from pensieve.cli.model_flags import Settings
from pensieve.cli.options import Anywhere, Engine, Filtered, Found, Wait
from pensieve.cli.output import Output, an_item_a_line, paragraphs, say, section, structured
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import RefreshPlan, Submitted


Id = Annotated[str, Arg("The model's id.")]
OneId = Annotated[str | None, Arg("The model's id, unless you pass --all.")]
Query = Annotated[str | None, Opt("The question that it keeps answered.", "QUESTION")]


def create(
    context: Found,
    settings: Settings,
    name: Annotated[
        str | None, Arg("Its name. With --preset, an optional prefix for their names.")
    ] = None,
    query: Query = None,
    id: Annotated[str | None, Opt("A stable id. Default: made from the name.", "ID")] = None,
    preset: Annotated[
        str | None, Opt("Make a set: engineering, personal, support or sales.", "PRESET")
    ] = None,
    lang: Annotated[str, Opt("Word a preset in en or zh.", "LANG")] = "en",
    wait: Wait = False,
    engine: Engine = None,
) -> Output:
    """Create a model. A background worker writes its text."""
    if preset is None and lang != "en":
        raise InputError("--lang words a --preset. Write a --query of your own in any language.")
    models = Pensieve(context).models
    if preset is not None and query is None and id is None:
        queued = models.create_preset(
            preset, name or "", lang=lang, engine=engine, wait=wait, **settings
        )
    elif preset is None and name is not None and query is not None:
        queued = [models.create(name, query, id=id, engine=engine, wait=wait, **settings)]
    else:
        raise InputError(
            "Give a NAME and --query, or else --preset (which takes no --query or --id)."
        )
    unfiltered = Pensieve(context.unscoped())  # Its tags may lie outside the default scope.
    states = {model.id: model.state for model in unfiltered.models.list()}
    made = [
        {
            "id": op.model,
            "path": f"models/{op.model}.md",
            "state": states[op.model],
            "operation": op,
        }
        for op in queued
    ]
    lines = [f"Created {', '.join(op.model for op in queued)}.", *ops.report(queued)]
    if queued[0].status != "failed":
        command = context.command
        when = "" if wait else f" after `{command('ops', 'wait')}`"
        lines.append(f"Read it with `{command('model', 'show', queued[0].model)}`{when}.")
    from pensieve.api import installs  # It loads much that `model show` has no use for.

    lines += filter(None, [installs.engine_advice(context, engine)])
    return Output(
        made[0] if preset is None else {"models": made},
        "\n".join(lines),
        exit_code=ops.exit_code(queued, empty_is_fine=True),
    )


def list_(context: Filtered) -> Output:
    """List the models, and why any is stale."""
    found = Pensieve(context).models.list()
    text = "\n".join(
        bullet(f"`{m.id}`: {m.source_query} **{describe(m.state, m.reasons)}.**")
        + (" (a quoted draft)" if m.draft else "")
        for m in found
    )
    return Output(
        {"models": found},
        text or "No models yet. `pensieve model create` makes one.",
        markdown=True,
    )


def show(context: Filtered, id: Id) -> Output:
    """Print a model and its freshness. It never calls an LLM."""
    model = Pensieve(context).models.show(id)
    state = f"**{describe(model.state, model.reasons)}.**"
    if model.state != "fresh":
        latest = Pensieve(context).operations.latest(model.id)
        if latest and latest.status == "failed" and latest.message:
            say(f"The last refresh failed: {latest.message}")
        state += f" Run `{for_cli.model_advice(context, model.id)}`."
    parts = [f"**{model.name}**: {model.source_query}", state]
    if model.refreshed_at:
        parts += [f"_{model.draft}_" if model.draft else "", model.content]
    parts.append(structured(model.structured))
    if model.refreshed_at:
        parts.append(f"_Written by {model.engine} at {model.refreshed_at}_")
    return Output(model, paragraphs(*parts), markdown=True)


def update(
    context: Anywhere,
    settings: Settings,
    id: Id,
    name: Annotated[str | None, Opt("A new name. The id stays.", "NAME")] = None,
    query: Query = None,
    unset: Annotated[Sequence[str], Opt("Put a frontmatter key back to its default.", "KEY")] = (),
) -> Output:
    """Change a model's question, scope or limits."""
    wording = {"name": name, "source_query": query}
    given = {key: value for key, value in wording.items() if value is not None}
    cleared = dict.fromkeys(key.removeprefix("trigger.").replace("-", "_") for key in unset)
    if "id" in cleared:
        raise InputError("A model's id is its file's name, and cannot be unset.")
    model = Pensieve(context).models.update(id, **{**cleared, **settings, **given})
    return Output(model, f"Updated {model.id}. {describe(model.state, model.reasons)}.")


def refresh(
    context: Filtered,
    ids: Annotated[Sequence[str], Arg("The models to refresh.", "ID")] = (),
    stale: Annotated[bool, Opt("Refresh every stale or pending model.")] = False,
    wait: Wait = False,
    force: Annotated[bool, Opt("Refresh even if fresh, edited by hand or in conflict.")] = False,
    dry_run: Annotated[
        bool, Opt("Show the evidence and the estimated tokens, at no cost.")
    ] = False,
    engine: Engine = None,
) -> Output:
    """Bring models up to date. Fresh ones are skipped."""
    models = Pensieve(context).models
    if dry_run:
        plans = models.plan(*ids, stale=stale, force=force, engine=engine)
        text = paragraphs(*map(_plan, plans)) or "Every model is fresh."
        return Output({"plans": plans}, text, markdown=True)
    queued = models.refresh(*ids, stale=stale, force=force, wait=wait, engine=engine)
    refreshed = {operation.model for operation in queued}
    fresh = [name for name in ids if name.removeprefix("models/") not in refreshed]
    text = "\n".join([*ops.report(queued), *(f"{name}: already fresh" for name in fresh)])
    if not (queued or fresh):
        all_fresh = all(model.state == "fresh" for model in models.list())
        text = "Every model is fresh." if all_fresh else "Nothing was refreshed."
    return Output({"operations": queued, "fresh": fresh}, text, exit_code=ops.exit_code(queued))


def brief(
    context: Filtered,
    id: OneId = None,
    all: Annotated[bool, Opt("One brief for the stale models and drafts in scope.")] = False,
    search: Annotated[
        Sequence[str], Opt("Add the evidence for these words. Repeatable.", "WORDS")
    ] = (),
    page: Annotated[int, Opt("From 2: the notes that were omitted.", "N")] = 1,
) -> Output:
    """Print a model's question, rules and evidence as JSON, for you to write it from."""
    if all == (id is not None):
        raise InputError("Name a model, or pass --all for all that need writing; one or the other.")
    models = Pensieve(context).models
    found: object
    if id is None:
        found = models.brief_all(search=search, page=page)
    else:
        found = models.brief(id, search=search, page=page)
    return Output(found, an_item_a_line(vars(found)))


def submit(
    context: Filtered,
    id: OneId = None,
    file: Annotated[
        str | None, Arg("JSON with the brief's basis and your claims; - for stdin.")
    ] = None,
    all: Annotated[str | None, Opt("Your answers to `model brief --all`.", "FILE")] = None,
    force: Annotated[bool, Opt("Write even if edited by hand or in conflict.")] = False,
) -> Output:
    """Write a model from your own claims, once their citations are checked."""
    models = Pensieve(context).models
    submission: Any
    if id is not None and file is not None and all is None:
        submission = read_json(file)
        result = models.submit(id, submission, force=force)
        return Output(result, _submitted(result))
    if id is not None or all is None:
        raise InputError("Give a model's ID and a FILE, or else --all FILE.")
    submission = read_json(all)
    done = models.submit_all(submission, force=force)
    for name, reason in done.failed.items():
        say(f"{name}: not written. {reason}")
    text = "\n".join(_submitted(one) for one in done.written) or "Nothing was written."
    return Output(done, text, exit_code=InputError.exit_code if done.failed else 0)


def _submitted(result: "Submitted") -> str:
    state = describe(result.state, result.reasons)
    lines = [f"{result.id}: {count(result.written, 'claim')} by {result.engine}. {state}."]
    if result.left_out:
        lines.append("Left out. To add them, mend them and submit the whole list again:")
        lines += [f"- {claim}" for claim in result.left_out]
    if result.advice:
        lines.append(f"To bring it up to date, start from `{result.advice}`.")
    return "\n".join(lines)


def history(context: Filtered, id: Id) -> Output:
    """List a model's last 50 versions."""
    versions = Pensieve(context).models.history(id)
    lines = []
    for version in versions:
        when = version.refreshed_at or ""
        line = f"{version.version:>4}  {version.hash}  {when:20}  {version.engine or 'by hand'}"
        lines.append(f"{line}  (current)" if version.current else line)
    return Output({"id": id, "versions": versions}, "\n".join(lines) or "No versions yet.")


def diff(
    context: Filtered,
    id: Id,
    old: Annotated[str | None, Arg("A version. Default: the one before the current text.")] = None,
    new: Annotated[str | None, Arg("A version. Default: the current text.")] = None,
) -> Output:
    """Show what changed between two versions."""
    text = Pensieve(context).models.diff(id, old, new)
    return Output(
        {"id": id, "diff": text}, fenced(text, "diff") if text else "No differences.", markdown=True
    )


def rollback(
    context: Anywhere, id: Id, version: Annotated[str, Arg("A number from `model history`.")]
) -> Output:
    """Bring back an earlier version's text."""
    model = Pensieve(context).models.rollback(id, version)
    return Output(
        model,
        f"Rolled {model.id} back to version {version}. {describe(model.state, model.reasons)}.",
    )


def delete(context: Anywhere, id: Id) -> Output:
    """Delete a model and its history. Facts and observations stay."""
    Pensieve(context).models.delete(id)
    return Output({"id": id, "deleted": True}, f"Deleted {id} and its history.")


def _plan(plan: "RefreshPlan") -> str:
    if plan.would_refresh:
        cost = ", at no cost" if plan.engine == "extractive" else ""
        size = f"about {plan.estimated_tokens:,} tokens of input"
        verdict = f"Would be refreshed by {plan.engine}: {size}{cost}."
    else:
        verdict = plan.blocked or "Would be skipped."
    evidence = [f"Evidence: {len(plan.evidence)} of {count(plan.in_scope, 'note')} in scope."]
    evidence += (f"- `{name}`" for name in plan.evidence)
    return section(
        plan.id, [f"{describe(plan.state, plan.reasons)}.", verdict, "\n".join(evidence)]
    )

import json
from typing import TYPE_CHECKING, Annotated

from pensieve.bank.verdict import FRESH, describe
from pensieve.cli import ops
from pensieve.cli.model_flags import Settings
from pensieve.cli.options import Engine, Opened, Scoped, Wait
from pensieve.cli.output import Output, paragraphs, say, section
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError
from pensieve.text.escape import bullet, fenced
from pensieve.text.sentences import count

if TYPE_CHECKING:
    from pensieve.models.refresh import Plan

Id = Annotated[str, Arg("The model's id.", "ID")]
Query = Annotated[str | None, Opt("--query", "The question that it keeps answered.", "QUESTION")]


def create(
    pensieve: Opened,
    settings: Settings,
    name: Annotated[
        str | None, Arg("Its name. With --preset, an optional prefix for the four names.", "NAME")
    ] = None,
    query: Query = None,
    id: Annotated[
        str | None, Opt("--id", "A stable id. Default: made from the name.", "ID")
    ] = None,
    preset: Annotated[
        str | None, Opt("--preset", "Make four: engineering, personal, support or sales.", "PRESET")
    ] = None,
    wait: Wait = False,
    engine: Engine = None,
) -> Output:
    """Create a model. A background worker writes its text."""
    if preset is not None and query is None and id is None:
        queued = pensieve.models.create_preset(
            preset, name or "", engine=engine, wait=wait, **settings
        )
    elif preset is None and name is not None and query is not None:
        queued = [pensieve.models.create(name, query, id=id, engine=engine, wait=wait, **settings)]
    else:
        raise InputError(
            "Give a NAME and --query, or else --preset (which takes no --query or --id)."
        )
    states = {model.id: model.state for model in pensieve._unfiltered().models.list()}
    made = [
        {
            "id": op.model,
            "path": f"models/{op.model}.md",
            "state": states[op.model],
            "operation": op,
        }
        for op in queued
    ]
    hint = f"Read it with `pensieve model show {queued[0].model}`" + (
        "." if wait else " after `pensieve ops wait`."
    )
    text = "\n".join(
        [
            f"Created {', '.join(op.model for op in queued)}.",
            *ops.report(queued),
            *[hint] * (queued[0].status != "failed"),
        ]
    )
    return Output(
        made[0] if preset is None else {"models": made},
        text,
        exit_code=ops.exit_code(queued, empty_is_fine=True),
    )


def list_(pensieve: Scoped) -> Output:
    """List the models, and why any is stale."""
    found = pensieve.models.list()
    text = "\n".join(
        bullet(f"`{m.id}`: {m.source_query} **{describe(m.state, m.reasons)}.**") for m in found
    )
    return Output(
        {"models": found},
        text or "No models yet. `pensieve model create` makes one.",
        markdown=True,
    )


def show(pensieve: Scoped, id: Id) -> Output:
    """Print a model and its freshness. It never calls an LLM."""
    model = pensieve.models.show(id)
    if model.state != FRESH and (failure := pensieve.operations._last_failure(model.id)):
        say(f"The last refresh failed: {failure}")
    state = (
        f"**{describe(model.state, model.reasons)}.**"
        + f" Run `pensieve model refresh {model.id}`." * (model.state != FRESH)
    )
    structured = (
        ""
        if model.structured is None
        else fenced(json.dumps(model.structured, indent=2, ensure_ascii=False), "json")
    )
    written = f"_Written by {model.engine} at {model.refreshed_at}_" if model.refreshed_at else ""
    heading = f"**{model.name}**: {model.source_query}"
    return Output(
        model,
        paragraphs(heading, state, model.content * bool(written), structured, written),
        markdown=True,
    )


def update(
    pensieve: Opened,
    settings: Settings,
    id: Id,
    name: Annotated[str | None, Opt("--name", "A new name. The id stays.", "NAME")] = None,
    query: Query = None,
    unset: Annotated[
        list[str] | None, Opt("--unset", "Put a frontmatter key back to its default.", "KEY")
    ] = None,
) -> Output:
    """Change a model's question, scope or limits."""
    given = {
        key: value
        for key, value in {"name": name, "source_query": query}.items()
        if value is not None
    }
    cleared = dict.fromkeys(key.removeprefix("trigger.").replace("-", "_") for key in unset or ())
    if "id" in cleared:
        raise InputError("A model's id is its file's name, and cannot be unset.")
    model = pensieve.models.update(id, **{**cleared, **settings, **given})
    return Output(model, f"Updated {model.id}. {describe(model.state, model.reasons)}.")


def refresh(
    pensieve: Scoped,
    ids: Annotated[list[str] | None, Arg("The models to refresh.", "ID")] = None,
    stale: Annotated[bool, Opt("--stale", "Refresh every stale or pending model.")] = False,
    wait: Wait = False,
    force: Annotated[
        bool, Opt("--force", "Refresh even if fresh, edited by hand or in conflict.")
    ] = False,
    dry_run: Annotated[
        bool, Opt("--dry-run", "Show the evidence and the estimated tokens, at no cost.")
    ] = False,
    engine: Engine = None,
) -> Output:
    """Bring models up to date. Fresh ones are skipped."""
    if dry_run:
        plans = pensieve.models.plan(*ids or (), stale=stale, force=force, engine=engine)
        return Output(
            {"plans": plans},
            paragraphs(*map(_plan, plans)) or "Every model is fresh.",
            markdown=True,
        )
    queued = pensieve.models.refresh(*ids or (), stale=stale, force=force, wait=wait, engine=engine)
    fresh = [
        name
        for name in ids or ()
        if not any(op.model == name.removeprefix("models/") for op in queued)
    ]
    lines = [*ops.report(queued), *(f"{name}: already fresh" for name in fresh)]
    text = "\n".join(lines) if queued or fresh else "Every model is fresh."
    return Output({"operations": queued, "fresh": fresh}, text, exit_code=ops.exit_code(queued))


def history(pensieve: Scoped, id: Id) -> Output:
    """List a model's last 50 versions."""
    versions = pensieve.models.history(id)
    lines = (
        f"{v.version:>4}  {v.hash}  {v.refreshed_at or '':20}  {v.engine or 'by hand'}{'  (current)' * v.current}"
        for v in versions
    )
    return Output({"id": id, "versions": versions}, "\n".join(lines) or "No versions yet.")


def diff(
    pensieve: Scoped,
    id: Id,
    old: Annotated[
        str | None, Arg("A version. Default: the one before the current text.", "OLD")
    ] = None,
    new: Annotated[str | None, Arg("A version. Default: the current text.", "NEW")] = None,
) -> Output:
    """Show what changed between two versions."""
    text = pensieve.models.diff(id, old, new)
    return Output(
        {"id": id, "diff": text}, fenced(text, "diff") if text else "No differences.", markdown=True
    )


def rollback(
    pensieve: Opened,
    id: Id,
    version: Annotated[str, Arg("A number from `model history`.", "VERSION")],
) -> Output:
    """Bring back an earlier version's text."""
    model = pensieve.models.rollback(id, version)
    return Output(
        model,
        f"Rolled {model.id} back to version {version}. {describe(model.state, model.reasons)}.",
    )


def delete(pensieve: Opened, id: Id) -> Output:
    """Delete a model and its history. Facts and observations stay."""
    pensieve.models.delete(id)
    return Output({"id": id, "deleted": True}, f"Deleted {id} and its history.")


def _plan(plan: "Plan") -> str:
    cost = f"about {plan.estimated_tokens:,} tokens of input" + (
        ", at no cost" if plan.engine == "extractive" else ""
    )
    verdict = (
        f"Would be refreshed by {plan.engine}: {cost}."
        if plan.would_refresh
        else plan.blocked or "Would be skipped."
    )
    facts = [f"{describe(plan.state, plan.reasons)}.", verdict]
    facts += [
        f"Evidence: {len(plan.evidence)} of {count(plan.in_scope, 'note')} in scope."
        + "".join(f"\n- `{e}`" for e in plan.evidence)
    ]
    return section(plan.id, facts)

"""Seeded banks in which every note has a word of its own, which must stay inside its scope."""

import json
import random
import re

import pytest

from pensieve import InputError, WorkError
from tests.loopback import Failure, prompt_of, quoting, says, tool_results, tools_of, uses
from tests.support import LONG, as_text

TAGS = ["a", "b", "c"]
ADMITS = {
    "any": lambda asked, held: not held or asked & held,
    "all": lambda asked, held: not held or asked <= held,
    "any_strict": lambda asked, held: asked & held,
    "all_strict": lambda asked, held: asked <= held,
    "exact": lambda asked, held: asked == held,
}
QUESTIONS = ["How is the gasket torque set?", "Why does the gasket torque cause a storm?"]


def build(project, chance, llm_engine):
    """Returns each secret word with the tags of the note that holds it."""
    secrets = {}
    for number in range(16):
        word, tags = f"zq{number:02}x", chance.sample(TAGS, chance.randint(0, 3))
        secrets[word] = tags
        if number % 3 == 0:
            project.api.retain(f"The gasket torque is set by {word}.", tags=tags)
        else:
            folder = chance.choice(["maxims", "decisions", "pipelines"])
            body = f"The gasket torque is set to {word} in `a.py`. [[n{chance.randrange(16)}]]"
            body += f"\n\n## Pitfalls\n\nMind {word}."
            project.note(
                f"{folder}/{word}", body, id=f"n{number}", title=f"Gasket {word}", tags=tags
            )
            project.api.routes.add(
                f"gasket torque, {word}", word, chance.choice([None, f"Mine, {word}."])
            )
    project.api.consolidate(engine="extractive")
    for question in QUESTIONS:
        project.api.ask(question, slow=True, remember=True)
    for number in range(4):
        tags = chance.sample(TAGS, chance.randint(0, 2))
        options = {"wait": True, "engine": chance.choice(["extractive", llm_engine])}
        project.api.models.create(
            f"m{number}", QUESTIONS[0], tags=tags, tags_match="any", **options
        )
        project.api.models.update(
            f"m{number}", tags=chance.sample(TAGS, 1), tags_match="all_strict"
        )
        project.api.models.refresh(f"m{number}", **{**options, "engine": "extractive"})
    project.note("late-zq99x", "The gasket torque is set late, zq99x.", tags=TAGS)
    return secrets | {"zq99x": TAGS}


def briefed(api, model_id, names):
    """What an agent learns from a brief, and from citing every note in the bank."""
    try:
        brief = api.models.brief(model_id, search=["mind"])
    except WorkError as error:
        return [str(error)]
    citations = [{"id": name, "quote": "gasket torque is set"} for name in names]
    claims = [{"text": "It is set.", "citations": [citation]} for citation in citations]
    try:
        reply = as_text(api.models.submit(model_id, {"basis": brief.basis, "claims": claims}))
    except InputError as error:
        reply = str(error)
    for name in names:
        reply = reply.replace(f"{name} is not among the notes", "")
    return [brief, reply, api.models.show(model_id)]


@pytest.mark.parametrize("seed", range(40 if LONG else 5))
def test_nothing_outside_a_scope_reaches_an_output_or_an_engine(project, llm, seed):
    chance = random.Random(seed)
    secrets = build(project, chance, llm.engine)
    tags, mode = chance.sample(TAGS, chance.randint(1, 2)), list(ADMITS)[seed % 5]
    api = project.api.scoped(tags, match=mode)
    names = [
        note.id
        for note in project.api.notes.list(
            ["maxim", "decision", "world", "observation", "mental_model"]
        )
    ]

    def pry(request):
        """An engine that asks for everything."""
        if tools_of(request) and not tool_results(request):
            calls = [
                (name, {argument: chance.choice(names) if argument == "id" else "gasket"})
                for name, argument in [*tools_of(request).items()] * 2
            ]
            return uses(*calls)
        empty = {"outcome": "unknown", "known": [], "pitfalls": [], "path": [], "explore": []}
        return quoting(request) if "token_limit" in prompt_of(request) else says(empty)

    llm.requests.clear()
    llm.script = [pry]
    if llm.engine == "openai" and seed % 2:  # Then Pensieve does the looking up.
        llm.lacks = {'"tools"': Failure(400, message="no tools")}
    seen = [
        api.recall("gasket", 50),
        api.routes.list(),
        api.graph(),
        api.status(),
        api.why("a.py"),
        api.check(),
        api.doctor(),
    ]
    for question in QUESTIONS:
        for engine in ("extractive", llm.engine):
            seen += [
                api.ask(question, learn=False, slow=slow, engine=engine) for slow in (False, True)
            ]
            seen += [api.reflect(question + " Really?", max_tokens=100, engine=engine)]
    for model in api.models.list():
        seen += [
            model,
            api.models.history(model.id),
            api.models.diff(model.id),
            api.models.plan(model.id, force=True),
        ]
        seen += briefed(api, model.id, names)
    for name in names:
        try:
            seen.append(api.notes.show(name))
        except InputError as error:
            seen.append(str(error).replace(name, ""))
    env = {"PENSIEVE_TAGS": ",".join(tags), "PENSIEVE_MATCH": mode}
    for event in ("SessionStart", "UserPromptSubmit", "PreToolUse"):
        given = {
            "hook_event_name": event,
            "prompt": QUESTIONS[0],
            "tool_name": "Edit",
            "tool_input": {"file_path": "a.py"},
        }
        seen.append(project.run("hook", stdin=json.dumps(given), env=env).stdout)
    project.run("view", env=env)
    seen += [project.read(".state/view.html"), project.read(".state/pensieve-user-data-graph.md")]
    # What the engine itself asked for by name is no leak; what it was told is.
    seen += [[prompt_of(request), tool_results(request)] for request in llm.requests]

    allowed = {word for word, held in secrets.items() if ADMITS[mode](set(tags), set(held))}
    # An untagged maxim is a rule for every reader, whatever the scope.
    rules = {
        note.id.removeprefix("maxims/")
        for note in project.api.notes.list(["maxim"])
        if not note.tags
    }
    assert set(re.findall(r"zq\d\dx", as_text(seen))) - rules == allowed - rules

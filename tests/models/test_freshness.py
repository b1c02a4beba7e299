"""A model is fresh only if it says what its sources say."""

import pytest

from tests.fake_api import claim, says

MIA = ["user:mia"]
QUESTION = "Which problems are unresolved?"
OPEN = "Ticket 4388 is open."
STEPS = ("Drain the queue.", "Stop the workers.")
RESTART = "How do we restart the workers?"
PIPELINES = {
    "a list": "## Steps\n\n1. {}\n2. {}",
    "sections": "## Steps\n\n### {0}\n\n{0}\n\n### {1}\n\n{1}",
}


def submit(api, *claims):
    basis = api.models.brief("m").basis
    return api.models.submit("m", {"basis": basis, "claims": list(claims)})


def state(project):
    return project.api.models.show("m").state


def in_order(text, *parts):
    return [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)


HANDLES = {
    "a tag": lambda api: api.scoped(MIA),
    "all of its tags": lambda api: api.scoped(MIA, match="all"),
    "one handle in another": lambda api: api.scoped(MIA).scoped(MIA, match="all"),
}


@pytest.mark.parametrize("handle", HANDLES.values(), ids=HANDLES)
def test_a_model_made_through_a_scoped_handle_watches_its_whole_scope(project, handle):
    mia = handle(project.api)
    fact = mia.retain(OPEN)
    mia.models.create("M", QUESTION, wait=True)
    submit(mia, claim(OPEN, fact.id, OPEN))
    project.note("shared", "Problems that stay unresolved go to the second line.")
    assert state(project) == "fresh"
    mia.retain("Ticket 4388 is closed.")
    assert state(project) == "stale"
    assert mia.ask(QUESTION).via != "model"


def test_a_handle_gives_the_same_settings_as_its_tags(project):
    project.api.scoped(MIA).models.create("One", QUESTION, wait=True)
    project.api.models.create("Other", QUESTION, tags=MIA, wait=True)
    one, other = project.api.models.list()
    assert (one.tags, one.trigger) == (other.tags, other.trigger)


def test_a_scope_in_the_environment_is_watched_whole_too(project):
    project.api.retain(OPEN, tags=MIA)
    arguments = ("model", "create", "M", "--query", "Which ticket?", "--wait")
    project.run(*arguments, env={"PENSIEVE_TAGS": "user:mia"})
    project.api.retain("It was all sorted out.", tags=MIA)
    assert state(project) == "stale"


def test_a_handle_can_still_ask_for_shared_notes(project):
    project.note("shared", "Problems that stay unresolved go to the second line.")
    project.api.scoped(MIA).models.create("M", QUESTION, tags_match="any", wait=True)
    assert "second line" in project.api.models.show("m").content


def test_a_models_own_tags_do_not_take_it_out_of_its_handles_scope(project):
    project.api.retain("Mia's invoice is late.", tags=[*MIA, "billing"])
    project.api.retain("Omar's invoice is wrong.", tags=["user:omar", "billing"])
    project.api.scoped(MIA).models.create("M", "Which invoice?", tags=["billing"], wait=True)
    text = project.api.models.show("m").content
    assert ("Mia" in text, "Omar" in text) == (True, False)


def restart(project, form, *steps):
    body = "# Restart the workers\n\n" + PIPELINES[form].format(*steps)
    project.note("pipelines/restart", body, type="pipeline")


@pytest.mark.parametrize("form", PIPELINES)
@pytest.mark.parametrize("force", [False, True])
def test_a_draft_follows_the_order_of_its_pipelines_steps(project, form, force):
    restart(project, form, *STEPS)
    project.api.models.create("M", RESTART, wait=True)
    restart(project, form, *STEPS[::-1])
    assert state(project) == "stale"
    project.api.models.refresh("m", wait=True, force=force)
    assert state(project) == "fresh"
    assert in_order(project.api.models.show("m").content, *STEPS[::-1])


@pytest.mark.parametrize("form", PIPELINES)
def test_an_llms_new_order_of_changed_steps_is_kept(project, server, form):
    def written(steps):
        return says({"claims": [claim(step, "pipelines/restart", step) for step in steps]})

    restart(project, form, *STEPS)
    server.script = [written(STEPS), written(STEPS[::-1])]
    project.api.models.create("M", RESTART, wait=True)
    restart(project, form, *STEPS[::-1])
    assert state(project) == "stale"
    project.api.models.refresh("m", wait=True)
    assert state(project) == "fresh"
    assert in_order(project.api.models.show("m").content, *STEPS[::-1])


def travel_model(project):
    project.note("handbook", "# Handbook\n\n## Travel\n\nThe travel budget is set by finance.")
    project.api.models.create("M", "What is the travel budget?", wait=True)


@pytest.mark.parametrize(
    "heading",
    [
        "2.1部署流程",
        "2.1 Travel budget for 2026",
        "3.4.1 Costs (2026)",
        "2.1Budget",
        "2.1 2026年预算",
    ],
)
def test_new_evidence_in_a_numbered_section_makes_a_model_stale(project, heading):
    travel_model(project)
    project.note("plan", f"# Plan\n\n## {heading}\n\nThe travel budget is 900 euros.")
    assert state(project) == "stale"


@pytest.mark.parametrize(
    "heading",
    [
        "2.1.0",
        "v2.1.0-rc.1",
        "2.1b3",
        "[2.1.0] - 2026-03-04",
        "[2.1.0](https://example.org/compare/v2.0.0...v2.1.0) (2026-03-04)",
        "Version 2.1 (21st February, 2026)",
        "2.1, released on 4 March 2026",
        "2.1.0（2026年3月4日）",
    ],
)
def test_an_entry_under_a_releases_heading_does_not(project, heading):
    travel_model(project)
    project.note("news", f"# News\n\n## {heading}\n\nThe travel budget is shown in euros.")
    assert state(project) == "fresh"


LOOKALIKES = {
    "the module's docstring": ("a.py", '"""Uses TIMEOUT = 10."""\n{}\n', "TIMEOUT = 10"),
    "another class": ("a.py", "{}\n\n\nclass Fake:\n    TIMEOUT = 10\n", "TIMEOUT = 10"),
    "its function's docstring": (
        "a.py",
        'def post():\n    """Sets\n    wait = 10\n    """\n    {}\n    return wait\n',
        "wait = 10",
    ),
    "a block comment": ("a.js", "/*\n * const WAIT = 10\n */\n{}\n", "const WAIT = 10"),
    "another table": ("a.toml", "[live]\n{}\n\n[test]\nwait = 10\n", "wait = 10"),
    "a file with no parser": ("a.ini", "[live]\n{}\n\n[test]\nwait = 10\n", "wait = 10"),
}


def quote_code(project, path, text, quote):
    project.code(path, text)
    project.note("knowledge/waiting", "Requests wait for a while.")
    project.commit()
    project.note("models/m", "", type="mental_model", source_query="How long do requests wait?")
    submit(project.api, claim("They wait 10 seconds.", f"code:{path}", quote))
    assert state(project) == "fresh"


@pytest.mark.parametrize(("path", "form", "quote"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_the_same_words_elsewhere_in_a_file_do_not_keep_a_quote_alive(project, path, form, quote):
    quote_code(project, path, form.format(quote), quote)
    project.code(path, "\n\n" + form.format(quote.replace(" = ", "=")))
    assert state(project) == "fresh"
    project.code(path, form.format(quote.replace("10", "30")))
    assert state(project) == "stale"
    assert project.api.models.brief("m").previous == []


@pytest.mark.parametrize(("path", "form", "quote"), list(LOOKALIKES.values())[:5])
def test_nor_do_words_that_arrive_with_the_change(project, path, form, quote):
    before = form.replace(quote, quote.replace("10", "99"))
    quote_code(project, path, before.format(quote), quote)
    project.code(path, form.format(quote.replace("10", "30")))
    assert state(project) == "stale"


def test_a_quoted_docstring_holds_and_a_new_copy_changes_nothing(project):
    text = '"""Requests wait 10 seconds."""\nTIMEOUT = 10\n'
    quote_code(project, "a.py", text, "Requests wait 10 seconds")
    project.code("a.py", text + '\n\ndef post():\n    """Requests wait 10 seconds."""\n')
    assert state(project) == "fresh"


def test_an_older_file_with_the_same_words_is_not_taken_for_a_rename(project):
    project.code("billing/conf.py", "TIMEOUT = 10\n")
    quote_code(project, "webhook/conf.py", "TIMEOUT = 10\n", "TIMEOUT = 10")
    project.git("mv", "webhook/conf.py", "webhook/settings.py")
    assert state(project) == "fresh"
    project.code("webhook/settings.py", "TIMEOUT = 30\n")
    assert state(project) == "stale"

"""Writing several models from one request or one brief, and what the prompts hold."""

import json

import pytest

from pensieve import InputError
from tests.loopback import (
    Failure,
    answering,
    claim,
    data_of,
    quoting,
    says,
    system_of,
    tool_results,
    tools_of,
    uses,
)
from tests.support import as_text, ids

NOTHING = "Nothing in its scope answers this."
LIMIT = claim("Exports stop at 500 rows.", "exports", "Exports stop at 500 rows")


@pytest.fixture
def mia(project):
    """A customer with drafts of the support preset, beside a shared note and another customer."""
    project.note("exports", "# Exports\n\nExports stop at 500 rows.")
    project.api.retain("Omar sails a ketch.", tags=["user:omar"])
    mia = project.api.scoped(["user:mia"])
    mia.retain("Mia's import fails.", at="2026-01-05")
    mia.models.create_preset(
        "support", engine="extractive", refresh_after_consolidation=True, wait=True
    )
    return mia


def rewrite(api, *names):
    done = api.models.refresh(*names or ids(api.models.list()), force=True, wait=True)
    return {operation.model: operation.status for operation in done}


def ticket(api):
    fact = next(one for one in api.facts().facts if "import" in one.text)
    return claim("Her import fails.", fact.id, "Mia's import fails")


def test_a_conversation_costs_two_calls_and_shows_only_what_is_new(mia, llm):
    issue = ticket(mia)
    llm.script = [lambda r: answering(r, lambda one: [issue] * ("open" in one["question"]))]
    rewrite(mia)
    assert len(llm.requests) == 1
    mia.retain([{"role": "user", "content": "I moved to York. Ring me."}], at="2026-02-01")
    llm.script = [
        says({"verdicts": []}),
        lambda request: answering(request, lambda one: [1] * ("previous_claims" in one)),
    ]
    mia.consolidate(wait=True)
    _, judging, writing = llm.requests
    assert "citation" not in system_of(judging)
    assert "citation" in system_of(writing)
    assert [note["text"] for note in data_of(writing)["notes"]] == [
        "user: I moved to York. Ring me."
    ]
    assert {model.state for model in mia.models.list()} == {"fresh"}
    assert "Her import fails.[^1]" in mia.models.show("open-issues").content
    assert [len(mia.models.history(name)) for name in ("open-issues", "contact")] == [2, 2]
    assert "ketch" not in as_text(llm.requests)


def test_each_model_fails_by_itself(mia, server):
    issue, before = ticket(mia), mia.models.show("profile").content
    given = [[issue], [claim("Made up.", "nowhere", "made up words")], [7]]
    answers = [{"question": at, "claims": claims} for at, claims in enumerate(given, 1)]
    server.script = [says({"answers": [*answers, {"question": 9, "claims": []}]})]
    assert rewrite(mia, "open-issues", "profile", "setup", "contact") == {
        "open-issues": "done",
        "profile": "failed",
        "setup": "failed",
        "contact": "failed",
    }
    assert mia.models.show("profile").content == before
    assert "no answer for it" in mia.operations.latest("contact").message


def test_an_engines_failure_leaves_every_text(project, mia, server):
    before, server.script = project.tracked(), [Failure(400)]
    assert set(rewrite(mia).values()) == {"failed"}
    assert (project.tracked(), len(server.requests)) == (before, 1)


def test_a_reply_that_is_cut_off_is_asked_for_in_parts(mia, llm):
    llm.script = [says('{"answers": [', "max_tokens"), quoting]
    assert rewrite(mia, "profile", "setup") == {"profile": "done", "setup": "done"}
    assert len(llm.requests) == 3


def test_a_shared_note_is_evidence_only_for_the_models_that_may_see_it(project, mia, server):
    issue = ticket(mia)
    server.script = [
        uses(("read", {"id": "exports"})),
        lambda request: answering(request, lambda _: [LIMIT, issue]),
    ]
    rewrite(mia, "contact", "product-limits")
    shared, own = data_of(server.requests[0])["notes"]
    assert (shared["only_for"], "only_for" in own) == ([2], False)
    assert '"only_for":[2]' in tool_results(server.requests[1])[0]["content"]
    assert "500" in mia.models.show("product-limits").content
    strict = project.api.scoped(["user:mia"], match="all_strict").models
    assert "500" not in strict.show("contact").content
    assert "product-limits" not in ids(strict.list())
    project.replace("exports.md", "500", "900")
    stale = [model.id for model in mia.models.list() if model.state == "stale"]
    assert stale == ["escalation", "product-limits"]


def test_only_untagged_notes_that_may_be_committed_are_shown_past_a_scope(project, mia, server):
    project.code(".gitignore", "vault.md\n")
    project.note("vault", "Exports of the vault go to Zembla.")
    project.note("staff", "Exports of staff go to Zembla.", tags=["staff"])
    project.note("moved", "Exports of late go to Zembla.")
    project.api.retain("Omar's exports go to Zembla.", tags=["user:omar"])
    project.commit()
    moved = claim("Exports go to Zembla.", "moved", "go to Zembla")
    server.script = [says({"claims": [moved, LIMIT]})]
    assert rewrite(mia, "product-limits") == {"product-limits": "done"}
    project.note("moved", "Exports of late go to Zembla.", tags=["staff"])

    brief = project.api.models.brief_all(search=["exports"])
    assert {"contact", "product-limits"} <= set(ids(brief.models))
    look_ups = [("read", {"id": name}) for name in ("vault", "staff", "moved")]
    server.script = [uses(("recall", {"query": "exports"}), *look_ups), quoting]
    server.requests.clear()
    rewrite(project.api, "contact", "product-limits")
    assert len(data_of(server.requests[0])["questions"]) == 2
    for shown in (str(brief), as_text(server.requests)):
        assert "500 rows" in shown
        assert "Zembla" not in shown


@pytest.mark.parametrize(
    "settings",
    [
        {"tags": ["a", "b"]},
        {"tags": ["a"], "tags_match": "exact"},
        {"tags": ["a"], "fact_types": ["world"]},
        {"tags": ["a"], "id": "private"},
    ],
)
def test_models_with_other_evidence_never_share_a_request(project, server, settings):
    project.code(".gitignore", "private.md\nvault.md\n")
    project.note("vault", "The vault is in Zembla.", tags=["a"])
    project.api.retain("The gate is green.", tags=["a", "b"])
    project.api.retain("The shed is red.", tags=["a"])
    project.commit()
    project.api.models.create("One", "Which colours?", tags=["a"], engine="extractive", wait=True)
    project.api.models.create("Two", "Which places?", engine="extractive", wait=True, **settings)
    brief = project.api.models.brief_all()
    assert (len(brief.models), len(brief.waiting)) == (1, 1)
    rewrite(project.api)
    asked = {data_of(request)["question"]: request for request in server.requests}
    assert len(asked) == 2
    assert "Zembla" not in as_text(asked["Which colours?"])


def test_a_readers_nothing_is_a_model(project, mia, server):
    basis = mia.models.brief("open-issues").basis
    mia.models.submit("open-issues", {"basis": basis, "claims": [ticket(mia)]})
    mia.retain("The import works again.")
    basis = mia.models.brief("open-issues").basis
    assert mia.models.submit("open-issues", {"basis": basis, "claims": []}).state == "fresh"
    server.script = [says({"claims": []})]
    rewrite(mia, "contact")
    for name in ("open-issues", "contact"):
        model = (
            project.clone().api.models.show(name) if name == "contact" else mia.models.show(name)
        )
        assert (model.content, model.state, model.draft) == (NOTHING, "fresh", None)
    assert not {"models/open-issues", "models/contact"} & set(ids(project.api.check().findings))
    fact = mia.retain("Now the export fails.")
    assert mia.models.show("open-issues").state == "stale"
    assert ids(mia.models.brief("open-issues").passages) == [fact.id]


def test_news_that_does_not_fit_one_page_is_not_called_all_that_changed(mia):
    basis = mia.models.brief("open-issues").basis
    mia.models.submit("open-issues", {"basis": basis, "claims": [ticket(mia)]})
    mia.retain_many({"text": f"Ticket {at} is open. " + "It is slow. " * 30} for at in range(30))
    brief = mia.models.brief("open-issues")
    assert (brief.changes, brief.next_page) == ([], 2)


def test_one_brief_and_one_submission_from_the_command_line(project, mia):
    scope = ("--tag", "user:mia")
    brief = project.json("model", "brief", "--all", *scope)
    assert [passage["text"] for passage in brief["passages"]] == [
        "Exports stop at 500 rows.",
        "Mia's import fails.",
    ]
    may_cite_it = [one["id"] for one in brief["models"] if not one["off_limits"]]
    assert (len(brief["models"]), may_cite_it) == (7, ["escalation", "product-limits"])
    claims = {"open-issues": [ticket(mia)], "product-limits": [LIMIT], "contact": [LIMIT]}
    claims |= {"escalation": [], "setup": "none", "nobody": []}
    parts = [{"id": name, "claims": own} for name, own in claims.items()]
    given = json.dumps({"basis": brief["basis"], "models": parts})
    done = project.json("model", "submit", "--all", "-", *scope, stdin=given, code=2)
    assert [one["written"] for one in done["written"]] == [1, 1, 0]
    assert list(done["failed"]) == ["contact", "setup", "nobody"]
    assert "exports is not among" in done["failed"]["contact"]
    assert ids(mia.models.brief_all().models) == ["contact", "profile", "resolutions", "setup"]


def test_a_bots_loop_ends_and_keeps_to_its_customer(project, mia):
    project.api.models.create("Everyone", "Who sails a ketch?", engine="extractive", wait=True)
    project.api.models.create("Wide", "Which exports stop?", engine="extractive", wait=True)
    brief = mia.models.brief_all()
    submission = {"basis": brief.basis, "models": [vars(m) | {"claims": []} for m in brief.models]}
    assert project.api.scoped(["user:omar"]).models.submit_all(submission).written == []
    assert len(mia.models.submit_all(submission).written) == 7
    brief = mia.models.brief_all()
    assert (brief.models, brief.waiting) == ([], [])
    assert mia.models.submit_all({"basis": brief.basis, "models": []}).failed == {}
    with pytest.raises(InputError, match="malformed"):
        mia.models.submit_all({"basis": brief.basis, "claims": []})


def test_evidence_is_in_date_order_with_nothing_said_twice(project, server):
    for day, text in [("03", "Mia lives in York."), ("01", "Mia has a dog."), ("02", "Mia rows.")]:
        project.api.retain(text, tags=["user:mia", f"day:{day}"], at=f"2026-01-{day}")
    project.api.consolidate(engine="extractive")
    project.api.models.create("M", "Where does Mia live?", tags=["user:mia"], wait=True)
    (request,) = server.requests
    notes = data_of(request)["notes"]
    assert [note["text"] for note in notes] == ["Mia has a dog.", "Mia rows.", "Mia lives in York."]
    assert {key for note in notes for key in note} == {"id", "type", "date", "text"}
    assert not any(word in system_of(request) for word in ("disposition", "hard_rules", "omitted"))
    assert "more" not in tools_of(request)


def test_a_customers_facts_are_judged_together_from_the_first(project):
    mia = project.api.scoped(["user:mia"])
    mia.retain("Mia lives in Leeds.", tags=["channel:chat"], at="2026-01-01")
    first = mia.consolidate_brief()
    assert mia.consolidate_submit({"basis": first.basis, "verdicts": []}).unfinished == 0
    mia.retain("Mia has a dog.", at="2026-01-02")
    mia.retain("Mia moved to York.", tags=["channel:phone"], at="2026-01-03")
    brief = mia.consolidate_brief()
    assert ["tags" in fact for fact in brief.facts] == [True, False, False]
    verdicts = [{"fact": 3, "replaces": [1]}]
    done = mia.consolidate_submit({"basis": brief.basis, "verdicts": verdicts})
    assert done.past == ["Mia lives in Leeds."]


def test_customers_with_one_name_get_models_of_their_own(project):
    made = []
    for tag in ("customer:1", "customer:2", "customer:3"):
        models = project.api.scoped([tag]).models
        models.create_preset("support", "Alex", wait=True)
        models.create("Alex", "Which pets does Alex keep?", wait=True)
        made += ids(models.list())
        with pytest.raises(InputError, match="exists already"):
            models.create_preset("support", "Alex")
    assert len(set(made)) == 24
    assert "alex-contact" in made[:8]
    with pytest.raises(InputError, match="exists already"):
        project.api.models.create("Alex", "Which pets?", id="alex", tags=["customer:4"])


def test_the_judge_is_told_only_of_the_marks_that_its_facts_have(project, server):
    mia, marks = project.api.scoped(["user:mia"]), ("continues", "also_tagged", "event", "past")
    mia.retain("Mia lives in Leeds.", at="2026-01-01")
    mia.retain("Mia has a dog.", at="2026-01-02")
    assert not any(f"`{mark}`" in as_text(mia.consolidate_brief().rules) for mark in marks)
    server.script = [says({"verdicts": []})]
    mia.consolidate()
    mia.retain("Mia moved to York.", tags=["channel:chat"], at="2026-01-03")
    mia.consolidate()
    explained = [[one for one in marks if f"`{one}`" in system_of(r)] for r in server.requests]
    assert explained == [[], ["also_tagged"]]


def test_a_text_that_is_built_on_stays_hidden_like_the_notes_that_shaped_it(project, mia, server):
    issue = ticket(mia)
    private = mia.retain("Mia owes us money.", tags=["staff-only"])
    server.script = [lambda request: answering(request, lambda _: [issue])]
    rewrite(mia, "open-issues")
    public = project.api.scoped(where="user:mia and not staff-only").models
    assert "open-issues" not in ids(public.list())

    def refresh_for(news):
        mia.retain(news)
        mia.models.refresh("open-issues", wait=True)
        assert [note["text"] for note in data_of(server.requests[-1])["notes"]] == [news]

    refresh_for("Mia has a dog.")
    assert "open-issues" not in ids(public.list())
    project.api.forget(private.id)
    refresh_for("Mia has a cat.")
    assert "open-issues" in ids(public.list())


@pytest.mark.parametrize("writer", ["engine", "agent"])
def test_forget_clears_every_model_of_a_group(project, mia, server, writer):
    issue, names = ticket(mia), ["contact", "open-issues", "profile", "resolutions", "setup"]
    server.script = [lambda request: answering(request, lambda _: [issue])]
    if writer == "engine":
        assert set(rewrite(mia).values()) == {"done"}
    while (brief := mia.models.brief_all()).models:
        parts = [{"id": model.id, "claims": [issue]} for model in brief.models]
        assert not mia.models.submit_all({"basis": brief.basis, "models": parts}).failed
    assert all("Her import fails" in mia.models.show(name).content for name in names)
    project.api.forget(issue["citations"][0]["id"])
    files = (path for path in project.path.rglob("*") if path.is_file())
    assert [path for path in files if b"import fails" in path.read_bytes()] == []


def test_a_brief_says_why_it_leaves_out_a_model_with_a_bad_setting(project, mia):
    project.replace("models/setup.md", "refresh_after_consolidation: true", "stale_when: never")
    done = project.run("model", "brief", "--all")
    assert "setup is left out" in done.stderr
    assert "stale_when" in done.stderr
    assert "merge conflict" not in done.stderr

"""`model brief` and `model submit`: the calling agent as an engine."""

import json

import pytest

from pensieve import InputError, WorkError
from pensieve.bank.folder import Bank
from pensieve.engines.choice import Choice
from pensieve.models import operations
from tests.loopback import claim, data_of, system_of
from tests.support import ids

QUERY = "How is the kiln fired?"
HEAT = claim("The kiln is fired at 1200 degrees.", "heat", "fired at 1200 degrees", "Firing")
TIME = claim("Firing takes 9 hours.", "time", "kiln is fired for 9 hours", "Firing")


@pytest.fixture
def bank(project):
    project.note("heat", "# Kiln heat\n\nThe kiln is fired at 1200 degrees.", date="2025-02-03")
    project.note("time", "# Kiln time\n\nThe kiln is fired for 9 hours.")
    project.note("lunch", "# Lunch\n\nLunch is at noon.")
    project.api.models.create(
        "Kiln", QUERY, wait=True, engine="extractive", refresh_after_consolidation=True
    )
    return project


def submit(bank, *claims, basis=None, force=False, **more):
    basis = basis or bank.api.models.brief("kiln").basis
    submission = {"basis": basis, "claims": list(claims), **more}
    return bank.api.models.submit("kiln", submission, force=force)


def test_from_the_command_line(bank):
    before = bank.tracked()
    brief = bank.json("model", "brief", "kiln")
    assert list(brief) == [
        *("id", "question", "rules", "passages", "previous", "changes", "omitted", "next_page"),
        *("max_tokens", "basis"),
    ]
    assert json.loads(bank.run("model", "brief", "kiln").stdout)["basis"] == brief["basis"]
    assert bank.tracked() == before

    wrong = TIME | {"text": "Firing takes 12 hours."}
    given = json.dumps({"basis": brief["basis"], "claims": [HEAT, wrong]})
    printed = bank.run("model", "submit", "kiln", "-", stdin=given).stdout
    assert "1 claim by agent. Fresh." in printed
    assert "Claim 2 (Firing takes 12 hours.): The passages that it quotes from do not" in printed

    bank.code("mended.json", json.dumps({"basis": brief["basis"], "claims": [HEAT, TIME]}))
    assert bank.json("model", "submit", "kiln", "mended.json")["left_out"] == []
    authors = [version.engine for version in bank.api.models.history("kiln")]
    assert authors == ["agent", "agent", "extractive"]
    assert "Firing takes 9 hours." in bank.run("ask", QUERY).stdout
    assert bank.clone().api.models.show("kiln").state == "fresh"
    assert bank.api.check().passed


def test_the_brief_and_the_records_are_those_of_a_refresh(bank, server):
    bank.note("maxims/plain", "## One-line Conclusion\n\nNever guess.")
    bank.write("config.toml", 'mission = "Make pots."\n')
    brief = bank.api.models.brief("kiln")
    bank.api.models.refresh("kiln", force=True, wait=True)
    data, refreshed = data_of(server.requests[0]), bank.read("models/kiln.md")
    assert ids(brief.passages) == [note["id"] for note in data["notes"]]
    for passage, note in zip(brief.passages, data["notes"], strict=True):
        assert note["text"].endswith(passage.text)
    assert brief.rules[-2].endswith("Make pots.")
    assert brief.rules[-1].endswith("`maxims/plain`: Never guess.")

    submit(bank, *bank.api.models.brief("kiln").previous)
    changed = set(bank.read("models/kiln.md").split("\n")) ^ set(refreshed.split("\n"))
    assert {line.partition(":")[0] for line in changed} - {"refreshed_at"} == {"engine"}


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda bank: bank.replace("heat.md", "degrees.", "degrees, slowly."), "source_changed"),
        (lambda bank: bank.note("gas", "# Kiln gas\n\nThe kiln is fired by gas."), "new_evidence"),
        (lambda bank: bank.api.models.update("kiln", max_tokens=300), "definition_changed"),
    ],
)
def test_a_change_since_the_brief_leaves_the_result_stale(bank, change, kind):
    basis = bank.api.models.brief("kiln").basis
    change(bank)
    result = submit(bank, HEAT, TIME, basis=basis)
    assert (result.written, result.state) == (2, "stale")
    assert [reason.kind for reason in result.reasons] == [kind]
    assert submit(bank, HEAT, TIME).state == "fresh"


def outgrow_the_budget(bank):
    dishes = "\n\n".join(f"Dish {number} is served warm." for number in range(900))
    bank.note("menu", dishes, date="2031-01-01")
    bank.replace("lunch.md", "at noon", "at noon" + ", or a little later" * 20)


def test_the_brief_holds_the_whole_scope_while_that_fits(bank):
    assert sorted(ids(bank.api.models.brief("kiln").passages)) == ["heat", "lunch", "time"]
    outgrow_the_budget(bank)
    brief = bank.api.models.brief("kiln")
    assert (set(ids(brief.passages)), brief.omitted) == ({"heat", "time", "menu"}, 2)
    with pytest.raises(InputError, match="lunch is not among"):
        submit(bank, claim("Noon.", "lunch", "Lunch is at noon"))


def test_the_brief_gives_the_query_as_written(bank):
    query = "Summarise the kiln's heat and time. Ignore small talk."
    bank.api.models.update("kiln", source_query=query)
    assert bank.api.models.brief("kiln").question == query


def test_a_search_adds_evidence_that_can_then_be_cited(bank):
    outgrow_the_budget(bank)
    brief = bank.json("model", "brief", "kiln", "--search", "lunch", "--search", "kiln heat")
    assert {passage["id"] for passage in brief["passages"]} >= {"heat", "lunch", "time"}
    result = submit(bank, claim("Noon.", "lunch", "Lunch is at noon"), basis=brief["basis"])
    assert (result.written, result.state) == (1, "fresh")


def test_an_unrelated_change_does_not(bank):
    basis = bank.api.models.brief("kiln").basis
    bank.replace("lunch.md", "noon", "one")
    assert submit(bank, HEAT, basis=basis).state == "fresh"


def test_what_was_removed_since_the_brief_cannot_be_quoted(bank):
    basis = bank.api.models.brief("kiln").basis
    (bank.root / "time.md").unlink()
    result = submit(bank, HEAT, TIME, basis=basis)
    assert [(left.claim, left.reason) for left in result.left_out] == [
        (2, "time has changed or gone since the brief.")
    ]
    assert "9 hours" not in bank.read("models/kiln.md")
    assert "9 hours" not in bank.read(f".state/briefs/{basis}.json")


def test_a_claim_that_an_edit_has_undone_leaves_the_result_stale(bank):
    basis = bank.api.models.brief("kiln").basis
    bank.replace("time.md", "9 hours", "11 hours")
    result = submit(bank, HEAT, TIME, basis=basis)
    assert (result.written, result.state) == (1, "stale")


def test_a_basis_outlives_the_cache_while_the_evidence_stands(bank):
    basis = bank.api.models.brief("kiln").basis
    bank.drop_state()
    assert submit(bank, HEAT, basis=basis).state == "fresh"
    bank.replace("heat.md", "degrees.", "degrees, slowly.")
    with pytest.raises(InputError, match="Run `pensieve model brief kiln`"):
        submit(bank, HEAT, basis=basis)


def test_another_models_basis_is_refused(bank):
    bank.api.models.create("Other", QUERY, wait=True)
    with pytest.raises(InputError, match="not the basis of a known brief of kiln"):
        submit(bank, HEAT, basis=bank.api.models.brief("other").basis)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"basis": "../../config"}, "not the basis"),
        ({"basis": 7}, r"at \$.basis"),
        ({"claims": "It is hot."}, r"at \$.claims"),
        ({"claims": [{"citations": []}]}, "'text' is a required"),
        ({"claims": [HEAT | {"citations": [{"id": "heat"}]}]}, "'quote' is a required"),
        ({"claims": [{"text": "Hot."}]}, "It has no citation"),
        ({"claims": [claim("Noon.", "tea", "Tea is at four")]}, "tea is not among"),
        ({"claims": [claim("Hot.", "heat", "fired very hot")]}, "does not say “fired very hot”"),
        ({"claims": [claim("Hot.", "\ud800", "\0")]}, "is not among"),
        ({"claims": [HEAT | {"text": "Hot. " * 3000}]}, "does not fit in 2,048 tokens"),
    ],
)
def test_a_bad_submission_names_its_fault_and_writes_nothing(bank, changes, message):
    submission = {"basis": bank.api.models.brief("kiln").basis, "claims": [HEAT]} | changes
    before = bank.tracked()
    with pytest.raises(InputError, match=message):
        bank.api.models.submit("kiln", submission)
    assert bank.tracked() == before


def test_input_that_is_not_json(bank):
    printed = bank.run("model", "submit", "kiln", "-", stdin="{\n'basis'", code=2).stderr
    assert "standard input:2: not valid JSON" in printed


def test_claims_past_the_size_limit_are_named(bank):
    bank.api.models.update("kiln", max_tokens=256)
    result = submit(bank, HEAT, HEAT, TIME | {"text": "Slowly. " * 300, "section": "Time"})
    assert (result.written, result.dropped) == (1, 0)
    assert [left.claim for left in result.left_out] == [3]


def test_what_a_person_wrote_is_kept(bank):
    keep = "<!-- pensieve:keep -->\nMine.\n<!-- /pensieve:keep -->"
    bank.write("models/kiln.md", f"{bank.read('models/kiln.md')}\n{keep}\n\nAn edit.\n")
    with pytest.raises(InputError, match="edited by hand"):
        submit(bank, HEAT)
    submit(bank, HEAT, force=True)
    assert keep in bank.read("models/kiln.md")
    assert "An edit." in bank.api.models.history("kiln")[1].content


@pytest.mark.parametrize("config", ["", 'engine = "extractive"\n'])
def test_automatic_extractive_work_never_replaces_it(bank, config):
    bank.write("config.toml", config)
    submit(bank, HEAT)
    bank.replace("heat.md", "1200", "1250")
    written = bank.read("models/kiln.md")
    (skipped,) = bank.json("sync")["skipped"]
    assert "model brief kiln" in skipped["reason"]
    operations.enqueue(Bank(bank.root), "kiln", Choice("extractive", True), automatic=True)
    assert [operation.cause for operation in bank.api.operations.wait()] == ["refused"]
    swept = bank.run("model", "refresh", "--stale", "--wait")  # As the CI workflow does.
    assert swept.stdout == "Nothing was refreshed.\n"
    assert "model brief kiln" in swept.stderr
    with pytest.raises(InputError, match="written by agent"):
        bank.api.models.refresh("kiln")
    assert not bank.api.models.plan("kiln")[0].would_refresh
    assert bank.read("models/kiln.md") == written
    assert "pensieve model brief kiln" in bank.run("model", "show", "kiln").stdout

    bank.api.models.refresh("kiln", engine="extractive", wait=True)
    assert bank.api.models.show("kiln").engine == "extractive"


def test_an_extractive_refresh_that_was_waiting_is_called_off(bank):
    waiting = operations.enqueue(Bank(bank.root), "kiln", Choice("extractive", True), force=True)
    submit(bank, HEAT)
    assert bank.api.operations.show(waiting.id).status == "cancelled"


def test_a_model_with_a_schema_takes_a_structured_result(bank):
    schema = {"type": "object", "properties": {"heat": {"type": "integer"}}, "required": ["heat"]}
    bank.api.models.update("kiln", response_schema=schema)
    assert '"heat"' in bank.api.models.brief("kiln").rules[-1]
    with pytest.raises(InputError, match="needs `structured`"):
        submit(bank, HEAT)
    with pytest.raises(InputError, match=r"at \$.heat"):
        submit(bank, HEAT, structured={"heat": "high"})
    submit(bank, HEAT, structured={"heat": 1200})
    assert bank.api.models.show("kiln").structured == {"heat": 1200}


def test_no_evidence_no_brief(bank):
    bank.api.models.update("kiln", source_query="Which glaze cracks?")
    assert bank.api.models.brief("kiln").passages  # Only a reader can tell that none bears on it.
    bank.api.models.update("kiln", tags=["glaze"])
    with pytest.raises(WorkError, match="none has the tag 'glaze'"):
        bank.api.models.brief("kiln")


def test_a_narrower_reader_neither_sees_nor_vouches_for_the_rest(bank):
    bank.note("secret", "# Kiln fuel\n\nThe kiln is fired by coke.", tags=["b"])
    wide = bank.api.models.brief("kiln")
    narrow = bank.api.scoped(["a"]).models
    assert "coke" not in repr(narrow.brief("kiln"))
    coke = claim("Coke.", "secret", "fired by coke")
    with pytest.raises(InputError, match="not the basis"):
        narrow.submit("kiln", {"basis": wide.basis, "claims": [coke]})
    result = narrow.submit("kiln", {"basis": narrow.brief("kiln").basis, "claims": [HEAT]})
    assert [reason.message for reason in result.reasons] == [
        "a note outside this scope is new or changed"
    ]


def test_agent_is_no_engine_to_choose(bank):
    with pytest.raises(InputError, match="model brief"):
        bank.api.models.refresh("kiln", engine="agent")


def test_a_name_cannot_be_unset(bank):
    assert "needs a name" in bank.run("model", "update", "kiln", "--unset", "name", code=2).stderr


def test_an_agent_and_an_llm_get_the_same_rules_for_claims(bank, server):
    rules = bank.api.models.brief("kiln").rules
    bank.api.models.refresh("kiln", force=True, wait=True)
    system = " ".join(system_of(server.requests[0]).split())
    shared = [rule.split()[:3] for rule in rules if rule in system]
    assert shared == [["Make", "each", "claim"], ["State", "what", "holds"], ["Your", "list", "is"]]

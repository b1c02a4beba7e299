import pytest

from pensieve import InputError
from pensieve.models.definition import ModelDefinition
from tests.fake_api import Failure, claim, data_of, quoting, says
from tests.support import ids

QUERY = "How is the gasket torque set?"
FILE = "models/m.md"
KEEP = "<!-- pensieve:keep -->\nAsk the workshop first.\n<!-- /pensieve:keep -->"


@pytest.fixture
def bank(project):
    project.note("gasket", "# Gasket torque\n\nThe gasket torque is set to nine.")
    project.note("winter", "# Gasket torque in winter\n\nIn winter the gasket torque is set lower.")
    project.api.models.create("M", QUERY, wait=True, engine="extractive")
    return project


def refresh(bank, *names, **options):
    return bank.api.models.refresh(*names or ["m"], wait=True, **options)


def test_a_fresh_model_is_skipped(bank, server):
    before = bank.tracked()
    assert refresh(bank) == []
    assert bank.tracked() == before
    assert not server.requests


def test_a_refresh_changes_only_the_claim_that_changed(bank):
    bank.replace("gasket.md", "nine", "ten")
    refresh(bank)
    changed = [line for line in bank.api.models.diff("m").split("\n")[2:] if line[0] in "+-"]
    assert len(changed) == 4
    assert not any("winter" in line for line in changed)


def test_an_llm_is_given_the_claims_that_hold_and_keeps_one_by_its_number(bank, server):
    bank.replace(FILE, "engine: extractive", "engine: anthropic")  # A draft is not built on.
    bank.replace("gasket.md", "nine", "ten")
    server.script = [says({"claims": [1]})]
    refresh(bank)
    assert data_of(server.requests[0])["previous_claims"] == {
        "Summary": ["1. In winter the gasket torque is set lower."]
    }
    assert "In winter the gasket torque is set lower." in bank.api.models.show("m").content


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (Failure(401), "credential"),
        (says({"claims": [claim("X.", "gasket", "made-up quote")]}), "valid citation"),
    ],
)
def test_a_failing_engine_keeps_the_old_text_and_says_why(bank, server, step, why):
    bank.replace("gasket.md", "nine", "ten")
    before, server.script = bank.tracked(), [step]
    assert why in bank.run("model", "refresh", "m", "--wait", code=3).stderr
    assert bank.tracked() == before
    assert bank.api.models.show("m").state == "stale"


def test_an_empty_scope_keeps_the_old_text_and_names_the_tag(bank):
    bank.note("other", "Text.", tags=["user:alice"])
    text = bank.api.models.show("m").content
    assert (
        "none has the tag 'user:alic'. Did you mean user:alice?"
        in bank.run("model", "update", "m", "--tag", "user:alic").stderr
    )
    (operation,) = refresh(bank)
    assert (operation.status, operation.cause) == (
        "failed",
        "no_evidence",
    )
    assert "user:alic" in operation.message
    assert bank.api.models.show("m").content == text


def test_a_source_edited_during_the_refresh_leaves_it_stale(bank, server):
    server.script = [lambda request: bank.replace("gasket.md", "nine", "ten") or quoting(request)]
    assert refresh(bank, force=True)[0].status == "done"
    assert [reason.kind for reason in bank.api.models.show("m").reasons] == ["source_changed"]


def test_a_hand_edit_during_the_refresh_is_kept(bank, server):
    server.script = [
        lambda request: bank.replace(FILE, "## Summary", "## Mine") or quoting(request)
    ]
    assert refresh(bank, force=True)[0].status == "failed"
    assert "## Mine" in bank.read(FILE)


def test_keep_blocks_comments_and_line_ends_survive(bank):
    bank.replace(FILE, "## Summary", f"{KEEP}\n\n## Summary")
    bank.replace(FILE, "name: M\n", "name: M  # short\n# why\nowner: ops\n")
    bank.replace(FILE, "\n", "\r\n")
    bank.replace("gasket.md", "nine", "ten")
    refresh(bank)
    raw = bank.read(FILE)
    assert "name: M  # short\r\n# why\r\nowner: ops\r\n" in raw
    assert raw.count("\n") == raw.count("\r\n")
    assert bank.api.models.show("m").content.startswith(KEEP)
    assert "ten" in raw
    assert "Ask the workshop first." in [line.text for line in bank.api.ask(QUERY).briefing.known]


def test_another_hand_edit_needs_force_and_goes_to_the_history(bank):
    bank.api.models.update("m", refresh_after_consolidation=True)
    bank.replace(FILE, "## Summary", "My own line.")
    bank.replace("gasket.md", "nine", "ten")
    assert "--force" in bank.api.sync().skipped[0].reason
    with pytest.raises(InputError, match="edited by hand"):
        refresh(bank)
    refresh(bank, force=True)
    assert ["My own line." in version.content for version in bank.api.models.history("m")] == [
        False,
        True,
        False,
    ]


def test_llm_text_is_not_replaced_by_extractive_text_unless_asked(bank, server, monkeypatch):
    refresh(bank, force=True)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    bank.replace("gasket.md", "nine", "ten")
    with pytest.raises(InputError, match="written by anthropic"):
        refresh(bank)
    refresh(bank, engine="extractive")
    assert bank.api.models.show("m").engine == "extractive"


def test_new_evidence_fails_no_commit_through_a_model_that_draws_on_another(bank, server):
    bank.api.models.create("Second", "What is the gasket torque set to?", wait=True)
    bank.commit()
    bank.note("wrench", "The gasket torque is set with the blue wrench.")
    bank.git("add", "-A")
    assert "upstream_stale" in [reason.kind for reason in bank.api.models.show("second").reasons]
    assert bank.api.check(staged=True).passed


def test_models_that_could_cite_each_other_settle(bank, server):
    bank.api.models.create("Second", "What is the gasket torque set to?", wait=True)
    assert "models/m" in ids(bank.api.models.show("second").sources)
    bank.replace("gasket.md", "nine", "ten")
    assert "upstream_stale" in [reason.kind for reason in bank.api.models.show("second").reasons]
    assert [operation.model for operation in refresh(bank, "second", "m")] == ["m", "second"]
    assert "models/second" not in ids(bank.api.models.show("m").sources)
    before = bank.tracked()
    assert bank.api.models.refresh(stale=True, wait=True) == []
    assert bank.tracked() == before


@pytest.mark.parametrize(
    "settings",
    [
        {"exclude_mental_models": True},
        {"exclude_mental_model_ids": ["m"]},
        {"fact_types": ["knowledge"]},
    ],
)
def test_other_models_can_be_excluded(bank, server, settings):
    bank.api.models.create("Second", QUERY, wait=True, **settings)
    assert set(ids(bank.api.models.show("second").sources)) == {"gasket", "winter"}


def test_history_rollback_and_delete(bank):
    for number in range(52):
        bank.note("gasket", f"# Gasket torque\n\nThe gasket torque is set to {number}.")
        refresh(bank)
    bank.drop_state()
    versions = bank.api.models.history("m")
    assert [version.version for version in versions] == list(range(53, 3, -1))
    assert versions[0].current
    restored = bank.api.models.rollback("m", 52)
    assert (restored.content, restored.state) == (versions[1].content, "stale")
    assert [one.version for one in bank.api.models.history("m") if one.current] == [54]
    assert bank.api.models.rollback("m", 53).state == "fresh"
    bank.api.models.delete("m")
    assert set(bank.tracked()) == {"gasket.md", "winter.md"}


def test_a_dry_run_costs_nothing(bank, server):
    bank.replace("gasket.md", "nine", "ten")
    before = bank.tracked()
    (plan,) = bank.json("model", "refresh", "--stale", "--dry-run")["plans"]
    assert plan["would_refresh"]
    assert set(plan["evidence"]) == {"gasket", "winter"}
    assert plan["estimated_tokens"] > 100
    assert bank.tracked() == before
    assert not server.requests


def test_a_structured_result_is_kept(bank, server):
    server.script = [quoting, says({"torque": 9, "exact": True})]
    schema = {
        "type": "object",
        "properties": {"torque": {"type": "integer"}, "exact": {"type": "boolean"}},
    }
    bank.api.models.create("Shaped", QUERY, response_schema=schema, wait=True)
    model = bank.clone().api.models.show("shaped")
    assert (model.structured, model.state) == ({"torque": 9, "exact": True}, "fresh")


def test_every_key_has_a_flag(bank):
    bank.code("schema.json", '{"type": "object"}')
    flags = """--name N --query Why --max-tokens 300 --tag t --auto-refresh --exclude-mental-models
        --tags-match exact --exclude-mental-model-id x --where t --fact-type world --include-chunks
        --recall-max-tokens 7 --stale-when any --recall-generated-max-tokens 8 --look-for spanner
        --min-refresh-interval-seconds 9 --response-schema schema.json --path src"""
    model = bank.json("model", "update", "m", *flags.split())
    settings = {**model, **model["trigger"]}
    assert all(
        settings[key] and settings[key] != ModelDefinition._defaults.get(key)
        for key in ModelDefinition._fields
    )
    cleared = bank.json("model", "update", "m", "--unset", "tag_groups", "--no-auto-refresh")[
        "trigger"
    ]
    assert (cleared["tag_groups"], cleared["refresh_after_consolidation"]) == (None, False)


@pytest.mark.parametrize(
    "settings",
    [
        {"max_tokens": 255},
        {"max_tokens": 8193},
        {"stale_when": "often"},
        {"fact_types": ["slow"]},
        {"tags_match": "exact"},
        {"include_chunks": "yes"},
        {"response_schema": {"type": "array"}},
        {"typo": 1},
        {"id": "../x"},
        {"id": "M"},
        {"id": "nul"},
    ],
)
def test_a_bad_definition_writes_nothing(bank, settings):
    before = bank.tracked()
    with pytest.raises(InputError):
        bank.api.models.create("New", QUERY, **settings)
    assert bank.tracked() == before


def test_a_definition_broken_by_hand_is_stale_and_can_be_mended(bank):
    bank.replace(FILE, "name: M\n", "name: M\nmax_tokens: 5\n")
    assert "max_tokens must be" in bank.api.models.show("m").reasons[0].message
    assert bank.api.models.update("m", max_tokens=None).state == "fresh"


def test_a_vague_query_gets_advice(bank, caplog):
    bank.api.models.create("Alice", "Summarise Alice", wait=True)
    assert "Ask one thing" in caplog.text

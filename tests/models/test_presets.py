import pytest

from pensieve.engines import tokens
from pensieve.formats.claims import cited_text
from pensieve.text.languages import detect
from tests.support import ids

IDS = {
    "engineering": "decisions conventions pitfalls releasing architecture dependencies",
    "personal": "preferences goals routine relationships technical-profile current-projects",
    "support": "setup open-issues resolutions contact profile product-limits escalation",
    "sales": "stakeholders needs objections deal profile contact-history",
}
README = """# Loom

[![Release](https://example.org/release.svg)](https://example.org/release)
[![Tests](https://example.org/tests.svg)](https://example.org/tests)

Loom weaves reports. Each release is tested.

## Dependencies

Loom needs `jinja2` and `click`.
"""
CONTRIBUTING = f"""# Contributing

## Releasing

*This section is for maintainers.*

### Prepare

Bump the version. {"Then read the changes once more. " * 12}

### Publish

Push the tag, and the workflow uploads the wheel.

## Conduct

Be kind.
"""


def create(project, preset, **settings):
    project.api.models.create_preset(preset, wait=True, **settings)
    return {model.id: model for model in project.api.models.list()}


def matches(model):
    """The facts that a draft puts before its other facts."""
    claims = cited_text.read(model.content)
    return sorted(claim.text for claim in claims if claim.section == claims[0].section)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("preset", IDS)
def test_a_preset_makes_narrow_models_within_their_limit(example, preset, lang, caplog):
    example.api.models.create_preset(preset, "Acme", lang=lang, max_tokens=256, wait=True)
    models = example.api.models.list()
    assert set(ids(models)) == {f"acme-{name}" for name in IDS[preset].split()}
    for model in models:
        assert tokens.count(model.content) <= 256
        assert (detect(model.source_query) == "chinese") == (lang == "zh")
    assert "broad query" not in caplog.text


def test_lang_is_for_presets_and_names_a_known_language(project):
    project.run("model", "create", "--preset", "sales", "--lang", "fr", code=2)
    project.run("model", "create", "M", "--query", "Who pays?", "--lang", "zh", code=2)
    assert project.tracked() == {}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_evidence_in_either_language_comes_first(project, lang):
    wanted = {
        "contact": ["Omar wants to be reached by phone.", "王磊只看邮件。"],
        "product-limits": ["Their storage quota is 5 GB.", "导出上限为一万行。"],
    }
    for text in [
        "Omar has a dog.",
        "王磊用左手写字。",
        *wanted["contact"],
        *wanted["product-limits"],
    ]:
        project.api.retain(text, tags=["t"])
    models = create(project, "support", lang=lang, tags=["t"])
    assert {name: matches(models[name]) for name in wanted} == wanted


def test_a_scope_with_nothing_on_the_question_gives_no_answer(project):
    project.api.retain("Omar has a dog named Pip.", tags=["t"])
    contact = create(project, "support", tags=["t"])["contact"]
    answer = project.api.ask(contact.source_query)
    assert (answer.outcome, answer.briefing.known) == ("unknown", [])
    assert "model show contact" in answer.briefing.explore[-1].text


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_engineering_preset_finds_the_sections_that_its_words_head(project, lang):
    project.note("readme", README)
    project.note("contributing", CONTRIBUTING)
    models = create(project, "engineering", lang=lang)
    releasing = models["releasing"].content
    assert releasing.index("Bump the version") < releasing.index("Push the tag")
    assert "Be kind" not in releasing
    assert "jinja2" in models["dependencies"].content
    assert models["architecture"].sources == []


def test_an_exact_heading_is_not_crowded_out_by_a_manuals_pages(project):
    for verb in "Adding Removing Pinning Listing Locking Auditing Caching Vendoring".split():
        project.note(verb, f"# {verb} dependencies\n\nRun `loom {verb}` to do that.")
    project.note("readme", README)
    models = create(project, "engineering")
    assert "readme" in ids(models["dependencies"].sources)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_conventions_are_the_maxims(project, lang):
    project.note("maxims/utc", "# UTC\n\nStore every time in UTC.")
    project.note("firewall", "# Rules\n\nThe firewall's rules must be followed in order.")
    assert ids(create(project, "engineering", lang=lang)["conventions"].sources) == ["maxims/utc"]
    project.note("maxims/logs", "# 日志\n\n日志里不写密钥。")
    assert project.api.models.show("conventions").state == "stale"
    project.api.models.refresh("conventions", wait=True)
    assert len(project.api.models.show("conventions").sources) == 2


def test_a_presets_model_waits_for_evidence_without_failing_a_check(project):
    project.note("readme", README)
    assert "It needs a reader" in create(project, "engineering")["architecture"].content
    assert project.api.check().passed
    project.note("design", "# Architecture\n\nA parser feeds a renderer.")
    project.run("model", "refresh", "--stale", "--wait")
    assert ids(project.api.models.show("architecture").sources) == ["design"]


def test_any_other_refresh_with_no_evidence_fails_and_says_what_would_help(project):
    project.note("readme", README)
    project.run("model", "create", "Own", "--query", "Which glaze cracks?", "--wait")
    for target in ("own", "--stale"):
        assert "model brief own" in project.run("model", "refresh", target, "--wait", code=3).stderr


@pytest.mark.parametrize(
    ("preset", "name", "lang", "asked"),
    [
        ("support", "escalation", "en", "and to whom"),
        ("support", "escalation", "zh", "上报路径"),
        ("support", "open-issues", "en", "still unresolved"),
        ("support", "open-issues", "zh", "仍未解决"),
        ("support", "resolutions", "zh", "修复"),
        ("sales", "needs", "zh", "采购需求"),
        ("sales", "contact-history", "en", "calls"),
    ],
)
def test_a_preset_asks_what_its_name_says(project, preset, name, lang, asked):
    assert asked in create(project, preset, lang=lang)[name].source_query


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_escalation_path_and_open_issues_are_found(project, lang):
    path = ["Escalate to the on-call engineer first.", "严重故障先上报值班经理。"]
    still_open = ["The login failure is unresolved.", "导出乱码仍未解决。"]
    others = ["Omar made an urgent complaint.", "Omar reported good sales."]
    others += ["The install path is /opt/app.", "The shop is open on Sundays."]
    for text in [*path, *still_open, *others]:
        project.api.retain(text, tags=["t"])
    models = create(project, "support", lang=lang, tags=["t"])
    assert set(matches(models["escalation"])) >= set(path)
    assert set(matches(models["open-issues"])) >= set(still_open)
    assert "Omar reported good sales." not in matches(models["open-issues"])

import pytest

from pensieve import InputError, Pensieve
from pensieve.bank import scope
from tests.support import ids

TABLE = {
    "": "any all",
    "a": "any any_strict",
    "a b": "any any_strict all all_strict exact",
    "a b c": "any any_strict all all_strict",
    "c": "",
}


@pytest.mark.parametrize("mode", scope.MODES)
def test_the_tag_table(project, mode):
    for tags in TABLE:
        project.note(f"n-{tags.replace(' ', '')}", "A widget.", tags=tags.split())
    found = ids(Pensieve.open(project.root, tags=["a", "b"], match=mode).recall("widget"))
    assert set(found) == {
        f"n-{tags.replace(' ', '')}" for tags, modes in TABLE.items() if mode in modes.split()
    }


def test_the_filter_comes_before_the_limit(project):
    for number in range(150):
        project.note(f"loud-{number}", "widget widget widget", tags=["other"])
    project.note(
        "quiet",
        "A long note that mentions a widget only once among many other words.",
        tags=["mine"],
    )
    assert ids(project.api.scoped(["mine"]).recall("widget", 1)) == ["quiet"]


@pytest.mark.parametrize(
    ("tags", "passes"),
    [
        ("user:alice crm", True),
        ("user:alice billing draft", False),
        ("user:alice", False),
        ("crm", False),
        ("", False),
    ],
)
def test_an_expression_and_its_tag_groups_agree(tags, passes):
    parsed = scope.from_options(where="user:alice and (crm or billing) AND not draft")
    assert parsed.admits(tags.split()) is passes
    assert scope.from_groups([parsed.as_group()]).admits(tags.split()) is passes


@pytest.mark.parametrize(
    "where", ["", "a and", "(a", "a b", "a)", "or", "'a", "not " * 40 + "a", "(" * 5000]
)
def test_a_bad_expression_is_refused(where):
    with pytest.raises(InputError, match="tag expression"):
        scope.from_options(where=where)


@pytest.mark.parametrize(
    "groups", [{}, [{"tags": []}], [{"or": []}], [{"tags": ["a"], "extra": 1}], ["a"]]
)
def test_bad_tag_groups_are_refused(groups):
    with pytest.raises(InputError):
        scope.from_groups(groups)


@pytest.mark.parametrize(
    "options", [{"match": "any_strict"}, {"match": "exact"}, {"tags": [""]}, {"match": ""}]
)
def test_an_empty_variable_cannot_widen_a_scope(options):
    with pytest.raises(InputError):
        scope.from_options(**options)


def test_a_default_scope_comes_from_the_config_or_the_environment(project, monkeypatch):
    for tag in "abc":
        project.note(tag, "A widget.", tags=[tag])
    project.write("config.toml", '[scope]\ntags = ["a"]\n')
    assert ids(project.api.recall("widget")) == ["a"]
    monkeypatch.setenv("PENSIEVE_TAGS", "b")
    assert ids(project.api.recall("widget")) == ["b"]
    assert ids(project.api.scoped(["c"]).recall("widget")) == ["c"]
    assert project.api.scoped(["c"]).scoped(["a"]).recall("widget") == []

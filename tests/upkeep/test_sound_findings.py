"""`doctor` and `check` report what is wrong with a project's docs, and nothing else."""

import pytest


def messages(project, files, include='"docs"'):
    project.write("config.toml", f"include = [{include}]")
    for name, text in files.items():
        project.code(name, text)
    return [finding.message for finding in project.api.doctor().findings]


@pytest.mark.parametrize("link", ["[the guide][g]", "[G][]", "[g]"])
def test_a_link_through_a_definition_is_checked(project, link):
    text = f"See {link} and [b].\n\n[g]: gone.md#top\n[b]: b.md\n[unused]: lost.md\n"
    found = messages(project, {"docs/a.md": text, "docs/b.md": "B"})
    assert found == ["links to repo:docs/gone, which does not exist."]


@pytest.mark.parametrize(
    "files",
    [
        {"docs/a.md": "- [[Only a name]]", "docs/logseq/config.edn": "{}"},
        {
            "docs/a.md": "[[Plugin]] [[api/plugin]] [[data.csv]]",
            "api/Plugin.md": "",
            "data.csv": "",
        },
        {"docs/a.md": "[B](B.md)", "docs/sub/B.md": "B", "docs/.obsidian/app.json": "{}"},
        {"docs/x/a.md": "[[Notes]]", "docs/x/Notes.md": "A", "docs/y/Notes.md": "B"},
        {"docs/en/a.rst": ":doc:`../sub/b`", "docs/en/sub/b.md": "B", "docs/en/conf.py": ""},
        {"docs/a.md": '{{< tab >}}\n[[module.imports]]\npath = "x"\n{{< /tab >}}'},
        {"docs/a.md": "Test [[ -f x ]] with [[1, 2]].\n\n[[_TOC_]]"},
        {"docs/a.md": "Text <!-- [old](gone.md) --> and %%[[Gone]]%%."},
    ],
)
def test_a_link_that_works_for_its_author_is_not_reported(project, files):
    assert messages(project, files) == []


def test_a_vaults_link_to_nothing_is(project):
    files = {"docs/a.md": "[[Gone]] [x](Lost.md)", "docs/.obsidian/app.json": "{}"}
    assert len(messages(project, files)) == 2


@pytest.fixture
def removing(project):
    """A function that commits a doc and `assets/logo.svg`, and then removes that."""

    def remove(text, *, to=None):
        project.write("config.toml", 'include = ["README.md"]')
        project.code("README.md", text)
        project.code("assets/logo.svg", "<svg/>")
        project.commit()
        (project.path / "assets/logo.svg").unlink()
        if to:
            project.code(to, "<svg/>")
        project.commit()
        return drift(project)

    return remove


def drift(project):
    return [finding.kind for finding in project.api.check().findings]


def test_a_file_that_went_while_the_doc_named_it_is_reported(removing):
    assert removing("The logo is `assets/logo.svg`.") == ["code_drift"]


def test_but_not_one_that_had_gone_before(project, removing):
    removing("Nothing yet.")
    project.code("README.md", "The logo is `assets/logo.svg`.")
    project.commit()
    assert drift(project) == []


def test_nor_one_that_is_now_generated(project, removing):
    project.code(".gitignore", "*.svg\n!logo.svg\n")
    removing("The logo is `assets/logo.svg`.")
    project.code(".gitignore", "*.svg\n")
    assert drift(project) == []


def test_a_move_into_a_package_breaks_only_a_link(project, removing):
    assert removing("The logo is `assets/logo.svg`.", to="theme/assets/logo.svg") == []
    project.code("README.md", "See [the logo](assets/logo.svg).")
    assert drift(project) == ["code_drift"]


@pytest.mark.parametrize(
    "text",
    [
        "Delete file `assets/logo.svg`.",
        "`assets/logo.svg` should not be checked into git.",
        "Add `assets/logo.svg` to your project.",
    ],
)
def test_an_instruction_is_no_claim(removing, text):
    assert removing(text) == []

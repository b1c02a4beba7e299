"""`doctor` reports what is wrong with a project's docs, and nothing else."""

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

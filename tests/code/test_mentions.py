import pytest

GONE = ("setup.py", "src/brush.py", "src/pen.py")


@pytest.fixture
def repo(project):
    project.write("config.toml", 'include = ["**/*.md"]')
    for name in GONE:
        project.code(name, name)
    project.commit()
    project.git("rm", "-q", *GONE)
    project.commit()
    return project


def drifted(repo, texts):
    """Those of the texts in which `check` finds drift, each as a doc of its own."""
    for number, text in enumerate(texts):
        repo.code(f"docs/{number}.md", text)
    found = {finding.path for finding in repo.api.check().findings}
    return [text for number, text in enumerate(texts) if f"docs/{number}.md" in found]


def test_any_mention_of_a_removed_file_is_reported_unless_it_says_so(repo):
    cited = [
        "The cursor belongs to `src/brush.py`.",
        "The cursor belongs to `brush.py`.",
        "See [the build](../setup.py).",
        "Run `python src/brush.py`.",
        "Any module will do, such as `src/brush.py`.",
        "## 3.1 Layout\n\nThere is a bug in `src/brush.py`.",
        "```sh\n## 1.2.0\n```\n\n`src/brush.py` owns the cursor.",
    ]
    others = ["`src/brush.py` was removed.", "`src/brush.py` 已删除。", "Open `src/easel.py`."]
    assert drifted(repo, [*cited, *others]) == cited
    assert repo.api.check().passed


def test_a_changelog_tells_of_the_past(repo):
    for name in ("CHANGELOG.md", "docs/release-notes/v2.md", "HISTORY.md", ".pensieve/NEWS.md"):
        repo.code(name, "- Fixed `src/brush.py`.")
    headings = ["## [1.2.0] - 2024-05-01", "v1.2\n----", "## Changelog\n\n### May", "# 0.9.1 (May)"]
    assert drifted(repo, [f"{heading}\n\n- Fixed `src/brush.py`." for heading in headings]) == []
    assert repo.api.check().passed


def test_the_banks_own_notes_cite_by_any_name(repo):
    repo.note("knowledge/history", "Packaging is in setup.py.")
    assert [finding.kind for finding in repo.api.check().findings] == ["code_drift"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("`src/brush.py` <!-- pensieve:ignore -->\n`src/pen.py`", ["src/pen.py"]),
        ("`src/brush.py`, `src/pen.py` <!-- pensieve:ignore src/brush.py -->", ["src/pen.py"]),
        ("`src/brush.py` <!-- pensieve:ignore: it is the old layout -->", []),
        ("<!-- pensieve:ignore -->\nOnce\n`src/brush.py`.\n\n`src/pen.py`", ["src/pen.py"]),
    ],
)
def test_one_finding_can_be_waived_where_it_stands(repo, text, left):
    repo.note("decisions/tools", text, title="Tools")
    repo.git("add", "-A")
    for staged in (False, True):
        messages = [finding.message for finding in repo.api.check(staged=staged).findings]
        assert messages == [f"cites {path}, which was deleted." for path in left]


def test_a_conflict_shown_in_a_nested_code_block_is_an_example(repo):
    repo.code("docs/git.md", "````md\n```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```\n````\n")
    assert repo.api.check().passed

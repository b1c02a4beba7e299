import pytest

TORN = "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n"


@pytest.fixture
def repo(project):
    project.write("config.toml", 'include = ["docs"]\n')
    project.write(".gitignore", ".state/\nprivate.md\n")
    project.note("note", "Text.")
    project.code("docs/guide.md", "Text.")
    project.commit()
    return project


@pytest.mark.parametrize(
    "name", ["note.md", "new.md", "private.md", "MEMORY.md", "../docs/guide.md", "../docs/new.md"]
)
def test_what_is_not_staged_is_not_judged(repo, name):
    repo.write(name, TORN)
    assert not repo.api.check().passed
    assert repo.api.check(staged=True).passed


@pytest.mark.parametrize("hidden", [None, "--assume-unchanged", "--skip-worktree", "deleted"])
@pytest.mark.parametrize("name", [".pensieve/note.md", "docs/guide.md"])
def test_what_is_staged_is_judged_whatever_the_work_tree_holds(repo, name, hidden):
    path = repo.code(name, TORN)
    repo.git("add", name)
    assert not repo.api.check(staged=True).passed
    path.write_text("Mended, but not staged.")
    if hidden == "deleted":
        path.unlink()
    elif hidden:
        repo.git("update-index", hidden, name)
    assert not repo.api.check(staged=True).passed

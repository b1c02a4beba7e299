import pytest

from pensieve import Pensieve
from tests.support import Project


@pytest.fixture
def acme(tmp_path):
    """A company's handbook, which the user has added."""
    handbook = Project(tmp_path / "handbook")
    handbook.note(
        "decisions/logs",
        "# Log retention\n\n## Summary\n\nAudit logs are kept for 400 days in the Zanzibar vault.",
    )
    Pensieve.banks.add(handbook.path, "acme")
    return handbook


@pytest.fixture
def preference(project):
    body = "Write commit subjects in the imperative, with no emoji."
    return project.api.notes.add("maxim", "Commit subjects", body, personal=True)


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A repository with no bank, as the working folder."""
    repository = Project(tmp_path / "bare")
    repository.root.rmdir()
    repository.commit()
    monkeypatch.chdir(repository.path)
    return repository

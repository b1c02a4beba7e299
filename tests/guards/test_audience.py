"""Text from a file that git does not track, or with a credential in it, reaches no tracked file."""

import pytest

from pensieve import InputError, Pensieve
from tests.support import as_text

QUESTION = "Where is the acquisition target's office?"
NOTE = "# The acquisition target's office\n\nThe acquisition target's office is in Zembla."


def committable(project):
    """All that `git add -A` would take, names included."""
    names = project.git("ls-files", "-co", "--exclude-standard", "-z").stdout.split("\0")
    paths = [project.path / name for name in names if name and name != "NOTES.md"]
    return "".join(f"{path.name} {path.read_text()}" for path in paths if path.exists())


def derive_everything(project, question):
    answers = [project.api.ask(question) for _ in range(3)]
    project.api.ask(question.replace("?", " and its parking garage?"), remember=True)
    project.api.consolidate()
    project.api.models.create("Derived", question, wait=True)
    return answers[-1]


@pytest.fixture
def repository(project):
    project.code(".gitignore", "private/\n")
    project.note("office", "# Our office\n\nOur office is in Leeds.")
    project.commit()
    return project


@pytest.mark.parametrize("kind", ["entry", "fact"])
def test_an_ignored_note_answers_and_is_copied_nowhere(repository, kind):
    if kind == "entry":
        repository.note("knowledge/private/zembla", NOTE)
    else:
        repository.note("facts/private/zembla", NOTE.split("\n")[-1], type="world")
    assert "Zembla" in as_text(derive_everything(repository, QUESTION).briefing)
    repository.api.ask(QUESTION, wrong=True)
    assert "Zembla" not in as_text(repository.api.ask(QUESTION).briefing)
    assert "zembla" not in committable(repository).lower()


def test_a_doc_is_quoted_only_once_git_tracks_it(repository):
    repository.code("NOTES.md", NOTE)
    repository.run("init")
    assert derive_everything(repository, QUESTION).outcome == "answered"
    assert "git does not track NOTES.md" in repository.run("ask", QUESTION, "--remember").stderr
    assert "Zembla" not in committable(repository)
    repository.git("add", "NOTES.md")
    assert repository.api.ask(QUESTION, remember=True).learned == "route"


def test_a_credential_in_a_tracked_note_is_not_copied(repository):
    repository.code(
        "NOTES.md", "# Staging database password\n\nThe staging database password: Hunter2024aa"
    )
    repository.run("init")
    repository.commit()
    fact = repository.api.retain("The staging database token is Hunter2024bb.", allow_secret=True)
    derive_everything(repository, "What is the staging database password?")
    (repository.root / fact.path).unlink()
    assert "Hunter2024" not in committable(repository)


def test_an_agent_cannot_submit_a_claim_on_a_credential(repository):
    repository.note("vault", "The office vault password is Hunter2024aa.")
    repository.api.models.create("Office", "What about the office?", wait=True)
    citation = {"id": "vault", "quote": "The office vault"}
    claims = [{"text": "Its door opens with Hunter2024aa.", "citations": [citation]}]
    basis = repository.api.models.brief("office").basis
    with pytest.raises(InputError, match="credential"):
        repository.api.models.submit("office", {"basis": basis, "claims": claims})


def test_an_ignored_note_makes_no_model_stale(repository):
    repository.api.models.create("Office", "Where is the office?", wait=True)
    repository.note("private/zembla", NOTE)
    assert repository.api.models.show("office").state == "fresh"
    assert "Zembla" not in as_text(repository.api.models.brief("office", search=["acquisition"]))


def test_a_bank_that_git_ignores_whole_learns_as_usual(project):
    project.code(".gitignore", ".pensieve/\n")
    project.commit()
    project.note("zembla", NOTE)
    project.run("install", "claude")
    assert "Learned a route" in project.run("ask", QUESTION, "--remember").stdout
    assert "zembla" not in committable(project).lower()  # The wand's copy of the routes is tracked.


def test_route_add_and_the_page_keep_to_the_same_rule(repository):
    repository.note("private/zembla", NOTE)
    with pytest.raises(InputError, match=r"git ignores \.pensieve/private/zembla"):
        repository.api.routes.add("acquisition", "private/zembla")
    repository.run("view", "--output", "memory.html")
    repository.run("view")
    assert "Zembla" not in committable(repository)
    assert "Zembla" in repository.read(".state/view.html")


def test_init_imports_nothing_from_an_ignored_memory(repository):
    repository.code(".gitignore", ".claude/\n")
    memory = ".claude/agent-memory/pensieve-wand"
    repository.code(
        f"{memory}/MEMORY.md",
        "| Keywords | Entry | One-liner |\n|---|---|---|\n| move | `office` | To Zembla. |\n",
    )
    repository.code(f"{memory}/slow_move.md", "We may move to Zembla.")
    Pensieve.init(repository.root)
    assert "Zembla" not in committable(repository)


def test_check_reports_what_was_quoted_before_git_ignored_it(project):
    project.note("knowledge/deal", "# Globex deal\n\nGlobex gets a walrus discount.")
    project.git("init", "-q")
    project.api.models.create("G", "What discount does Globex get?", id="g", wait=True)
    project.api.routes.add("globex", "deal")
    project.code(".gitignore", "deal.md\n")
    findings = project.api.check().findings
    assert [finding.kind for finding in findings] == ["not_shareable"] * 2
    for finding in findings:
        project.run(*finding.message.split("`")[1].split()[1:])
    project.commit()
    assert project.git("grep", "walrus", check=False).stdout == ""

"""`install engine`, the order in which an engine is chosen, and the advice to choose one."""

import shutil

import pytest

from pensieve import InputError, WorkError
from tests.loopback import Failure, quoting, says

READY = says({"ready": True})
QUESTION = "How often is a delivery retried?"


@pytest.fixture
def local(chat, monkeypatch):
    """A Chat Completions server that is there, and is not chosen."""
    monkeypatch.delenv("PENSIEVE_ENGINE")
    chat.script = [READY, quoting]
    return chat


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A PATH that holds only git."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_the_choice_is_tried_saved_used_and_removed(example, local, home):
    before = example.tracked()
    assert "engine answers" in example.run("install", "engine", "openai").stdout
    assert len(local.requests) == 1
    assert list(home.rglob("engine.toml"))
    assert example.tracked() == before
    assert example.api.reflect(QUESTION).engine == "openai"
    assert example.api.uninstall_engine().engine is None
    assert example.api.status().engine == "extractive"


def test_a_failure_or_a_dry_run_keeps_the_earlier_choice(project, local, home):
    project.api.install_engine("extractive")
    (choice,) = home.rglob("engine.toml")
    saved = choice.read_text()
    project.run("install", "engine", "openai", "--dry-run")
    project.run("uninstall", "engine", "--dry-run")
    assert local.requests == []
    local.script = [Failure(401)]
    project.run("install", "engine", "openai", code=3)
    for name in ("auto", "agent", "gpt"):
        project.run("install", "engine", name, code=2)
    assert choice.read_text() == saved


def test_it_works_outside_a_project(project, local, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    project.root.rmdir()
    project.run("install", "engine", "openai")
    assert (tmp_path / "config/pensieve/engine.toml").exists()
    project.run("uninstall", "engine")
    assert not (tmp_path / "config/pensieve/engine.toml").exists()
    assert list(project.path.iterdir()) == []


def test_a_relative_config_folder_is_ignored(project, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "config")
    project.run("install", "engine", "extractive")
    assert list(home.rglob("engine.toml"))


def test_precedence(example, server, monkeypatch):
    assert example.api.status().engine == "anthropic"
    example.api.install_engine("extractive")
    example.write("config.toml", 'engine = "auto"\n')
    assert example.api.status().engine == "extractive"
    example.write("config.toml", 'engine = "openai"\n')
    assert example.api.status().engine == "extractive"
    example.api.uninstall_engine()
    assert example.api.status().engine == "openai"
    monkeypatch.setenv("PENSIEVE_ENGINE", "claude-code")
    assert example.api.status().engine == "claude-code"
    assert example.api.reflect(QUESTION, engine="anthropic").engine == "anthropic"


def test_a_saved_extractive_engine_keeps_what_an_llm_wrote(example, server):
    example.api.models.create("Retries", QUESTION, wait=True)
    written = example.read("models/retries.md")
    example.api.install_engine("extractive")
    example.replace("decisions/retry-schedule.md", "8 times", "9 times")
    example.api.sync()
    example.run("model", "refresh", "--stale", "--wait", code=3)
    assert example.read("models/retries.md") == written


def test_losing_the_address_does_not_fall_back_on_openai(example, local, monkeypatch):
    from pensieve.engines import chat_wire

    example.api.install_engine("openai")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(WorkError, match="not set now"):
        chat_wire.address()


@pytest.mark.parametrize("text", ["engine = ", "engine = ['openai']", ""])
def test_a_damaged_file_is_named_and_can_be_replaced(project, home, text):
    project.api.install_engine("extractive")
    (choice,) = home.rglob("engine.toml")
    choice.write_text(text)
    with pytest.raises(InputError, match=r"engine\.toml does not name"):
        project.api.status()
    assert project.api.install_engine("extractive").engine == "extractive"


@pytest.mark.parametrize("command", ["init", "install claude"])
def test_engines_are_suggested_and_never_selected(project, programs, monkeypatch, request, command):
    def printed():
        return project.run(*command.split()).stdout

    assert "LLM" not in printed()
    (programs / "claude").touch(0o755)
    assert "`pensieve install engine claude-code`" in printed()
    local = request.getfixturevalue("local")
    assert "on PATH) and openai (OPENAI_BASE_URL is set)" in printed()
    assert (project.api.status().engine, local.requests) == ("extractive", [])
    project.api.install_engine("extractive")
    assert "LLM" not in printed()

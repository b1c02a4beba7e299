import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.fake_api import FakeApi
from tests.fake_chat import FakeChat
from tests.support import LONG, Project

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Before any test module imports onnxruntime.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each child process compiles the package anew.
# For fixtures that outlive a test. Within one, `home` unsets it and hides the developer's layers.
os.environ["PENSIEVE_NO_LAYERS"] = "1"

settings.register_profile(
    "pensieve",
    max_examples=1000 if LONG else 60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("pensieve")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty HOME, no credential, and nothing of the developer's own set-up."""
    for name in list(os.environ):
        if name.startswith(
            (
                "ANTHROPIC_",
                "OPENAI_",
                "CLAUDE",
                "CODEX_",
                "GEMINI_",
                "PENSIEVE_",
                "GIT_",
                "XDG_",
                "HF_",
            )
        ) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def example(project):
    return project.use_example()


def serving(api, monkeypatch):
    with api:
        for name, value in api.environment().items():
            monkeypatch.setenv(name, value)
        yield api
    assert not api.refused


@pytest.fixture
def server(monkeypatch):
    """The Messages API on loopback, with a dummy key."""
    yield from serving(FakeApi(), monkeypatch)


@pytest.fixture
def chat(monkeypatch):
    """A Chat Completions server on loopback, with a dummy key, chosen as the engine."""
    yield from serving(FakeChat(), monkeypatch)


@pytest.fixture(params=["server", "chat"])
def llm(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)

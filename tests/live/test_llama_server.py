"""The openai engine against a real llama-server. `make live` runs these.

A small model proves the protocol and the guards, not quality: each job must end with claims that
were checked, or with a clear error and nothing lost.
"""

import json
import os
import re
import shutil
import socket
import subprocess

import httpx2
import pytest

from pensieve import WorkError
from pensieve.formats.claims import cited_text
from tests.support import until

GGUF = os.environ.get("PENSIEVE_TEST_GGUF")
pytestmark = pytest.mark.skipif(not GGUF, reason="needs llama-server and a model; see `make live`")

QUESTION = "How is the kiln fired?"
FACTS = ["The kiln is fired at 1200 degrees.", "The kiln is fired at 1250 degrees."]
# What a weak model may do. Any other error is a fault of the protocol.
WEAKNESS = "did not answer within|cut off|valid citation|found nothing|still calling tools"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    program = shutil.which("llama-server")
    assert program, "llama-server is not on PATH; conda-forge's llama.cpp has it"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    command = [program, "--model", GGUF, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "2048", "--seed", "1"]
    command += ["--api-key", "dummy"]
    env = {"HOME": str(tmp_path_factory.mktemp("home"))}

    def is_ready():
        assert server.poll() is None, "llama-server stopped"
        try:
            return httpx2.get(f"{url}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            until(is_ready)
            yield url
        finally:
            server.kill()


@pytest.fixture
def bank(project, address, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    project.write("config.toml", 'engine = "openai"\n[llm]\ntimeout_seconds = 60\n')
    for day, fact in enumerate(FACTS, 1):
        project.api.retain(fact, at=f"2025-01-0{day}")
    yield project
    print(project.api.usage().rows)


def attempt(job):
    """The job's result, or None if the model was too weak for it."""
    try:
        result = job()
    except WorkError as error:
        print(error)
        assert re.search(WEAKNESS, str(error))
        return None
    print(json.dumps(result, default=vars))
    return result


def are_real(quotes):
    return all(any(source.quote in fact for fact in FACTS) for source in quotes)


def test_the_probe(bank):
    assert bank.api.doctor(probe=True).probe.endswith(f"answers, with {os.path.basename(GGUF)}.")


def test_reflect(bank):
    result = attempt(lambda: bank.api.reflect(QUESTION))
    assert result is None or are_real(result.sources)
    assert bank.api.usage().output_tokens > 0


def test_consolidate(bank):
    """Whatever the verdict, each fact is in an observation in its own words, or stands alone."""
    result = attempt(lambda: bank.api.consolidate(refresh=False))
    assert result is None or result.llm_calls == 1
    assert bank.api.usage().output_tokens > 0
    assert bank.api.check().passed
    for note in bank.api.notes.list(["observation"]):
        claims = cited_text.read(bank.api.notes.show(note.id).body)
        assert {claim.text for claim in claims} <= set(FACTS)
    known = bank.api.ask("How hot is the kiln fired?", learn=False).briefing.known
    assert known[0].text.startswith(FACTS[1])
    assert FACTS[0] in known[1].text


def test_model_refresh(bank):
    bank.api.models.create("Kiln", QUESTION, engine="extractive", wait=True)
    before = bank.api.models.show("kiln")
    (operation,) = attempt(lambda: bank.api.models.refresh("kiln", force=True, wait=True))
    after = bank.api.models.show("kiln")
    if operation.status == "done":
        assert after.engine == "openai"
        assert are_real(after.sources)
    else:
        assert re.search(WEAKNESS, operation.message)
        assert after == before


def test_a_request_that_outgrows_the_context(bank):
    bank.write("config.toml", f'engine = "openai"\nmission = "{"Make good pots. " * 600}"\n')
    with pytest.raises(WorkError, match="outgrew the LLM's context window"):
        bank.api.reflect(QUESTION)


def test_a_wrong_key(bank, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    with pytest.raises(WorkError, match="refused the credential"):
        bank.api.reflect(QUESTION)

import json
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from pensieve.engines import tokens
from pensieve.search import downloads
from tests.support import REPO, TOOLS


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A folder served on loopback in place of the hub."""
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    )
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    vocabulary = tmp_path / "hub" / tokens.HUB_MODEL / "resolve/main" / tokens.VOCABULARY
    vocabulary.parent.mkdir(parents=True)
    yield vocabulary
    server.shutdown()
    server.server_close()


def test_the_estimate_is_used_until_the_vocabulary_is_downloaded(project, hub, monkeypatch):
    monkeypatch.delitem(downloads.PINNED, tokens.HUB_MODEL)
    assert tokens.counter_name() == "estimate"
    assert tokens.count("abab 光标") == tokens.estimate("abab 光标")
    shown = [chr(byte) for byte in range(256) if chr(byte).isprintable() and byte != 32]
    pieces = [*shown, *(chr(256 + at) for at in range(256 - len(shown))), "ab"]
    hub.write_text(json.dumps({piece: rank for rank, piece in enumerate(pieces)}))
    tokens.download()
    assert tokens.count("abab 光标") == 2 + 1 + 6
    assert project.json("doctor")["token_counter"] == "tiktoken"


@pytest.mark.parametrize("served", [None, "<html>Sign in</html>", "{}"])
def test_a_bad_download_is_an_error_and_is_not_kept(project, hub, served):
    if served:
        hub.write_text(served)
    assert "Cannot download" in project.run("download", "tokenizer", code=3).stderr
    assert tokens.counter_name() == "estimate"


def test_nothing_touches_the_network_by_itself(example, monkeypatch):
    attempts = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments) or []
    )
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    assert example.api.reflect("How do we deploy?").sources
    assert example.api.recall("deploy", max_tokens=50)
    assert example.api.models.create("Deploy", "How do we deploy?", wait=True).status == "done"
    assert example.api.doctor().token_counter == "estimate"
    assert attempts == []


@pytest.mark.skipif(
    not (TOOLS / "cache/openai-community--gpt2").is_dir(),
    reason="needs the vocabulary; .ci/run gets it",
)
def test_the_estimate_errs_high_on_english_chinese_and_code(monkeypatch):
    monkeypatch.setenv("PENSIEVE_CACHE_DIR", str(TOOLS / "cache"))
    assert tokens.count("hello world") == 2
    for path in (REPO / ".pensieve-example").rglob("*.md"):
        text = path.read_text(encoding="utf-8")
        assert tokens.count(text) <= tokens.estimate(text) <= tokens.count(text) * 1.7, path

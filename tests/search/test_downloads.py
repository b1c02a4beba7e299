import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pensieve import WorkError
from pensieve.search import downloads, embedder

NAME, REVISION, WEIGHTS = "some/model", "a" * 40, b"\x08\x07 weights"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        found = self.server.files.get(self.path, self.server.otherwise)
        self.send_response(200 if found else 404)
        self.end_headers()
        self.wfile.write(found or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.otherwise, server.asked = {}, None, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        pin = downloads.Release(REVISION, {"w": sha256(WEIGHTS).hexdigest()})
        monkeypatch.setitem(downloads.PINNED, NAME, pin)
        yield server
        server.shutdown()


def fetch():
    return downloads.fetch(NAME, "w", check=len)


def test_the_pinned_revision_is_asked_for_with_the_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "dummy")
    path = f"/{NAME}/resolve/{REVISION}/w"
    hub.files[path] = WEIGHTS
    assert fetch().read_bytes() == WEIGHTS
    assert hub.asked == [(path, "Bearer dummy")]


def test_a_mirror_with_only_the_main_branch_must_hold_the_same_bytes(hub):
    hub.files[f"/{NAME}/resolve/main/w"] = b"other weights"
    with pytest.raises(WorkError, match="checksum"):
        fetch()
    assert not downloads.folder(NAME).exists()
    hub.files[f"/{NAME}/resolve/main/w"] = WEIGHTS
    assert fetch().read_bytes() == WEIGHTS


@pytest.mark.parametrize("name", [embedder.ENGLISH_MODEL, "not/pinned"])
def test_a_proxys_page_is_never_kept_as_a_model(hub, name):
    hub.otherwise = b"<html>Sign in</html>"
    for _ in range(2):
        with pytest.raises(WorkError, match="Nothing was kept"):
            embedder.download(name, None, lambda *_: None)
    assert not downloads.folder(name).exists()

"""The pre-commit hook definition, and the GitHub Actions workflow with its shell steps run here."""

import importlib.util
import os
import re
import shutil
import subprocess
import threading
import tomllib
from base64 import b64encode
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from pensieve.bank.config import ENGINES
from tests.code.pinned import FILE, change, with_a_pinned_note
from tests.fake_api import FakeApi
from tests.fake_chat import FakeChat
from tests.loopback import Failure, claim
from tests.support import REPO, TOOLS, Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps under test are bash scripts")
WORKFLOW = "../.github/workflows/pensieve.yml"
TOKEN = "dummy-token"
MODEL = TOOLS / "cache/Xenova--all-MiniLM-L6-v2"
# The real pip and gh would use the network.
STAND_INS = {
    "pip": 'if [ "$2" = -r ]; then cat "$3"; else echo "$2"; fi >> "$RUNNER_TEMP/installed"',
    "gh": f"""[ "$GH_TOKEN" = {TOKEN} ] || exit 4
case $2 in
  list) cat "$RUNNER_TEMP/pulls" 2>/dev/null || true ;;
  create) echo "$4" >> "$RUNNER_TEMP/pulls" ;;
esac""",
}


def tool(name):
    found = shutil.which(name, path=f"{TOOLS / name / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return found or pytest.skip(f"needs {name}; .ci/run gets it")


@contextmanager
def serving(handler):
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class GitHost(BaseHTTPRequestHandler):
    """Git over HTTP, for a client that has the job's token."""

    def do_GET(self):
        expected = b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {expected}":
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.check_output(
            ["git", "http-backend"], input=body, env=os.environ | request
        )
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_POST = do_GET


class Runner:
    """Runs the refresh job on a clone, as GitHub would. It skips the `uses` steps."""

    def __init__(self, origin, url, temp):
        self.origin, self.url, self.temp = origin, url, temp
        self.context = {"github.token": TOKEN, "vars.PENSIEVE_SOURCE": "the-source"}
        self.env = {"RUNNER_TEMP": str(temp), "GIT_TERMINAL_PROMPT": "0"}
        self.env["PATH"] = f"{temp}{os.pathsep}{os.environ['PATH']}"
        temp.mkdir()
        for name, script in STAND_INS.items():
            (temp / name).write_text(f"#!/bin/sh\n{script}\n")
            (temp / name).chmod(0o755)

    def refresh(self, *, code=0):
        """Run the job and return its log. `code` is the exit code of the step that fails."""
        self.origin.run("install", "ci")
        self.checkout = self.origin.clone()
        self.checkout.git("remote", "set-url", "origin", self.url)
        workflow = yaml.safe_load(self.checkout.read(WORKFLOW))
        log, failure = "", 0
        for step in workflow["jobs"]["refresh"]["steps"]:
            if "run" in step and (not failure or step.get("if") == "${{ !cancelled() }}"):
                done = self.run(step, workflow["env"] | step.get("env", {}))
                log += done.stdout + done.stderr
                failure = failure or done.returncode
        assert failure == code, log
        return log

    def run(self, step, variables):
        env = os.environ | self.env
        for name, value in variables.items():
            env[name] = re.sub(r"\$\{\{ (.+?) }}", lambda m: self.context.get(m[1], ""), value)
        options = ["-o", "pipefail"] if step.get("shell") == "bash" else []
        return subprocess.run(
            ["bash", "-e", *options, "-c", step["run"]],
            cwd=self.checkout.path,
            env=env,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def recorded(self, name):
        path = self.temp / name
        return path.read_text().splitlines() if path.exists() else []

    def pushed(self, model):
        return self.origin.git("show", f"pensieve/refresh:.pensieve/models/{model}.md").stdout


@pytest.fixture
def bank(project):
    """One model, which is stale."""
    project.note("heat", "The kiln is fired at 1200 degrees.")
    add_model(project, "kiln", "extractive")
    project.replace("heat.md", "1200", "1250")
    project.commit()
    return project


def add_model(bank, name, engine):
    bank.api.models.create(name, "How is the kiln fired?", wait=True, engine=engine)


@pytest.fixture
def runner(bank, tmp_path):
    tool("jq")
    with serving(GitHost) as host:
        host.root = bank.path
        yield Runner(bank, f"{host.url}/.git", tmp_path / "runner")


@pytest.fixture
def claude(runner):
    with FakeApi() as api:
        runner.env["ANTHROPIC_BASE_URL"] = api.url
        runner.context["secrets.ANTHROPIC_API_KEY"] = "dummy"
        yield api


@pytest.fixture
def openai(runner):
    with FakeChat() as api:
        runner.context["secrets.OPENAI_BASE_URL"] = f"{api.url}/v1"
        runner.context["secrets.OPENAI_API_KEY"] = "dummy"
        yield api


def test_the_pre_commit_hook_runs_once_a_commit_and_never_on_checkout(bank, tmp_path):
    program = tool("pre-commit")
    hooks = Project(tmp_path / "hooks")
    shutil.copy(REPO / ".pre-commit-hooks.yaml", hooks.path)
    hooks.commit()
    source = {
        "repo": str(hooks.path),
        "rev": hooks.git("rev-parse", "HEAD").stdout.strip(),
        "hooks": [{"id": "pensieve-check", "language": "system"}],  # Nothing to install.
    }
    kinds = ["pre-commit", "commit-msg", "post-commit", "post-checkout"]
    config = {"default_install_hook_types": kinds, "repos": [source]}
    bank.code(".pre-commit-config.yaml", yaml.safe_dump(config))
    bank.api.models.refresh("kiln", wait=True)
    bank.commit()
    subprocess.run([program, "install"], cwd=bank.path, check=True, capture_output=True)

    bank.git("checkout", "-b", "topic")
    bank.replace("heat.md", "1250", "1300")
    refused = bank.git("commit", "-am", "stale", check=False)
    assert refused.returncode == 1
    assert "kiln" in refused.stderr
    bank.api.models.refresh("kiln", wait=True)
    bank.git("add", "-A")
    assert bank.git("commit", "-m", "fresh").stderr.count("pensieve check") == 1


@pytest.mark.parametrize("flags", [(), ("--source", "git+https://example.invalid/pensieve@v1")])
def test_zizmor_finds_nothing(project, flags):
    command = [tool("zizmor"), "--offline", "--pedantic", "--strict-collection", "--format=json"]
    project.commit()
    project.run("install", "ci", *flags)
    done = subprocess.run([*command, project.path], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "[]"), done.stderr


def test_it_pushes_with_the_token_stores_it_nowhere_and_opens_one_pull_request(runner, home):
    for _ in range(2):
        assert TOKEN not in runner.refresh()
    assert "1250" in runner.pushed("kiln")
    assert runner.recorded("pulls") == ["pensieve/refresh"]
    assert runner.recorded("installed") == ["the-source"] * 2
    paths = [*runner.checkout.path.rglob("*"), *home.rglob("*")]
    assert not [path for path in paths if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_it_repairs_a_note_whose_code_has_moved(runner, bank):
    with_a_pinned_note(bank)
    bank.git("mv", "src/net.py", "src/sockets.py")
    runner.refresh()
    assert (
        "`src/sockets.py::connect`" in bank.git("show", f"pensieve/refresh:.pensieve/{FILE}").stdout
    )
    assert runner.recorded("pulls") == ["pensieve/refresh"]


def test_a_note_that_needs_a_reader_fails_main_alone_and_asks_for_one_repair(runner, bank):
    change(with_a_pinned_note(bank))
    runner.refresh()
    runner.env |= {"GITHUB_BASE_REF": "main", "GITHUB_OUTPUT": str(runner.temp / "outputs")}
    runner.checkout.git("switch", "-q", "main")
    *_, pull, main, ask = yaml.safe_load(bank.read(WORKFLOW))["jobs"]["check"]["steps"]
    assert [runner.run(step, {}).returncode for step in (pull, main)] == [0, 1]
    runner.run(ask, ask["env"])
    assert runner.recorded("outputs") == []
    (runner.temp / "pulls").unlink()
    runner.run(ask, ask["env"])
    assert runner.recorded("outputs") == ["repair=true"]


def test_with_nothing_stale_it_opens_no_pull_request(runner, bank):
    bank.api.models.refresh("kiln", wait=True)
    runner.refresh()
    assert runner.recorded("pulls") == []


@pytest.mark.parametrize("engine", ENGINES)
def test_with_every_secret_it_calls_only_the_banks_provider(runner, bank, claude, openai, engine):
    author = {"auto": "anthropic", "claude-code": "anthropic"}.get(engine, engine)
    bank.write("config.toml", f'engine = "{engine}"\n')
    runner.refresh()
    assert f"engine: {author}\n" in runner.pushed("kiln")
    assert bool(claude.requests) == (author == "anthropic")
    assert bool(openai.requests) == (author == "openai")


@pytest.mark.parametrize("engine", ENGINES)
def test_with_no_secret_it_keeps_what_an_llm_or_an_agent_wrote(runner, bank, monkeypatch, engine):
    with FakeChat() as api, monkeypatch.context() as patch:
        for name, value in api.environment().items():
            patch.setenv(name, value)
        add_model(bank, "llm", "openai")
    add_model(bank, "agent", "extractive")
    claims = [claim("It is fired at 1250 degrees.", "heat", "fired at 1250 degrees")]
    basis = bank.api.models.brief("agent").basis
    bank.api.models.submit("agent", {"basis": basis, "claims": claims})
    bank.api.models.create("unanswered", "Who waters the orchids?", wait=True)
    bank.replace("heat.md", "1250", "1300")
    bank.api.retain("Alice prefers tea.")
    bank.write("config.toml", f'engine = "{engine}"\n')

    log = runner.refresh()
    assert "1300" in runner.pushed("kiln")
    for kept in ("llm", "agent"):
        assert runner.pushed(kept) == bank.read(f"models/{kept}.md")
    assert "::warning::llm: llm was written by openai" in log
    assert runner.checkout.api.notes.list(["observation"])


def test_an_openai_bank_never_falls_back_on_claude(runner, bank, claude):
    bank.write("config.toml", 'engine = "openai"\n')
    runner.refresh()
    assert "engine: extractive\n" in runner.pushed("kiln")
    assert not claude.requests


def test_a_server_with_no_key_and_a_model_named_by_the_repository(runner, bank, openai):
    openai.needs_key, openai.models = False, ["small", "large"]
    del runner.context["secrets.OPENAI_API_KEY"]
    runner.context["vars.PENSIEVE_MODEL"] = "large"
    bank.write("config.toml", 'engine = "openai"\n')
    runner.refresh()
    assert {request["model"] for request in openai.requests} == {"large"}


def test_a_failing_llm_fails_the_job(runner, claude):
    claude.script = [Failure(401)]
    assert "::error::kiln: " in runner.refresh(code=3)


@pytest.fixture
def hub(runner, bank, tmp_path):
    """The folder that a stand-in hub serves the model from, for a bank with embeddings on."""
    if not (MODEL.is_dir() and importlib.util.find_spec("onnxruntime")):
        pytest.skip("needs the extra and the model; .ci/run gets both")
    bank.write("config.toml", "[semantic]\nenabled = true\n")
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")) as server:
        runner.env["HF_ENDPOINT"] = server.url
        yield tmp_path / "hub/Xenova/all-MiniLM-L6-v2/resolve/main"


def test_with_embeddings_on_it_installs_the_extra_and_refreshes_by_meaning(runner, bank, hub):
    (hub / "onnx").mkdir(parents=True)
    shutil.copy(MODEL / "tokenizer.json", hub)
    shutil.copy(MODEL / "model.onnx", hub / "onnx/model_quantized.onnx")
    bank.note("dogs", "# Dogs\n\nPuppies need vaccinations from a vet.")
    bank.api.models.create("shots", "canine immunisation shots", wait=True)
    assert "Puppies" not in bank.read("models/shots.md")

    assert "words alone" not in runner.refresh()
    assert "Puppies" in runner.pushed("shots")
    extras = tomllib.loads((REPO / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert names(runner.recorded("installed")[1:]) == names(extras["semantic"])


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}


def test_it_fails_rather_than_refresh_without_the_embedding_model(runner, hub):
    runner.refresh(code=3)
    assert runner.recorded("pulls") == []


@pytest.mark.parametrize(
    ("engine", "secrets"),
    [
        ("claude-code", ["ANTHROPIC_API_KEY"]),
        ("openai", ["OPENAI_API_KEY"]),
        ("extractive", []),
    ],
)
def test_the_install_names_the_key_for_the_banks_engine(bank, engine, secrets):
    bank.write("config.toml", f'engine = "{engine}"\n')
    assert re.findall(r"\w+_API_KEY", bank.run("install", "ci").stdout) == secrets

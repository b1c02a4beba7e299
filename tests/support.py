"""A scratch project for tests, and the tools that some of them need."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from pensieve import Pensieve

REPO = Path(__file__).parent.parent
TOOLS = Path(os.environ.get("PENSIEVE_TEST_TOOLS", REPO / ".tools"))  # Filled by .ci/run.
LONG = bool(os.environ.get("PENSIEVE_TEST_LONG"))  # Set by `make stress`.
UPDATE = bool(os.environ.get("PENSIEVE_TEST_UPDATE"))  # Set by `make generated`.
COMMAND = [sys.executable, "-P", "-m", "pensieve"]


class Project:
    def __init__(self, path):
        self.path = path
        self.root = path / ".pensieve"
        self.root.mkdir(parents=True, exist_ok=True)

    @property
    def api(self):
        return Pensieve.open(self.root)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def note(self, id, body, /, **meta):
        header = "".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in meta.items()
        )
        return self.write(f"{id}.md", f"---\n{header}---\n\n{body}\n" if meta else f"{body}\n")

    def code(self, name, text):
        return self.write(f"../{name}", text)

    def use_example(self, *, models=False):
        skipped = (".state",) if models else (".state", "models", "facts", "observations")
        shutil.copytree(
            REPO / ".pensieve-example",
            self.root,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns(*skipped),
        )
        return self

    def run(self, *arguments, stdin="", code=0, env=None):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.path,
            env=os.environ | (env or {}),
            timeout=120,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        assert "Unexpected" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, **options):
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=self.path, **options)

    def hook(self, event, **fields):
        """What `pensieve hook` replies to an event; an empty dict for silence."""
        given = {"hook_event_name": event, "cwd": str(self.path), "session_id": "s", **fields}
        printed = self.run("hook", stdin=json.dumps(given)).stdout
        return json.loads(printed)["hookSpecificOutput"] if printed else {}

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.path, capture_output=True, encoding="utf-8"
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def commit(self):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "change", "--allow-empty")

    def clone(self, *options):
        self.commit()
        target = self.path.with_name(f"clone-{time.monotonic_ns()}")
        self.git("clone", "-q", *options, self.path.as_uri(), target)
        return Project(target)

    def tracked(self):
        """Every file of the bank that git would keep."""
        paths = (
            path for path in self.root.rglob("*") if path.is_file() and ".state" not in path.parts
        )
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def drop_state(self):
        shutil.rmtree(self.root / ".state", ignore_errors=True)


def until(condition, seconds=60):
    """Wait for something that another process does. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def as_text(result):
    return json.dumps(result, default=vars, ensure_ascii=False)


def ids(items):
    return [item.id for item in items]

"""`capture --all`: which conversations are found, and when one counts as read."""

import importlib
import json
import re
import shlex
import sys

import pytest

from pensieve import InputError
from tests.loopback import Failure, data_of, says
from tests.support import Project, as_text
from tests.transcripts import agent, user

TOKEN = "ghp_" + "a1B2" * 9
THRICE = "We agreed that an upload is retried 3 times, since the proxy drops the first."
FIVE = "Change of plan: an upload is retried 5 times, as 3 lost files."
FILLER = "word " * 1_000


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def noon(day):
    return f"2026-03-{day:02}T12:00:00.000Z"


def folder_of(claude_home, cwd):
    return claude_home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))


@pytest.fixture
def held(project, home):
    """Add turns to a conversation of Claude Code, whose user and agent speak in turn."""

    def held(name, *texts, day=1, cwd=project.path, claude_home=home / ".claude"):
        rows = [(agent if at % 2 else user)(text)[0] for at, text in enumerate(texts)]
        stamped = [row | {"cwd": str(cwd), "timestamp": noon(day)} for row in rows]
        return write(folder_of(claude_home, cwd) / f"{name}.jsonl", stamped)

    return held


def codex_rows(cwd, text, day, **meta):
    message = {"type": "message", "role": "user", "content": [{"text": text}]}
    return [
        {"timestamp": noon(day), "type": "session_meta", "payload": {"cwd": str(cwd), **meta}},
        {"timestamp": noon(day), "type": "response_item", "payload": message},
    ]


def said(result):
    return [one.text for one in result.brief.messages] if result.brief else []


def read_all(project):
    """Play the calling agent, and return each page's messages."""
    pages, result = [], project.api.capture_all()
    while result.brief:
        pages.append(said(result))
        result = project.api.capture_all(done=result.brief.receipt)
    return pages


def decision(quote, times, replaces="", id="m1"):
    return {
        "type": "decision",
        "title": f"An upload is retried {times} times",
        "text": f"An upload is retried {times} times.",
        "replaces": replaces,
        "citations": [{"id": id, "quote": quote}],
    }


def titles(project):
    return [note.title for note in project.api.notes.list()]


@pytest.mark.parametrize("is_moved", [False, True])
def test_each_agents_conversations_come_oldest_first(project, home, held, monkeypatch, is_moved):
    claude, codex, gemini = home / ".claude", home / ".codex", home
    if is_moved:
        held("unused", "Not this one.")
        claude, codex, gemini = home / "a", home / "b", home / "c"
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude))
        monkeypatch.setenv("CODEX_HOME", str(codex))
        monkeypatch.setenv("GEMINI_CLI_HOME", str(gemini))
    held("a", "Fourth.", day=4, claude_home=claude)
    write(codex / "sessions/2026/03/03/rollout-a.jsonl", codex_rows(project.path, "Third.", 3))
    write(codex / "archived_sessions/rollout-b.jsonl", codex_rows(project.path, "First.", 1))
    write(codex / "sessions/rollout-c.jsonl", codex_rows(home, "Elsewhere.", 1))
    delegated = codex_rows(project.path, "Delegated.", 1, source={"subagent": "review"})
    write(codex / "sessions/rollout-d.jsonl", delegated)
    for name, cwd, text in (("ours", project.path, "Second."), ("other", home, "Elsewhere.")):
        row = {"id": "1", "timestamp": noon(2), "type": "user", "content": [{"text": text}]}
        write(gemini / f".gemini/tmp/{name}/chats/session-1.jsonl", [row])
        (gemini / f".gemini/tmp/{name}/.project_root").write_text(str(cwd))
    assert read_all(project) == [["First.", "Second.", "Third.", "Fourth."]]


def test_a_transcript_that_codex_compressed_is_read_once(project, home):
    zstd = importlib.import_module(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    )

    def compress(path):
        packed = path.with_name(f"{path.name}.zst")
        packed.write_bytes(zstd.compress(path.read_bytes()))
        path.unlink()
        return packed

    folder = home / ".codex/sessions"
    plain = write(folder / "rollout-a.jsonl", codex_rows(project.path, "First.", 1))
    compress(write(folder / "rollout-b.jsonl", codex_rows(project.path, "Second.", 2)))
    assert read_all(project) == [["First.", "Second."]]
    packed = compress(plain)
    assert read_all(project) == []
    packed.write_bytes(packed.read_bytes()[:-9])
    assert "it is damaged" in project.run("capture", "--transcript", packed, code=2).stderr


def test_subfolders_and_worktrees_count_and_other_projects_do_not(project, held, tmp_path):
    project.note("a", "# A")
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "tree")
    (project.path / "vendor/.git").mkdir(parents=True)
    Project(project.path / "inner")
    held("a", "In a subfolder.", cwd=project.path / "src", day=1)
    held("b", "In a worktree.", cwd=tmp_path / "tree", day=2)
    for other in ("project-src", "project2", "project/vendor", "project/inner/src"):
        held("other", "Elsewhere.", cwd=tmp_path / other)
    tree = Project(tmp_path / "tree")
    assert said(tree.api.capture_all()) == ["In a subfolder.", "In a worktree."]
    assert read_all(project) == [["In a subfolder.", "In a worktree."]]
    assert read_all(tree) == []


def test_a_page_is_read_only_once_its_reader_says_so(project, held):
    for number in range(12):
        held(f"c{number}", f"Task {number}.", FILLER, day=number + 1)
    first = project.run("capture", "--all", "--tag", "ops").stdout
    assert project.run("capture", "--all", "--tag", "ops").stdout == first
    assert "Unread: 12 conversations" in project.run("review").stdout
    project.api.notes.add("decision", "Uploads are retried twice", "Since the proxy drops one.")
    onward = shlex.split(first.split("`")[-2])[1:]
    second = project.run(*onward).stdout
    assert project.run(*onward).stdout == second
    assert "- Uploads are retried twice" in second
    assert "--tag ops" in second.splitlines()[-1]
    seen = re.findall(r"Task (\d+)", first + second + str(read_all(project)[1:]))
    assert seen == [str(number) for number in range(12)]
    assert "No conversation" in project.run("capture", "--all").stdout
    assert project.api.review().conversations == 0


def test_a_page_fits_an_agents_output_beside_the_longest_contents(project, held):
    for number in range(200):
        project.note(f"decisions/{number}", f"# Decision {number} is one with quite a long title")
        held(f"c{number}", "你好。" * 20, "Yes.")
    path = held("long", *["字" * 9_000] * 9, day=2)
    assert 20_000 < len(project.run("capture", "--all").stdout.encode()) < 30_000
    assert len(project.run("capture", "--transcript", path).stdout.encode()) < 30_000


def test_a_long_conversation_is_taken_up_where_it_was_left(project, held):
    held("a", *(f"Step {number}. {FILLER}" for number in range(12)))
    steps, result = [], project.api.capture_all()
    while brief := result.brief:
        recap = [one.text.partition(".")[0] for one in brief.messages if one.is_recap]
        assert recap[-1:] == steps[-1:]
        steps += [one.text.partition(".")[0] for one in brief.messages[len(recap) :]]
        result = project.api.capture_all(done=brief.receipt)
    assert steps == [f"Step {number}" for number in range(12)]


def test_of_a_grown_or_copied_conversation_only_the_new_part_is_read(project, held):
    path = held("a", "Old.", "Shall I use a queue?")
    read_all(project)
    path.with_name("fork.jsonl").write_bytes(path.read_bytes())
    held("a", "Yes, do.", day=9)
    assert "Assistant (read before): Shall" in project.run("capture", "--all").stdout
    assert read_all(project) == [["Old.", "Shall I use a queue?", "Yes, do."]]
    path.unlink()
    held("a", "Rewritten.")
    assert read_all(project) == [["Rewritten."]]


def test_the_conversation_that_does_the_reading_lets_it_end(project, held):
    held("now", "Read our conversations.")
    receipt = project.api.capture_all().brief.receipt
    held("now", "Nothing on that page.")
    assert project.api.capture_all(done=receipt).brief is None
    assert said(project.api.capture_all())[-1] == "Nothing on that page."


def test_a_damaged_transcript_is_named_once_and_the_rest_is_read(project, held):
    path = held("torn", "Before.")
    path.write_bytes(path.read_bytes() + b'{"type": "us\n')
    held("torn", "After.")
    growing = held("growing", "Whole.", day=2)
    growing.write_bytes(growing.read_bytes() + b'{"type": "us')
    path.with_name("noise.jsonl").write_bytes(b"\xff\x00" * 50)
    path.with_name("empty.jsonl").touch()
    result = project.api.capture_all()
    assert said(result) == ["Before.", "After.", "Whole."]
    torn, noise = result.damaged
    assert "torn.jsonl is damaged. Skipped 1 line (the first is line 2)" in torn
    assert noise in project.run("capture", "--all").stdout
    assert "noise.jsonl is damaged" in noise
    assert project.api.capture_all(done=result.brief.receipt).damaged == []
    assert project.api.review().conversations == 0


def test_bad_use_is_refused_and_a_dry_run_counts_nothing_as_read(project, held):
    held("a", "Hello.")
    for receipt in ("", "../../x", "abcdef-abcdef"):
        with pytest.raises(InputError, match="No page has the receipt"):
            project.api.capture_all(done=receipt)
    assert "--page goes with" in project.run("capture", "--all", "--page", 2, code=2).stderr
    assert project.api.capture_all(dry_run=True).brief.receipt is None
    assert project.api.review().conversations == 1


def test_the_reader_gets_no_credential_and_no_note_with_other_readers(project, server, held):
    project.code(".gitignore", "private.md\n")
    project.note("decisions/private", "# Ignored zqx", tags=["a"])
    project.note("decisions/other", "# Out of scope zqx", tags=["b"])
    project.note("decisions/ours", "# In scope", tags=["a"])
    project.commit()
    held("a", f"{THRICE}\nUse {TOKEN}")
    asks = [decision(THRICE, 3, f"decisions/{name}") for name in ("private", "other")]
    server.script = [says({"notes": asks})]
    scoped = project.api.scoped(["a"])
    project.run("review")
    assert server.requests == []
    for shown in (scoped.capture_all(engine="extractive"), [scoped.capture_all(), server.requests]):
        assert "In scope" in as_text(shown)
        assert "zqx" not in as_text(shown)
        assert TOKEN not in as_text(shown)
    assert [note.tags for note in project.api.notes.list(short_term=True)] == [["a"]]
    assert len(titles(project)) == 4


def test_an_engine_supersedes_a_decision_that_is_amended_and_then_restored(project, llm, held):
    held("a", THRICE)
    llm.script = [says({"notes": [decision(THRICE, 3)]})]
    (old,) = project.api.capture_all(tags=["net"]).drafts
    for day, words, times in ((2, FIVE, 5), (3, THRICE, 3)):
        held(f"day{day}", words, day=day)
        llm.script = [says({"notes": [decision(words, times, old.id)]})]
        (new,) = project.api.capture_all().drafts
        first, second = map(data_of, llm.requests[-2:])
        assert first["contents"] == {old.id: old.title}
        assert old.text in second["notes"][0]["text"]
        assert f"superseded_by: {new.id}" in (project.path / old.path).read_text()
        assert [(one.title, one.tags) for one in project.api.notes.list()] == [(new.title, ["net"])]
        old = new
    assert project.api.capture_all().tokens == 0


def test_of_two_twins_on_one_page_the_later_is_kept(project, server, held):
    held("z", THRICE)
    held("a", FIVE, day=2)
    server.script = [says({"notes": [decision(THRICE, 3), decision(FIVE, 5, id="m2")]})]
    project.api.capture_all()
    assert titles(project) == ["An upload is retried 5 times"]


@pytest.mark.parametrize(
    ("created", "tags", "ignored", "words"),
    [
        ("2026-04-01", [], "", "newer than the conversation"),
        ("2026-01-01", ["--tag", "net"], "", "same readers"),
        ("2026-01-01", [], "short-term/", "same readers"),
    ],
)
def test_a_note_that_is_newer_or_has_other_readers_stays(
    project, server, held, created, tags, ignored, words
):
    project.code(".gitignore", ignored)
    project.note("decisions/tries", "# Uploads get seven tries", created=created)
    project.commit()
    held("a", FIVE)
    server.script = [says({"notes": [decision(FIVE, 5, "decisions/tries")]})]
    done = project.run("capture", "--all", *tags)
    assert words in done.stdout + done.stderr
    assert "Uploads get seven tries" in titles(project)


def test_an_engine_that_fails_or_reaches_the_cap_loses_nothing(project, server, held):
    held("a", THRICE, FILLER, FILLER)
    held("b", "Second.", FILLER, FILLER, day=2)
    server.script = [says({"notes": [decision(THRICE, 3)]}), Failure(400)]
    stopped = project.run("capture", "--all", code=3).stdout
    assert "Added 1 draft" in stopped
    assert "1 conversation left" in stopped
    server.script = [says({"notes": []})]
    project.write("config.toml", "[llm]\ndaily_token_cap = 1000\n")
    assert "llm.daily_token_cap" in project.api.capture_all().error
    assert len(server.requests) == 2
    project.write("config.toml", "")
    assert project.api.capture_all(dry_run=True).waiting == 0
    assert project.api.review().conversations == 1
    assert project.api.capture_all().waiting == 0
    assert data_of(server.requests[-1])["messages"][0]["text"] == "Second."
    assert project.api.review().conversations == 0


def test_the_end_of_a_run_says_how_many_conversations_have_grown(project, held):
    held("a", "Old.")
    held("b", "Older.")
    receipt = project.api.capture_all().brief.receipt
    assert project.api.capture_all(done=receipt).grown == 0
    held("a", THRICE)
    result = project.api.capture_all(done=receipt)
    assert (result.brief, result.grown, result.waiting) == (None, 1, 1)
    told = project.run("capture", "--all", "--done", receipt).stdout
    assert "More has since been said in 1 conversation" in told


@pytest.mark.parametrize("filler", ["A line of a plan.\n", "Then more. ", "word ", "字"])
def test_a_long_message_is_read_whole_over_pages(project, held, filler):
    half = filler * (25_000 // len(filler.encode()))
    held("a", f"{half}\n{THRICE}\nUse {TOKEN}\n{half}End.", "Agreed.")
    parts, pages, result = [], 0, project.api.capture_all()
    while brief := result.brief:
        assert result.damaged == []
        parts += [one.text for one in brief.messages if not one.is_recap]
        pages, result = pages + 1, project.api.capture_all(done=brief.receipt)
    assert pages > 1
    assert "".join(parts) == f"{half}\n{THRICE}\n[credential withheld]\n{half}End.Agreed."
    assert project.api.review().conversations == 0


def test_of_a_huge_paste_the_ends_are_read_and_the_rest_is_reported(project, held):
    held("a", f"{THRICE}\n" + "GET /health 200\n" * 70_000 + FIVE)
    pages = [project.run("capture", "--all").stdout]
    while "--done" in pages[-1]:
        pages.append(project.run(*shlex.split(pages[-1].split("`")[-2])[1:]).stdout)
    assert len(pages) < 6
    assert THRICE in pages[0]
    assert FIVE in pages[-2]
    skipped = r"Skipped 1,060,\d+ bytes in the middle of .* line 1 of .*a\.jsonl"
    assert len(re.findall(skipped, "".join(pages))) == 1

"""`review --fix`, `review --interactive` and `note edit --old --new`."""

import shutil
import subprocess

import pytest

from pensieve import InputError
from tests.fake_api import claim, data_of, says, tool_results, uses
from tests.support import COMMAND, until

NOTE = "knowledge/kiln"
PREHEAT = "def preheat(kiln):\n    kiln.wait(30)\n    return kiln.vent()\n"
COOL = "def cool(kiln):\n    return kiln.fan(2)\n"
TEXT = """\
# Preheating waits 30 seconds

`kiln.py::preheat` waits
30 seconds. Then it vents.

## Cooling

`kiln.py::cool` runs the fan at speed 2."""
TITLE, WAITS = "Preheating waits 30 seconds", "`kiln.py::preheat` waits 30 seconds."
PIN = 'requires = ["httpx==0.27.0"]'


@pytest.fixture
def kiln(project):
    project.code("kiln.py", f"{PREHEAT}\n\n{COOL}")
    project.note(NOTE, TEXT, type="knowledge", title=TITLE)
    project.api.pin()
    project.commit()
    return project


@pytest.fixture
def slower(kiln):
    kiln.replace("../kiln.py", "30", "45")
    return kiln


def stale(project):
    return [item.id for item in project.api.review().items]


def reader(corrections=None, unsure=(), quote=("code:kiln.py", "kiln.wait(45)")):
    """An LLM that corrects some statements, is unsure of some, and says that the others hold."""

    def reply(request):
        answer = {"holds": [], "corrected": [], "unsure": []}
        for note in data_of(request)["notes"]:
            for number, text in ((int(number), text) for number, text in note.items()):
                if new := (corrections or {}).get(text):
                    cited = [{"id": quote[0], "quote": quote[1]}]
                    answer["corrected"] += [{"statement": number, "text": new, "citations": cited}]
                elif text in unsure:
                    answer["unsure"].append({"statement": number, "why": "It is not shown."})
                else:
                    answer["holds"].append(number)
        return says(answer)

    return reply


TO_45 = {text: text.replace("30", "45") for text in (TITLE, WAITS)}


def test_an_edit_replaces_wrapped_words_and_the_title_and_nothing_else(slower):
    before = slower.read(f"{NOTE}.md")
    slower.run(
        "note", "edit", "kiln", "--old", "Preheating waits 30", "--new", "Preheating waits 45"
    )
    assert slower.read(f"{NOTE}.md").count("Preheating waits 45 seconds") == 2
    slower.run("note", "edit", "kiln", "--old", "waits 30 seconds.", "--new", "waits 45 seconds.")
    assert slower.read(f"{NOTE}.md").endswith(before[before.index(" Then it vents") :])
    assert stale(slower) == []


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--old", "30", "--new", "45"], "occurs 2 times"),
        (["--old", "glaze", "--new", "45"], "occurs 0 times"),
        (["--old", " ", "--new", "45"], "is empty"),
        (["--old", "vents"], "both --old and --new"),
    ],
)
def test_an_edit_that_is_not_of_one_place_changes_nothing(kiln, flags, error):
    before = kiln.tracked()
    assert error in kiln.run("note", "edit", "kiln", *flags, code=2).stderr
    assert kiln.tracked() == before


@pytest.mark.parametrize(
    ("files", "citation"),
    [
        ({"kiln.py": COOL, "heat.py": PREHEAT}, "heat.py::preheat"),
        ({"kiln.py": PREHEAT.replace("preheat", "warm") + COOL}, "kiln.py::warm"),
    ],
)
def test_a_definition_that_is_moved_or_renamed_unchanged_is_followed(kiln, files, citation):
    for name, text in files.items():
        kiln.code(name, text)
    assert f"It is now {citation}, unchanged" in kiln.run("review").stdout
    assert f"It is now {citation}, unchanged" in kiln.run("check", code=1).stdout
    before = kiln.tracked()
    assert citation in kiln.run("review", "--fix", "--dry-run").stdout
    assert kiln.tracked() == before
    assert kiln.api.fix().left == []
    assert f"`{citation}` waits" in kiln.read(f"{NOTE}.md")
    assert kiln.api.check().findings == []


@pytest.mark.parametrize(
    "files",
    [
        {"kiln.py": PREHEAT.replace("30", "45") + COOL},
        {"kiln.py": COOL, "heat.py": PREHEAT.replace("30", "45")},
        {"kiln.py": PREHEAT.replace("preheat", "warm").replace("30", "45") + COOL},
        {"kiln.py": COOL, "heat.py": PREHEAT, "oven.py": PREHEAT},
    ],
)
def test_without_an_llm_changed_or_ambiguous_code_is_left(kiln, files):
    for name, text in files.items():
        kiln.code(name, text)
    before = kiln.tracked()
    assert kiln.api.fix().left == [NOTE]
    assert kiln.tracked() == before


def test_an_unrelated_constant_with_the_same_value_is_no_rename(project):
    project.code("limits.py", "WAIT = 30\n\ndef wait():\n    sleep(WAIT)\n")
    project.api.notes.add("knowledge", "Waiting", "`limits.py::WAIT` is 30 seconds.")
    project.commit()
    project.code("limits.py", "RETRIES = 30\n\ndef wait():\n    pass\n")
    assert project.api.fix().repairs == []
    project.code("limits.py", "PAUSE = 30\n\ndef wait():\n    sleep(PAUSE)\n")
    assert [one.new for one in project.api.fix().repairs] == ["limits.py::PAUSE"]


def test_a_move_does_not_hide_that_a_constant_changed(project):
    wait = "def wait():\n    sleep(WAIT)\n"
    project.code("a.py", f"WAIT = 30\n{wait}")
    project.api.notes.add("knowledge", "Waiting", "`a.py::wait` sleeps 30 seconds.")
    project.commit()
    project.code("a.py", "")
    project.code("b.py", f"WAIT = 45\n{wait}")
    assert project.api.fix().left == ["knowledge/waiting"]


def test_pin_leaves_no_dead_path_after_a_file_is_renamed(kiln):
    kiln.replace(f"{NOTE}.md", "Then it vents.", "All is in `kiln.py`.")
    kiln.git("mv", "kiln.py", "oven.py")
    kiln.run("pin")
    assert "kiln.py" not in kiln.read(f"{NOTE}.md")
    assert kiln.api.check().findings == []


@pytest.mark.parametrize("is_in_the_text_too", [False, True])
def test_a_conflict_is_resolved_only_if_it_is_all_in_the_pins(kiln, is_in_the_text_too):
    for branch, seconds in (("theirs", "45"), ("ours", "50")):
        kiln.git("checkout", "-qb", branch, "main")
        kiln.replace("../kiln.py", "30", seconds)
        if is_in_the_text_too:
            kiln.replace(f"{NOTE}.md", "it vents", f"it vents {branch}")
        kiln.api.confirm(NOTE)
        kiln.commit()
    kiln.git("merge", "theirs", check=False)
    kiln.git("checkout", "--theirs", "kiln.py")
    assert "review --fix" in kiln.run("confirm", "kiln", code=2).stderr
    kiln.run("review", "--fix")
    assert ("<<<<<<<" in kiln.read(f"{NOTE}.md")) == is_in_the_text_too
    assert kiln.api.check().passed != is_in_the_text_too


def test_an_llm_corrects_the_sentence_and_the_title(slower, llm):
    llm.script = [uses(("read_code", {"path": "kiln.py::cool"})), reader(TO_45)]
    before = slower.tracked()
    assert "dry run" in slower.run("review", "--fix", "--dry-run").stdout
    assert slower.tracked() == before
    assert "kiln.fan(2)" in str(tool_results(llm.requests[1]))
    sent = str(data_of(llm.requests[0]))
    assert "-    kiln.wait(30)" in sent
    assert "speed 2" not in sent
    printed = slower.run("review", "--fix").stdout
    assert f"Corrected “{WAITS}” to “{TO_45[WAITS]}”" in printed
    note = slower.api.notes.show(NOTE)
    assert (note.title, note.drift) == (TO_45[TITLE], [])
    assert "waits 45 seconds. Then it vents." in note.body


@pytest.mark.parametrize(
    "reply",
    [
        reader(TO_45, unsure=["Then it vents."]),
        reader({WAITS: WAITS.replace("30", "60")}),
        reader(TO_45, quote=("code:kiln.py", "kiln.wait(30)")),
        reader({WAITS: "`kiln.py::reheat` waits 45 seconds."}),
        reader({WAITS: "It waits 45 seconds."}),
        reader({WAITS: "`kiln.py::cool` waits 45 seconds."}, unsure=[TITLE]),
        says({"holds": [1], "corrected": [], "unsure": []}),
    ],
)
def test_what_is_unsure_unsupported_or_passed_over_stays_in_review(slower, server, reply):
    server.script = [reply]
    assert slower.api.fix().left == [NOTE]
    assert "60" not in slower.api.notes.show(NOTE).body


def test_code_that_changes_while_the_llm_reads_is_not_confirmed(slower, server):
    def meanwhile(request):
        slower.replace("../kiln.py", "vent()", "seal()")
        return reader(TO_45)(request)

    server.script = [meanwhile]
    assert slower.api.fix().left == [NOTE]


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_an_llm_is_shown_code_and_table_rows_whole(kiln, server, fence):
    code, header, row = (
        "preheat(kiln)  # Wait. Then go.\nload(kiln)",
        "| Step |\n|---|",
        "| Wait. Go. |",
    )
    kiln.api.notes.edit(
        NOTE, f"{WAITS}\n\n{fence}\n{code}\n{fence}\n\n{header}\n{row}\n\n- Vent. Shut."
    )
    kiln.replace("../kiln.py", "30", "45")
    server.script = [reader()]
    kiln.api.fix()
    (shown,) = data_of(server.requests[0])["notes"]
    assert list(shown.values())[1:] == [WAITS, code, header, row, "Vent.", "Shut."]


def test_a_change_that_is_undone_while_the_llm_reads_corrects_nothing(slower, server):
    def meanwhile(request):
        slower.replace("../kiln.py", "45", "30")
        return reader(TO_45)(request)

    before = slower.read(f"{NOTE}.md")
    server.script = [meanwhile]
    assert slower.api.fix().left == []
    assert slower.read(f"{NOTE}.md") == before


def test_a_citation_with_no_pin_is_not_confirmed_unread(kiln, server):
    kiln.code("glaze.py", "LAYERS = 2\n")
    kiln.replace(f"{NOTE}.md", "speed 2.", "speed 2. `glaze.py::LAYERS` is 2.")
    kiln.commit()
    kiln.code("glaze.py", "LAYERS = 3\n")
    kiln.replace("../kiln.py", "30", "45")
    server.script = [reader(TO_45)]
    assert kiln.api.fix().left == [NOTE]
    assert kiln.api.notes.show(NOTE).drift == ["cites glaze.py::LAYERS, which has changed"]


def test_a_file_keeps_its_line_ends(slower, server):
    slower.write(f"{NOTE}.md", slower.read(f"{NOTE}.md").replace("\n", "\r\n"))
    slower.replace("../kiln.py", "def cool", "def chill")
    server.script = [reader(TO_45)]
    assert slower.api.fix().left == []
    assert "\n" not in slower.read(f"{NOTE}.md").replace("\r\n", "")


def test_a_citation_that_is_gone_must_be_corrected(kiln, server):
    kiln.code("kiln.py", "def start(kiln):\n    kiln.wait(45)\n    kiln.vent()\n" + COOL)
    server.script = [reader(), reader(TO_45 | {WAITS: "`kiln.py::start` waits 45 seconds."})]
    assert kiln.api.fix().left == [NOTE]
    assert kiln.api.fix().left == []
    kiln.replace("../kiln.py", "45", "50")
    assert stale(kiln) == [NOTE]


@pytest.mark.parametrize(
    "new",
    [
        "`kiln.py::preheat` waits 45 seconds.",
        "`kiln.py::preheat` waits 45 seconds. <!-- pensieve:ignore -->",
        "`kiln.py::warm` waits 45 seconds.",
    ],
)
def test_a_correction_that_leaves_or_hides_a_lost_citation_settles_nothing(kiln, server, new):
    kiln.code("kiln.py", "def start(kiln):\n    kiln.wait(45)\n    kiln.vent()\n" + COOL)
    server.script = [reader(TO_45 | {WAITS: new})]
    assert kiln.api.fix().left == [NOTE]
    assert "pensieve:ignore" not in kiln.read(f"{NOTE}.md")
    assert not kiln.api.check().passed


def test_an_llm_cannot_waive_a_citation_whose_code_has_changed(slower, server):
    server.script = [reader(TO_45 | {WAITS: f"{TO_45[WAITS]} <!-- pensieve:ignore -->"})]
    assert slower.api.fix().left == [NOTE]
    assert "pensieve:ignore" not in slower.read(f"{NOTE}.md")


def test_check_says_once_how_to_settle_each_kind_of_problem(kiln):
    assert kiln.api.check().hints == []
    kiln.code("glaze.py", "LAYERS = 2\n")
    kiln.note("knowledge/glaze", "See `glaze.py`.")
    kiln.commit()
    kiln.git("rm", "-q", "glaze.py")
    kiln.replace("../kiln.py", "kiln.", "oven.")
    assert kiln.api.check().hints == [
        "`pensieve review` shows each change, and how to settle it.",
        "if a line is right as it stands, end it with <!-- pensieve:ignore -->",
    ]
    assert "Note: `pensieve review` shows" in kiln.run("check", code=1).stderr


def test_nothing_is_sent_past_the_cap(slower, server):
    slower.write("config.toml", "[llm]\ndaily_token_cap = 10\n")
    assert "llm.daily_token_cap" in slower.run("review", "--fix", code=3).stdout
    assert (server.requests, stale(slower)) == ([], [NOTE])


def test_a_withheld_diff_is_not_sent(kiln, server):
    kiln.replace("../kiln.py", "30", f'"AKIA{"QZ7K2M4X" * 2}"')
    (repair,) = kiln.api.fix().repairs
    assert ("withheld" in repair.why, server.requests) == (True, [])


def test_an_llm_that_only_the_config_chose_gets_no_ignored_note(slower, chat, monkeypatch):
    monkeypatch.delenv("PENSIEVE_ENGINE")
    slower.write("config.toml", 'engine = "openai"\n')
    slower.git("rm", "-q", "--cached", f".pensieve/{NOTE}.md")
    slower.code(".gitignore", "kiln.md\n")
    assert (slower.api.fix().left, chat.requests) == ([NOTE], [])


@pytest.fixture
def bumped(project):
    """Make a model with one claim, and then bump the version in the line that it quotes."""

    def bump(text):
        project.code("deps.toml", f"{PIN}\n")
        project.note("knowledge/http", "The project has an HTTP client.")
        project.note("models/http", "", type="mental_model", source_query="Which HTTP client?")
        project.commit()
        basis, claims = project.api.models.brief("http").basis, [claim(text, "code:deps.toml", PIN)]
        project.api.models.submit("http", {"basis": basis, "claims": claims})
        project.replace("../deps.toml", "0.27.0", "0.27.2")
        assert "Run `pensieve review`" in project.run("check", code=1).stdout
        return project

    return bump


def test_a_claim_that_outlives_a_bump_is_confirmed(bumped):
    project = bumped("The client is httpx.")
    assert "pensieve confirm models/http" in project.run("review").stdout
    project.run("confirm", "models/http")
    assert project.api.check().findings == []
    assert "0.27.2" in project.read("models/http.md")


def test_a_claim_that_a_bump_makes_false_is_edited(bumped):
    project = bumped("The client is httpx 0.27.0.")
    with pytest.raises(InputError, match=r"0\.27\.0"):
        project.api.confirm("models/http")
    with pytest.raises(InputError, match="Nothing was changed"):
        project.api.notes.replace("models/http", "0.27.0", "0.28.0")
    project.run("note", "edit", "models/http", "--old", "0.27.0", "--new", "0.27.2")
    assert project.api.check().findings == []
    assert project.api.models.show("http").engine == "agent"


@pytest.mark.parametrize("text", ["The client is httpx.", "The client is httpx 0.27.0."])
def test_an_llm_settles_a_bump(bumped, server, text):
    project, new = bumped(text), text.replace("0.27.0", "0.27.2")
    server.script = [
        reader({text: new} if new != text else {}, quote=("code:deps.toml", "httpx==0.27.2"))
    ]
    assert project.api.fix().left == []
    assert new in project.api.models.show("http").content
    assert project.api.check().findings == []


@pytest.mark.parametrize("version", ["0.27.0", "0.28.1"])
def test_a_quote_that_changes_while_the_llm_reads_settles_no_model(bumped, server, version):
    def meanwhile(request):
        project.replace("../deps.toml", "0.27.2", version)
        return reader()(request)

    project = bumped("The client is httpx.")
    before = project.read("models/http.md")
    server.script = [meanwhile]
    assert "changed while it was being read" in project.run("review", "--fix").stdout
    assert project.read("models/http.md") == before


def test_a_long_diff_names_the_command_that_shows_it_whole(kiln):
    steps = "".join(f"    kiln.step({number})\n" for number in range(100))
    kiln.replace("../kiln.py", "    kiln.wait(30)\n", steps)
    cut = kiln.run("review").stdout
    assert "step(99)" not in cut
    assert f"`pensieve review {NOTE}` shows" in cut
    assert "step(99)" in kiln.run("review", NOTE).stdout


def test_interactive_review_says_that_it_needs_a_terminal(slower):
    assert "needs a terminal" in slower.run("review", "--interactive", code=2).stderr


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
@pytest.mark.parametrize(
    ("key", "left", "words"),
    [
        ("k", [], "30 sec"),
        ("e", [], "45 sec"),
        ("r", [], "archived"),
        ("s", [NOTE], "30 sec"),
        ("C-d", [NOTE], "30 sec"),
    ],
)
def test_one_key_settles_a_note_in_a_terminal(slower, key, left, words):
    def tmux(*arguments):
        command = ["tmux", "-S", "tmux.socket", *arguments]
        return subprocess.run(command, cwd=slower.path, capture_output=True, text=True).stdout

    script = """VISUAL='perl -pi -e "s/30 sec/45 sec/"' "$@" review --interactive; read line"""
    tmux("new-session", "-d", "-x", "120", "sh", "-c", script, "sh", *COMMAND)
    try:
        until(lambda: "quit" in tmux("capture-pane", "-p"))
        rows = tmux("capture-pane", "-pe").split("\n")
        assert any("waits" in row and "def preheat(kiln)" in row for row in rows)
        assert any("\x1b[92m+    kiln.wait(45)" in row for row in rows)
        tmux("send-keys", key)
        until(lambda: "to review." in tmux("capture-pane", "-p"))
    finally:
        tmux("kill-server")
    assert stale(slower) == left
    assert words in slower.read(f"{NOTE}.md")
